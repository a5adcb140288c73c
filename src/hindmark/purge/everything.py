"""Deleting all of Hindmark's data, when the user asks for that."""

from __future__ import annotations

import os

from hindmark import files, paths
from hindmark.store import archive
from hindmark.store.project import Project
from hindmark.upkeep import opening


def data_folders(current: Project) -> list[str]:
    """Each known repository's store, and the user's own folders."""
    stores = [current.store, *opening.retry_after_repair(_registered_stores)]
    in_repositories = [
        store
        for store in dict.fromkeys(stores)
        if os.path.basename(store) == "hindmark" and os.path.exists(os.path.join(store, "secret"))
    ]
    own = (paths.data(), paths.cache(), os.path.dirname(paths.user_settings()))
    return in_repositories + [folder for folder in own if os.path.isdir(folder)]


def _registered_stores() -> list[str]:
    if not os.path.exists(archive.path()):
        return []
    with archive.Archive() as opened:
        return [row["store"] for row in opened.projects()]


def erase(folders: list[str]) -> None:
    for folder in folders:
        if os.path.islink(folder):
            os.unlink(folder)
        else:
            files.remove_folder(folder)
