"""Which projects have been seen at each folder and when, and which ones carry on from others."""

from __future__ import annotations

import os
from dataclasses import dataclass

from hindmark import clock, text
from hindmark.git import process
from hindmark.store.database import Database, marks
from hindmark.store.project import Project


@dataclass(frozen=True)
class Tenancy:
    folder: str
    project: str
    first: int  # when it was first seen there, and last, with no other project seen in between
    last: int


def note(archive: Database, project: Project, root_commit: str | None) -> None:
    """Record that a project is at its folders now. Call inside a transaction."""
    now = clock.now()
    for folder in map(text.storable, {project.root, project.main_folder}):
        query = "SELECT project, first FROM tenancies WHERE folder = ? ORDER BY last DESC"
        latest = archive.row(query, folder)
        first = latest["first"] if latest and latest["project"] == project.id else now
        values = folder, project.id, first, now
        archive.run("INSERT OR REPLACE INTO tenancies VALUES (?, ?, ?, ?)", *values)
    archive.run(
        "INSERT OR REPLACE INTO identities VALUES (?, ?, ?, NULL)",
        *(project.id, project.birthmark, root_commit),
    )


def root_commit(archive: Database, project: Project) -> str | None:
    """Return the id of a repository's first commit. Git is asked once, since it reads all history."""
    query = "SELECT root_commit FROM identities WHERE project = ?"
    known: str | None = archive.value(query, project.id) if project.exists else None
    if known is not None or not project.head().commit:
        return known
    question = ("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
    try:
        return process.ask(project.root, *question) or ""
    except process.NoAnswer:  # it is asked again the next time
        return None


def around(archive: Database, folder: str) -> list[Tenancy]:
    """Return the tenancies of a folder and of those above it, oldest first."""
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    query = f"SELECT * FROM tenancies WHERE folder IN ({marks(folders)}) ORDER BY first, last"
    return [Tenancy(*row) for row in archive.rows(query, *folders)]


def is_made_anew(archive: Database, earlier: str, project: Project) -> bool:
    """Return whether a project is an earlier one with a new store: the same folder, or a re-clone."""
    known = archive.row("SELECT * FROM identities WHERE project = ?", earlier)
    if known is None:
        return False
    if known["birthmark"] and known["birthmark"] == project.birthmark:
        return True
    return bool(known["root_commit"]) and known["root_commit"] == root_commit(archive, project)


def succeed(archive: Database, earlier: str, later: str) -> None:
    """Record that a project carries on from an earlier one."""
    with archive.transaction():
        query = "UPDATE identities SET successor = ? WHERE ? IN (project, successor)"
        archive.run(query, later, earlier)


def successors(archive: Database) -> dict[str, str]:
    """Return, for each project that another carries on from, that other's id."""
    rows = archive.rows("SELECT project, successor FROM identities WHERE successor IS NOT NULL")
    return {row[0]: row[1] for row in rows}
