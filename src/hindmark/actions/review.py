"""The queue of memories that need a judgement, and verdicts, which `revise.undoably` can wrap."""

from __future__ import annotations

from collections.abc import Sequence

from hindmark import text
from hindmark.actions import concerns, memory_history, remember, revise, rules
from hindmark.actions import items as json_items
from hindmark.errors import HindmarkError
from hindmark.guards.rules import trial
from hindmark.memory import changes, threads
from hindmark.memory.changes import Statement
from hindmark.memory.memories import Memory
from hindmark.memory.workspace import Workspace

_DIFF_LINES = 24


def queue(workspace: Workspace) -> json_items.Listing:
    """List the memories due for review, each with its `concerns` and any that it `resembles`."""
    due = concerns.due_on(workspace, threads.current(workspace))
    items = json_items.memory_items(workspace, [one.memory for one in due])
    past = trial.Past(workspace)
    for one, item in zip(due, items, strict=True):
        item["trial"] = (
            rules.try_out(workspace, one.memory.id, past) if "rule" in one.concerns else None
        )
        item["concerns"] = one.concerns
        item["resembles"] = one.resembles and json_items.memory_item(workspace, one.resembles)
    return json_items.Listing(items)


def changes_since(workspace: Workspace, memory_id: str) -> list[str]:
    """The start of a diff of the code that made it stale, from the commit that it was anchored at."""
    lines: list[str] = []
    for diff in memory_history.code_changes(workspace, memory_id, context=1):
        if diff["state"] == "changed":
            lines.append(f"{diff['label']}, since commit {diff['commit'][:7]}:")
            lines += ["…" if x.startswith("@@") else text.clip(x, 160) for x in diff["lines"][1:]]
    left_out = len(lines) - _DIFF_LINES
    return lines[:_DIFF_LINES] + ([text.count(left_out, "more line")] if left_out > 0 else [])


def keep(workspace: Workspace, memory_id: str) -> Memory:
    return remember.update(workspace, memory_id, "confirm")


def forget(workspace: Workspace, memory_id: str) -> Memory:
    return remember.update(workspace, memory_id, "forget")


def judge_rule(workspace: Workspace, memory_id: str, is_on: bool) -> Memory:
    """Keep a memory, and turn the rule that is proposed with it on or off."""
    if is_on:
        return rules.turn_on(workspace, memory_id)
    return rules.turn_off(workspace, keep(workspace, memory_id).id)


def judge_all(workspace: Workspace, memory_ids: Sequence[str], verdict: str) -> list[Memory]:
    """Give several memories the same verdict of `remember.UPDATES`. If an id is unknown, none is changed."""
    found = dict.fromkeys(remember.find(workspace, prefix).id for prefix in memory_ids)
    return [remember.update(workspace, memory_id, verdict) for memory_id in found]


def edit(workspace: Workspace, memory_id: str, words: str, why: str | None = None) -> Memory:
    """Reword a memory, which also confirms it. A `why` of None stays as it was."""
    memory = remember.find(workspace, memory_id)
    reworded = Statement(words, why=memory.why if why is None else why)
    return revise.revise(workspace, memory.id, reworded)


def replace(workspace: Workspace, memory_id: str, words: str, why: str | None = None) -> Memory:
    """Supersede a memory with a new one."""
    statement = Statement(words, why=why)
    return remember.remember(workspace, statement, workspace.project.root, memory_id).memory


def prefer(workspace: Workspace, memory_id: str, other_id: str) -> Memory:
    """Keep the first of two alike memories in the other's place, with its pin and its reach."""
    kept, other = remember.find(workspace, memory_id), remember.find(workspace, other_id)
    if kept.id == other.id:
        raise HindmarkError(f"{kept.short_id} cannot replace itself")
    for one in (kept, other):
        if one.status != "live":  # judged elsewhere meanwhile: going on could leave neither
            raise HindmarkError(f"{one.short_id} is {one.status} by now", "look at the queue again")
    if (kept.scope, other.scope) == ("branch", "project"):  # or other threads are left with neither
        kept = revise.rescope(workspace, kept.id, "project")
    kept = remember.confirm(workspace, kept)
    changes.replace(workspace, other, kept)
    return changes.pin(workspace, kept) if other.pinned else kept
