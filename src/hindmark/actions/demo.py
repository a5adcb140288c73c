"""A short Friday, played through the real hook, and the briefing that it leaves for Monday."""

from __future__ import annotations

import os
import sys
import uuid
from collections.abc import Callable

from hindmark.actions import install
from hindmark.actions.scratch import Scratch, scratch
from hindmark.clients.claude import install as claude

_REQUEST = "Add a refresh endpoint so that tokens renew without a new login"
_ANSWER = (
    "Added `refresh()` in auth/refresh.py. It renews live tokens, but accepts expired ones too.\n\n"
    "Next: reject expired tokens, then add key rotation."
)
_MEMORIES = (
    ("decision", "Sign tokens with RS256", "a shared secret is fragile across services"),
    ("rejection", "Biscuit tokens", "the client library is unmaintained"),
)
_FILES = {
    "auth/refresh.py": "def refresh(token):\n    return {**token, 'expires': token['expires'] + 900}\n",
    "test_refresh.py": (
        "import unittest\n\nfrom auth.refresh import refresh\n\n\n"
        "class Refresh(unittest.TestCase):\n"
        "    def test_expired_token_is_refused(self):\n"
        "        self.assertIsNone(refresh({'expires': 0}))\n"
    ),
}


def play(narrate: Callable[[str], None]) -> str:
    """Tell Friday as it happens, and give Monday's briefing."""
    hindmark = install.executable("hindmark")
    with scratch(claude.hook_command(install.executable(claude.HOOK))) as place:
        place.run("git", "commit", "--quiet", "--allow-empty", "--message=Start the shop")
        place.run("git", "checkout", "--quiet", "-b", "feat/jwt")
        place.run("git", "commit", "--quiet", "--allow-empty", "--message=Add JWT middleware")
        place.run(hindmark, "goal", "Move auth from sessions to JWT")
        narrate("$ hindmark goal 'Move auth from sessions to JWT'")
        place.new_session()
        place.prompt(_REQUEST)
        narrate(f"You:    {_REQUEST}")
        for path, content in _FILES.items():
            _write(place, path, content)
            narrate(f"Agent:  writes {path}")
        for kind, memory, why in _MEMORIES:
            _remember(place, hindmark, kind, memory, why)
            narrate(f"Agent:  remembers a {kind}: {memory}")
        narrate(f"Agent:  runs the tests: {_test(place)}")
        place.hook("Stop", last_assistant_message=_ANSWER)
        narrate(f"Agent:  {' '.join(_ANSWER.split())}")
        place.hook("SessionEnd", reason="other")
        return place.new_session()


def _tool(place: Scratch, event: str, name: str, arguments: object, **fields: object) -> None:
    place.hook(event, tool_name=name, tool_input=arguments, tool_use_id=uuid.uuid4().hex, **fields)


def _write(place: Scratch, path: str, content: str) -> None:
    full = os.path.join(place.repository, path)
    os.makedirs(os.path.dirname(full), exist_ok=True)
    with open(full, "w", encoding="utf-8") as file:
        file.write(content)
    _tool(place, "PostToolUse", "Write", {"file_path": full}, tool_response={"type": "create"})


def _remember(place: Scratch, hindmark: str, kind: str, memory: str, why: str) -> None:
    place.environment["CLAUDE_CODE_SESSION_ID"] = place.session  # as in the agent's shell
    place.run(hindmark, "remember", memory, "--kind", kind, "--why", why)
    del place.environment["CLAUDE_CODE_SESSION_ID"]


def _test(place: Scratch) -> str:
    done = place.attempt([sys.executable, "-B", "-m", "unittest"])
    error = f"Exit code {done.returncode}\n{done.stderr}"
    _tool(place, "PostToolUseFailure", "Bash", {"command": "python -m unittest"}, error=error)
    return done.stderr.strip().splitlines()[-1]
