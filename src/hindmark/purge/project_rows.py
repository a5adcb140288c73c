"""One project's rows in the stores that all projects share."""

from __future__ import annotations

from hindmark.store import database
from hindmark.store import index as indexes
from hindmark.store.archive import Archive
from hindmark.store.journal import Journal


def sessions(archive: Archive, ids: list[str]) -> set[str]:
    query = f"SELECT DISTINCT session FROM messages WHERE project IN ({database.marks(ids)})"
    return set(archive.column(query, *ids))


def held_by_others(archive: Archive, ids: list[str], sessions: set[str]) -> set[str]:
    query = f"SELECT 1 FROM messages WHERE session = ? AND project NOT IN ({database.marks(ids)})"
    return {session for session in sessions if archive.value(f"{query} LIMIT 1", session, *ids)}


def sessions_heard(journal: Journal) -> set[str]:
    return set(journal.column("SELECT id FROM sessions"))


def from_archive(archive: Archive, ids: list[str], sessions: set[str]) -> None:
    with archive.transaction():
        for table in ("messages", "transcripts"):
            archive.run(f"DELETE FROM {table} WHERE project IN ({database.marks(ids)})", *ids)
        archive.run_many("DELETE FROM transcripts WHERE session = ?", [(s,) for s in sessions])


def unregister(archive: Archive, ids: list[str]) -> None:
    with archive.transaction():
        archive.run(f"DELETE FROM projects WHERE id IN ({database.marks(ids)})", *ids)


def from_index(index: indexes.Index, ids: list[str], shelves: list[int]) -> None:
    with index.transaction():
        for shelf in shelves:
            index.run("DELETE FROM passages WHERE id BETWEEN ? AND ?", *indexes.shelf_span(shelf))
            index.run("DELETE FROM documents WHERE shelf = ?", shelf)
            index.run("DELETE FROM frequencies WHERE shelf = ?", shelf)
            index.run("DELETE FROM shelves WHERE id = ?", shelf)
        for project in ids:
            index.run("DELETE FROM projects WHERE id = ?", project)
            index.run("DELETE FROM cursors WHERE name LIKE '% of ' || ?", project)
        index.run("INSERT INTO postings (postings) VALUES ('rebuild')")
