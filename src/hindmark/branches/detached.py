"""Detached HEADs. Each stretch of work on one is a branch without a ref."""

from __future__ import annotations

from hindmark import jsontext
from hindmark.branches.read_refs import Sighting
from hindmark.git.reflog import Stay
from hindmark.memory import branches, threads
from hindmark.memory.branches import Branch
from hindmark.store.journal import Journal


def advance(journal: Journal, seen: Sighting, now: int) -> None:
    """Bring the known ones up to date, and end those that their worktree has left."""
    for branch in branches.live_detached(journal):
        own = seen.stays.get(branch.worktree or "", [])
        left_at = next((i for i, stay in enumerate(own) if stay.before), len(own))
        is_left = not own or left_at < len(own) or own[-1].branch is not None
        tip = own[left_at - 1].end if is_left and own else seen.heads.get(branch.worktree or "")
        _move(journal, branch, own[:left_at], tip or branch.tip, not is_left, now)


def begin(journal: Journal, seen: Sighting, now: int) -> list[tuple[Branch, str | None]]:
    """Start one for each detached worktree with none, and give it with the branch that it left."""
    added = []
    for worktree, own in seen.stays.items():
        tip, stay = seen.heads[worktree], own[-1]
        present = branches.detached_in(journal, worktree)
        if stay.branch is not None or not tip or (present and present.is_live):
            continue
        start = stay.start or tip
        earlier = [
            b for b in branches.select(journal, is_live=False, tip=start) if b.worktree is not None
        ]
        if earlier:
            branch = branches.update(journal, earlier[-1], worktree=worktree)
        else:
            name = f"{threads.DETACHED} at {start[:7]}"
            branch = branches.add(journal, name, now, worktree=worktree, start=start)
            added.append((branch, _left(journal, stay, start, now)))
        _move(journal, branch, [stay] if stay.before or seen.is_first else [], tip, True, now)
    return added


def _left(journal: Journal, stay: Stay, start: str, now: int) -> str | None:
    if stay.before:
        return stay.before.branch if stay.before.end == start else None
    # With no checkout, `git branch x` has just adopted the thread that this worktree was on.
    adopters = branches.select(journal, is_live=True, tip=start)
    return next((b.name for b in adopters if b.thread and b.moved_at == now), None)


def _move(
    journal: Journal, branch: Branch, stays: list[Stay], tip: str | None, is_live: bool, now: int
) -> None:
    made = branch.made | {
        entry.new: entry.amended for stay in stays for entry in stay.made if entry.new
    }
    if (tip, is_live) != (branch.tip, branch.is_live):
        fields = {"made": jsontext.dumps(made), "moved_at": now, "pending": branches.WORK}
        branches.update(journal, branch, tip=tip, is_live=is_live, **fields)
