"""A SQLite file that many short-lived processes share."""

from __future__ import annotations

import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

from hindmark import clock, files
from hindmark.errors import HindmarkError

TIMEOUT = 30.0
_LEAST_ROOM = 65_536
Error = sqlite3.Error
COMPANIONS = ("-wal", "-shm", "-journal")  # the files that SQLite keeps beside a database
_NO_FTS5 = "this Python's SQLite lacks FTS5, which search needs"
_ANOTHER_PYTHON = (
    "install Hindmark with another Python, such as python.org's or one from `uv python install`"
)


class Database:
    """`migrations` only ever grows; the file's `user_version` says how many it has had."""

    def __init__(self, path: str, migrations: Sequence[str], timeout: float = TIMEOUT) -> None:
        self.path = path
        # SQLite before 3.51.3 can lose a commit that races another process's checkpoint, so
        # writes and closes (which checkpoint) also hold this lock.
        self._lock = files.Lock(path + ".lock", timeout)
        self._is_writing = False
        if not os.path.exists(files.unlinked(path)):
            # Made under the lock: closing any descriptor of a file drops SQLite's locks on it.
            files.make_folder(os.path.dirname(path))
            with self._lock:
                if not os.path.exists(path):
                    files.touch(path)
        try:
            self._open(migrations, timeout, "WAL")
        except sqlite3.OperationalError as error:
            if not _lacks_shared_memory(error):
                raise
            self._leave_wal(timeout)
            self._open(migrations, timeout, "DELETE")

    def _open(self, migrations: Sequence[str], timeout: float, journal_mode: str) -> None:
        with self._blaming():
            self._connection = _connect(self.path, timeout)
        self._connection.row_factory = sqlite3.Row
        try:
            self.run("PRAGMA synchronous = NORMAL")
            if self.value("PRAGMA user_version") != len(migrations):
                self._migrate(migrations, journal_mode)
            if self.value("PRAGMA journal_mode") != "wal":  # which alone makes NORMAL safe
                self.run("PRAGMA synchronous = FULL")
        except BaseException:
            self._connection.close()
            raise

    def _leave_wal(self, timeout: float) -> None:
        """Change to a rollback journal. SQLite needs no shared memory while it has the file alone."""
        with self._lock, self._blaming(), closing(_connect(self.path, timeout)) as alone:
            alone.execute("PRAGMA locking_mode = EXCLUSIVE")
            alone.execute("PRAGMA journal_mode = DELETE")

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        with self._blaming():
            return self._connection.execute(sql, values)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._blaming():
            self._connection.executemany(sql, rows)

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self._blaming():
            return self._connection.execute(sql, values).fetchall()

    def row(self, sql: str, *values: object) -> sqlite3.Row | None:
        """Return a query's first row, without reading the others."""
        with self._blaming(), closing(self._connection.execute(sql, values)) as cursor:
            first: sqlite3.Row | None = cursor.fetchone()
        return first

    def matching(
        self, table: str, columns: Mapping[str, object], order: str, limit: int = -1
    ) -> list[sqlite3.Row]:
        """Return a table's rows in which each of some columns has its value."""
        terms = (f"{name} IS NULL" if v is None else f"{name} = ?" for name, v in columns.items())
        query = f"SELECT * FROM {table} WHERE {' AND '.join(terms) or 1} ORDER BY {order} LIMIT ?"
        return self.rows(query, *(v for v in columns.values() if v is not None), limit)

    def value(self, sql: str, *values: object) -> Any:
        row = self.row(sql, *values)
        return row[0] if row else None

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def total_changes(self) -> int:
        """Return how many rows this connection has written or deleted."""
        return self._connection.total_changes

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Run a block as a write transaction. One inside another joins it."""
        if self._is_writing:
            yield
            return
        with self._lock:
            # A deferred transaction that reads first fails at once when it comes to write.
            self.run("BEGIN IMMEDIATE")
            self._is_writing = True
            try:
                yield
                self.run("COMMIT")
            finally:
                self._is_writing = False
                self._connection.rollback()  # does nothing after a commit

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

    def _migrate(self, migrations: Sequence[str], journal_mode: str) -> None:
        with self._lock, self._blaming():
            version = self.value("PRAGMA user_version")
            if version > len(migrations):
                raise HindmarkError(
                    f"{self.path} was written by a newer Hindmark", "upgrade Hindmark to open it"
                )
            self.run(f"PRAGMA journal_mode = {journal_mode}")
            for number, script in enumerate(migrations[version:], version + 1):
                self._connection.executescript(
                    f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT"
                )

    @contextmanager
    def _blaming(self) -> Iterator[None]:
        """Note this database's path on SQLite's errors, which do not say what file they mean."""
        try:
            try:
                yield
            except UnicodeDecodeError:  # in SQLite's own message, which quotes a damaged schema
                raise sqlite3.DatabaseError("Could not decode the schema") from None
        except sqlite3.Error as error:
            if str(error).startswith("no such module: fts5"):
                raise HindmarkError(_NO_FTS5, _ANOTHER_PYTHON) from None
            error.path = self.path  # type: ignore[attr-defined]
            raise


def _connect(path: str, timeout: float) -> sqlite3.Connection:
    """Open a connection, as immutable if the folder is read-only."""
    # Even a reader makes files beside a database, unless it is told that nothing will change.
    if not (_is_writable(path) or os.path.exists(path + "-wal")):
        address = Path(os.path.abspath(path)).as_uri() + "?immutable=1"
        return sqlite3.connect(address, isolation_level=None, uri=True)
    return sqlite3.connect(path, timeout=timeout, isolation_level=None)


def _is_writable(path: str) -> bool:
    return os.access(os.path.dirname(path), os.W_OK)


def _lacks_shared_memory(error: sqlite3.Error) -> bool:
    """Return whether WAL failed for want of a mapped file, as on NFS or WSL's mounted drives."""
    signs = ("SQLITE_IOERR_SHM", "SQLITE_IOERR_MMAP", "SQLITE_PROTOCOL")
    is_passing = cause_of(error) != str(error)  # a full or a read-only disk
    return getattr(error, "sqlite_errorname", "").startswith(signs) and not is_passing


def check_fts5() -> None:
    """Raise an error that names the cure, unless this Python's SQLite can search text."""
    with closing(sqlite3.connect(":memory:")) as trial:
        try:
            trial.execute("CREATE VIRTUAL TABLE trial USING fts5(words)")
        except sqlite3.OperationalError:
            raise HindmarkError(_NO_FTS5, _ANOTHER_PYTHON) from None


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


def marks(values: Sized) -> str:
    """Return the placeholders for `IN (...)`."""
    return ",".join("?" * len(values))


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
    with files.Lock(path + ".lock", TIMEOUT):
        for suffix in (*COMPANIONS, ""):
            if os.path.exists(path + suffix):
                files.move(path + suffix, target + suffix)
