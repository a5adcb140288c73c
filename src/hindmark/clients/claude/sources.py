"""The ids of a transcript's records, which a fork's copies of them keep."""

from __future__ import annotations

from collections.abc import Callable

from hindmark import text
from hindmark.clients import lines
from hindmark.jsontext import as_list, as_object, as_text


def in_transcript(path: str) -> list[str]:
    try:
        found = [as_text(record.get("uuid")) for record, _ in lines.records(path) if record]
    except OSError:  # the client has deleted it, so it cannot be forked either
        return []
    return [text.storable(source) for source in found if source]


def holding(path: str, is_wanted: Callable[[object], bool]) -> list[str]:
    """Of the wanted records, and of the results of their tool calls, where a call is read."""
    found, calls = [], set()
    for record in (record for record, _ in lines.records(path) if record):
        blocks = [as_object(b) for b in as_list(as_object(record.get("message")).get("content"))]
        if is_wanted(record) or any(as_text(b.get("tool_use_id")) in calls for b in blocks):
            calls |= {as_text(block.get("id")) for block in blocks} - {""}
            found.append(text.storable(as_text(record.get("uuid"))))
    return [source for source in found if source]
