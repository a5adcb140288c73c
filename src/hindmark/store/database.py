"""A SQLite file that many short-lived processes share."""

from __future__ import annotations

import os
import shutil
import sqlite3
from collections.abc import Iterable, Mapping, Sequence, Sized
from pathlib import Path
from typing import Any, Self

from hindmark import clock, files
from hindmark.errors import HindmarkError

PATIENT = 30.0
_LEAST_ROOM = 65_536
Error = sqlite3.Error


class Database:
    """`migrations` only ever grows; the file's `user_version` says how many it has had."""

    def __init__(self, path: str, migrations: Sequence[str], patience: float = PATIENT) -> None:
        self.path = path
        # SQLite before 3.51.3 can lose a commit that races another process's checkpoint, so
        # writes and closes (which checkpoint) also hold this lock.
        self._lock = files.Lock(path + ".lock", patience)
        self._depth = 0
        if not os.path.exists(files.unlinked(path)):
            # Made under the lock: closing any descriptor of a file drops SQLite's locks on it.
            files.make_folder(os.path.dirname(path))
            with self._lock:
                if not os.path.exists(path):
                    files.touch(path)
        self._connection = _connect(path, patience)
        self._connection.row_factory = sqlite3.Row
        try:
            self.run("PRAGMA synchronous = NORMAL")
            if self.value("PRAGMA user_version") != len(migrations):
                self._migrate(migrations)
        except BaseException as error:
            self._connection.close()
            self._blame(error)
            raise

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        try:
            return self._connection.execute(sql, values)
        except sqlite3.Error as error:
            self._blame(error)
            raise
        except UnicodeDecodeError:  # in SQLite's own message, which quotes a damaged schema
            damage = sqlite3.DatabaseError("Could not decode the schema")
            self._blame(damage)
            raise damage from None

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            self._connection.executemany(sql, rows)
        except sqlite3.Error as error:
            self._blame(error)
            raise

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        try:
            return self.run(sql, *values).fetchall()
        except sqlite3.Error as error:
            self._blame(error)
            raise

    def row(self, sql: str, *values: object) -> sqlite3.Row | None:
        """Return a query's first row, without reading the others."""
        cursor = self.run(sql, *values)
        try:
            first: sqlite3.Row | None = cursor.fetchone()
        except sqlite3.Error as error:
            self._blame(error)
            raise
        finally:
            cursor.close()
        return first

    def value(self, sql: str, *values: object) -> Any:
        row = self.row(sql, *values)
        return row[0] if row else None

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def total_changes(self) -> int:
        """Return how many rows this connection has written or deleted."""
        return self._connection.total_changes

    def transaction(self) -> _Transaction:
        """Return a write transaction. One inside another joins it."""
        return _Transaction(self)

    def close(self) -> None:
        try:
            locked = self._lock.acquire()
        except OSError:  # the folder is gone or read-only, so there is nothing to race for
            locked = False
        try:
            self._connection.close()
        finally:
            if locked:
                self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _migrate(self, migrations: Sequence[str]) -> None:
        with self._lock:
            version = self.value("PRAGMA user_version")
            if version > len(migrations):
                raise HindmarkError(
                    f"{self.path} was written by a newer Hindmark", "upgrade Hindmark to open it"
                )
            self.run("PRAGMA journal_mode = WAL")
            for number, script in enumerate(migrations[version:], version + 1):
                self._connection.executescript(
                    f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT"
                )

    def _blame(self, error: BaseException) -> None:
        """Note this database's path on an error of SQLite's, which does not say which file it is about."""
        if isinstance(error, sqlite3.Error):
            error.path = self.path  # type: ignore[attr-defined]


def _connect(path: str, patience: float) -> sqlite3.Connection:
    """Open a connection, as immutable if the folder is read-only."""
    # Even a reader makes files beside a database, unless it is told that nothing will change.
    if not (_is_writable(path) or os.path.exists(path + "-wal")):
        address = Path(os.path.abspath(path)).as_uri() + "?immutable=1"
        return sqlite3.connect(address, isolation_level=None, uri=True)
    return sqlite3.connect(path, timeout=patience, isolation_level=None)


def _is_writable(path: str) -> bool:
    return os.access(os.path.dirname(path), os.W_OK)


def cause_of(error: BaseException) -> str:
    """Return the cause of a database error in plain words."""
    # SQLite calls a full or a read-only disk an I/O error, among other things.
    path, name = file_of(error), getattr(error, "sqlite_errorname", "")
    if os.path.exists(path) and name.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN")):
        if not _is_writable(path):
            return "the folder is read-only"
        if shutil.disk_usage(path).free < _LEAST_ROOM:
            return "the disk is full"
    return str(error) or type(error).__name__


class _Transaction:
    def __init__(self, database: Database) -> None:
        self.database = database

    def __enter__(self) -> None:
        database = self.database
        if not database._depth:
            database._lock.__enter__()
            try:
                # A deferred transaction that reads first fails at once when it comes to write.
                database.run("BEGIN IMMEDIATE")
            except BaseException:
                database._lock.release()
                raise
        database._depth += 1

    def __exit__(self, failure: object, *_: object) -> None:
        database = self.database
        database._depth -= 1
        if not database._depth:
            try:
                if not failure:
                    database.run("COMMIT")
            finally:
                try:
                    database._connection.rollback()  # does nothing after a commit
                finally:
                    database._lock.release()


def marks(values: Sized) -> str:
    """Return the placeholders for `IN (...)`."""
    return ",".join("?" * len(values))


def equal(columns: Mapping[str, object]) -> tuple[str, list[object]]:
    """Return the condition that each column has its value, and the values to bind."""
    terms = (
        f"{name} IS NULL" if value is None else f"{name} = ?" for name, value in columns.items()
    )
    return " AND ".join(terms) or "1", [value for value in columns.values() if value is not None]


def file_of(error: BaseException) -> str:
    return str(getattr(error, "path", ""))


def is_busy(error: BaseException) -> bool:
    """Return whether the error says that another process holds a database."""
    return isinstance(error, TimeoutError) or "BUSY" in getattr(error, "sqlite_errorname", "")


def is_damage(error: BaseException) -> bool:
    return bool(file_of(error)) and is_unreadable(error)


def is_unreadable(error: BaseException) -> bool:
    signs = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "Could not decode", "unsupported file format")
    return any(s.startswith(signs) for s in (getattr(error, "sqlite_errorname", ""), str(error)))


def salvage_note(path: str) -> str:
    return path + ".salvage"


def aside_name(path: str) -> str:
    return f"{path}.damaged-{clock.now() // clock.SECOND}-{os.urandom(2).hex()}"


def set_aside(path: str, target: str) -> None:
    """Move a damaged database out of the way, whole."""
    with files.Lock(path + ".lock", PATIENT):
        for suffix in ("-wal", "-shm", ""):
            if os.path.exists(path + suffix):
                files.move(path + suffix, target + suffix)
