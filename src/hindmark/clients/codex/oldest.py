"""Codex CLI's oldest transcripts: a header, then the model's items with no envelope and no time."""

from __future__ import annotations

import re
from itertools import islice

from hindmark.clients import lines
from hindmark.clients.reading import text_of
from hindmark.jsontext import Json, as_text

_FOLDER = re.compile(r"<cwd>([^<\n]+)</cwd>|Current working directory: ([^\n]+)")
_SEARCHED_RECORDS = 20
_EVENTS = {"user": "user_message", "assistant": "agent_message"}


def is_header(record: Json) -> bool:
    return "type" not in record and "timestamp" in record and bool(as_text(record.get("id")))


def folder_of(path: str) -> str:
    """Return the folder that the client told the model of. The very first versions told of none."""
    for record, _ in islice(lines.records(path), _SEARCHED_RECORDS):
        said = text_of(record.get("content")) if record else ""
        if said.startswith("<environment_context>") and (named := _FOLDER.search(said)):
            return (named[1] or named[2]).strip()
    return ""


def enveloped(record: Json) -> Json:
    """Return a record as later versions write it."""
    if is_header(record):
        return {"type": "session_meta", "timestamp": record["timestamp"], "payload": record}
    if record.get("type") == "message":
        event = _EVENTS.get(as_text(record.get("role")))
        return {"type": "event_msg", "payload": {"type": event, "message": record.get("content")}}
    return {"type": "response_item", "payload": record}
