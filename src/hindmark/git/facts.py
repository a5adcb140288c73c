"""Small questions about a repository. None means unknown, never "no"."""

from __future__ import annotations

import os

from hindmark import files
from hindmark.git import process
from hindmark.git.repository import HEADS, Repository

USUAL_TRUNKS = ("main", "master", "trunk")
_ORIGIN = "refs/remotes/origin/"
_MAX_PATHS = 200
MAX_COMMITS = 200


def author(folder: str) -> str:
    """Return the user's name and address. Raise NoAnswer."""
    question = ("config", "--get-regexp", r"^user\.(name|email)$")
    listing = process.ask(folder, *question, timeout=5) or ""
    found = dict(line.partition(" ")[::2] for line in listing.splitlines())
    name = found.get("user.name") or login_name()
    return f"{name} <{found['user.email']}>" if found.get("user.email") else name


def login_name() -> str:
    return os.environ.get("USER") or "unknown"


def guess_trunk(repository: Repository) -> str:
    default = (repository.symbolic(_ORIGIN + "HEAD") or "").removeprefix(_ORIGIN)
    # A clone of someone's working copy has their feature branch as origin/HEAD.
    if default and "/" not in default:
        return default
    for name in USUAL_TRUNKS:
        if tip(repository, name):
            return name
    first = _first_branch(repository)
    return default or first or repository.head().branch or USUAL_TRUNKS[0]


def _first_branch(repository: Repository) -> str | None:
    """Return the branch that the repository was on before its first checkout, if it still exists."""
    log = os.fsdecode(files.read(os.path.join(repository.common_dir, "logs", "HEAD")) or b"")
    name = log.partition("\tcheckout: moving from ")[2].partition(" ")[0]
    return name if name and repository.resolve(HEADS + name) else None


def tip(repository: Repository, branch: str) -> str | None:
    return repository.resolve(HEADS + branch) or repository.resolve(_ORIGIN + branch)


def tips(repository: Repository, branch: str) -> list[str]:
    """Here and at origin."""
    return [found for prefix in (HEADS, _ORIGIN) if (found := repository.resolve(prefix + branch))]


def is_pushed(repository: Repository, branch: str) -> bool | None:
    try:
        remote = repository.resolve(_ORIGIN + branch)
        return remote is not None and remote == repository.resolve(HEADS + branch)
    except process.NoAnswer:
        return None


def subjects(repository: Repository, own: str, bases: list[str]) -> list[str] | None:
    """Return the subjects of the commits that `own` has and none of `bases` does, newest first."""
    options = ("--no-merges", "--format=%s", f"--max-count={MAX_COMMITS}")
    log = process.glance(repository.worktree, "log", *options, own, "--not", *bases, "--")
    return None if log is None else log.splitlines()


def uncommitted(repository: Repository, paths: list[str]) -> list[str] | None:
    """Return those of `paths`, relative to the worktree, that differ from HEAD."""
    paths = paths[:_MAX_PATHS]
    if not paths:
        return []
    if repository.shares_head:  # which then says nothing about what this folder has committed
        return None
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
    status = process.glance(repository.worktree, "status", *options, "--", *paths)
    if status is None:
        return None
    changed = {entry[3:] for entry in status.split("\0")}
    return [path for path in paths if path in changed]


def object_format(repository: Repository | None) -> str:
    answer = repository and process.ask(repository.worktree, "rev-parse", "--show-object-format")
    return "sha256" if answer == "sha256" else "sha1"


def has_commit_since(
    repository: Repository, head: str, paths: list[str], second: int
) -> bool | None:
    """Return whether `head` has a commit from that time on which touches one of the paths."""
    options = ("--max-count=1", f"--max-age={second}", head, "--", *paths[:_MAX_PATHS])
    found = process.glance(repository.worktree, "rev-list", *options)
    return None if found is None else bool(found)
