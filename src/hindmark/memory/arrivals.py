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


def waiting(journal: Journal, condition: str, *values: object) -> list[Arrival]:
    rows = journal.rows(f"SELECT * FROM arrivals WHERE {condition}", *values)
    decoded = ((events.decode(row["line"]), row) for row in rows)
    return [
        Arrival(event, row["ref"], row["reason"], bool(row["is_imported"]))
        for event, row in decoded
        if event
    ]


def count(journal: Journal, state: str) -> int:
    return int(journal.value("SELECT count(*) FROM arrivals WHERE state = ?", state))


def held_starting_with(journal: Journal, prefix: str) -> list[Arrival]:
    """Return the held events whose own id, or whose memory's id, starts with the prefix."""
    start = prefix.strip().lower()
    if len(start) <= len("m-"):
        return []
    return [
        one
        for one in waiting(journal, "state = ?", HELD)
        if one.event["id"].lower().startswith(start)
        or (one.event["kind"] == "memory" and as_text(one.event["subject"]).startswith(start))
    ]
