"""Reviewing memories: the queue of those that need a judgement, and the verdicts on them."""

from __future__ import annotations

import difflib
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hindmark import clock, ids, text
from hindmark.actions import browse, remember
from hindmark.errors import HindmarkError
from hindmark.jsontext import as_text
from hindmark.memory import anchoring, changes, checking, checks, memories, threads
from hindmark.memory.changes import Statement
from hindmark.recall import resemblance
from hindmark.store import redaction

if TYPE_CHECKING:
    from hindmark.jsontext import Json
    from hindmark.memory.memories import Memory
    from hindmark.memory.workspace import Workspace

_CONCERNS = ("stale", "duplicate", "suggested")  # in the order in which they are asked about
_DIFF_LINES = 24
_UNDONE = ("anchors", "confirmed", "forgotten", "replaced_by")


@dataclass(frozen=True)
class Outcome:
    """`before` has, by memory, the fields that `undo` puts back. It is plain JSON."""

    memory: Memory
    before: dict[str, Json]


def queue(workspace: Workspace, limit: int | None = None) -> browse.Listing:
    """Memory items, each with its `concerns`, and the older memory that it `resembles` or None."""
    live = memories.visible(workspace, threads.current(workspace), "status = 'live'")
    stale = checking.reasons(workspace, live)
    twins = {new.id: old for new, old in resemblance.pairs(live) if not _were_kept(new, old)}

    def concerns(memory: Memory) -> list[str]:
        has = (memory.id in stale, memory.id in twins, memory.suggested)
        return [concern for concern, applies in zip(_CONCERNS, has, strict=True) if applies]

    due = [memory for memory in live if concerns(memory)]
    due.sort(key=lambda memory: (memory.suggested, _CONCERNS.index(concerns(memory)[0])))
    items = browse.memory_items(workspace, due[:limit])
    for memory, item in zip(due, items, strict=False):
        twin = twins.get(memory.id)
        item["concerns"] = concerns(memory)
        item["resembles"] = browse.memory_item(workspace, twin) if twin else None
    return browse.Listing(items, len(due) - len(items))


def _were_kept(new: Memory, old: Memory) -> bool:
    """Confirming the newer of two says that both are wanted."""
    return (clock.parse(as_text(new.details.get("confirmed"))) or 0) > old.time


def changes_since(workspace: Workspace, memory_id: str) -> list[str]:
    """The start of a diff of the code that made it stale, from the commit that it was anchored at."""
    from hindmark.code import anchors, staleness
    from hindmark.git.process import GitError

    root, memory = workspace.project.root, remember.find(workspace, memory_id)
    lines: list[str] = []
    for anchor in checks.anchors_of(workspace.journal, [memory]).get(memory.id, []):
        verdict = staleness.check(root, anchor)
        if verdict.state != "changed":
            continue
        try:
            then = anchors.text_at(root, anchor)
            now = anchors.text_now(root, anchor | {"path": verdict.path})
        except GitError:
            continue
        if then is not None and now is not None:
            old, new = (redaction.redact(version).splitlines() for version in (then, now))
            lines.append(f"{anchoring.label(anchor)}, since commit {anchor['commit'][:7]}:")
            diff = list(difflib.unified_diff(old, new, n=1, lineterm=""))[3:]
            lines += ["…" if line.startswith("@@") else text.clip(line, 160) for line in diff]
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
