"""What each module of an adapter offers. Only the type checker imports this."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import NoReturn, Protocol

from hindmark.clients.activity import Action, Activity, Kind, Reply
from hindmark.clients.claude import hooks as claude_hooks
from hindmark.clients.claude import install as claude_install
from hindmark.clients.claude import launch as claude_launch
from hindmark.clients.claude import one_shot as claude_one_shot
from hindmark.clients.claude import transcripts as claude_transcripts
from hindmark.clients.codex import hooks as codex_hooks
from hindmark.clients.codex import install as codex_install
from hindmark.clients.codex import launch as codex_launch
from hindmark.clients.codex import one_shot as codex_one_shot
from hindmark.clients.codex import transcripts as codex_transcripts
from hindmark.clients.cursor import install as cursor_install
from hindmark.clients.edits import Edits, Installed, Programs, Target
from hindmark.clients.gemini import hooks as gemini_hooks
from hindmark.clients.gemini import install as gemini_install
from hindmark.clients.gemini import launch as gemini_launch
from hindmark.clients.gemini import one_shot as gemini_one_shot
from hindmark.clients.gemini import transcripts as gemini_transcripts
from hindmark.clients.one_shot import Call
from hindmark.clients.reading import Opening, Reading
from hindmark.jsontext import Json


class Hooks(Protocol):
    HEARS_BEFORE_A_CALL: (
        bool  # whether context in the reply to a call that is about to be made arrives
    )

    @property
    def EVENTS(self) -> Mapping[str, tuple[Kind, str]]:
        """Each event that set-up subscribes to, its kind, and the field that holds its text."""

    def parse(self, payload: Json) -> Activity | None:
        """Return a payload's activity, or None if it is of no interest.

        Raise ValueError for a foreign one.
        """

    def render(self, activity: Activity, reply: Reply) -> str: ...

    def reports_batches(self) -> bool:
        """Return whether a hook runs when all the calls of one model turn have ended."""

    def sample(self, action: Action, subject: str) -> Json:
        """Return the fields of a payload about the `edit` of a file or a `command`, for `guard check`."""

    def shell_session(self) -> str | None:
        """Return the session whose shell runs this process: empty if unnamed, None outside the client."""

    def server_folder(self) -> str | None:
        """Return where the client that started this MCP server was launched, if it says."""

    def call_id(self, call: Json) -> str | None:
        """Return the id that the hook before an MCP call gave to it, from the call's parameters."""


class Transcripts(Protocol):
    @property
    def Reader(self) -> Callable[[str, Json], Reading]: ...

    def paths(self) -> list[str]:
        """Return every transcript on disk, sessions' before their subagents'."""

    def opening(self, path: str, folders: Collection[str], /) -> Opening | None:
        """Return how a transcript opens, or None if it has nothing to read.

        It may name a folder by a hash.
        """


class Launch(Protocol):
    def resumable(self) -> Mapping[str, str | None]:
        """Return the sessions that the client can find, and for each any folder that it is bound to."""

    def resume(self, session: str, words: list[str]) -> NoReturn:
        """Become the client, in that session."""


class OneShot(Protocol):
    SESSION_VARIABLES: list[str]  # those that tie a process to a running session

    def ask(self, call: Call) -> str:
        """Return the model's reply to one request. Raise `Refused` with the client's complaint."""


class Install(Protocol):
    TITLE: str

    def is_present(self) -> bool: ...

    def target(self, scope: str, root: str, main_folder: str) -> Target | None:
        """Return the client's files for a scope, or None if it has no such scope."""

    def add(self, edits: Edits, where: Target, programs: Programs) -> None: ...

    def remove(self, edits: Edits, where: Target) -> None: ...

    def installed(self, where: Target) -> Installed: ...


class FullInstall(Install, Protocol):
    """The set-up of a client that also has batch events, a plugin and a status line."""

    def follow_tests_guard(self, edits: Edits, where: Target, is_on: bool) -> None: ...

    def leftovers(self, root: str, main_folder: str) -> list[str]: ...


# Adapters are loaded by name, so this is where their types are checked.
_HOOKS: list[Hooks] = [claude_hooks, codex_hooks, gemini_hooks]
_TRANSCRIPTS: list[Transcripts] = [claude_transcripts, codex_transcripts, gemini_transcripts]
_LAUNCH: list[Launch] = [claude_launch, codex_launch, gemini_launch]
_INSTALL: list[Install] = [claude_install, codex_install, gemini_install, cursor_install]
_ONE_SHOT: list[OneShot] = [claude_one_shot, codex_one_shot, gemini_one_shot]
_FULL_INSTALL: FullInstall = claude_install
