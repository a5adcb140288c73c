"""Setting a damaged database aside, and copying out of it what can still be read."""

from __future__ import annotations

import os
import sqlite3
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from hindmark import files
from hindmark.store import (
    archive_schema,
    database,
    events,
    journal,
    journal_schema,
    ledger,
    meta,
    restoring,
    tables,
)
from hindmark.store.project import Project

Run = Callable[[str], sqlite3.Cursor]

_SMALLEST_ROW = 100  # bytes
_LONGEST_GAP = 1_000  # rows


def _open(path: str) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(Path(path).as_uri() + "?mode=ro", uri=True))


def is_sound(path: str, run: Run) -> bool:
    """Return whether a database can be read whole and has the columns of its version."""
    # SQLite's own check looks neither at the text in rows nor at the names of columns.
    try:
        if run("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
            return False
        found = _columns(run)
        for table in {table for table, _ in found}:
            deque(run(f'SELECT * FROM "{table}"'), maxlen=0)
        schema = journal_schema if _is_journal(path) else archive_schema
        with _empty(schema.MIGRATIONS[: run("PRAGMA user_version").fetchone()[0]]) as model:
            return found >= _columns(model.execute)
    except sqlite3.Error as error:
        if not database.is_unreadable(error):  # a lock or a full disk says nothing about the file
            raise
    except UnicodeDecodeError:  # in SQLite's own message, which quotes the schema
        pass
    return False


def _is_journal(path: str) -> bool:
    return os.path.basename(path) == journal.FILE


def _columns(run: Run) -> set[tuple[str, str]]:
    pairs = "SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c"
    return {(table, column) for table, column in run(f"{pairs} WHERE t.type = 'table'")}


def _empty(migrations: Sequence[str]) -> closing[sqlite3.Connection]:
    connection = sqlite3.connect(":memory:")
    connection.executescript(";".join(migrations))
    return closing(connection)


def is_needed(path: str) -> bool:
    if not os.path.exists(path):
        return False
    with _open(path) as connection:
        return not is_sound(path, connection.execute)


def begin(path: str) -> str:
    """Set a database aside, and say where to. Until `finish` has ended, a note says the same."""
    kept = database.aside_name(path)
    files.write(database.salvage_note(path), os.fsencode(os.path.basename(kept)))
    database.set_aside(path, kept)
    return kept


def finish(path: str) -> None:
    """Fill the database that has taken a damaged one's place. Repeating this changes nothing."""
    note = database.salvage_note(path)
    kept = os.path.join(os.path.dirname(path), os.fsdecode(files.read(note) or b""))
    if kept.startswith(path) and os.path.isfile(files.unlinked(kept)):
        (_from_journal if _is_journal(path) else _from_archive)(kept, path)
    files.remove(note)


def _from_journal(kept: str, path: str) -> None:
    """Fill a new journal from the ledger, and add the events that only the damaged one has."""
    project = Project(os.path.dirname(path), os.path.dirname(path))
    with journal.Journal(project) as new, _open(kept) as old:
        restoring.restore(project, new)
        for row in _rows(old, "events", os.path.getsize(kept)):
            line, ref, name = row.get("line"), row.get("ref"), str(row.get("id"))
            if ref not in ledger.REFS or new.has(name):
                continue
            event = events.decode(line) if isinstance(line, str) else None
            if event and event["id"] == name:
                with new.transaction():
                    new.add(event, ref, line)
                    new.run("UPDATE events SET sealed = 0 WHERE id = ?", event["id"])
        new.remove(meta.RESTORED)  # so that meaning is read anew


def _from_archive(kept: str, path: str) -> None:
    size = os.path.getsize(kept)
    with (
        database.Database(path, archive_schema.MIGRATIONS) as new,
        _open(kept) as old,
        _empty(archive_schema.MIGRATIONS) as patched,
        _empty([*archive_schema.MIGRATIONS, "VACUUM"]) as compacted,  # as a purge leaves it
        new.transaction(),
    ):
        has_schema = _has_table(old, "messages") and _has_columns_of(patched, old)
        sources = [old]
        if not has_schema:
            layouts = (_under_first_page(empty, kept) for empty in (patched, compacted))
            sources.append(next((one for one in layouts if _has_messages(one, size)), patched))
        old.row_factory = sqlite3.Row
        for table in (declared.name for declared in tables.ARCHIVE):
            if "WITHOUT ROWID" in new.value("SELECT sql FROM sqlite_master WHERE name = ?", table):
                # Not under another first page, where an index could pass for such a table.
                with suppress(sqlite3.Error, UnicodeDecodeError):
                    _copy(new, table, map(dict, old.execute(f"SELECT * FROM {table}")))
            else:
                for source in sources:
                    _copy(new, table, _rows(source, table, size))
        # Each transcript is read again, in case its messages were on a bad page.
        new.run("UPDATE transcripts SET journal = NULL, version = NULL")
        tables.delete_purged(new, tables.ARCHIVE)


def _has_messages(old: sqlite3.Connection, size: int) -> bool:
    """Return whether messages, and no other table's rows, are where a first page says."""
    first = next(_rows(old, "messages", size), {})
    return isinstance(first.get("text"), str) and isinstance(first.get("time"), int)


def _has_columns_of(model: sqlite3.Connection, old: sqlite3.Connection) -> bool:
    try:
        return _columns(old.execute) >= _columns(model.execute)
    except (sqlite3.Error, UnicodeDecodeError):
        return False


def _under_first_page(empty: sqlite3.Connection, kept: str) -> sqlite3.Connection:
    """Return a damaged database's pages under an empty one's first page."""
    # The first page says where each table starts, and a new database's serves as well.
    if hasattr(empty, "deserialize"):  # SQLite 3.36
        size = empty.execute("PRAGMA page_size").fetchone()[0]
        first = bytearray(empty.serialize()[:size])
        first[28:32] = bytes(4)  # the number of pages: with none, the length counts
        empty.deserialize(bytes(first) + (files.read(kept) or b"")[size:])
    return empty


def _copy(new: database.Database, table: str, rows: Iterable[dict[str, Any]]) -> None:
    """Insert rows, less any in which the damage has given a value another type."""
    types = {"TEXT": str, "INTEGER": int}
    columns = {
        c["name"]: types.get(c["type"], object) for c in new.rows(f"PRAGMA table_info({table})")
    }
    for row in rows:
        fields = {name: row[name] for name in columns if name != "seq" and name in row}
        values = list(fields.values())
        if fields and all(
            value is None or isinstance(value, columns[name]) for name, value in fields.items()
        ):
            names = ", ".join(fields)
            marks = database.marks(values)
            new.run(f"INSERT OR IGNORE INTO {table} ({names}) VALUES ({marks})", *values)


def _has_table(old: sqlite3.Connection, table: str) -> bool:
    try:
        old.execute("PRAGMA writable_schema = ON")  # or a file that is cut short is refused whole
        old.execute(f"SELECT * FROM {table} LIMIT 0")
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN")):
            raise  # it may be readable later
        return False
    return True


def _rows(old: sqlite3.Connection, table: str, size: int) -> Iterator[dict[str, Any]]:
    """Yield a table's rows, stepping over the pages that cannot be read."""
    old.row_factory, old.text_factory = sqlite3.Row, lambda data: data.decode(errors="replace")
    if not _has_table(old, table):
        return
    # Python reads one row ahead, so only a lone row can be had from just before a bad page.
    query = f"SELECT rowid AS position, * FROM {table} WHERE rowid >= ? ORDER BY rowid LIMIT 1"
    position = misses = 0
    while misses < size // _SMALLEST_ROW:
        try:
            row = old.execute(query, (position,)).fetchone()
        except (sqlite3.Error, UnicodeDecodeError):
            position, misses = position + 1, misses + 1
            continue
        if row is None:
            return
        # Damage can also give a row a number far beyond those of the rows after it.
        position = max(position, min(row["position"], position + _LONGEST_GAP)) + 1
        misses += row["position"] >= position
        yield dict(row)
