"""A short Friday, played through the real hook, and the briefing that it leaves for Monday."""

from __future__ import annotations

import contextlib
import json
import os
import sys
import uuid
from collections.abc import Callable, Iterator

from hindmark import ids
from hindmark.clients.adapters import memory_folder
from hindmark.clients.claude import install as claude
from hindmark.clients.shells import HOOK
from hindmark.setup import install
from hindmark.setup.scratch import Scratch, scratch

_REQUEST = "Add a refresh endpoint so that tokens renew without a new login"
_ANSWER = (
    "Added `refresh()` in auth/refresh.py. It renews live tokens, but accepts expired ones too.\n\n"
    "Next: reject expired tokens, then add key rotation."
)
_CORRECTION = (
    ("Get a library for signing tokens", "I will run `pip install pyjwt`."),
    ("No, we add packages with uv add here, never pip.", "Added PyJWT with `uv add`."),
)
_LEARNED = {
    "kind": "lesson",
    "text": "Add packages with `uv add`, never with `pip install`",
    "quote": "we add packages with uv add here, never pip",
    "when": ["install a package", "add a dependency", "pip install a library"],
    "rule": {"command": "pip install*"},
}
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
_SEED = "def seed(db):\n    db.insert('products', name='Teapot', cents=2400)\n"
_SEED_ADMIN = "    db.migrate()\n    db.insert('users', name='admin')\n"
_NOTES = "# Shop\n\n- Run the tests with `python -m unittest`\n"


def play(narrate: Callable[[str], None]) -> tuple[str, list[str]]:
    """Tell Friday as it happens. Return Monday's briefing, and the lines of a rule at work."""
    with _stage() as place:
        place.run("git", "commit", "--quiet", "--allow-empty", "--message=Start the shop")
        _friday(place, narrate)
        return place.new_session(), _rule_at_work(place)


def _rule_at_work(place: Scratch) -> list[str]:
    listed = place.run(install.executable("hindmark"), "rule", "list", "--json")
    name = ids.short(json.loads(listed)["items"][0]["id"])
    accepted = place.run(install.executable("hindmark"), "rule", "on", name)
    command = "pip install cryptography"
    reply = place.hook("PreToolUse", tool_name="Bash", tool_input={"command": command})
    denial = reply["hookSpecificOutput"]["permissionDecisionReason"]
    return [
        f"$ hindmark rule on {name}",
        accepted.strip(),
        f"Agent:  runs `{command}`",
        f"Hook:   {denial}",
    ]


@contextlib.contextmanager
def shop() -> Iterator[str]:
    """Yield the folder of the demo's project, with the week before.

    Meanwhile, this process lives there.
    """
    own = dict(os.environ)
    with _stage() as place:
        os.environ.clear()
        os.environ.update(place.environment)
        try:
            _week(place)
            _friday(place, lambda _: None)
            _hindmark(place, "milestone", "Refresh endpoint")
            _hindmark(place, "milestone", "Key rotation", "--planned")
            _commit(place, "Seed the admin user", {"db/seed.py": _SEED + _SEED_ADMIN})
            _take_note(place, _NOTES + "- Tokens are signed with RS256; the keys are in keys/\n")
            yield place.repository
        finally:
            os.environ.clear()
            os.environ.update(own)


def _stage() -> contextlib.AbstractContextManager[Scratch]:
    return scratch(claude.hook_command(install.executable(HOOK)), claude.shell())


def _week(place: Scratch) -> None:
    """Play the week before, in which one branch lands and one is given up."""
    _commit(place, "Start the shop", {"db/seed.py": _SEED})
    lesson = "Run the migrations before seeding", "seed() expects the products table"
    _remember(place, "lesson", *lesson, "--about", "db/seed.py::seed")
    _take_note(place, _NOTES)
    place.run("git", "checkout", "--quiet", "-b", "feat/cart")
    _commit(place, "Add the cart", {"cart.py": "def total(cents):\n    return sum(cents)\n"})
    _remember(place, "decision", "Keep prices in whole cents", "floats drift when they are summed")
    _hindmark(place, "milestone", "Carts survive a restart")
    place.run("git", "checkout", "--quiet", "-b", "try/redis", "main")
    _hindmark(place, "goal", "Keep sessions in Redis")
    _commit(place, "Store sessions in Redis", {"sessions.py": "STORE = 'redis'\n"})
    _hindmark(place, "thread", "reject", "--why", "it is one more service to run")
    place.run("git", "checkout", "--quiet", "main")
    place.run("git", "merge", "--quiet", "--no-ff", "--message=Merge the cart", "feat/cart")
    _hindmark(place, "index")


