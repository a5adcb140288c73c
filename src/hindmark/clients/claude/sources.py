"""The ids of a transcript's records, which a fork's copies of them keep."""

from __future__ import annotations

from hindmark import text
from hindmark.clients import lines
from hindmark.jsontext import as_text


def in_transcript(path: str) -> list[str]:
    try:
        found = [as_text(record.get("uuid")) for record, _ in lines.records(path) if record]
    except OSError:  # the client has deleted it, so it cannot be forked either
        return []
    return [text.storable(source) for source in found if source]
