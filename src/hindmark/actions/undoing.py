"""Undoing any change to memories, field by field."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from hindmark.actions import remember
from hindmark.bank import upkeep, write_through
from hindmark.jsontext import Json
from hindmark.memory import changes, memories
from hindmark.memory.memories import Filter
from hindmark.memory.workspace import Workspace
from hindmark.store import events, ledger

Result = TypeVar("Result")

_IN_THE_BANK = {"forgotten", "replaced_by", "suggested", "kind", "text", "why"}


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
        added = place.journal.since(mark, ledger.REFS)
        own = {
            e["id"]: e["subject"] or ""
            for e in added
            if e["kind"].startswith("memory")
            and (e["session"], e["origin"]) == (workspace.session, workspace.origin)
        }
        # Writing the lessons file has it read back, and that is no part of how things were.
        echoes = {event["id"] for event in place.journal.since(mark, [events.BANK])}
        for subject in dict.fromkeys(own.values()):
            history = [e for e in place.journal.about(subject) if e["id"] not in echoes]
            if fields := _inverse(history, set(own)):
                before[subject] = fields
    _update_bank(workspace, before)
    return result, before


def _inverse(history: list[events.Event], own: set[str]) -> Json:
    old: Json = {}
    new: Json = {}
    for event in history:
        (new if event["id"] in own else old).update(event["data"])
    if "text" not in old:
        return {"forgotten": True}
    return {name: old.get(name) for name in new if (new[name] or None) != (old.get(name) or None)}


def undo(workspace: Workspace, before: dict[str, Json]) -> None:
    for memory_id, fields in before.items():
        memory = remember.find(workspace, memory_id)
        if fields.get("suggested"):  # first, so that the mined words go back in a private event
            memory = changes.change(workspace, memory, {"suggested": True})
        was_goal = remember.is_live_goal(memory)
        memory = changes.change(workspace, memory, fields)
        rivals = [] if was_goal else remember.rival_goals(workspace, memory)
        for newer in (goal for goal in rivals if goal.id not in before):
            if newer.clock > memory.clock:  # it was set since, and stands
                changes.replace(workspace, memory, newer)
                break
    _update_bank(workspace, before)


def _update_bank(workspace: Workspace, changed: dict[str, Json]) -> None:
    """Bring the lessons file in line with the memories that have changed."""
    named = [name for name, fields in changed.items() if _IN_THE_BANK & fields.keys()]
    with workspace.journal.transaction():
        write_through.enqueue(workspace, memories.everywhere(workspace, Filter(ids=named)))
    upkeep.write(workspace)
