"""The repositories under a plain folder, and which of them a session that runs above them edits."""

from __future__ import annotations

import os
from collections.abc import Iterable

from hindmark import paths
from hindmark.capture.drafts import Draft
from hindmark.store import project as projects
from hindmark.store.project import Project


def holding(folder: Project, named: Iterable[str]) -> dict[str, Project]:
    """Return, by their tops, the repositories under a plain folder that hold some of its files."""
    if folder.repository:
        return {}
    places = {os.path.dirname(os.path.join(folder.root, path)) for path in named}
    found = (projects.locate(place) for place in sorted(places))
    return {
        project.root: project
        for project in found
        if project.repository and paths.is_within(project.root, folder.root)
    }


def edited_by(folder: Project, draft: Draft | None) -> list[Project]:
    """Return the repositories under a plain folder in which a step changed files."""
    data = draft["data"] if draft else {}
    return list(holding(folder, [*data.get("edited", ()), *data.get("created", ())]).values())
