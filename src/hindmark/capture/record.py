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
    known_threads: dict[tuple[str | None, str], str] = {}
    with journal.transaction():
        for draft in drafts:
            step_ids = [steps.id_for(journal, key) for key in draft["keys"]]
            if any(map(journal.has, step_ids)):
                continue
            place = (draft["branch"], draft["data"].get("worktree", ""))
            if place not in known_threads:
                known_threads[place] = threads.of_branch(workspace, *place).id
            added += steps.add(
                workspace,
                step_ids[0],
                known_threads[place],
                draft["session"],
                draft["data"],
                origin=draft["origin"],
                moment=draft["time"],
                commit=draft["commit"],
                is_live=is_live,
            )
        meaning.refresh(journal)
    return added


def take_from_spool(workspace: Workspace, limit: int | None = None) -> None:
    spool.drain(workspace.project, lambda draft: store(workspace, [draft], is_live=False), limit)
