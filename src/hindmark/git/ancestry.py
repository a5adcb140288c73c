"""Which commits contain which. Objects may be missing, and a shallow history cut short."""

from __future__ import annotations

import os
from collections.abc import Iterable

from hindmark.git import process
from hindmark.git.repository import Repository

MAX_COMMITS = 20_000


def _ids(commits: Iterable[str | None]) -> list[str]:
    """Ids come from stored events too, so nothing that could be an option gets through."""
    return [commit for commit in dict.fromkeys(commits) if commit and commit.isalnum()]


def between(
    repository: Repository,
    tips: Iterable[str | None],
    floor: Iterable[str | None],
    *options: str,
    limit: int = MAX_COMMITS,
) -> list[str]:
    """Return the commits that `tips` contain and `floor` does not, newest first."""
    below = _ids(floor)
    above = [commit for commit in _ids(tips) if commit not in below]
    if not above:
        return []
    arguments = (
        "--ignore-missing",
        f"--max-count={limit}",
        *options,
        *above,
        "--not",
        *below,
        "--",
    )
    return process.run(repository.worktree, "rev-list", *arguments).decode().split()


def merge_base(
    repository: Repository, commit: str | None, others: Iterable[str | None]
) -> str | None:
    """Return the newest commit that `commit` shares with any of the others."""
    rest = _ids(others)
    if not (_ids([commit]) and commit and rest):
        return None
    if commit in rest:
        return commit
    return process.ask(repository.worktree, "merge-base", commit, *rest) or None


def contains(repository: Repository, tips: Iterable[str | None], commit: str | None) -> bool | None:
    """Return whether the tips contain a commit, or None where a shallow or pruned history hides that."""
    base = merge_base(repository, commit, tips)
    if base is None:
        return None if is_shallow(repository) or not resolve(repository, commit or "") else False
    return base == commit


def is_shallow(repository: Repository) -> bool:
    return os.path.exists(os.path.join(repository.common_dir, "shallow"))


def resolve(repository: Repository, revision: str) -> str | None:
    if not revision or revision.startswith("-") or "\0" in revision:
        return None
    return process.ask(
        repository.worktree, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}"
    )


def arrival(repository: Repository, commit: str, tips: list[str]) -> str:
    """Return the merge that brought a commit into a branch, or the commit itself after a fast-forward."""
    if commit in tips:
        return commit
    descendants = set(between(repository, tips, [commit], "--ancestry-path"))
    line = [c for c in between(repository, tips, [commit], "--first-parent") if c in descendants]
    return line[-1] if line and resolve(repository, f"{line[-1]}^") != commit else commit


def branches_within(repository: Repository, commit: str, floor: str) -> list[str]:
    """Return the branches whose tips `commit` contains and `floor` does not."""
    options = ("--format=%(refname:lstrip=2)", f"--merged={commit}", f"--no-merged={floor}")
    listing = process.ask(repository.worktree, "for-each-ref", *options, "refs/heads/")
    return listing.split("\n") if listing else []


def merges(
    repository: Repository, tips: list[str], floor: list[str]
) -> list[tuple[list[str], str]]:
    """Return the parents and subject of each recent merge that `tips` contain and `floor` does not."""
    options = ("--ignore-missing", "--merges", "--max-count=200", "--format=%P%x09%s")
    arguments = (*options, *_ids(tips), "--not", *_ids(floor), "--")
    listing = process.ask(repository.worktree, "log", *arguments) if _ids(tips) else None
    rows = [line.partition("\t") for line in (listing or "").split("\n") if line]
    return [(parents.split(), subject) for parents, _, subject in rows]
