"""A repository's branches and worktrees, and a cheap way to tell that any has moved."""

from __future__ import annotations

import os

from hindmark import files, ids
from hindmark.git import process
from hindmark.git.repository import HEADS, Repository

_REMOTES = ("origin", "upstream")


def signature(repository: Repository) -> str:
    """Changes whenever a branch or a HEAD does. Git writes refs by rename, which folders show."""
    common = repository.common_dir
    watched = [os.path.join(common, name) for name in ("packed-refs", "reftable")]
    watched += sorted(
        entry.path for entry in files.entries(os.path.join(common, "refs", "remotes"))
    )
    for git_dir in _git_dirs(repository):
        watched += [os.path.join(git_dir, name) for name in ("HEAD", "logs/HEAD", "reftable")]
    folders, inodes = [os.path.join(common, HEADS)], 0
    for folder in folders:
        for entry in files.entries(folder):
            inodes += entry.inode()  # two writes can fall within one tick of a coarse clock
            if entry.is_dir():
                folders.append(entry.path)
    return ids.digest(f"{inodes}{[stamp(path) for path in watched + folders]}")


def stamp(path: str) -> str:
    """Empty for a file that is not there."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_mtime_ns}-{status.st_size}-{status.st_ino}"


def _git_dirs(repository: Repository) -> list[str]:
    linked = files.entries(os.path.join(repository.common_dir, "worktrees"))
    return [repository.common_dir, *sorted(entry.path for entry in linked)]


def worktrees(repository: Repository) -> list[Repository]:
    """Return each worktree's git folder, which is all that its HEAD and reflog need."""
    found = [d for d in _git_dirs(repository) if os.path.exists(os.path.join(d, "HEAD"))]
    return [Repository(git_dir, git_dir) for git_dir in found]


def tips(repository: Repository) -> dict[str, str]:
    if repository.uses_reftable:
        listing = process.run(
            repository.worktree, "for-each-ref", "--format=%(objectname) %(refname)", HEADS
        )
        return _listed(listing)
    # Loose refs are read first: packing moves a ref from there to the packed file, never back.
    loose, top = {}, os.path.join(repository.common_dir, HEADS)
    folders = [top]
    for folder in folders:
        for entry in files.entries(folder):
            if entry.is_dir():
                folders.append(entry.path)
            elif not entry.name.endswith(".lock"):
                content = (files.read(entry.path) or b"").decode(errors="replace").strip()
                if is_object_id(content):
                    loose[entry.path[len(top) :].replace(os.sep, "/")] = content
    return _listed(files.read(os.path.join(repository.common_dir, "packed-refs")) or b"") | loose


def _listed(listing: bytes) -> dict[str, str]:
    pairs = (line.partition(f" {HEADS}") for line in os.fsdecode(listing).split("\n"))
    return {name: commit for commit, _, name in pairs if name}


def remote_tips(repository: Repository, branch: str) -> list[str]:
    """Return a branch's tips at the usual remotes and the one that it tracks.

    Any other may be a fork.
    """
    remotes = dict.fromkeys([*_REMOTES, _tracked(repository).get(branch)])
    found = (repository.resolve(f"refs/remotes/{name}/{branch}") for name in remotes if name)
    return [commit for commit in found if commit]


def _tracked(repository: Repository) -> dict[str, str]:
    """Return each branch's remote, read from the settings as git itself writes them."""
    settings = os.fsdecode(files.read(os.path.join(repository.common_dir, "config")) or b"")
    found = {}
    for section in settings.replace("\r\n", "\n").split('[branch "')[1:]:
        branch, _, body = section.partition("\n[")[0].partition('"]')
        if remote := body.partition("\tremote = ")[2].partition("\n")[0]:
            found[branch] = remote
    return found


def local_name(repository: Repository, revision: str) -> str:
    """Return the branch that a name such as `origin/main` or `refs/heads/main` stands for."""
    revision = revision.removeprefix(HEADS).removeprefix("refs/").removeprefix("remotes/")
    remote, _, rest = revision.partition("/")
    is_remote = rest and (remote in _REMOTES or remote in _tracked(repository).values())
    return (rest if is_remote else revision).partition("~")[0].partition("^")[0]


def is_object_id(word: str) -> bool:
    return len(word) in (40, 64) and not word.strip("0123456789abcdef")
