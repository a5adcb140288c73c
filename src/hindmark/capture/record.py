"""Storing drafted steps on their branch's thread."""

from __future__ import annotations

from collections.abc import Sequence

from hindmark import text
from hindmark.capture import reworded
from hindmark.capture.drafts import Draft
from hindmark.git.checkouts import Checkouts
from hindmark.memory import branches, projection, steps, threads
from hindmark.memory.workspace import Workspace
from hindmark.store import project as projects
from hindmark.store import spool
from hindmark.store.journal import Journal


def store(workspace: Workspace, drafts: Sequence[Draft], is_live: bool) -> int:
    """Store the steps that are not yet known, and return how many there were."""
    journal, added = workspace.journal, 0
    timeless: dict[tuple[str | None, str], threads.Thread | None] = {}  # by branch and worktree
    with journal.transaction():
        has_sides = not is_live and threads.select(journal, type="side")
        for draft in drafts if is_live else reworded.without_stored(journal, drafts):
            step_ids = [steps.id_for(journal, key) for key in draft["keys"]]
            if any(map(journal.has, step_ids)):
                continue
            place = draft["branch"], draft["data"].get("worktree", "")
            if is_live:
                thread = threads.side_or(workspace, threads.of_branch(workspace, *place))
            else:
                thread = timeless.get(place) or threads.of_branch(workspace, *place, draft["time"])
                if place not in timeless:
                    timeless[place] = None if _has_changed_hands(journal, place[0]) else thread
                thread = _as_before(draft, thread) if has_sides else thread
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
        projection.refresh(journal)
    return added


def _has_changed_hands(journal: Journal, branch: str | None) -> bool:
    """Return whether the thread that a name stands for may depend on when it was used."""
    return bool(branch and branches.ended_after(journal, text.storable(branch), 0))


def _as_before(draft: Draft, own: threads.Thread) -> threads.Thread:
    """Return the side thread of the step before, if it has one, since a transcript names none."""
    before = threads.get(
        own.journal, steps.thread_before(own.journal, draft["session"], draft["time"])
    )
    return (
        before if before and before.type == "side" and own.id in threads.ancestors(before) else own
    )


def take_from_spool(workspace: Workspace, limit: int | None = None) -> None:
    def take(draft: Draft) -> None:
        store(workspace, [_placed(workspace, draft)], is_live=False)

    spool.drain(workspace.project, take, limit)


def _placed(workspace: Workspace, draft: Draft) -> Draft:
    """Return a draft with its branch, from the reflog if git did not tell the hook."""
    there = projects.locate(draft["unplaced_in"]) if "unplaced_in" in draft else None
    if there and there.repository and there.store == workspace.project.store:
        branch = Checkouts(there.repository).branch_at(draft["time"]) or draft["branch"]
        draft["branch"] = None if branch in (None, "HEAD") else text.storable(branch or "")
    return draft
