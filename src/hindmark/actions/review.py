"""Reviewing memories: the queue of those that need a judgement, and the verdicts on them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from hindmark import ids, text
from hindmark.actions import browse, concerns, memory_history, remember
from hindmark.errors import HindmarkError
from hindmark.memory import changes, threads
from hindmark.memory.changes import Statement

if TYPE_CHECKING:
    from hindmark.jsontext import Json
    from hindmark.memory.memories import Memory
    from hindmark.memory.workspace import Workspace

_DIFF_LINES = 24
_UNDONE = ("anchors", "confirmed", "forgotten", "replaced_by")


@dataclass(frozen=True)
class Outcome:
    """`before` has, by memory, the fields that `undo` puts back. It is plain JSON."""

    memory: Memory
    before: dict[str, Json]


def queue(workspace: Workspace, limit: int | None = None) -> browse.Listing:
    """Memory items, each with its `concerns`, and the older memory that it `resembles` or None."""
    due = concerns.of(workspace, threads.current(workspace))
    items = browse.memory_items(workspace, [one.memory for one in due[:limit]])
    for one, item in zip(due, items, strict=False):
        item["concerns"] = one.concerns
        item["resembles"] = one.resembles and browse.memory_item(workspace, one.resembles)
    return browse.Listing(items, len(due) - len(items))


def changes_since(workspace: Workspace, memory_id: str) -> list[str]:
    """The start of a diff of the code that made it stale, from the commit that it was anchored at."""
    lines: list[str] = []
    for diff in memory_history.code_changes(workspace, memory_id, context=1):
        if diff["state"] == "changed":
            lines.append(f"{diff['label']}, since commit {diff['commit'][:7]}:")
            lines += ["…" if x.startswith("@@") else text.clip(x, 160) for x in diff["lines"][1:]]
    left_out = len(lines) - _DIFF_LINES
    return lines[:_DIFF_LINES] + ([text.count(left_out, "more line")] if left_out > 0 else [])


def _as_it_is(memory: Memory) -> dict[str, Json]:
    fields: Json = {name: memory.details.get(name) for name in _UNDONE}
    return {
        memory.id: fields | {"text": memory.text, "why": memory.why, "suggested": memory.suggested}
    }


def keep(workspace: Workspace, memory_id: str) -> Outcome:
    memory = remember.find(workspace, memory_id)
    return Outcome(remember.confirm(workspace, memory), _as_it_is(memory))


def edit(workspace: Workspace, memory_id: str, words: str, why: str | None = None) -> Outcome:
    """Reword it, which also confirms it. It keeps its id and its age."""
    memory = remember.find(workspace, memory_id)
    reworded = changes.reword(workspace, memory, words, why)
    return Outcome(remember.confirm(workspace, reworded), _as_it_is(memory))


def replace(workspace: Workspace, memory_id: str, words: str, why: str | None = None) -> Outcome:
    """Supersede it with a new memory."""
    old = remember.find(workspace, memory_id)
    result = remember.remember(workspace, Statement(words, why=why), workspace.project.root, old.id)
    created = {result.memory.id: {"forgotten": True}} if result.is_new else {}
    return Outcome(result.memory, created | _as_it_is(old))


def prefer(workspace: Workspace, memory_id: str, other_id: str) -> Outcome:
    """Of two that are alike, keep the first in place of the other."""
    kept, other = remember.find(workspace, memory_id), remember.find(workspace, other_id)
    if kept.id == other.id:
        raise HindmarkError(f"{ids.short(kept.id)} cannot replace itself")
    confirmed = remember.confirm(workspace, kept)
    changes.replace(workspace, other, confirmed)
    return Outcome(confirmed, _as_it_is(kept) | _as_it_is(other))


def forget(workspace: Workspace, memory_id: str) -> Outcome:
    memory = remember.find(workspace, memory_id)
    return Outcome(changes.forget(workspace, memory), _as_it_is(memory))


def undo(workspace: Workspace, before: dict[str, Json]) -> None:
    for memory_id, fields in before.items():
        memory = remember.find(workspace, memory_id)
        now = _as_it_is(memory)[memory.id]
        if changed := {name: value for name, value in fields.items() if now[name] != value}:
            changes.change(workspace, memory, changed)
