"""A deleted branch that is checked out again from its remote, where others have added to it."""

from __future__ import annotations

from hindmark.branches import identity, outcomes
from hindmark.branches.fingerprints import MAX_OWN, branches_above
from hindmark.git import ancestry, patches
from hindmark.git.repository import Repository
from hindmark.memory import branches, commits, relations, threads
from hindmark.memory.branches import Branch
from hindmark.memory.workspace import Workspace


def revive(workspace: Workspace, repository: Repository, branch: Branch) -> bool:
    """Give a new branch its namesake's thread, if it holds that one's unlanded commits."""
    if branch.origin or branch.worktree is not None or not branch.is_live:
        return False
    deleted = branches.select(workspace.journal, name=branch.name, is_live=False)
    for earlier in [one for one in deleted if one.thread][-1:]:
        has_landed = relations.ending(workspace.journal, earlier.thread or "")
        if not has_landed and _continues(workspace, repository, branch, earlier):
            _take_over(workspace, branch, earlier)
            return True
    return False


def rejoin_namesakes(workspace: Workspace, repository: Repository) -> None:
    """Make one thread of a checked-out remote branch and its past, where there are two."""
    journal = workspace.journal
    known = branches.select(journal, worktree=None)
    live = {b.name: b for b in known if b.is_live and b.thread not in (None, threads.TRUNK)}
    for earlier in known:
        branch = live.get(earlier.name)
        if branch and identity.is_checkout_of(journal, repository, earlier, branch.start):
            _take_over(workspace, live.pop(earlier.name), earlier)


def _continues(
    workspace: Workspace, repository: Repository, branch: Branch, earlier: Branch
) -> bool:
    journal = workspace.journal
    above = branches_above(threads.existing(journal, earlier.thread))
    floor = [tip for other in above for tip in other.tips]
    ahead = ancestry.between(repository, [branch.start or branch.tip], floor, limit=MAX_OWN)
    own = {*earlier.made, *earlier.work().own}
    # The forge may have rebased it, which keeps who wrote each commit when.
    written = {r.authorship for r in commits.of_thread(journal, earlier.thread)}
    written |= {commit.authorship for commit in patches.commits(repository, [*earlier.made])}
    return any(c.id in own or c.authorship in written for c in patches.commits(repository, ahead))


def _take_over(workspace: Workspace, branch: Branch, earlier: Branch) -> None:
    journal = workspace.journal
    with journal.transaction():
        branch = branches.get(journal, branch.key) or branch
        fresh, thread = (threads.existing(journal, b.thread) for b in (branch, earlier))
        outcomes.absorb(workspace, fresh, thread.id, "checked out again")
        threads.change(workspace, thread, hidden=False, unclear=None)
        branches.succeed(journal, earlier, branch)
