"""Correcting a memory's words, kind or scope, and undoing any change to memories."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from hindmark.actions import remember
from hindmark.bank import upkeep, write_through
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory import changes, memories
from hindmark.memory.changes import Statement
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.workspace import Workspace
from hindmark.store import events, ledger

Result = TypeVar("Result")


def revise(workspace: Workspace, memory_id: str, statement: Statement) -> Memory:
    """Give it the statement's words, and its kind and scope if it names them.

    New words also confirm it. It keeps its id, unless it has to move to another store or file.
    """
    memory = remember.find(workspace, memory_id)
    kind, scope = statement.kind or memory.kind, statement.scope or memory.scope
    fields = changes.fields_of(Statement(statement.text, kind, statement.why, scope))
    changed = {
        name: fields.get(name)
        for name in ("text", "why", "kind", "scope")
        if fields.get(name) != getattr(memory, name)
    }
    if changed:
        _require_revisable(workspace, memory)
    crosses_stores = (fields["scope"] == "user") != (memory.scope == "user")
    if crosses_stores or (changed and memory.details.get("file")):
        successor = Statement(fields["text"], kind, fields.get("why"), scope)
        successor.detail, successor.planned = memory.details.get("detail"), not memory.is_done
        return remember.remember(workspace, successor, workspace.project.root, memory.id).memory
    if "kind" in changed and memory.kind == "milestone":  # anything else that is done is put away
        changed["done"] = False
    if changed:
        memory = changes.change(workspace, memory, changed)
    if memory.suggested or changed.keys() != {"scope"}:
        memory = remember.confirm(workspace, memory)
    return memory


def rescope(workspace: Workspace, memory_id: str, scope: str) -> Memory:
    memory = remember.find(workspace, memory_id)
    if scope == memory.scope:
        return memory
    return revise(workspace, memory.id, Statement(memory.text, why=memory.why, scope=scope))


def _require_revisable(workspace: Workspace, memory: Memory) -> None:
    if memory.status != "live":
        raise HindmarkError(f"{memory.short_id} is {memory.status}", "restore it first")
    path = memory.details.get("file")
    if path and (
        memory.details.get("in_file_only") or not workspace.settings["bank.write_lessons"]
    ):
        raise HindmarkError(f"{memory.short_id} is read from {path}", "edit that file instead")


def undoably(
    workspace: Workspace, action: Callable[[Workspace], Result]
) -> tuple[Result, dict[str, Json]]:
    """Run an action, and give with its result the fields that `undo` puts back, by memory.

    Only what it changed is listed, so that undoing it spares what others have changed since.
    """
    marks = {place.project.store: place.journal.last_seq() for place in workspace.with_user()}
    result = action(workspace)
    before: dict[str, Json] = {}
    for place in workspace.with_user():
        mark = marks.get(place.project.store, 0)
        added = [
            e
            for e in place.journal.since(mark, ledger.REFS)
            if e["kind"].startswith("memory") and e["session"] == workspace.session
        ]
        own = {event["id"] for event in added if event["origin"] == workspace.origin}
        # Writing the lessons file has it read back, and that is no part of how things were.
        echoes = {event["id"] for event in place.journal.since(mark)} - own
        for subject in dict.fromkeys(e["subject"] or "" for e in added if e["id"] in own):
            history = [e for e in place.journal.about(subject) if e["id"] not in echoes]
            if fields := _inverse(history, own):
                before[subject] = fields
    _update_bank(workspace, before)
    return result, before


def _inverse(history: list[events.Event], own: set[str]) -> Json:
    old: Json = {}
    new: Json = {}
    for event in history:
        (new if event["id"] in own else old).update(event["data"])
    if not old:
        return {"forgotten": True}
    return {name: old.get(name) for name in new if (new[name] or None) != (old.get(name) or None)}


def undo(workspace: Workspace, before: dict[str, Json]) -> None:
    for memory_id, fields in before.items():
        memory = remember.find(workspace, memory_id)
        if fields.get("suggested"):  # first, so that the mined words go back in a private event
            memory = changes.change(workspace, memory, {"suggested": True})
        changes.change(workspace, memory, fields)
    _update_bank(workspace, before)


def _update_bank(workspace: Workspace, changed: dict[str, Json]) -> None:
    """Bring the lessons file in line with the memories that have come or gone."""
    standing = {"forgotten", "replaced_by", "suggested", "kind"}
    with workspace.journal.transaction():
        for memory_id, fields in changed.items():
            if standing & fields.keys():
                write_through.enqueue(
                    workspace, memories.everywhere(workspace, Filter(ids=[memory_id]))
                )
    upkeep.write(workspace)
