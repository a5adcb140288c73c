"""The archive: conversations' prose, the projects seen, and how far each transcript is read."""

from __future__ import annotations

import contextlib
import os
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, fields

from hindmark import clock, paths, text
from hindmark.store import archive_schema, claims, database, tables, tenancies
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
    # Empty for a transcript's first cursor. Each other project that has turns in it reads it with
    # a cursor of its own, which has that project's id here.
    sharer: str = ""

    def shared_with(self, project: str) -> Cursor:
        """Return a cursor at the start of the same transcript, for another project."""
        return Cursor(
            self.path, self.client, self.session, self.folder, self.is_fork, project, sharer=project
        )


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


@contextlib.contextmanager
def without_creating() -> Iterator[Archive]:
    """Open the archive, or if there is none an empty one that is deleted afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        file = path() if os.path.exists(path()) else os.path.join(folder, "archive.db")
        with Archive(file=file) as archive:
            yield archive


class Archive(database.Database):
    def __init__(self, timeout: float = database.TIMEOUT, file: str = "") -> None:
        super().__init__(file or path(), archive_schema.MIGRATIONS, timeout)

    def register(self, project: Project) -> None:
        """Record where a project is, and whether it is private."""
        names = map(text.storable, (project.name, project.main_folder, project.store))
        is_private = project.settings()["private"]
        if not os.path.isdir(project.root):  # it may have been a worktree of any private project
            is_private |= bool(self.value("SELECT 1 FROM projects WHERE is_private"))
        root_commit = tenancies.root_commit(self, project)
        with self.transaction():
            tenancies.note(self, project, root_commit)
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

    def cursors(self, path: str | None = None) -> list[Cursor]:
        """Return the cursors of one transcript, or of all."""
        condition, values = ("WHERE path = ?", [path]) if path else ("", [])
        rows = self.rows(f"SELECT {_columns(Cursor)} FROM transcripts {condition}", *values)
        return [Cursor(*row) for row in rows]

    def versions(self) -> dict[str, str | None]:
        """Return the version of each transcript that all of its cursors have read, if any."""
        shared = "iif(min(coalesce(version, '')) = max(version), version, NULL)"
        return {r[0]: r[1] for r in self.rows(f"SELECT path, {shared} FROM transcripts GROUP BY 1")}

    def latest(self, cursor: Cursor) -> Cursor:
        """Return a cursor as it is stored now, since another process may have moved it."""
        return next(
            (own for own in self.cursors(cursor.path) if own.sharer == cursor.sharer), cursor
        )

    def add_cursor(self, cursor: Cursor) -> None:
        """Store a cursor, unless it is stored already."""
        with self.transaction():
            if self.latest(cursor) is cursor:
                self.save_cursor(cursor)

    def holders(self, session: str) -> set[str]:
        """Return the ids of the projects in which a session has worked."""
        read_by = self.column("SELECT project FROM transcripts WHERE session = ?", session)
        found = filter(None, (*read_by, *(claim.project for claim in claims.of_session(session))))
        successors = tenancies.successors(self)
        return {successors.get(project, project) for project in found}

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

    def refile(self, session: str, earlier: str, project: str) -> None:
        """Move a session's messages from one project to another."""
        query = "UPDATE messages SET project = ? WHERE session = ? AND project = ?"
        self.run(query, project, session, earlier)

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

    def conversation_in(self, project: str, session: str) -> list[Message]:
        """Return a session's messages, less those that it said in other projects."""
        messages, holders = self.conversation(session), self.holders(session)
        if len(holders) < 2:  # a copy of the project, or a clone that pulled it, has all of it too
            return messages
        successors = tenancies.successors(self)
        return [m for m in messages if successors.get(m.project, m.project) == project]

    def changes(self, project: str, since: list[object] | None) -> tuple[list[str], list[object]]:
        """Return the sessions with messages after a position, and the position of the newest message."""
        newest = "SELECT seq, source FROM messages WHERE project = ? ORDER BY seq DESC LIMIT 1"
        position = list(self.row(newest, project) or (0, ""))
        # An archive that was mended has numbered its messages afresh.
        holds = since and self.value("SELECT 1 FROM messages WHERE seq = ? AND source = ?", *since)
        query = "SELECT DISTINCT session FROM messages WHERE project = ? AND seq > ?"
        return self.column(query, project, since[0] if since and holds else 0), position

    def sessions_starting(self, prefix: str) -> dict[str, str]:
        """Return a few sessions whose ids start so, and the project of each."""
        query = (
            "SELECT session, project FROM messages WHERE session >= ? AND session < ?"
            " GROUP BY session LIMIT 10"
        )
        return {row[0]: row[1] for row in self.rows(query, prefix, prefix + "~")}

    def client_of(self, session: str) -> str | None:
        client: str | None = self.value("SELECT client FROM messages WHERE session = ?", session)
        return client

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

    def projects_with_messages(self, session: str) -> set[str]:
        return set(self.column("SELECT DISTINCT project FROM messages WHERE session = ?", session))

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
