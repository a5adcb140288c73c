"""What each blob imports, in a SQLite file that can always be thrown away."""

from __future__ import annotations

import json
import os
import sqlite3
import stat
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager

from hindmark import files
from hindmark.code.imports import Facts

# Raise it whenever `imports.read_facts` would give another answer for the same content.
_FORMAT = 1
_TIMEOUT = 10
_SCHEMA = f"""
    CREATE TABLE facts (key TEXT PRIMARY KEY, content TEXT, checksum INTEGER) WITHOUT ROWID;
    PRAGMA user_version = {_FORMAT};
"""


def load(path: str, keys: Collection[str]) -> dict[str, Facts]:
    """Return the stored facts for some keys; none if the file is damaged or out of reach."""
    found = {}
    with _forgiving(), _opened(path) as database:
        for key, content, checksum in database.execute("SELECT key, content, checksum FROM facts"):
            # SQLite notices damage to its pages' structure, but not to the values in them.
            if key in keys and checksum == _checksum(key, content):
                found[key] = Facts(*json.loads(content))
    return found


def save(path: str, new: Mapping[str, Facts], in_use: Collection[str]) -> None:
    rows = [(key, json.dumps(facts, separators=(",", ":"))) for key, facts in new.items()]
    with _forgiving(), _opened(path) as database, database:
        database.executemany(
            "INSERT OR REPLACE INTO facts VALUES (?, ?, ?)",
            ((key, content, _checksum(key, content)) for key, content in rows),
        )
        # Other branches and worktrees share the file, so there is room for their blobs too.
        if database.execute("SELECT count(*) FROM facts").fetchone()[0] > 3 * len(in_use) + 1000:
            unused = [
                row for row in database.execute("SELECT key FROM facts") if row[0] not in in_use
            ]
            database.executemany("DELETE FROM facts WHERE key = ?", unused)


def _checksum(key: str, content: str) -> int:
    return zlib.crc32(f"{key}{content}".encode())


@contextmanager
def _forgiving() -> Iterator[None]:
    """Ignore a cache that is locked, full or read-only, which only makes an answer slower."""
    try:
        yield
    except (OSError, sqlite3.Error):
        return


@contextmanager
def _opened(path: str) -> Iterator[sqlite3.Connection]:
    """Open the cache under a lock, so that no process deletes the file while another uses it."""
    files.make_folder(os.path.dirname(os.path.abspath(path)))
    with files.Lock(path + ".lock", _TIMEOUT):
        try:
            if not _is_current(path):
                _remove(path)
                files.touch(os.path.abspath(path))
                with closing(sqlite3.connect(path)) as database:
                    database.executescript(_SCHEMA)
            with closing(sqlite3.connect(path)) as database:
                database.execute("PRAGMA synchronous = OFF")
                yield database
        except sqlite3.Error:
            _remove(path)
            raise


def _is_current(path: str) -> bool:
    if not os.path.lexists(path) or not stat.S_ISREG(os.lstat(path).st_mode):
        return False
    try:
        with closing(sqlite3.connect(path)) as database:
            return bool(database.execute("PRAGMA user_version").fetchone()[0] == _FORMAT)
    except sqlite3.Error:
        return False


def _remove(path: str) -> None:
    files.remove(path)
    files.remove(path + "-journal")
