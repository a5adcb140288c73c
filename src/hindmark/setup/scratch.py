"""A throw-away home and repository, for running the real hook where it can touch nothing."""

from __future__ import annotations

import contextlib
import json
import os
import site
import tempfile
import uuid
from collections.abc import Iterator, Sequence

from hindmark import processes
from hindmark.clients import shells
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json

TIMEOUT = 30
_MAX_BYTES = 1_000_000
_KEPT_VARIABLES = "PATH PATHEXT SYSTEMROOT LD_LIBRARY_PATH PYTHONPATH PYTHONHOME TZ".split()


class Scratch:
    def __init__(self, folder: str, hook_command: str, shell: shells.Shell) -> None:
        self.hook_command, self._shell = hook_command, shell
        self.home = os.path.join(folder, "home")
        self.repository = os.path.join(folder, "shop")
        self.environment = {
            name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ
        }
        self.environment |= {
            "HOME": self.home,
            "USERPROFILE": self.home,
            "PYTHONUSERBASE": site.getuserbase(),  # `pip install --user` puts us under the real home
            "GIT_CONFIG_NOSYSTEM": "1",
            "HINDMARK_BACKGROUND": "0",  # nothing may outlive the folder
        }
        os.mkdir(self.home)
        os.mkdir(self.repository)
        self.run("git", "init", "--quiet", "--initial-branch=main")
        self.run("git", "config", "user.name", "Demo")
        self.run("git", "config", "user.email", "demo@localhost")
        self.session = str(uuid.uuid4())
        self._turn = ""

    def attempt(self, command: str | Sequence[str], stdin: str = "") -> processes.Finished:
        """Run a command. A string is run by the shell, as a client runs a hook."""
        arguments = shells.arguments(self._shell, command) if isinstance(command, str) else command
        try:
            return processes.run(
                arguments,
                stdin=stdin,
                folder=self.repository,
                environment=self.environment,
                seconds=TIMEOUT,
                max_bytes=_MAX_BYTES,
            )
        except processes.TimeLimit:
            raise HindmarkError(f"{command} did not end within {TIMEOUT} s") from None
        except OSError as error:
            raise HindmarkError(f"cannot run {arguments[0]}: {error.strerror}") from None

    def run(self, *command: str) -> str:
        done = self.attempt(command)
        if done.status:
            raise HindmarkError(f"{os.path.basename(command[0])} failed: {done.errors.strip()}")
        return done.output

    def new_session(self) -> str:
        """Start a session, and give its briefing."""
        self.session = str(uuid.uuid4())
        reply = self.hook("SessionStart", source="startup")
        return str(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))

    def prompt(self, words: str) -> None:
        self._turn = str(uuid.uuid4())
        self.hook("UserPromptSubmit", prompt=words)

    def hook(self, event: str, **fields: object) -> Json:
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": self.repository}
        done = self.attempt(
            self.hook_command, json.dumps(payload | {"prompt_id": self._turn} | fields)
        )
        if done.errors.strip():
            raise HindmarkError(f"the hook failed: {done.errors.strip().splitlines()[-1]}")
        try:
            return dict(json.loads(done.output or "{}"))
        except ValueError:
            raise HindmarkError(
                f"the hook printed something else than JSON: {done.output[:80]!r}"
            ) from None


@contextlib.contextmanager
def scratch(hook_command: str = "", shell: shells.Shell = "sh") -> Iterator[Scratch]:
    with tempfile.TemporaryDirectory(prefix="hindmark-") as folder:
        yield Scratch(os.path.realpath(folder), hook_command, shell)
