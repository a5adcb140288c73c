"""What a tool call would run, edit and add, in the terms that checks are compared with."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice, takewhile

from hindmark import files, shell
from hindmark.clients.activity import Change, Tool
from hindmark.guards import effects, secrets
from hindmark.guards.rules import checks
from hindmark.guards.rules.checks import Check
from hindmark.shell import syntax
from hindmark.shell.syntax import Command
from hindmark.store import project as projects
from hindmark.store.project import Project

_LARGEST_FILE = 5_000_000
_LONGEST_CHAIN = 100
_SUBSTITUTION = r"[\d,$]*s([/|#@:])((?:\\.|(?!\1).)*+)\1((?:\\.|(?!\1).)*+)\1"


class Call:
    """One call that is yet to be made. Each aspect is worked out only if a check asks for it."""

    def __init__(self, tool: Tool, folder: str, project: Project) -> None:
        self._tool, self._folder, self._project = tool, folder, project

    @cached_property
    def commands(self) -> list[Command]:
        return effects.commands_of(self._tool.text) if self._tool.action == "command" else []

    @cached_property
    def _spelled(self) -> list[list[str]]:
        return list(map(_spellings, self.commands))

    @cached_property
    def _spelled_without_prose(self) -> list[list[str]]:
        return [_spellings(command, keeps_prose=False) for command in self.commands]

    @cached_property
    def _edited(self) -> list[tuple[str, bool]]:
        """The names of what it changes, each with whether all that is under that name goes."""
        if self._tool.action not in ("edit", "command"):
            return []
        made = dict.fromkeys(secrets.effects_of(self._tool, self._folder))
        return [
            (name, effect in ("move", "remove"))
            for effect, path in made
            if effect != "read"
            for name in self._names(path)
        ]

    @cached_property
    def changes(self) -> list[Change]:
        return self._tool.changes or list(self._shell_writes())

    def breach(self, check: Check, has_passed: Callable[[str], bool]) -> str:
        """Return the command or file by which the call breaks a check, or nothing.

        `has_passed` says whether a required command has passed since the last edit.
        """
        if check.kind == "edit":
            for name, goes in self._edited:
                is_above = goes and check.pattern.removeprefix("./").lstrip("/").startswith(
                    f"{name}/"
                )
                if is_above or checks.matches_path(check.pattern, name):
                    return name
            return ""
        if check.kind == "adding":
            return next(self._additions(check), "")
        if check.kind == "command":
            return next((spelled for _, spelled in self._matches(check.pattern)), "")
        for command, spelled in self._matches(check.companion):
            if not (
                _runs(check.pattern, syntax.chain(command.follows)) or has_passed(check.pattern)
            ):
                return spelled
        return ""

    def _matches(self, glob: str) -> Iterator[tuple[Command, str]]:
        """Yield each command that a glob matches, and the spelling by which it does."""
        # `*rm -rf*` and `git commit*--amend*` are about what runs, `git commit*WIP*` about a message.
        last_part = glob.rstrip("* ").rpartition("*")[2].lstrip()
        reads_prose = not (glob.startswith("*") or last_part.startswith("-"))
        spelled = self._spelled if reads_prose else self._spelled_without_prose
        for command, spellings in zip(self.commands, spelled, strict=True):
            yield from ((command, one) for one in spellings if checks.matches_command(glob, one))

    def _additions(self, check: Check) -> Iterator[str]:
        for change in self.changes:
            if added := change.new.count(check.pattern):
                path = os.path.join(self._folder, os.path.expanduser(change.path))
                for name in self._names(path):
                    is_covered = not check.companion or checks.matches_path(check.companion, name)
                    old = _text_of(path) if change.old is None else change.old
                    if is_covered and added > old.count(check.pattern):
                        yield name

    def _shell_writes(self) -> Iterator[Change]:
        """Yield what `echo`, `printf`, here-documents and `sed` evidently put into files."""
        for command in self.commands:
            teed = shell.operands(command) if command.program == "tee" else []
            appended = command.appended + (teed if {"-a", "--append"} & {*command.words} else [])
            for target in command.outputs + teed if command.printed else ():
                old = "" if target in appended else None
                yield Change(syntax.joined(command.folder, target), old, command.printed)
            for path in shell.files_changed(command):
                for found in filter(None, map(re.compile(_SUBSTITUTION).match, command.words)):
                    yield Change(path, found[2].replace("\\", ""), found[3].replace("\\", ""))

    def _names(self, path: str) -> list[str]:
        """Return a file's names in its worktree: as given, and through any link. Outside, none."""
        found = []
        for spelled in dict.fromkeys((os.path.normpath(path), os.path.realpath(path))):
            # A worktree of this project may lie inside it, or beside it.
            there = projects.locate(os.path.dirname(spelled))
            home = there if there.store == self._project.store else self._project
            name = home.relative(spelled, home.root)
            found += [] if os.path.isabs(name) or name == "." else [name]
        return found


def _text_of(path: str) -> str:
    is_readable = os.path.isfile(path) and os.path.getsize(path) <= _LARGEST_FILE
    return files.decode(files.read(path) or b"") if is_readable else ""


def _spellings(command: Command, keeps_prose: bool = True) -> list[str]:
    """Return a command as given, with each prefix, and less its program's folder and git's options."""
    if "--help" in command.words:
        return []
    plain = [command.program.removesuffix(".exe"), *(command.git_arguments or command.words[1:])]
    forms = command.words, plain, *command.wrapped
    hides = not keeps_prose and command.program in shell.TAKE_PROSE
    spelled = (" ".join("…" if hides and len(w.split()) > 1 else w for w in form) for form in forms)
    return list(dict.fromkeys(one.removeprefix("./") for one in spelled))


def _runs(required: str, commands: Iterable[Command]) -> bool:
    """Return whether one of the commands is the required one, perhaps with more arguments."""
    return any(
        checks.matches_command(f"{required} *", spelled)
        for command in islice(commands, _LONGEST_CHAIN)
        for spelled in _spellings(command)
    )


def proves(required: str, line: str) -> bool:
    """Return whether a line's success shows that a command passed, with no edit after it.

    `lint || true` does not.
    """
    passed = syntax.chain(syntax.Line(line, has_documents=False).proves)
    return _runs(required, takewhile(lambda command: not shell.files_changed(command), passed))
