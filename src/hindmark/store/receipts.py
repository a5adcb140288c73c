"""Receipts: the private record of what has been published, which outlives the journal.

A purge marker from a remote may erase only what a receipt names.
"""

from __future__ import annotations

from collections.abc import Iterable

from hindmark import clock, ids
from hindmark.store import events
from hindmark.store.journal import Journal

_NAMES_PER_EVENT = 5_000


def covers(journal: Journal, name: str | None) -> bool:
    return bool(journal.value("SELECT 1 FROM published WHERE name = ?", name))


def write(journal: Journal, names: Iterable[str | None]) -> None:
    """Record that the events, subjects and snapshots with these ids have been published."""
    with journal.transaction():
        new = [name for name in dict.fromkeys(names) if name and not covers(journal, name)]
        for start in range(0, len(new), _NAMES_PER_EVENT):
            now = clock.now()
            receipt: events.Event = {
                "v": events.FORMAT,
                "id": "e-" + ids.random_id(),
                "kind": "receipt",
                "subject": None,
                "parents": [],
                "thread": None,
                "commit": None,
                "author": "",
                "origin": "mined",
                "session": None,
                "time": clock.stamp(now),
                "clock": journal.tick(now),
                "data": {"names": new[start : start + _NAMES_PER_EVENT]},
            }
            journal.add(receipt, events.TRACE)
