"""The archive: conversations' prose, the projects seen, and how far each transcript is read."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, fields

from hindmark import clock, paths, text
from hindmark.store import archive_schema, database, tables
from hindmark.store.project import Project


@dataclass
class Cursor:
    """A transcript, and how far it has been read into which journal."""

    path: str
    client: str
    session: str
    folder: str  # where the session was launched
    is_fork: bool
    project: str | None = None
    journal: str | None = None
    version: str | None = None  # the file's size and time when it was last read to its end
    offset: int = 0
    proof: str | None = None  # a digest of the bytes before the offset, to notice a replaced file
    context: str | None = None  # what the client's reader needs to carry on from the offset
    skipped: int = 0


@dataclass(frozen=True)
class Message:
    source: str  # the client's id for the record
    project: str
    client: str
    session: str
    agent: str | None
    branch: str | None
    role: str
    time: int
    text: str


def _columns(record: type[Cursor | Message]) -> str:
    return ", ".join(field.name for field in fields(record))


def path() -> str:
    return paths.data("archive.db")


class Archive(database.Database):
    def __init__(self, patience: float = database.PATIENT) -> None:
        super().__init__(path(), archive_schema.MIGRATIONS, patience)

    def register(self, project: Project) -> None:
        names = map(text.storable, (project.name, project.main_folder, project.store))
        is_private = project.settings()["private"]
        if not os.path.isdir(project.root):  # a deleted project's transcripts outlive its settings
            private = self.column("SELECT folder FROM projects WHERE is_private")
            is_private |= any(paths.is_within(project.root, folder) for folder in private)
        with self.transaction():
            self.run(
                "INSERT OR REPLACE INTO projects VALUES (?, ?, ?, ?, ?, ?)",
                project.id,
                *names,
                clock.now(),
                is_private,
            )

    def projects(self) -> list[sqlite3.Row]:
        return self.rows("SELECT * FROM projects ORDER BY time DESC")

    def ids_of(self, project: Project) -> list[str]:
        """Return the project's id, and those of the projects that were in its folder before."""
        earlier = (row["id"] for row in self.projects() if row["folder"] == project.main_folder)
        return list({project.id, *earlier})

    def cursors(self) -> dict[str, Cursor]:
        rows = self.rows(f"SELECT {_columns(Cursor)} FROM transcripts")
        return {row["path"]: Cursor(*row) for row in rows}

    def versions(self) -> dict[str, str | None]:
        return {row[0]: row[1] for row in self.rows("SELECT path, version FROM transcripts")}

    def cursor(self, transcript: str) -> Cursor | None:
        row = self.row(f"SELECT {_columns(Cursor)} FROM transcripts WHERE path = ?", transcript)
        return Cursor(*row) if row else None

    def save_cursor(self, cursor: Cursor) -> None:
        values = astuple(cursor)
        with self.transaction():
            self.run(
                f"INSERT OR REPLACE INTO transcripts ({_columns(Cursor)})"
                f" VALUES ({database.marks(values)})",
                *values,
            )

    def add(self, message: Message) -> None:
        values = tuple(vars(message).values())
        self.run(
            f"INSERT OR IGNORE INTO messages ({_columns(Message)})"
            f" VALUES ({database.marks(values)})",
            *values,
        )

    def session_holding(self, source: str) -> str | None:
        session: str | None = self.value("SELECT session FROM messages WHERE source = ?", source)
        return session

    def is_purged(self, *names: str | None) -> bool:
        query = f"SELECT 1 FROM purged WHERE name IN ({database.marks(names)})"
        return bool(self.value(query, *names))

    def has_purged(self) -> bool:
        return bool(self.value("SELECT 1 FROM purged"))

    def conversation(self, session: str) -> list[Message]:
        query = f"SELECT {_columns(Message)} FROM messages WHERE session = ? ORDER BY time, seq"
        return [Message(*row) for row in self.rows(query, session)]

    def changes(self, project: str, since: list[object] | None) -> tuple[list[str], list[object]]:
        """The sessions with messages after a position, and the position of the newest message."""
        newest = "SELECT seq, source FROM messages WHERE project = ? ORDER BY seq DESC LIMIT 1"
        position = list(self.row(newest, project) or (0, ""))
        # An archive that was mended has numbered its messages afresh.
        holds = since and self.value("SELECT 1 FROM messages WHERE seq = ? AND source = ?", *since)
        query = "SELECT DISTINCT session FROM messages WHERE project = ? AND seq > ?"
        return self.column(query, project, since[0] if since and holds else 0), position

    def sessions_starting(self, prefix: str) -> dict[str, str]:
        """A few sessions whose ids start so, and the project of each."""
        query = (
            "SELECT session, project FROM messages WHERE session >= ? AND session < ?"
            " GROUP BY session LIMIT 10"
        )
        return {row[0]: row[1] for row in self.rows(query, prefix, prefix + "~")}

    def sources(self, session: str) -> list[str]:
        return self.column("SELECT source FROM messages WHERE session = ?", session)

    def sessions_holding(self, sources: set[str]) -> set[str]:
        return {session for source in sources if (session := self.session_holding(source))}

    def purge(self, names: list[str]) -> None:
        """Delete the sessions and records with these names, and refuse them from now on."""
        with self.transaction():
            self.run_many("INSERT OR IGNORE INTO purged VALUES (?)", [(name,) for name in names])
            tables.delete_purged(self, tables.ARCHIVE)

    def sessions_of(self, projects: Sequence[str]) -> set[str]:
        query = (
            f"SELECT DISTINCT session FROM messages WHERE project IN ({database.marks(projects)})"
        )
        return set(self.column(query, *projects))

    def is_held_by_another(self, session: str, projects: Sequence[str]) -> bool:
        """Return whether a project other than these has messages of the session."""
        others = f"project NOT IN ({database.marks(projects)})"
        return bool(
            self.value(f"SELECT 1 FROM messages WHERE session = ? AND {others}", session, *projects)
        )

    def drop_projects(self, projects: Sequence[str], sessions: set[str]) -> None:
        """Delete the projects' rows and their sessions' cursors, but leave them registered."""
        with self.transaction():
            tables.delete_of_projects(self, tables.ARCHIVE, projects)
            self.run_many("DELETE FROM transcripts WHERE session = ?", [(s,) for s in sessions])

    def unregister(self, projects: Sequence[str]) -> None:
        with self.transaction():
            self.run(f"DELETE FROM projects WHERE id IN ({database.marks(projects)})", *projects)

    def texts(self) -> Iterator[tuple[str, str, str]]:
        """Yield the source, project and text of every message."""
        return self.run("SELECT source, project, text FROM messages")

    def skipped_lines(self) -> int:
        return int(self.value("SELECT coalesce(sum(skipped), 0) FROM transcripts"))