def _friday(place: Scratch, narrate: Callable[[str], None]) -> None:
    place.run("git", "checkout", "--quiet", "-b", "feat/jwt")
    place.run("git", "commit", "--quiet", "--allow-empty", "--message=Add JWT middleware")
    _hindmark(place, "goal", "Move auth from sessions to JWT")
    narrate("$ hindmark goal 'Move auth from sessions to JWT'")
    place.new_session()
    for asked, answer in _CORRECTION:
        place.prompt(asked)
        place.hook("Stop", last_assistant_message=answer)
        narrate(f"You:    {asked}")
        narrate(f"Agent:  {answer}")
    place.prompt(_REQUEST)
    narrate(f"You:    {_REQUEST}")
    for path, content in _FILES.items():
        full = _write(place, path, content)
        _tool(place, "PostToolUse", "Write", {"file_path": full}, tool_response={"type": "create"})
        narrate(f"Agent:  writes {path}")
    place.environment["CLAUDE_CODE_SESSION_ID"] = place.session  # as in the agent's shell
    for kind, memory, why in _MEMORIES:
        _remember(place, kind, memory, why)
        narrate(f"Agent:  remembers a {kind}: {memory}")
    del place.environment["CLAUDE_CODE_SESSION_ID"]
    narrate(f"Agent:  runs the tests: {_test(place)}")
    place.hook("Stop", last_assistant_message=_ANSWER)
    narrate(f"Agent:  {' '.join(_ANSWER.split())}")
    place.hook("SessionEnd", reason="other")
    _learn(place)
    narrate("Later:  with learning on, your own agent reads the session (here, a script stands in)")
    narrate(f"        and Hindmark finds its quote there: {_LEARNED['text']}")


def _learn(place: Scratch) -> None:
    """Run `hindmark learn` with a fixed reply, since a demo must not spend the user's plan."""
    reply = _write(
        place, os.path.join(place.home, "reply.json"), json.dumps({"memories": [_LEARNED]})
    )
    place.environment["HINDMARK_LEARN_COMMAND"] = (
        f'{"type" if os.name == "nt" else "cat"} "{reply}"'
    )
    _hindmark(place, "learn", "--yes")


def _tool(place: Scratch, event: str, name: str, arguments: object, **fields: object) -> None:
    place.hook(event, tool_name=name, tool_input=arguments, tool_use_id=uuid.uuid4().hex, **fields)


def _hindmark(place: Scratch, *arguments: str) -> None:
    place.run(install.executable("hindmark"), *arguments)


def _write(place: Scratch, path: str, content: str) -> str:
    full = os.path.join(place.repository, path)
    os.makedirs(os.path.dirname(full), exist_ok=True)
    with open(full, "w", encoding="utf-8") as file:
        file.write(content)
    return full


def _commit(place: Scratch, subject: str, contents: dict[str, str]) -> None:
    for path, content in contents.items():
        place.run("git", "add", _write(place, path, content))
    place.run("git", "commit", "--quiet", f"--message={subject}")


def _remember(place: Scratch, kind: str, memory: str, why: str, *options: str) -> None:
    _hindmark(place, "remember", memory, "--kind", kind, "--why", why, *options)


def _take_note(place: Scratch, notes: str) -> None:
    """Write notes in the client's own folder, which only `shop` has put inside the scratch home."""
    folder = memory_folder.of(place.repository, place.repository)
    _write(place, os.path.join(folder, memory_folder.LOADED), notes)
    _hindmark(place, "index")


def _test(place: Scratch) -> str:
    done = place.attempt([sys.executable, "-B", "-m", "unittest"])
    error = f"Exit code {done.status}\n{done.errors}"
    _tool(place, "PostToolUseFailure", "Bash", {"command": "python -m unittest"}, error=error)
    return done.errors.strip().splitlines()[-1]
