"""Stores that another user has written in, as a container's root does in a mounted clone."""

from __future__ import annotations

import os
import shlex
import sys

from hindmark import paths
from hindmark.errors import HindmarkError

_USABLE = os.R_OK | os.W_OK


def trouble(path: str) -> HindmarkError | None:
    """Return an error with the cure, if the store that holds a path has another user's files."""
    store = _store_around(path)
    if sys.platform == "win32" or not store or not _has_foreign_files(store):
        return None
    command = f"sudo chown -R {os.geteuid()}:{os.getegid()} {shlex.quote(store)}"
    return HindmarkError(
        f"{paths.abbreviate(store)} has files of another user, such as a container's root",
        f"run `{command}`",
    )


def _store_around(path: str) -> str | None:
    """Return the folder of Hindmark's that is or holds a path."""
    while not _is_own_folder(path):
        if path == os.path.dirname(path):
            return None
        path = os.path.dirname(path)
    return path


def _is_own_folder(path: str) -> bool:
    """Return whether a folder is the user's data or cache, or a store in a git directory."""
    parent, name = os.path.split(path)
    is_in_git = name == "hindmark" and os.path.isfile(os.path.join(parent, "HEAD"))
    return is_in_git or path in (paths.data(), paths.cache())


def _has_foreign_files(store: str) -> bool:
    for folder, folders, names in os.walk(store):
        # Git's objects are read-only for everyone, and need only be read.
        of_files = os.R_OK if "objects" in folder else _USABLE
        needs = dict.fromkeys(folders, _USABLE) | dict.fromkeys(names, of_files)
        if any(_is_closed(os.path.join(folder, name), need) for name, need in needs.items()):
            return True
    return _is_closed(store, _USABLE)


def _is_closed(path: str, need: int) -> bool:
    """Return whether a path is another user's, and refuses the access that is needed."""
    is_refused = os.path.exists(path) and not os.access(path, need)
    return is_refused and os.lstat(path).st_uid != os.geteuid()
