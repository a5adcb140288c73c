"""Which checks a person has turned on or off in this clone.

They are in a small file beside the journal, so that a call that breaks no rule opens no database,
and so that no pull or import can turn a rule on.
"""

from __future__ import annotations

import os
from dataclasses import dataclass

from hindmark import files, ids, jsontext
from hindmark.errors import HindmarkError
from hindmark.guards.rules import checks
from hindmark.guards.rules.checks import Check
from hindmark.jsontext import as_object
from hindmark.store import database
from hindmark.store.project import Project


@dataclass(frozen=True)
class Switch:
    check: Check  # as the person saw it, whatever the memory has been given since
    is_on: bool


def file_of(project: Project) -> str:
    return project.file("rules.json")


def of(project: Project) -> dict[str, Switch]:
    """Return a store's switches by memory. Raise if the file is damaged."""
    try:
        stored = as_object(jsontext.loads((files.read(file_of(project)) or b"{}").decode()))
    except ValueError:
        hint = "delete it, and turn your rules on again"
        raise HindmarkError(
            f"{file_of(project)} is damaged, so no rule is enforced", hint
        ) from None
    read = {name: checks.read(as_object(entry).get("check")) for name, entry in stored.items()}
    return {name: Switch(c, stored[name].get("on") is True) for name, c in read.items() if c}


def change(project: Project, changes: dict[str, Switch | None]) -> None:
    """Set some switches, and remove those that are given as None."""
    with files.Lock(file_of(project) + ".lock", database.TIMEOUT):
        kept = {name: one for name, one in (of(project) | changes).items() if one}
        stored = {
            name: {"check": one.check.stored(), "on": one.is_on} for name, one in kept.items()
        }
        files.write(file_of(project), jsontext.dumps(stored).encode())


def drop(project: Project, memory_ids: set[str]) -> None:
    """Remove the switches of purged memories, whose patterns are users' text."""
    try:
        if going := memory_ids & of(project).keys():
            change(project, dict.fromkeys(going))
    except HindmarkError:  # it enforces nothing, and may hold anything
        files.remove(file_of(project))


def _pass_file(project: Project, memory_id: str) -> str:
    return os.path.join(project.file("guards"), f"pass-{ids.digest(memory_id)}")


def give_pass(project: Project, memory_id: str) -> None:
    """Let the next call that breaks a rule through."""
    files.touch(_pass_file(project, memory_id))


def has_pass(project: Project, memory_id: str) -> bool:
    return os.path.exists(_pass_file(project, memory_id))


def use_pass(project: Project, memory_id: str) -> None:
    files.remove(_pass_file(project, memory_id))
