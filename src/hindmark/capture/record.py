"""Storing drafted steps on their branch's thread."""

from __future__ import annotations

from hindmark.memory import meaning, steps, threads
from hindmark.store import spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hindmark.capture.drafts import Draft
    from hindmark.memory.workspace import Workspace


def store(workspace: Workspace, drafts: Sequence[Draft], is_live: bool) -> int:
    """Store the steps that are not yet known, and say how many there were."""
    journal, added = workspace.journal, 0
    with journal.transaction():
        has_sides = not is_live and journal.value("SELECT 1 FROM threads WHERE type = 'side'")
        for draft in drafts:
            step_ids = [steps.id_for(journal, key) for key in draft["keys"]]
            if any(map(journal.has, step_ids)):
                continue
            worktree, moment = draft["data"].get("worktree", ""), None if is_live else draft["time"]
            thread = threads.of_branch(workspace, draft["branch"], worktree, moment)
            if is_live:
                thread = threads.side_or(workspace, thread)
            elif has_sides:
                thread = _as_before(draft, thread)
            added += steps.add(
                workspace,
                step_ids[0],
                thread.id,
                draft["session"],
                draft["data"],
                origin=draft["origin"],
                moment=draft["time"],
                commit=draft["commit"],
                is_live=is_live,
            )
        meaning.refresh(journal)
    return added


def _as_before(draft: Draft, own: threads.Thread) -> threads.Thread:
    """A transcript names no side thread, so a step stays on that of the step before it."""
    query = "SELECT thread FROM events WHERE session = ? AND clock < ? AND kind = 'step' ORDER BY clock DESC"
    before = threads.get(
        own.journal, own.journal.value(f"{query} LIMIT 1", draft["session"], draft["time"])
    )
    return (
        before if before and before.type == "side" and own.id in threads.ancestors(before) else own
    )


def take_from_spool(workspace: Workspace, limit: int | None = None) -> None:
    spool.drain(workspace.project, lambda draft: store(workspace, [draft], is_live=False), limit)
