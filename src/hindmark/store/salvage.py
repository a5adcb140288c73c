"""Copying what can still be read out of a damaged database."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from hindmark.store import archive_schema, database, journal, journal_schema

_MAX_MISSES = 2_000


def _open(path: str) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(Path(path).as_uri() + "?mode=ro", uri=True))


def is_needed(path: str) -> bool:
    try:
        with _open(path) as connection:
            return bool(connection.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok")
    except sqlite3.Error:
        return os.path.exists(path)


def into_new(damaged: str, path: str) -> None:
    """Only what has no other source: a journal's unsealed events, and an archive's prose."""
    is_journal = os.path.basename(path) == journal.FILE
    tables = {"events": "NOT sealed"} if is_journal else {"messages": "1", "purged": "1"}
    with (
        database.Database(
            path, (journal_schema if is_journal else archive_schema).MIGRATIONS
        ) as new,
        _open(damaged) as old,
        new.transaction(),
    ):
        old.row_factory = sqlite3.Row
        for table, condition in tables.items():
            for row in _readable(old, table, condition):
                fields = {name: value for name, value in dict(row).items() if name != "seq"}
                values = list(fields.values())
                new.run(
                    f"INSERT OR IGNORE INTO {table} ({', '.join(fields)})"
                    f" VALUES ({database.marks(values)})",
                    *values,
                )


def _readable(old: sqlite3.Connection, table: str, condition: str) -> Iterator[sqlite3.Row]:
    """A table's rows, stepping over the pages that cannot be read."""
    if table == "purged":
        try:
            yield from old.execute("SELECT * FROM purged")
        except sqlite3.Error:
            pass
        return
    after = misses = 0
    while misses < _MAX_MISSES:
        try:
            query = f"SELECT * FROM {table} NOT INDEXED WHERE seq > ? AND {condition} ORDER BY seq"
            for row in old.execute(query, (after,)):
                after, misses = row["seq"], 0
                yield row
            return
        except sqlite3.Error:
            after, misses = after + 1, misses + 1
