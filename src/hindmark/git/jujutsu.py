"""The workspaces of Jujutsu that have no `.git` of their own."""

from __future__ import annotations

import os

from hindmark import files, paths


def main_of(folder: str) -> str | None:
    """Return the folder of a repository's first workspace, given the top of a later one."""
    pointer = os.path.join(folder, ".jj", "repo")
    if not os.path.isfile(pointer) or os.path.lexists(os.path.join(folder, ".git")):
        return None
    named = os.fsdecode(files.read(pointer) or b"").strip()
    shared = os.path.realpath(os.path.join(folder, ".jj", named))
    is_repository = os.path.isdir(os.path.join(shared, "store"))
    return os.path.dirname(os.path.dirname(shared)) if is_repository else None


def around(folder: str) -> tuple[str, str] | None:
    """Return the top of the workspace that a folder is in, and the first workspace's."""
    while not os.path.lexists(os.path.join(folder, ".git")):
        if main := main_of(folder):
            return folder, main
        if os.path.isdir(os.path.join(folder, ".jj", "repo")) and not paths.holds_home(folder):
            return folder, folder
        if folder == os.path.dirname(folder):
            break
        folder = os.path.dirname(folder)
    return None


def git_variables(folder: str) -> dict[str, str]:
    """Return what git has to be told in order to run at the top of a later workspace."""
    main = main_of(folder)
    return {"GIT_DIR": os.path.join(main, ".git"), "GIT_WORK_TREE": folder} if main else {}
