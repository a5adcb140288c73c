"""Folding the events about one memory or thread into its present state."""

from __future__ import annotations

from hindmark import clock, ids, jsontext
from hindmark.jsontext import as_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindmark.jsontext import Json
    from hindmark.store.events import Event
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
            save(journal, first, fields)


def fingerprint(text: str) -> str:
    """The same for texts that differ only in case, spacing, width or a closing full stop."""
    import unicodedata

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
        as_text(fields.get("kind")) or "note",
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
        "INSERT OR REPLACE INTO threads (id, type, name, state, session, time, clock)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        first["subject"],
        as_text(fields.get("type")) or "branch",
        as_text(fields.get("name")),
        as_text(fields.get("state")) or "open",
        first["session"],
        _time(first),
        first["clock"],
    )
