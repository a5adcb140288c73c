"""The stored record, format 1. docs/format.md is its specification."""

from __future__ import annotations

from typing import NotRequired, TypedDict

from hindmark import jsontext
from hindmark.jsontext import Json


class Event(TypedDict):
    v: int
    id: str
    kind: str
    subject: str | None
    parents: list[str]
    thread: str | None
    commit: str | None
    author: str
    origin: str
    session: str | None
    time: str
    clock: int
    data: Json
    requires: NotRequired[list[str]]


FORMAT = 1
MAX_BYTES = 1_000_000
MAX_CLOCK = 2**53

# The ledger's refs. Only events in MEMORY may be published without being asked for by name.
MEMORY, TRACE = "memory", "trace"
BANK = "bank"  # mirrors the bank's files in the journal, and is never sealed
REFS = (MEMORY, TRACE, BANK)

# What an event's `requires` may name.
FEATURES: frozenset[str] = frozenset()

# The lists in a purge marker. One that is published has only the first three.
MARKER_FIELDS = ("events", "subjects", "snapshots", "sessions", "segments", "sources")

_REQUIRED = {"v": int, "id": str, "kind": str, "clock": int, "time": str, "data": dict}
_OPTIONAL = ("subject", "thread", "commit", "session")


def decode(line: str) -> Event | None:
    """Return the event in a stored line, or None if the line is not one."""
    try:
        fields = jsontext.as_object(jsontext.loads(line))
        if "\\ud" in line or "\\uD" in line:  # JSON can spell half a character; SQLite cannot
            jsontext.dumps(fields).encode()
    except ValueError:
        return None
    if any(type(fields.get(name)) is not kind for name, kind in _REQUIRED.items()):
        return None
    if not 0 <= fields["clock"] < MAX_CLOCK or not fields["id"].isascii():
        return None
    for name in _OPTIONAL:
        fields[name] = jsontext.as_text(fields.get(name)) or None
    for name in ("author", "origin"):
        fields[name] = jsontext.as_text(fields.get(name))
    fields["parents"] = [p for p in jsontext.as_list(fields.get("parents")) if isinstance(p, str)]
    return fields  # type: ignore[return-value]


def is_understood(event: Event) -> bool:
    """Return whether this version may act on the event. If not, it is only kept and relayed."""
    requires = event.get("requires", [])
    return (
        event["v"] == FORMAT
        and isinstance(requires, list)
        and all(isinstance(name, str) and name in FEATURES for name in requires)
    )


def names(event: Event, *fields: str) -> list[str]:
    """Return the names in some lists of a marker or a receipt."""
    listed = (name for field in fields for name in jsontext.as_list(event["data"].get(field)))
    return [name for name in listed if isinstance(name, str)]
