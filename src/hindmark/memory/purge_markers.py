"""Purge markers: writing this clone's, and narrowing those that come from a remote."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from hindmark.jsontext import Json
from hindmark.memory import arrivals, projection
from hindmark.memory.workspace import Workspace
from hindmark.store import database, events, receipts, snapshots, tables
from hindmark.store.events import Event
from hindmark.store.journal import Journal

_NAMES_PER_EVENT = 5_000
# What a pulled marker may name. Threads, sessions and transcripts are not among it.
_SHAPES = {
    "events": re.compile(r"[es]-\w+"),
    "subjects": re.compile(r"[mrh]-\w+"),
    "snapshots": re.compile(r"(?:v-)?[0-9a-f]{20}"),
}


def is_public(marker: Event) -> bool:
    return bool(marker["data"].get("published") or marker["data"].get("pulled"))


def write(place: Workspace, named: Mapping[str, Sequence[str]]) -> None:
    """Mark names as purged. Those that had been published get a marker that will be too."""
    with place.journal.transaction():
        _store(place, _published_among(place.journal, named), {"published": True})
        _store(place, named, {})


def is_any_unsent(journal: Journal) -> bool:
    unsent = journal.select("kind = 'purge' AND id NOT IN (SELECT id FROM remote_events)")
    return any(map(is_public, unsent))


def announce(place: Workspace, named: Mapping[str, Sequence[str]]) -> None:
    """Make sure that a published marker names these, which have turned up on the remote."""
    markers = place.journal.select("kind = 'purge'")
    announced = {name for one in markers if is_public(one) for name in events.names(one, *_SHAPES)}
    unsaid = {field: [n for n in names if n not in announced] for field, names in named.items()}
    _store(place, unsaid, {"published": True})


def _store(place: Workspace, named: Mapping[str, Sequence[str]], more: Json) -> None:
    with place.journal.transaction():
        for field, listed in named.items():
            for part in _parts(list(dict.fromkeys(listed))):
                event = place.event("purge", None, None, {field: part} | more)
                event["session"] = event["commit"] = None
                place.journal.add(event, events.MEMORY)
        projection.refresh(place.journal)


def _parts(names: Sequence[str]) -> Iterator[Sequence[str]]:
    for start in range(0, len(names), _NAMES_PER_EVENT):  # an event has a size limit
        yield names[start : start + _NAMES_PER_EVENT]


def _published_among(journal: Journal, named: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    public = {
        field: [name for name in named.get(field, ()) if _is_out(journal, name)]
        for field in _SHAPES
    }
    for field, column in (("events", "id"), ("subjects", "subject"), ("sessions", "session")):
        for part in _parts(named.get(field, ())):
            query = (
                f"SELECT id, subject FROM {{}} WHERE {column} IN ({database.marks(part)})"
                " AND (id IN published OR id IN (SELECT id FROM remote_events))"
            )
            for table in tables.OF_EVENTS:
                rows = journal.rows(query.format(table), *part)
                public["events"] += [row["id"] for row in rows]
                public["subjects"] += [row["subject"] for row in rows if field == "subjects"]
    return public


def _is_out(journal: Journal, name: str) -> bool:
    is_there = journal.value("SELECT 1 FROM remote_events WHERE id = ?", name)
    return bool(is_there) or receipts.covers(journal, name)


def narrowed(workspace: Workspace, marker: Event) -> Event:
    """Return a pulled marker, less the names of all that is here and was never published.

    Those are listed as `spared`: they stay, but are not pushed, since every other clone would
    refuse them.
    """
    journal, spared = workspace.journal, []
    data: Json = {"pulled": True}
    for field, shape in _SHAPES.items():
        names = [name for name in events.names(marker, field) if shape.fullmatch(name)]
        shelved = _shelved(workspace) if field == "snapshots" and names else set()
        own = {
            name
            for name in names
            if not receipts.covers(journal, name) and (name in shelved or _is_here(workspace, name))
        }
        spared += sorted(own)
        data[field] = [name for name in names if name not in own]
    return {**marker, "data": data | {"spared": spared}}


def _is_here(workspace: Workspace, name: str) -> bool:
    query = "SELECT 1 FROM events WHERE id = ? OR session = ? LIMIT 1"
    journals = [place.journal for place in workspace.with_user()]
    return any(one.value(query, name, name) or has_subject(one, name) for one in journals)


def has_subject(journal: Journal, subject: str | None) -> bool:
    """Return whether this clone has stated a subject, other than through the bank's files."""
    # A teammate's lesson may come in the lessons file first, which does not make it this clone's.
    query = (
        "SELECT 1 FROM events WHERE subject = ? AND ref != ? AND +kind != 'memory.change' LIMIT 1"
    )
    return bool(journal.value(query, subject, events.BANK))


def _shelved(workspace: Workspace) -> set[str]:
    shelf = list(snapshots.Shelf(workspace.project))
    return {one.id for one in shelf} | {f.content for one in shelf for f in one.files.values()}


def withheld(journal: Journal) -> set[str]:
    """Return what a marker on the remote names, though it has not been erased here."""
    spared = journal.select("kind = 'purge'")
    names = {name for marker in spared for name in events.names(marker, "spared")}
    for waiting in arrivals.markers(journal):
        names.update(events.names(waiting.event, *_SHAPES))
    return names
