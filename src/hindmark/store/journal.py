"""The journal: a project's events, ready to query."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from hindmark import clock, ids, jsontext
from hindmark.store import database, events, journal_schema, meta, tables
from hindmark.store.events import Event
from hindmark.store.project import Project

FILE = "journal.db"
_YEAR = 365 * clock.DAY


class Journal(database.Database):
    def __init__(self, project: Project, timeout: float = database.TIMEOUT) -> None:
        self.secret = project.secret
        super().__init__(project.file(FILE), journal_schema.MIGRATIONS, timeout)

    def get(self, key: str) -> Any:
        return self.value("SELECT value FROM meta WHERE key = ?", key)

    def get_all(self, family: str) -> dict[str, Any]:
        """Return the values of the keys that start with `family`, in the order of the keys."""
        rows = self.rows("SELECT * FROM meta WHERE key GLOB ? ORDER BY key", family + "*")
        return {row["key"]: row["value"] for row in rows}

    def put(self, key: str, value: str | int) -> None:
        if not meta.is_declared(key):
            raise ValueError(f"store/meta.py does not declare the key {key!r}")
        with self.transaction():
            self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, value)

    def remove(self, key: str) -> None:
        with self.transaction():
            self.run("DELETE FROM meta WHERE key = ?", key)

    def remove_all(self, family: str) -> None:
        with self.transaction():
            self.run("DELETE FROM meta WHERE key GLOB ?", family + "*")

    def last_seq(self) -> int:
        """Return where a cursor stands once it has read every event."""
        return int(self.value("SELECT max(seq) FROM events") or 0)

    @property
    def identity(self) -> str:
        """Return an id that changes when the journal is rebuilt, so that cursors can start again."""
        if not self.get(meta.IDENTITY):
            with self.transaction():
                self.run("INSERT OR IGNORE INTO meta VALUES (?, ?)", meta.IDENTITY, ids.random_id())
        return str(self.get(meta.IDENTITY))

    def tick(self, moment: int) -> int:
        """Advance the logical clock and return it: the wall time, or else one more than all known."""
        last = self.get(meta.CLOCK) or 0
        if last and moment > last + _YEAR:
            self.put(meta.BEFORE_LEAP, last)
        elif last > moment + _YEAR and moment >= (self.get(meta.BEFORE_LEAP) or last):
            last = 0  # a wrong clock was put right, and no teammate takes what follows the leap
        value = max(moment, last + 1)
        self.put(meta.CLOCK, value)
        return value

    def keep_up_with(self, other_clock: int) -> None:
        """Advance the clock, so that what is written next comes after an event from elsewhere."""
        self.put(meta.CLOCK, max(other_clock, self.get(meta.CLOCK) or 0))

    def has(self, event_id: str) -> bool:
        """Return whether the journal holds this event, or held it before a purge."""
        query = "SELECT 1 FROM events WHERE id = ? UNION ALL SELECT 1 FROM purged WHERE name = ?"
        return bool(self.value(query, event_id, event_id))

    def is_purged(self, *names: str | None) -> bool:
        query = f"SELECT 1 FROM purged WHERE name IN ({database.marks(names)})"
        return bool(self.value(query, *names))

    def add(self, event: Event, ref: str, sealed_line: str | None = None) -> bool:
        """Store an event unless it is known or purged. Call inside a transaction."""
        understood = events.is_understood(event)
        # A marker is never refused, or what is purged would depend on which arrived first.
        is_marker = understood and event["kind"] == "purge"
        if not is_marker and self.is_purged(event["id"], event["subject"], event["session"]):
            return False
        added = self.run(
            "INSERT OR IGNORE INTO events (id, clock, kind, subject, thread, session, ref, sealed,"
            " line) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            event["id"],
            event["clock"],
            event["kind"] if understood else "",
            event["subject"],
            event["thread"],
            event["session"],
            ref,
            sealed_line is not None,
            sealed_line or jsontext.dumps(event),
        ).rowcount
        if added and is_marker:
            self._honour(event)
        if added and understood and event["kind"] == "receipt":
            names = events.names(event, "names")
            self.run_many("INSERT OR IGNORE INTO published VALUES (?)", [(n,) for n in names])
        # A clock from far in the future must not drag every later event along with it.
        if added and sealed_line and event["clock"] < clock.now() + _YEAR:
            self.keep_up_with(event["clock"])
        return bool(added)

    def select(self, condition: str, *values: object) -> list[Event]:
        lines = self.column(f"SELECT line FROM events WHERE {condition}", *values)
        return [event for line in lines if (event := events.decode(line))]

    def event(self, event_id: str) -> Event | None:
        return next(iter(self.select("id = ?", event_id)), None)

    def ref_of(self, event_id: str) -> str | None:
        return self.value("SELECT ref FROM events WHERE id = ?", event_id) or None

    def about(self, subject: str, refs: Sequence[str] = events.REFS) -> list[Event]:
        """Return a subject's understood events, in the order in which they apply."""
        wanted = f"subject = ? AND +ref IN ({database.marks(refs)}) AND kind != ''"
        return self.select(f"{wanted} ORDER BY clock, id", subject, *refs)

    def with_subject_prefix(self, prefix: str) -> list[Event]:
        """Return the events whose subject starts with a prefix, oldest first."""
        return self.select("subject GLOB ? AND kind != '' ORDER BY clock", prefix + "*")

    def last_seq_with_subject_prefix(self, prefix: str) -> int:
        return int(
            self.value("SELECT max(seq) FROM events WHERE subject GLOB ?", prefix + "*") or 0
        )

    def since(self, seq: int, refs: Sequence[str] = events.REFS) -> list[Event]:
        """Return the understood events that arrived after a cursor, in the order of arrival."""
        wanted = f"seq > ? AND +ref IN ({database.marks(refs)}) AND kind != ''"
        return self.select(f"{wanted} ORDER BY seq", seq, *refs)

    def subjects_until(self, moment: int) -> list[Event]:
        """Return the events with a subject up to a clock, and the first of every thread."""
        return self.select("subject IS NOT NULL AND (clock <= ? OR kind = 'thread')", moment)

    def subjects_in(self, session: str) -> list[Event]:
        """Return the events with a subject that a session made."""
        return self.select("session = ? AND subject IS NOT NULL", session)

    def lines(self, ref: str) -> Iterator[str]:
        """Yield a ref's events as they are stored, in order."""
        query = "SELECT line FROM events WHERE ref = ? ORDER BY clock, id"
        return (line for (line,) in self.run(query, ref))

    def contents(self) -> Iterator[tuple[Event, bool]]:
        """Yield each event but markers and receipts, and whether it has been let in."""
        for table in tables.OF_EVENTS:
            query = f"SELECT line FROM {table} WHERE kind NOT IN ('purge', 'receipt')"
            decoded = (events.decode(line) for (line,) in self.run(query))
            yield from ((event, table == "events") for event in decoded if event)

    def holds(self, name: str) -> bool:
        """Return whether a marker with this name in it would erase anything here."""
        named = (
            f"SELECT 1 FROM {table} WHERE id = ?1 OR subject = ?1 OR session = ?1"
            for table in tables.OF_EVENTS
        )
        return bool(
            self.value(" UNION ALL ".join([*named, "SELECT 1 FROM segments WHERE path = ?1"]), name)
        )

    def has_subject(self, subject: str | None) -> bool:
        return bool(self.value("SELECT 1 FROM events WHERE subject = ?", subject))

    def purged_count(self) -> int:
        return int(self.value("SELECT count(*) FROM purged"))

    def mirrored(self) -> list[Event]:
        """Return the events that mirror the bank's files."""
        return self.select("ref = ? AND NOT sealed", events.BANK)

    def drop_mirrored(self, subject: str) -> None:
        """Delete a subject's events that mirror the bank's files. Call inside a transaction."""
        self.run("DELETE FROM events WHERE subject = ? AND ref = ?", subject, events.BANK)

    def _honour(self, marker: Event) -> None:
        names = events.names(marker, *events.MARKER_FIELDS)
        self.run_many("INSERT OR IGNORE INTO purged VALUES (?)", [(name,) for name in names])
        named = "kind != 'purge' AND (id IN purged OR subject IN purged OR session IN purged)"
        self.run(
            "INSERT OR IGNORE INTO thinned"
            f" SELECT session FROM events WHERE +kind = 'step' AND session IS NOT NULL AND {named}"
        )
        for table in tables.OF_EVENTS:
            self.run(f"DELETE FROM {table} WHERE {named}")
        self.remove(meta.INTERPRETED)  # all meaning is read anew
