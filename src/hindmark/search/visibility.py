"""Which projects, and which of the running session's passages, a query may draw on."""

from __future__ import annotations

import os

from hindmark.errors import HindmarkError
from hindmark.store import project as projects
from hindmark.store.index import Index


class Neighbour:
    """Another project, as the index last saw it."""

    def __init__(self, project_id: str, name: str, folder: str) -> None:
        self.id = project_id
        self.name = name
        self.folder = folder
        self.project = projects.locate(folder)

    @property
    def is_there(self) -> bool:
        """Return whether the project's stores are still where they were."""
        return self.project.exists and self.project.id == self.id

    @property
    def is_open(self) -> bool:
        """Return whether the project may be shown in others, by its settings as they are now."""
        try:
            settings = self.project.settings()
        except HindmarkError:  # the unreadable part may be what asks for privacy
            return False
        return bool(settings["enabled"] and not settings["private"])


def others(index: Index, here: str) -> list[str]:
    """Return the projects that were not private when they were last seen. Ask `neighbour` of each hit."""
    return index.column("SELECT id FROM projects WHERE NOT is_private AND id != ?", here)


def neighbour(index: Index, project_id: str) -> Neighbour | None:
    """Return another project, or None if it may not be shown in this one."""
    row = index.row("SELECT * FROM projects WHERE id = ? AND NOT is_private", project_id)
    found = row and Neighbour(project_id, row["name"], os.path.join(os.sep, row["folder"]))
    return found if found and found.is_open else None


def in_context(index: Index, here: str, session: str | None, compacted_at: int) -> range:
    """Return the passages of a running session that its model can still see."""
    found = index.named(session or "")
    for document in sorted(found, key=lambda document: document.project != here):
        first, last = document.span
        kept = "SELECT min(id) FROM passages WHERE id BETWEEN ? AND ? AND time >= ?"
        return range(index.value(kept, first, last, compacted_at) or last, last + 1)
    return range(0)
