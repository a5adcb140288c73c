"""Where else than in the project's own stores a purge has to look."""

from __future__ import annotations

import glob
import os

from hindmark import paths
from hindmark.git import linked
from hindmark.memory.workspace import Workspace
from hindmark.store import project as projects
from hindmark.store.archive import Archive
from hindmark.store.matching import Needle


def registered(archive: Archive) -> list[projects.Project]:
    """Every project of the user's whose store is still there."""
    known = (projects.Project(row["folder"], row["store"]) for row in archive.projects())
    return [project for project in known if project.exists]


def worktrees(workspace: Workspace) -> list[str]:
    project = workspace.project
    others = linked.worktrees(project.repository) if project.repository else []
    return [root for root in dict.fromkeys([project.root, *others]) if os.path.isdir(root)]


def transcripts_of(archive: Archive, session: str) -> list[str]:
    return [cursor.path for cursor in archive.cursors().values() if cursor.session == session]


def set_aside(workspace: Workspace, needle: Needle) -> list[str]:
    """Damaged stores that may hold the text. They stay, for what could not be salvaged."""
    stores = (workspace.project.store, paths.data(), projects.of_user().store)
    damaged = [path for store in stores for path in damaged_in(store)]
    # A folder is a ledger. That is compressed, so nothing shows what it holds.
    return [path for path in damaged if os.path.isdir(path) or needle.is_in_file(path)]


def damaged_in(folder: str) -> list[str]:
    return glob.glob(glob.escape(folder) + "/*.damaged-*")
