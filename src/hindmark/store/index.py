"""The index: passages of everything that can be searched. All of it can be made again.

Documents stand on shelves: a project's sessions, its memories, the skills. A passage's id is its
shelf, document and position, so a search of one shelf reads nothing of the others, and a list of
ids says which documents it is from. Each shelf counts its own terms, since a word that is rare
elsewhere may be in every session of one project.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, TypeVar

from hindmark import files, jsontext, paths
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.language import terms
from hindmark.store import database, tables

Result = TypeVar("Result")

SESSIONS, MEMORIES, SKILLS, BANK = "sessions", "memories", "skills", "bank"
# Seconds to wait. Readers never wait for a writer, so they are only ever spent on a write.
IN_A_HOOK = 0.02
POSITION_BITS = 18
_SHELF_BITS = 42

_SCHEMA = """
    CREATE TABLE cursors (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
    CREATE TABLE projects (
        id TEXT PRIMARY KEY, name TEXT NOT NULL, folder TEXT NOT NULL, is_private INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE shelves (
        id INTEGER PRIMARY KEY,
        holds TEXT NOT NULL,
        project TEXT NOT NULL,
        passages INTEGER NOT NULL DEFAULT 0,
        terms INTEGER NOT NULL DEFAULT 0,
        UNIQUE (holds, project)
    );
    CREATE TABLE documents (
        id INTEGER PRIMARY KEY,
        shelf INTEGER NOT NULL,
        name TEXT NOT NULL,
        kind TEXT NOT NULL,
        version TEXT NOT NULL,  -- of the file that it was read from, if any
        threads TEXT NOT NULL,  -- ids, the latest last
        start INTEGER NOT NULL,
        end INTEGER NOT NULL,
        passages INTEGER NOT NULL,
        details TEXT NOT NULL
    );
    CREATE UNIQUE INDEX documents_by_name ON documents (name, shelf);
    CREATE INDEX documents_by_time ON documents (shelf, end, start);
    CREATE INDEX documents_from_files ON documents (shelf, name, version) WHERE version != '';
    CREATE TABLE passages (
        id INTEGER PRIMARY KEY, time INTEGER NOT NULL, terms TEXT NOT NULL, text TEXT NOT NULL
    );
    CREATE TABLE frequencies (
        term TEXT, shelf INTEGER, passages INTEGER NOT NULL, PRIMARY KEY (term, shelf)
    ) WITHOUT ROWID;
    CREATE VIRTUAL TABLE postings USING fts5(
        terms, content = passages, content_rowid = id, detail = none, columnsize = 0,
        tokenize = "ascii tokenchars '#+'"
    )
"""
_MIGRATIONS = (
    f"{_SCHEMA}; INSERT INTO cursors VALUES ('terms', json_quote('{terms.VERSION}'))",
    "SELECT 1",  # so that versions which do not check the terms start afresh, and add none of theirs
    # Everything is read again, for its vectors and a session's turns, and is found meanwhile.
    """
    ALTER TABLE documents ADD COLUMN meanings BLOB NOT NULL DEFAULT x'';
    UPDATE documents SET version = 'outdated' WHERE version != '' AND kind IN ('skill', 'note');
    DELETE FROM cursors WHERE name LIKE 'memories of %' OR name LIKE 'sessions of %'
    """,
)
_REMEDY = "run `hindmark index --rebuild`"


class Unusable(HindmarkError):
    """Damage that SQLite does not see, or another version's index."""


class Document:
    def __init__(self, row: sqlite3.Row) -> None:
        self.id: int = row["id"]
        self.shelf: int = row["shelf"]
        self.project: str = row["project"]
        self.name: str = row["name"]
        self.kind: str = row["kind"]
        self.version: str = row["version"]
        self.threads: list[str] = row["threads"].split()
        self.start: int = row["start"]
        self.end: int = row["end"]
        self.passages: int = row["passages"]
        self.meanings: bytes = row["meanings"]  # as `meaning.packed` gives them
        self._details: str = row["details"]

    @cached_property
    def details(self) -> Json:
        try:
            return jsontext.as_object(jsontext.loads(self._details))
        except ValueError as error:  # SQLite has no checksums, so it missed this
            raise Unusable(f"{path()} is damaged", _REMEDY) from error

    @property
    def span(self) -> tuple[int, int]:
        """The lowest and highest id that a passage of it can have."""
        first = self.shelf << _SHELF_BITS | self.id << POSITION_BITS
        return first, first + (1 << POSITION_BITS) - 1


def document_of(passage: int) -> int:
    return (passage & (1 << _SHELF_BITS) - 1) >> POSITION_BITS


def shelf_span(shelf: int) -> tuple[int, int]:
    return shelf << _SHELF_BITS, (shelf + 1 << _SHELF_BITS) - 1


def listed(numbers: Iterable[int]) -> str:
    """Return numbers as the list for `IN (...)`, with no limit on how many."""
    return ",".join(map(str, numbers))


def path() -> str:
    return paths.data("index.db")


class Index(database.Database):
    def __init__(self, timeout: float = database.TIMEOUT) -> None:
        super().__init__(path(), _MIGRATIONS, timeout)
        if self.cursor("terms") != terms.VERSION:
            self.close()
            raise Unusable(f"{self.path} was made by another version", _REMEDY)

    def _migrate(self, migrations: Sequence[str], journal_mode: str) -> None:
        if self.value("PRAGMA user_version") > len(migrations):
            raise Unusable(f"{self.path} was made by another version", _REMEDY)
        super()._migrate(migrations, journal_mode)

    def cursor(self, name: str) -> Any:
        value = self.value("SELECT value FROM cursors WHERE name = ?", name)
        return jsontext.loads(value) if value else None

    def move_cursor(self, name: str, value: object) -> None:
        with self.transaction():
            self.run("INSERT OR REPLACE INTO cursors VALUES (?, ?)", name, jsontext.dumps(value))

    def shelves(self, holds: str, projects: Sequence[str]) -> list[int]:
        query = (
            f"SELECT id FROM shelves WHERE holds = ? AND project IN ({database.marks(projects)})"
        )
        return self.column(query, holds, *projects)

    def shelf(self, holds: str, project: str) -> int:
        """Return a shelf's id, making the shelf if it is not there."""
        if not self.shelves(holds, [project]):
            with self.transaction():
                self.run(
                    "INSERT OR IGNORE INTO shelves (holds, project) VALUES (?, ?)", holds, project
                )
        return self.shelves(holds, [project])[0]

    def documents(self, condition: str, *values: object) -> list[Document]:
        project = "(SELECT project FROM shelves WHERE shelves.id = shelf) AS project"
        rows = self.rows(f"SELECT *, {project} FROM documents WHERE {condition}", *values)
        return [Document(row) for row in rows]

    def numbered(self, numbers: Iterable[int]) -> list[Document]:
        return self.documents(f"id IN ({listed(numbers)})")

    def named(self, name: str) -> list[Document]:
        return self.documents("name = ?", name)

    def starting_with(self, prefix: str) -> list[Document]:
        """Return the documents, other than skills, whose name starts with a prefix."""
        return self.documents("name >= ? AND name < ? AND kind != 'skill'", prefix, prefix + "~")

    def sessions(self) -> list[Document]:
        return self.documents("kind = 'session'")

    def files_of(self, project: str) -> list[Document]:
        """Return a project's documents that were read from files."""
        own = "shelf IN (SELECT id FROM shelves WHERE project = ?)"
        return self.documents(f"version != '' AND {own}", project)

    def latest(self, shelf: int, thread: str, skip: int, limit: int) -> tuple[list[Document], int]:
        """Return a page of a shelf's documents, latest first, and their number in all.

        Only those with a part on the thread count, unless it is empty.
        """
        wanted = "shelf = ? AND instr(threads, ?)"
        total = self.value(f"SELECT count(*) FROM documents WHERE {wanted}", shelf, thread)
        order = "ORDER BY end DESC LIMIT ? OFFSET ?"
        return self.documents(f"{wanted} {order}", shelf, thread, limit, skip), total

    def project_folders(self) -> dict[str, str]:
        """Return the folder of each indexed project, by its id."""
        return {row["id"]: row["folder"] for row in self.rows("SELECT * FROM projects")}

    def enlist(self, project: sqlite3.Row) -> None:
        """Copy a project's row from the archive, if it differs."""
        values = tuple(project[name] for name in ("id", "name", "folder", "is_private"))
        if tuple(self.row("SELECT * FROM projects WHERE id = ?", project["id"]) or ()) != values:
            with self.transaction():
                self.run("INSERT OR REPLACE INTO projects VALUES (?, ?, ?, ?)", *values)

    def files_on(self, shelf: int) -> list[sqlite3.Row]:
        """Return the id, name and version of each document that was read from a file."""
        return self.rows(
            "SELECT id, name, version FROM documents WHERE shelf = ? AND version != ''", shelf
        )

    def tidy_after(self, added: int) -> None:
        """Merge the full-text index's segments, if a large batch was just added."""
        # A lookup visits every segment, and a large batch leaves many. Merging rewrites them all.
        if added * 5 > self.value("SELECT total(passages) FROM shelves"):
            with self.transaction():
                self.run("INSERT INTO postings (postings) VALUES ('optimize')")

    def texts(self, document: Document) -> list[str]:
        query = "SELECT text FROM passages WHERE id BETWEEN ? AND ? ORDER BY id"
        return self.column(query, *document.span)

    def drop_projects(self, projects: Sequence[str]) -> set[str]:
        """Delete the projects' documents and return their names. `rebuild_postings` must follow."""
        own = f"SELECT id FROM shelves WHERE project IN ({database.marks(projects)})"
        with self.transaction():
            names = self.column(f"SELECT name FROM documents WHERE shelf IN ({own})", *projects)
            for shelf in self.column(own, *projects):
                self.run("DELETE FROM passages WHERE id BETWEEN ? AND ?", *shelf_span(shelf))
                self.run("DELETE FROM documents WHERE shelf = ?", shelf)
                self.run("DELETE FROM frequencies WHERE shelf = ?", shelf)
            for project in projects:
                self.run("DELETE FROM cursors WHERE name LIKE '% of ' || ?", project)
            tables.delete_of_projects(self, tables.INDEX, projects)
        return set(names)

    def names(self) -> set[str]:
        """Return the name of every document."""
        return set(self.column("SELECT name FROM documents"))

    def rebuild_postings(self) -> None:
        """Write the full-text index afresh, since it keeps the terms of deleted passages."""
        with self.transaction():
            self.run("INSERT INTO postings (postings) VALUES ('rebuild')")


def is_broken(error: BaseException) -> bool:
    """Return whether an error shows the index to be damaged or another version's, not just busy."""
    if isinstance(error, Unusable):
        return True
    is_misshapen = str(error).startswith(("no such table", "no such column", "vtable constructor"))
    return database.file_of(error) == path() and (database.is_damage(error) or is_misshapen)


def discard(timeout: float = database.TIMEOUT) -> None:
    files.make_folder(paths.data())
    with files.Lock(path() + ".lock", timeout):
        for suffix in (*database.COMPANIONS, ""):
            files.remove(path() + suffix)


def using(action: Callable[[Index], Result]) -> Result:
    """Run an action that first brings the index up to date. A broken index is started afresh."""
    try:
        with Index() as index:
            return action(index)
    except (database.Error, Unusable) as error:
        if not is_broken(error):
            raise
    discard()
    with Index() as index:
        return action(index)
