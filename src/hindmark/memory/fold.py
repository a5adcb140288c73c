"""Folding the events about one memory, thread, relation or commit into its present state."""

from __future__ import annotations

import unicodedata

from hindmark import clock, ids, jsontext
from hindmark.jsontext import Json, as_text
from hindmark.memory import kinds
from hindmark.store.events import MAX_CLOCK, Event
from hindmark.store.journal import Journal

_COLUMNS = ("kind", "text", "why", "scope", "pinned", "suggested")


def interpret(journal: Journal, subject: str) -> None:
    history = journal.about(subject)
    for kind, save in (("memory", _save_memory), ("thread", _save_thread)):
        # Changes may arrive before their subject does; they wait for it.
        first = next((event for event in history if event["kind"] == kind), None)
        if first:
            fields: Json = {}
            for event in history:
                if event["kind"] in (kind, f"{kind}.change"):
                    fields.update(event["data"])
                    if "text" in event["data"] or "why" in event["data"]:
                        first["author"] = event["author"]  # words go by who wrote them last
            save(journal, first, fields)
    for event in history:
        if event["kind"] in ("parent", "landing", "link"):
            return _save_relation(journal, event, [e for e in history if e["kind"] == "retract"])
        if event["kind"] == "commit":
            return _save_commit(journal, event)
    return None


def fingerprint(text: str) -> str:
    """Return a key that is the same for texts that differ only in case, spacing, width or a last stop."""
    return ids.digest(
        " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".。")
    )


def _time(event: Event) -> int:
    return clock.parse(event["time"]) or event["clock"]


def _status(fields: Json) -> str:
    if fields.get("forgotten"):
        return "forgotten"
    if fields.get("replaced_by"):
        return "replaced"
    # A milestone that is reached stays on show, with its box ticked.
    return "done" if fields.get("done") and fields.get("kind") != "milestone" else "live"


def _save_memory(journal: Journal, first: Event, fields: Json) -> None:
    journal.run(
        "INSERT OR REPLACE INTO memories (id, kind, text, why, scope, thread, status, pinned,"
        " suggested, origin, author, session, time, clock, fingerprint, details)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        first["subject"],
        as_text(fields.get("kind")) or kinds.DEFAULT,
        as_text(fields.get("text")),
        as_text(fields.get("why")) or None,
        as_text(fields.get("scope")) or "branch",
        first["thread"],
        _status(fields),
        bool(fields.get("pinned")),
        bool(fields.get("suggested")),
        first["origin"],
        first["author"],
        first["session"],
        _time(first),
        first["clock"],
        fingerprint(as_text(fields.get("text"))),
        jsontext.dumps(
            {"commit": first["commit"]} | {k: v for k, v in fields.items() if k not in _COLUMNS}
        ),
    )


def _save_thread(journal: Journal, first: Event, fields: Json) -> None:
    journal.run(
        "INSERT OR REPLACE INTO threads VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        first["subject"],
        as_text(fields.pop("type", None)) or "branch",
        as_text(fields.pop("name", None)),
        as_text(fields.pop("state", None)) or "open",
        as_text(fields.pop("parent", None)) or None,
        _time(first),
        first["clock"],
        jsontext.dumps(fields),
    )


def _save_relation(journal: Journal, event: Event, retractions: list[Event]) -> None:
    fields = dict(event["data"])
    clocks = [fields.pop(name, None) for name in ("until", "through", "at")]
    journal.run(
        "INSERT OR REPLACE INTO relations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        event["subject"],
        event["kind"],
        as_text(fields.pop("source", None)),
        as_text(fields.pop("target", None)),
        as_text(fields.pop("commit", None)) or None,
        *(
            value if type(value) is int and 0 <= value < MAX_CLOCK else event["clock"]
            for value in clocks
        ),
        bool(fields.pop("ends", None)),
        (as_text(retractions[0]["data"].get("why")) or "retracted") if retractions else None,
        event["clock"],
        jsontext.dumps(fields),
    )
    journal.run("DELETE FROM views")


def _save_commit(journal: Journal, event: Event) -> None:
    fields = event["data"]
    journal.run(
        "INSERT OR REPLACE INTO commits VALUES (?, ?, ?, ?, ?, ?)",
        as_text(fields.get("id")),
        event["thread"] or "",
        as_text(fields.get("patch")) or None,
        as_text(fields.get("authorship")) or None,
        event["clock"],
        jsontext.dumps(fields),
    )
