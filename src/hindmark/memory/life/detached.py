"""Detached HEADs. Each stretch of work on one is a branch without a ref."""

from __future__ import annotations

from hindmark import jsontext
from hindmark.memory import branches, threads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindmark.git.reflog import Stay
    from hindmark.memory.branches import Branch
    from hindmark.memory.workspace import Workspace
    from hindmark.store.journal import Journal


def follow(
    workspace: Workspace, stays: dict[str, list[Stay]], heads: dict[str, str | None], now: int
) -> list[tuple[Branch, str | None]]:
    """Bring them up to date, and give each new one with the branch that it left."""
    journal, born = workspace.journal, []
    live = {b.worktree: b for b in branches.select(journal, "is_live AND worktree IS NOT NULL")}
    for worktree, branch in live.items():
        own = stays.get(worktree or "", [])
        left_at = next((i for i, stay in enumerate(own) if stay.before), len(own))
        is_left = not own or left_at < len(own) or own[-1].branch is not None
        tip = own[left_at - 1].end if is_left and own else heads.get(worktree or "")
        _advance(journal, branch, own[:left_at], tip or branch.tip, not is_left, now)
    for worktree, own in stays.items():
        tip, stay = heads[worktree], own[-1]
        present = branches.detached_in(journal, worktree)
        if stay.branch is not None or not tip or (present and present.is_live):
            continue
        start = stay.start or tip
        earlier = branches.select(
            journal, "worktree IS NOT NULL AND NOT is_live AND tip = ?", start
        )
        if earlier:
            branch = branches.update(journal, earlier[-1], worktree=worktree)
        else:
            name = f"{threads.DETACHED} at {start[:7]}"
            branch = branches.add(journal, name, now, worktree=worktree, start=start)
            born.append(
                (branch, stay.before.branch if stay.before and stay.before.end == start else None)
            )
        _advance(journal, branch, [stay], tip, True, now)
    return born


def _advance(
    journal: Journal, branch: Branch, stays: list[Stay], tip: str | None, is_live: bool, now: int
) -> None:
    made = branch.made | {
        entry.new: entry.amended for stay in stays for entry in stay.made if entry.new
    }
    if (tip, is_live) != (branch.tip, branch.is_live):
        fields = {"made": jsontext.dumps(made), "moved_at": now, "pending": branches.WORK}
        branches.update(journal, branch, tip=tip, is_live=is_live, **fields)
