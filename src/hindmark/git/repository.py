"""Finding a repository and its HEAD by reading git's files, which a hook can afford."""

from __future__ import annotations

import os

from hindmark import files
from hindmark.git import process

HEADS = "refs/heads/"


class Head:
    """`branch` is None when detached; `commit` is None before the first one."""

    def __init__(self, branch: str | None, commit: str | None) -> None:
        self.branch = branch
        self.commit = commit


class Repository:
    def __init__(self, worktree: str, git_dir: str, shares_head: bool = False) -> None:
        self.worktree = worktree
        self.shares_head = shares_head  # with the main worktree, as a jj workspace does
        self.git_dir = git_dir
        common = _line(os.path.join(git_dir, "commondir"))
        self.common_dir = os.path.realpath(os.path.join(git_dir, common)) if common else git_dir

    @property
    def worktree_name(self) -> str:
        """Empty for the main worktree. Unlike its path, the name survives a move."""
        return "" if self.git_dir == self.common_dir else os.path.basename(self.git_dir)

    @property
    def main_folder(self) -> str:
        """The folder that people know the project by, from any of its worktrees."""
        if not (self.worktree_name or self.shares_head):
            return self.worktree
        parent, name = os.path.split(self.common_dir)
        return parent if name in (".git", ".bare") else self.common_dir

    @property
    def uses_reftable(self) -> bool:
        return os.path.isdir(os.path.join(self.common_dir, "reftable"))

    def head(self) -> Head:
        target = self.symbolic("HEAD")
        if target is None:
            return Head(self._branch_underneath(), self.resolve("HEAD"))
        return Head(target.removeprefix(HEADS), self.resolve(target))

    def symbolic(self, ref: str) -> str | None:
        """Return the ref that a symbolic ref points to."""
        if self.uses_reftable:
            return process.ask(self.worktree, "symbolic-ref", "--quiet", ref)
        content = _line(self._file_of(ref))
        return content[5:] if content.startswith("ref: ") else None

    def resolve(self, ref: str) -> str | None:
        """Return the object id of HEAD or of a full ref name."""
        content = "" if self.uses_reftable else _line(self._file_of(ref))
        if self.uses_reftable or content.startswith("ref: "):
            return process.ask(self.worktree, "rev-parse", "--quiet", "--verify", ref)
        return content or self._packed(ref)

    def _file_of(self, ref: str) -> str:
        return os.path.join(self.git_dir if ref == "HEAD" else self.common_dir, ref)

    def _packed(self, ref: str) -> str | None:
        packed = files.read(os.path.join(self.common_dir, "packed-refs")) or b""
        end = packed.find(b" " + os.fsencode(ref) + b"\n")
        return packed[packed.rfind(b"\n", 0, end) + 1 : end].decode() if end > 0 else None

    def _branch_underneath(self) -> str | None:
        """Return the branch that a rebase or bisect has detached HEAD from."""
        for name in ("rebase-merge/head-name", "rebase-apply/head-name"):
            target = _line(os.path.join(self.git_dir, name))
            if target.startswith(HEADS):
                return target.removeprefix(HEADS)
        start = _line(os.path.join(self.git_dir, "BISECT_START"))
        return start if start and self.resolve(HEADS + start) else None


def discover(folder: str) -> Repository | None:
    """Return the repository around a real path, which need not exist any more."""
    ceilings = os.environ.get("GIT_CEILING_DIRECTORIES", "").split(os.pathsep)
    while True:
        git_dir = _git_dir_in(folder)
        if git_dir:
            return Repository(folder, git_dir) if _is_trusted(folder, git_dir) else None
        parent = os.path.dirname(folder)
        if parent == folder or parent in ceilings:
            return None
        folder = parent


def superproject(repository: Repository) -> Repository | None:
    """Return the repository that has this one as a submodule, if any."""
    inside, is_absorbed, _ = repository.common_dir.rpartition(f"{os.sep}modules{os.sep}")
    folder = repository.main_folder
    parent = discover(os.path.dirname(folder)) if os.path.dirname(folder) != folder else None
    if parent is None or (is_absorbed and inside.startswith(parent.common_dir)):
        return parent
    # One that was cloned first and added later keeps its own `.git` folder.
    listed = _line(os.path.join(parent.worktree, ".gitmodules")).splitlines()
    path = os.path.relpath(folder, parent.worktree).replace(os.sep, "/")
    return parent if path in (line.partition("=")[2].strip(' \t"') for line in listed) else None


def tracks_any(repository: Repository, folder: str) -> bool:
    """Return whether the repository tracks any file under a folder."""
    return bool(process.ask(repository.worktree, "ls-files", "--", folder))


def _git_dir_in(folder: str) -> str | None:
    candidate = os.path.join(folder, ".git")
    if os.path.isfile(candidate):
        candidate = os.path.join(folder, _line(candidate).removeprefix("gitdir: "))
    if os.path.isfile(os.path.join(candidate, "HEAD")):
        return os.path.realpath(candidate)
    # A project can commit a folder that looks like a bare repository, store and settings
    # included, so one counts only where no worktree encloses it.
    is_bare = all(os.path.exists(os.path.join(folder, n)) for n in ("HEAD", "objects", "refs"))
    parent = os.path.dirname(folder)
    return folder if is_bare and (parent == folder or not discover(parent)) else None


def _is_trusted(folder: str, git_dir: str) -> bool:
    """Someone else's repository is used only if git's `safe.directory` allows it."""
    if not hasattr(os, "geteuid") or os.stat(git_dir).st_uid == os.geteuid():
        return True
    return process.ask(folder, "rev-parse", "--git-dir") is not None


def _line(path: str) -> str:
    try:
        return os.fsdecode(files.read(path) or b"").rstrip("\r\n")
    except OSError:  # a folder of refs, or a name too long for one
        return ""
