"""The queue of memories that need a judgement, and verdicts, which `undoing.undoably` can wrap."""

from __future__ import annotations

from collections.abc import Sequence

from hindmark import text
from hindmark.actions import concerns, memory_history, remember, revise, rules
from hindmark.actions import items as json_items
from hindmark.anchors import attach, marks
from hindmark.errors import HindmarkError
from hindmark.guards.rules import trial
from hindmark.memory import changes, memories, threads
from hindmark.memory.changes import Statement
from hindmark.memory.memories import Filter, Memory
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
    """Return the start of a diff of the code that made a memory stale."""
    lines: list[str] = []
    for diff in memory_history.code_changes(workspace, memory_id, context=1):
        if diff["state"] == "changed":
            since = f"commit {diff['commit'][:7]}" if diff["commit"] else "it was anchored"
            lines.append(f"{diff['label']}, since {since}:")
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
    """Give several memories the same verdict of `remember.UPDATES`, or raise and change none."""
    found = {one.id: one for one in (remember.find(workspace, prefix) for prefix in memory_ids)}
    for memory in found.values() if verdict == "confirm" else ():
        changes.require_live(memory)
    return [remember.update(workspace, memory_id, verdict) for memory_id in found]


def edit(workspace: Workspace, memory_id: str, words: str, why: str | None = None) -> Memory:
    """Reword a memory, which also confirms it. A `why` of None stays as it was."""
    return revise.revise(workspace, memory_id, revise.Edit(words, why))


def replace(workspace: Workspace, memory_id: str, words: str, why: str | None = None) -> Memory:
    """Supersede a memory with a new one."""
    statement = Statement(words, why=why)
    return remember.remember(workspace, statement, workspace.project.root, memory_id).memory


def prefer(workspace: Workspace, memory_id: str, other_id: str) -> Memory:
    """Keep the first of two alike memories in the other's place, with its pin and its reach.

    Unless they contradict each other, it also takes the reason, anchors and rule that it lacks.
    """
    kept, other = remember.find(workspace, memory_id), remember.find(workspace, other_id)
    if kept.id == other.id:
        raise HindmarkError(f"{kept.short_id} cannot replace itself")
    for one in (kept, other):
        if one.status != "live":  # judged elsewhere meanwhile: going on could leave neither
            raise HindmarkError(f"{one.short_id} is {one.status} by now", "look at the queue again")
    contradict = kept.id == other.details.get("conflicts_with") or other.id == kept.details.get(
        "conflicts_with"
    )
    inherits = not contradict and revise.is_editable(workspace, kept)
    if inherits:
        kept = _inherit(workspace, kept, other)
    widest = _scope_for_both(workspace, kept, other)
    taken = revise.Edit(
        why=other.why if inherits and not kept.why else None,
        scope=widest if widest != kept.scope else None,  # or some are left with neither
        pinned=other.pinned or None,
    )
    kept = remember.confirm(workspace, revise.revise(workspace, kept.id, taken))
    if inherits and kept.details.get("check") == other.details.get("check"):
        remember.hand_on_switch(workspace, other, kept)
    changes.replace(workspace, other, kept)
    return kept


def _scope_for_both(workspace: Workspace, kept: Memory, other: Memory) -> str:
    """Return the narrowest scope in which a memory is seen wherever another is."""
    widest = max(kept.scope, other.scope, key=lambda scope: (scope == "user", scope == "project"))
    home = threads.get(workspace.journal, other.thread)
    if widest == "branch" and home and home.state == "open":
        is_seen = memories.select(workspace.journal, Filter(ids=[kept.id], seen_from=home))
        return "branch" if is_seen else "project"
    return widest


def _inherit(workspace: Workspace, kept: Memory, other: Memory) -> Memory:
    """Give a memory the files, anchors, detail, cues and check of its duplicate, besides its own."""
    lacking = (name for name in ("detail", "when", "check") if not kept.details.get(name))
    fields = {name: other.details[name] for name in lacking if other.details.get(name)}
    if about := attach.about_of(other):
        fields["about"] = list(dict.fromkeys(attach.about_of(kept) + about))[: changes.MAX_ABOUT]
    anchored = marks.anchors_of(workspace.journal, [kept, other])
    if other.id in anchored:
        joined = attach.joined(anchored[other.id], anchored.get(kept.id, []))
        fields |= changes.anchor_fields(joined)
    return changes.change(workspace, kept, fields) if fields else kept
