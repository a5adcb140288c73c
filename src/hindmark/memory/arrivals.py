"""Events from a remote or an import that have not been let in yet."""

from __future__ import annotations

from dataclasses import dataclass

from hindmark.jsontext import as_text
from hindmark.store import events
from hindmark.store.events import Event
from hindmark.store.journal import Journal

READY, HELD, NEWER = "ready", "held", "newer"


@dataclass(frozen=True)
class Arrival:
    event: Event
    ref: str
    reason: str | None
    is_imported: bool


def waiting(journal: Journal, state: str, limit: int = -1) -> list[Arrival]:
    return _select(journal, "state = ? LIMIT ?", state, limit)


def markers(journal: Journal) -> list[Arrival]:
    return _select(journal, "kind = 'purge'")


def _select(journal: Journal, condition: str, *values: object) -> list[Arrival]:
    rows = journal.rows(f"SELECT * FROM arrivals WHERE {condition}", *values)
    decoded = ((events.decode(row["line"]), row) for row in rows)
    return [
        Arrival(event, row["ref"], row["reason"], bool(row["is_imported"]))
        for event, row in decoded
        if event
    ]


def add(journal: Journal, arrival: Arrival, state: str, line: str) -> None:
    """Keep an event waiting, as `line`, unless it is already. Call inside a transaction."""
    event = arrival.event
    kind = "" if state == NEWER else event["kind"]
    about = (kind, state, arrival.reason, event["subject"], event["session"])
    query = "INSERT OR IGNORE INTO arrivals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
    journal.run(query, event["id"], arrival.ref, *about, line, arrival.is_imported)


def remove(journal: Journal, event_id: str, only_imported: bool = False) -> None:
    with journal.transaction():
        query = "DELETE FROM arrivals WHERE id = ? AND is_imported >= ?"
        journal.run(query, event_id, only_imported)


def remove_pulled(journal: Journal) -> None:
    """Drop all that came from a remote. Call inside a transaction."""
    journal.run("DELETE FROM arrivals WHERE NOT is_imported")


def count(journal: Journal, state: str) -> int:
    return int(journal.value("SELECT count(*) FROM arrivals WHERE state = ?", state))


def held_starting_with(journal: Journal, prefix: str) -> list[Arrival]:
    """Return the held events whose own id, or whose memory's id, starts with the prefix."""
    start = prefix.strip().lower()
    if len(start) <= len("m-"):
        return []
    return [
        one
        for one in waiting(journal, HELD)
        if one.event["id"].lower().startswith(start)
        or (one.event["kind"] == "memory" and as_text(one.event["subject"]).startswith(start))
    ]
