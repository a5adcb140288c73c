"""The journal: a project's events, ready to query."""

from __future__ import annotations

from typing import Any

from hindmark import clock, ids, jsontext
from hindmark.store import database, events, journal_schema, meta, tables
from hindmark.store.events import Event
from hindmark.store.project import Project

FILE = "journal.db"
_YEAR = 365 * clock.DAY


class Journal(database.Database):
    def __init__(self, project: Project, patience: float = database.PATIENT) -> None:
        self.secret = project.secret
        super().__init__(project.file(FILE), journal_schema.MIGRATIONS, patience)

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
        """Where a cursor stands once it has read every event."""
        return int(self.value("SELECT max(seq) FROM events") or 0)

    @property
    def identity(self) -> str:
        """Changes when the journal is rebuilt, which tells cursors kept elsewhere to start again."""
        if not self.get(meta.IDENTITY):
            with self.transaction():
                self.run("INSERT OR IGNORE INTO meta VALUES (?, ?)", meta.IDENTITY, ids.random_id())
        return str(self.get(meta.IDENTITY))

    def tick(self, moment: int) -> int:
        """The logical clock: the wall time, unless that would not come after all that is known."""
        last = self.get(meta.CLOCK) or 0
        if last and moment > last + _YEAR:
            self.put(meta.BEFORE_LEAP, last)
        elif last > moment + _YEAR and moment >= (self.get(meta.BEFORE_LEAP) or last):
            last = 0  # a wrong clock was put right, and no teammate takes what follows the leap
        value = max(moment, last + 1)
        self.put(meta.CLOCK, value)
        return value

    def keep_up_with(self, other_clock: int) -> None:
        """So that what is written next comes after an event from elsewhere."""
        self.put(meta.CLOCK, max(other_clock, self.get(meta.CLOCK) or 0))

    def has(self, event_id: str) -> bool:
        """Or had, until it was purged."""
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

    def about(self, subject: str) -> list[Event]:
        """A memory's or thread's history, in the order in which it applies."""
        return self.select("subject = ? AND kind != '' ORDER BY clock, id", subject)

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
