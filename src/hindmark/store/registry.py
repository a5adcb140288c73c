"""Where each project in the archive's registry is now."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from hindmark.errors import HindmarkError
from hindmark.store import project as projects
from hindmark.store.archive import Archive
from hindmark.store.project import Project

# `lost`: the folder is there but its store is not, as after cloning afresh.
PRESENT, MOVED, DELETED, LOST = "present", "moved", "deleted", "lost"
_MOST_FOLDERS = 5_000


@dataclass
class Known:
    """One project. It has several records if it was made anew in the same folder."""

    state: str
    folder: str
    project: Project | None  # if it can still be opened
    records: list[sqlite3.Row] = field(default_factory=list)

    @property
    def id(self) -> str:
        return str(self.records[0]["id"])

    @property
    def ids(self) -> list[str]:
        return [record["id"] for record in self.records]

    @property
    def folders(self) -> set[str]:
        """Where it is, and where it was."""
        return {self.folder, *(record["folder"] for record in self.records)}

    @property
    def name(self) -> str:
        return self.project.name if self.project else str(self.records[0]["name"])

    @property
    def moved_from(self) -> str | None:
        return self.records[0]["folder"] if self.state == MOVED else None

    @property
    def is_private(self) -> bool:
        """Read now, so that making it private takes effect at once."""
        if self.project is None:
            return any(record["is_private"] for record in self.records)
        try:
            return bool(self.project.settings()["private"])
        except HindmarkError:  # the unreadable part may be what asks for privacy
            return True


def survey(archive: Archive, here: Project) -> list[Known]:
    records = archive.projects()
    if here.exists and here.id not in (record["id"] for record in records):
        archive.register(here)
        records = archive.projects()
    found = {record["id"]: project for record in records if (project := _in_place(record))}
    missing = {record["id"] for record in records} - found.keys()
    if here.exists:
        found[here.id] = here
    # A store outside git goes by its folder's path, so only a repository can be found again.
    sought = [r for r in records if r["id"] not in found and is_of_repository(r)]
    found |= search(archive, sought, [here, *found.values()])

    known: dict[str, Known] = {}
    for record in sorted(records, key=lambda record: _rank(found.get(record["id"]))):
        project, folder = found.get(record["id"]), record["folder"]
        if project:
            has_moved = record["id"] in missing and project.main_folder != folder
            one = Known(MOVED if has_moved else PRESENT, project.main_folder, project)
            one = known.setdefault(one.folder, one)
        elif owner := found.get(_stands_in_for(archive, record)):
            one = known[owner.main_folder]
        else:
            one = Known(LOST if os.path.isdir(folder) else DELETED, folder, None)
            one = known.setdefault(folder, one)
        one.records.append(record)
    return list(known.values())


def is_of_repository(record: sqlite3.Row) -> bool:
    return bool(os.path.basename(record["store"]) == "hindmark")


def holds(project: Project, project_id: str) -> bool:
    try:
        return project.exists and project.id == project_id
    except OSError:
        return False


def _stands_in_for(archive: Archive, record: sqlite3.Row) -> str:
    """Transcripts that are read again while a project is missing make a record at its old place."""
    query = (
        "SELECT messages.project FROM transcripts JOIN messages USING (session)"
        " WHERE transcripts.project = ? AND messages.project != transcripts.project LIMIT 1"
    )
    return "" if is_of_repository(record) else archive.value(query, record["id"]) or ""


def _rank(project: Project | None) -> int:
    return 2 if project is None else 1 if project.repository is None else 0


def _in_place(record: sqlite3.Row) -> Project | None:
    if not os.path.isdir(record["folder"]):
        return None
    # The second is a folder that has since become part of a repository.
    choices = (projects.locate(record["folder"]), projects.of_folder(record["folder"]))
    return next((project for project in choices if holds(project, record["id"])), None)


def search(archive: Archive, sought: list[sqlite3.Row], seen: list[Project]) -> dict[str, Project]:
    """Return the projects that have moved to near where they were, or near those that are seen."""
    wanted = {record["id"] for record in sought}
    found: dict[str, Project] = {}
    if not wanted:
        return {}
    launched_in = sorted({cursor.folder for cursor in archive.cursors()})
    near = [os.path.dirname(record["folder"]) for record in sought]
    near += [os.path.dirname(project.main_folder) for project in seen]
    near += [os.path.dirname(folder) for folder in near[: len(sought)]]
    for folder in (*launched_in, *_repositories_under(near)):
        try:
            project = projects.locate(folder)
            if project.repository and project.exists and project.id in wanted:
                found.setdefault(project.id, project)
        except (OSError, ValueError):  # someone else's, or a transcript's folder is no path
            continue
    return found


def _repositories_under(folders: list[str]) -> Iterator[str]:
    """Two levels down, nearest first, within a bound on how many folders are looked at."""
    waiting = [
        (folder, 0) for folder in dict.fromkeys(folders) if os.path.dirname(folder) != folder
    ]
    for folder, depth in islice(waiting, _MOST_FOLDERS):  # which grows on the way
        if any(os.path.exists(os.path.join(folder, name)) for name in (".git", "hindmark/secret")):
            yield folder
            if depth:
                continue
        if depth < 2:
            waiting += [(child, depth + 1) for child in _subfolders(folder)]


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            visible = (entry for entry in entries if not entry.name.startswith("."))
            return sorted(entry.path for entry in visible if entry.is_dir(follow_symlinks=False))
    except OSError:
        return []


def last_message(archive: Archive, known: Known) -> int:
    newest = "SELECT max(time) FROM messages WHERE project = ?"
    return max(archive.value(newest, project_id) or 0 for project_id in known.ids)
