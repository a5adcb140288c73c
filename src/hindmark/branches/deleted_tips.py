"""Finding a deleted branch's last commits where no reflog of its own is left to say.

Removing a worktree takes its HEAD's log along, and a review may add commits on the forge.
"""

from __future__ import annotations

from collections.abc import Iterator

from hindmark import jsontext
from hindmark.git import ancestry, forges, reflog
from hindmark.git import branches as refs
from hindmark.git.repository import HEADS, Repository
from hindmark.memory import branches, threads
from hindmark.memory.branches import Branch
from hindmark.store.journal import Journal

_MOST = 200


def recover(journal: Journal, repository: Repository, branch: Branch) -> Branch:
    trunk = branches.of_thread(journal, threads.TRUNK)
    if branch.is_live or branch.worktree is not None or not (trunk and branch.tip):
        return branch
    heir = branches.named(journal, branch.name)
    if heir is None or heir.key != branch.key:  # what bears the name now is another's
        return branch
    for tip, floor in _candidates(repository, branch, trunk):
        unseen = ancestry.between(
            repository, [tip], [branch.tip, *floor], "--no-merges", limit=_MOST
        )
        if unseen and ancestry.contains(repository, [tip], branch.tip):
            made = branch.made | dict.fromkeys(reversed(unseen))
            return branches.update(journal, branch, tip=tip, made=jsontext.dumps(made))
    return branch


def _candidates(
    repository: Repository, branch: Branch, trunk: Branch
) -> Iterator[tuple[str, list[str]]]:
    """Yield each possible tip, with commits whose history is not the branch's own."""
    seen = [*(trunk.examined or ()), *filter(None, [branch.tip])]
    for parents, subject in ancestry.merges(repository, trunk.tips, seen):
        if forges.merged_branch(subject) == branch.name:
            yield parents[1], parents[:1]
    for entry in reflog.read(repository, HEADS + trunk.name)[-_MOST:]:
        is_its_merge = entry.message == f"merge {branch.name}: Fast-forward"
        if is_its_merge and entry.old and entry.new:
            yield entry.new, [entry.old]
    for tip in refs.remote_tips(repository, branch.name):
        yield tip, trunk.tips
