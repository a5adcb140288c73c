"""Stores that another user has written in, as a container's root does in a mounted clone."""

from __future__ import annotations

import os
import shlex
import sys

from hindmark import paths
from hindmark.errors import HindmarkError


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
    """Return the nearest folder of Hindmark's that is or holds a path."""
    while os.path.basename(path) != "hindmark":
        if path == os.path.dirname(path):
            return None
        path = os.path.dirname(path)
    return path


def _has_foreign_files(store: str) -> bool:
    def is_foreign(path: str) -> bool:
        is_closed = os.path.exists(path) and not os.access(path, os.R_OK | os.W_OK)
        return is_closed and os.lstat(path).st_uid != os.geteuid()

    # Git's objects are read-only for everyone, and need only be read.
    return is_foreign(store) or any(
        is_foreign(path)
        and not (name in names and "objects" in folder and os.access(path, os.R_OK))
        for folder, folders, names in os.walk(store)
        for name in (*folders, *names)
        for path in [os.path.join(folder, name)]
    )
