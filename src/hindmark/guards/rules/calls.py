"""What a tool call would run, edit and add, in the terms that checks are compared with."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import cached_property

from hindmark import files, shell
from hindmark.clients.activity import Change, Tool
from hindmark.guards import effects, secrets
from hindmark.guards.rules import checks
from hindmark.guards.rules.checks import Check
from hindmark.store import project as projects
from hindmark.store.project import Project

_LARGEST_FILE = 5_000_000
_PRINTERS = ("echo", "printf")


class Call:
    """One call that is yet to be made. Each aspect is worked out only if a check asks for it."""

    def __init__(self, tool: Tool, folder: str, project: Project) -> None:
        self._tool, self._folder, self._project = tool, folder, project

    @cached_property
    def commands(self) -> list[shell.Command]:
        return effects.commands_of(self._tool.text) if self._tool.action == "command" else []

    @cached_property
    def spelled(self) -> list[list[str]]:
        return list(map(spellings, self.commands))

    @cached_property
    def edited(self) -> list[str]:
        if self._tool.action not in ("edit", "command"):
            return []
        changed = (
            path
            for effect, path in secrets.effects_of(self._tool, self._folder)
            if effect != "read"
        )
        return list(dict.fromkeys(name for path in changed for name in self._names(path)))

    @cached_property
    def changes(self) -> list[Change]:
        return self._tool.changes or list(self._shell_writes())

    def breach(self, check: Check, has_passed: Callable[[str], bool]) -> str:
        """Return the command or file by which the call breaks a check, or nothing.

        `has_passed` says whether a required command has passed since the last edit.
        """
        if check.kind == "edit":
            return next(
                (path for path in self.edited if checks.matches_path(check.pattern, path)), ""
            )
        if check.kind == "adding":
            return next(self._additions(check), "")
        forbidden = check.pattern if check.kind == "command" else check.companion
        for place, spelled in enumerate(self.spelled):
            if not any(checks.matches_command(forbidden, one) for one in spelled):
                continue
            chain = chain_before(self.commands, place)
            if check.kind == "command" or not (
                runs(check.pattern, chain) or has_passed(check.pattern)
            ):
                return spelled[0]
        return ""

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
        """Yield what `echo`, `printf` and here-documents evidently put into files."""
        documents = "\n".join(shell.without_documents(self._tool.text)[1]) if self.commands else ""
        piped = ""
        for command in self.commands:
            printed = " ".join(command.words[1:]) if command.program in _PRINTERS else ""
            if command.program in ("cat", "tee"):
                printed = piped or documents
            targets = command.outputs + (
                shell.operands(command) if command.program == "tee" else []
            )
            appends = ">>" in self._tool.text or "-a" in command.words
            for target in targets if printed else ():
                yield Change(os.path.join(command.folder, target), "" if appends else None, printed)
            piped = printed if command.followed_by == "|" else ""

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


def spellings(command: shell.Command) -> list[str]:
    """Return a command as it was given, and without its program's folder or git's own options."""
    if command.is_lookup:
        return []
    plain = [command.program.removesuffix(".exe"), *(command.git_arguments or command.words[1:])]
    return list(dict.fromkeys(map(" ".join, (command.words, plain))))


def chain_before(commands: list[shell.Command], place: int) -> list[shell.Command]:
    """Return the commands that must have passed for the one at a place to run, or the line to pass."""
    start = place
    while start and commands[start - 1].followed_by == "&&":
        start -= 1
    # After `a || b && c`, b may not have run.
    is_alternative = start and commands[start - 1].followed_by == "||"
    return commands[start + 1 if is_alternative else start : place]


def runs(required: str, commands: list[shell.Command]) -> bool:
    """Return whether one of the commands is the required one, perhaps with more arguments."""
    return any(
        checks.matches_command(f"{required} *", spelled)
        for command in commands
        for spelled in spellings(command)
    )


def proves(required: str, line: str) -> bool:
    """Return whether a line's success shows that a command passed: `lint || true` does not."""
    commands = shell.parse(line)
    if not commands or commands[-1].followed_by == "&":
        return False
    commands[-1].followed_by = "&&"
    return runs(required, chain_before(commands, len(commands)))
