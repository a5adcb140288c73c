"""What set-up and uninstall change in clients' files. All are parsed before any is written."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar, cast

from hindmark import files, paths
from hindmark.clients.json_file import JsonFile
from hindmark.clients.settings_file import SettingsFile
from hindmark.clients.shells import Shell
from hindmark.clients.toml_file import TomlFile
from hindmark.jsontext import Json

File = TypeVar("File", bound=SettingsFile)
_SKILL_MARK = b"Installed by `hindmark setup`"


@dataclass(frozen=True)
class Target:
    """One client's files for one scope. A path is empty where the client has no such file."""

    client: str
    settings: str
    servers: str
    servers_key: tuple[str, ...]
    skill: str


@dataclass(frozen=True)
class Programs:
    """What the client is to run."""

    hook: str
    server: str
    harmless_tools: Sequence[str]
    no_compact: bool = False
    runs_tests: bool = False  # the tests guard is on somewhere


@dataclass
class Installed:
    """What a target's files hold now."""

    hooks: dict[str, str] = field(default_factory=dict)  # the command that each event runs
    shell: Shell = "sh"  # through which it runs them
    narrowed: list[str] = field(default_factory=list)  # events whose hook misses some calls
    outdated: list[str] = field(default_factory=list)  # those whose hook misses only newer tools
    server: Json = field(default_factory=dict)
    obstacles: list[tuple[str, str]] = field(default_factory=list)  # why none runs, and the cure
    server_refusal: tuple[str, str] | None = None  # why the client does not start it, and the cure


@dataclass(frozen=True)
class Change:
    path: str
    what: str


class Edits:
    """`receipts` holds, for each file, the little that an exact removal needs to know."""

    def __init__(self, receipts: Json) -> None:
        self.changes: list[Change] = []
        self.skills: dict[str, bytes | None] = {}  # None removes one
        self.advice: list[str] = []  # what is left for the user to do
        self._receipts = receipts
        self._opened: dict[str, SettingsFile] = {}

    def json(
        self, path: str, what: str, allows_comments: bool = False
    ) -> AbstractContextManager[JsonFile]:
        return self._editing(path, what, partial(JsonFile, allows_comments=allows_comments))

    def toml(self, path: str, what: str) -> AbstractContextManager[TomlFile]:
        return self._editing(path, what, TomlFile)

    @contextmanager
    def _editing(self, path: str, what: str, read: Callable[[str, Json], File]) -> Iterator[File]:
        if path not in self._opened:
            self._opened[path] = read(path, self._receipts.setdefault(path, {}))
        file = cast("File", self._opened[path])
        before = file.text
        yield file
        if file.text != before and not file.is_read_only:
            self.changes.append(Change(path, what))

    def add_skills(self, wanted: dict[str, bytes]) -> None:
        """Add or update skills. One of the user's own is left alone."""
        new = {
            path: text
            for path, text in wanted.items()
            if (old := files.read(path)) is None or (_SKILL_MARK in old and old != text)
        }
        self._note_skills(dict(new))

    def remove_skills(self, paths: Iterable[str]) -> None:
        ours = (path for path in paths if _SKILL_MARK in (files.read(path) or b""))
        self._note_skills(dict.fromkeys(path for path in ours if path not in self.skills))

    def _note_skills(self, skills: dict[str, bytes | None]) -> None:
        if locked := [path for path in skills if files.is_read_only(path)]:
            where = paths.abbreviate(os.path.commonpath(locked))
            self.advice.append(f"{where} is read-only, so its skills are left as they are.")
            skills = {path: text for path, text in skills.items() if path not in locked}
        self.skills |= skills
        if len(skills) > 1:
            self.changes.append(Change(os.path.commonpath(skills), f"{len(skills)} skills"))
        else:
            self.changes += [Change(path, "the skill") for path in skills]

    def advise_on_read_only_files(self) -> None:
        """Add to the advice what the user has to change in the files that cannot be written."""
        for file in self._opened.values():
            if file.is_read_only and file.is_edited:
                added = file.additions()
                step = (
                    f"Add this to it:\n{added}" if added else "Take Hindmark's entries out of it."
                )
                self.advice.append(f"{paths.abbreviate(file.path)} is read-only. {step}")

    def save(self) -> None:
        for file in self._opened.values():
            if not file.is_read_only:
                file.save()
        for path, text in self.skills.items():
            if text is None:
                files.remove(path)
            else:
                files.rewrite(path, text)


def skill_text() -> bytes:
    """Return the main skill, which every client that has skills reads in the same format."""
    return files.read(os.path.join(os.path.dirname(__file__), "claude", "SKILL.md")) or b""
