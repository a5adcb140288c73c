"""A rule's check: what it forbids, in globs and plain text. A check never runs anything."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from hindmark import text
from hindmark.errors import HindmarkError
from hindmark.guards import words
from hindmark.jsontext import Json, as_object
from hindmark.redaction import redact
from hindmark.shell.tokens import Scanner

ACTIONS = ("deny", "ask", "warn")  # the strictest first
_KINDS = ("command", "edit", "adding", "require")
_COMPANIONS = {"in": "adding", "before": "require"}
_OF_COMMANDS = ("command", "require", "before")
_LONGEST = 300
_WILDCARDS = re.compile(r"\[[^\]]*\]|[*?]")


@dataclass(frozen=True)
class Check:
    kind: str
    pattern: str  # a glob of commands or paths; for `adding`, plain text
    companion: str = ""  # for `adding`, a glob of paths; for `require`, of the commands that wait
    action: str = "deny"

    def stored(self) -> Json:
        """Return the check as a memory's `check` field, with the names of `rule add`'s options."""
        named = (name for name, kind in _COMPANIONS.items() if kind == self.kind and self.companion)
        return {
            self.kind: self.pattern,
            **dict.fromkeys(named, self.companion),
            "action": self.action,
        }

    def __str__(self) -> str:
        return {
            "command": f"running `{self.pattern}`",
            "edit": f"editing `{self.pattern}`",
            "adding": f"adding `{self.pattern}`" + f" to `{self.companion}`" * bool(self.companion),
            "require": f"running `{self.companion}` before `{self.pattern}` has passed",
        }[self.kind]


def read(stored: object) -> Check | None:
    """Return a stored check, or None if it is broken or of a kind that only a newer version knows."""
    try:
        return _shaped(as_object(stored))
    except HindmarkError:
        return None


def parse(given: Json) -> Check:
    """Return the check that a person, an agent or a model gives. Raise if it is unfit."""
    check = _shaped({name: value for name, value in given.items() if value is not None})
    if any(redact.redact(part) != part for part in (check.pattern, check.companion)):
        raise HindmarkError("a pattern holds a secret, which would be stored", "use * in its place")
    for name, pattern in check.stored().items():
        _refuse_unmatchable(name, pattern)
    if check.kind == "require" and matches_command(check.companion, check.pattern):
        raise HindmarkError(
            f"`{check.pattern}` would have to pass before itself", "narrow --before"
        )
    return check


def _refuse_unmatchable(name: str, pattern: str) -> None:
    """Raise if no call can match a pattern, so that its rule would be on and do nothing."""
    problem = ""
    if name != "adding" and pattern.startswith("^"):
        problem, hint = "is a regular expression", "write a glob, in which * stands for any text"
    elif name in _OF_COMMANDS and any(t.kind != "word" for t in Scanner(pattern, False).tokens()):
        problem, hint = "is more than one simple command", "leave out &&, pipes and redirections"
    elif name in ("edit", "in") and pattern.startswith(
        ("~/", "../", "!", os.path.expanduser("~/"))
    ):
        problem, hint = "names no files of the project", "write it from the project's top: 'gen/**'"
    if problem:
        raise HindmarkError(f"the pattern `{pattern}` of --{name} {problem}", hint)


def _shaped(given: Json) -> Check:
    kinds = [kind for kind in _KINDS if kind in given]
    if len(kinds) != 1:
        raise HindmarkError("a rule takes exactly one of --command, --edit, --adding and --require")
    kind, action = kinds[0], given.get("action", "deny")
    for name in given.keys() - {kind, "action"}:
        if _COMPANIONS.get(name) != kind:
            raise HindmarkError(f"--{text.clip(name, 20)} does not go with --{kind}")
    if kind == "require" and "before" not in given:
        raise HindmarkError("--require needs --before, the commands that must wait for it")
    if action not in ACTIONS:
        raise HindmarkError(f"there is no action {action!r}", f"use one of: {', '.join(ACTIONS)}")
    companions = [_pattern(name, given[name]) for name in _COMPANIONS if name in given]
    return Check(kind, _pattern(kind, given[kind]), "".join(companions), action)


def _pattern(name: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise HindmarkError(f"the pattern of --{name} is empty")
    if len(value) > _LONGEST or text.visible(value) != value or "\n" in value:
        raise HindmarkError(
            f"the pattern of --{name} must be one line of at most {_LONGEST} characters"
        )
    if name in ("command", "edit", "require", "before") and not _WILDCARDS.sub("", value).strip(
        " /."
    ):
        raise HindmarkError(f"the pattern `{value}` of --{name} matches everything", "narrow it")
    return " ".join(value.split()) if name in _OF_COMMANDS else value.strip()


def _may_match(glob: str, subject: str) -> bool:
    """Return False if the subject lacks one of the glob's plain parts, which spares compiling it."""
    return all(part.strip(" /") in subject for part in _WILDCARDS.split(glob))


def matches_command(glob: str, command: str) -> bool:
    """Return whether a glob matches a simple command. `npm *` also matches `npm` alone."""
    glob = glob.removeprefix("./")
    if "'" in glob or '"' in glob:  # the command's words have lost their quotes too
        glob, command = (re.sub("['\"]", "", each) for each in (glob, command))
    if not _may_match(glob, command):
        return False
    return (
        command == glob
        or fnmatchcase(command, glob)
        or (glob.endswith(" *") and fnmatchcase(command, glob[:-2]))
    )


def matches_path(glob: str, path: str) -> bool:
    """Return whether a glob matches a path in the project, or a folder above it, as git would.

    A glob with no slash before its end matches at any depth, and only `**` crosses folders.
    Unlike git, it takes `*.{ts,tsx}` for two globs.
    """
    return any(_matches_path(each.removeprefix("./"), path) for each in words.spellings(glob))


def _matches_path(glob: str, path: str) -> bool:
    if path != glob and not _may_match(glob, path):
        return False
    parts = glob.strip("/").split("/")
    return _matches_parts(parts if "/" in glob.rstrip("/") else ["**", *parts], path.split("/"))


def _matches_parts(globs: list[str], names: list[str]) -> bool:
    reached = {0}  # how many of the names the globs so far can have matched
    for glob in globs:
        if glob == "**":
            reached = set(range(min(reached), len(names) + 1)) if reached else set()
        else:
            inside = (n for n in reached if n < len(names))
            reached = {n + 1 for n in inside if names[n] == glob or fnmatchcase(names[n], glob)}
    return bool(reached)
