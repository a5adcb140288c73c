"""Where else than in the project's own stores a purge has to look."""

from __future__ import annotations

import glob
import os

from hindmark import paths
from hindmark.git import linked
from hindmark.memory.workspace import Workspace
from hindmark.store import project as projects
from hindmark.store.archive import Archive


def registered(archive: Archive) -> list[projects.Project]:
    """Return every project of the user's whose store is still there."""
    known = (projects.Project(row["folder"], row["store"]) for row in archive.projects())
    return [project for project in known if project.exists]


def worktrees(workspace: Workspace) -> list[str]:
    project = workspace.project
    others = linked.worktrees(project.repository) if project.repository else []
    return [root for root in dict.fromkeys([project.root, *others]) if os.path.isdir(root)]


def transcripts_of(archive: Archive, session: str) -> list[str]:
    return list(dict.fromkeys(c.path for c in archive.cursors() if c.session == session))


def set_aside(workspace: Workspace) -> list[str]:
    """Return the damaged stores, which are kept for what could not be salvaged."""
    # No search shows what one holds: a ledger is compressed, and a database splits a long text.
    stores = dict.fromkeys((workspace.project.store, paths.data(), projects.of_user().store))
    return [path for store in stores for path in sorted(damaged_in(store))]


def damaged_in(folder: str) -> list[str]:
    return glob.glob(glob.escape(folder) + "/*.damaged-*")
