"""A SQLite file that many short-lived processes share."""

from __future__ import annotations

import os

from hindmark import clock, files
from hindmark.errors import HindmarkError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterable, Sequence
    from typing import Any, Self
else:
    import _sqlite3 as sqlite3  # the package around it only adds slow imports

PATIENT = 30.0
Error = sqlite3.Error


class Database:
    """`migrations` only ever grows; the file's `user_version` says how many it has had."""

    def __init__(self, path: str, migrations: Sequence[str], patience: float = PATIENT) -> None:
        self.path = path
        # SQLite before 3.51.3 can lose a commit that races another process's checkpoint, so
        # writes and closes (which checkpoint) also hold this lock.
        self._lock = files.Lock(path + ".lock", patience)
        self._depth = 0
        if os.path.islink(path):
            raise HindmarkError(f"{path} is a symlink", "remove it; stores are never followed")
        if not os.path.exists(path):
            # Made under the lock: closing any descriptor of a file drops SQLite's locks on it.
            files.make_folder(os.path.dirname(path))
            with self._lock:
                if not os.path.exists(path):
                    files.touch(path)
        self._connection = sqlite3.connect(path, timeout=patience, isolation_level=None)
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

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(sql, rows)

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        try:
            return self.run(sql, *values).fetchall()
        except sqlite3.Error as error:
            self._blame(error)
            raise

    def row(self, sql: str, *values: object) -> sqlite3.Row | None:
        rows = self.rows(sql, *values)
        return rows[0] if rows else None

    def value(self, sql: str, *values: object) -> Any:
        row = self.row(sql, *values)
        return row[0] if row else None

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def transaction(self) -> _Transaction:
        """A write transaction. One inside another joins it."""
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
        """SQLite's errors do not say which file they are about."""
        if isinstance(error, sqlite3.Error):
            error.path = self.path  # type: ignore[attr-defined]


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


def marks(values: Sequence[object]) -> str:
    """Placeholders for `IN (...)`."""
    return ",".join("?" * len(values))


def file_of(error: BaseException) -> str:
    return str(getattr(error, "path", ""))


def is_damage(error: BaseException) -> bool:
    name = getattr(error, "sqlite_errorname", "")
    return bool(file_of(error)) and name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def aside_name(path: str) -> str:
    return f"{path}.damaged-{clock.now() // clock.SECOND}-{os.urandom(2).hex()}"


def set_aside(path: str) -> str:
    """Move a damaged database out of the way, whole, and say where to."""
    target = aside_name(path)
    with files.Lock(path + ".lock", PATIENT):
        for suffix in ("-wal", "-shm", ""):
            if os.path.exists(path + suffix):
                os.replace(path + suffix, target + suffix)
    return target
