"""Remembering, and changing what is remembered."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from hindmark import clock, ids, text
from hindmark.context import told
from hindmark.errors import HindmarkError
from hindmark.memory import changes, meaning, memories, steps, threads
from hindmark.memory.changes import Statement
from hindmark.memory.memories import Memory
from hindmark.memory.workspace import Workspace
from hindmark.store import redaction

UPDATES: dict[str, Callable[[Workspace, Memory], Memory]] = {
    "done": changes.finish,
    "confirm": changes.confirm,
    "forget": changes.forget,
    "restore": changes.restore,
    "pin": changes.pin,
    "unpin": changes.unpin,
}
PAST_TENSE = {
    "done": "Done",
    "confirm": "Confirmed",
    "forget": "Forgotten",
    "restore": "Restored",
    "pin": "Pinned",
    "unpin": "Unpinned",
}


@dataclass(frozen=True)
class Remembered:
    memory: Memory
    is_new: bool
    replaced: list[Memory]
    was_redacted: bool


def remember(
    workspace: Workspace, statement: Statement, folder: str, replaces: str | None = None
) -> Remembered:
    """`folder` is where the paths in `about` were named from."""
    thread = threads.current(workspace)
    replaced = [find(workspace, replaces)] if replaces else []
    if replaced:
        statement = _like(replaced[0], statement)
    about = [_anchor_name(workspace, named, folder) for named in statement.about]
    with workspace.journal.transaction():
        memory, is_new = changes.remember(workspace, thread, replace(statement, about=about))
        if memory.kind == "goal":
            replaced += _earlier_goals(workspace, thread)
        replaced = list({old.id: old for old in replaced if old.id != memory.id}.values())
        for old in replaced:
            changes.replace(workspace, old, memory)
        if workspace.session:  # it need not hear back what it has just said
            told.mark(workspace.journal, workspace.session, [memory.id])
    said = f"{statement.text}{statement.why or ''}".count(redaction.MARK)
    kept = f"{memory.text}{memory.why or ''}".count(redaction.MARK)
    return Remembered(memory, is_new, replaced, kept > said)


def _like(old: Memory, statement: Statement) -> Statement:
    """A replacement keeps the kind, scope and pin of what it replaces, unless it says otherwise."""
    is_same_kind = statement.kind in (None, old.kind)
    return replace(
        statement,
        kind=statement.kind or old.kind,
        scope=statement.scope or (old.scope if is_same_kind else None),
        pinned=statement.pinned or old.pinned,
    )


def _anchor_name(workspace: Workspace, named: str, folder: str) -> str:
    path, separator, symbol = named.partition("::")
    return workspace.project.relative(path, folder) + separator + symbol


def _earlier_goals(workspace: Workspace, thread: threads.Thread) -> list[Memory]:
    """A branch has one goal. On the trunk, each session has its own."""
    goals = memories.select(
        workspace.journal, f"thread = ? AND {memories.LIVE} AND kind = 'goal'", thread.id
    )
    if thread.is_trunk and workspace.session:
        return [goal for goal in goals if goal.session == workspace.session]
    return goals


def update(workspace: Workspace, prefix: str, action: str) -> Memory:
    memory = UPDATES[action](workspace, find(workspace, prefix))
    if action == "restore" and memory.kind == "goal" and memory.status == "live":
        thread = threads.get(workspace.journal, memory.thread)
        for rival in _earlier_goals(workspace, thread) if thread else ():
            changes.replace(workspace, rival, memory)
    return memory


def find(workspace: Workspace, prefix: str) -> Memory:
    prefix = prefix.strip()
    found = memories.starting_with(workspace, prefix) if prefix.removeprefix("m-") else []
    if not found:
        raise HindmarkError(f"no memory has the id {prefix!r}", "`hindmark list --all` shows them")
    if len(found) > 1:
        raise ambiguous(prefix, [memory.id for memory in found])
    return found[0]


def ambiguous(prefix: str, candidates: list[str]) -> HindmarkError:
    return HindmarkError(
        f"{prefix!r} starts several ids", f"choose from {text.some(candidates, 6)}"
    )


def trace(workspace: Workspace, kind: str, words: str) -> str:
    """Add a step by hand, and give its id."""
    if kind.upper() not in steps.KINDS:
        raise HindmarkError(
            f"there is no step kind {kind!r}", f"use one of: {', '.join(steps.KINDS)}"
        )
    said = changes.checked(words, "step")
    if not said:
        raise HindmarkError("the step is empty, so nothing was stored")
    step_id, thread = steps.PREFIX + ids.random_id(), threads.current(workspace)
    with workspace.journal.transaction():
        steps.add(
            workspace,
            step_id,
            thread.id,
            workspace.session,
            {"step": kind.upper(), "action": "trace", "text": said},
            origin=workspace.origin,
            moment=clock.now(),
            commit=workspace.head.commit,
            is_live=True,
        )
        meaning.refresh(workspace.journal)
    return step_id
