"""Checking one event from a remote, and making the copy of it that may be let in."""

from __future__ import annotations

from dataclasses import dataclass

from hindmark import clock, text
from hindmark.jsontext import Json, as_text
from hindmark.memory import kinds, relations, threads
from hindmark.memory.arrivals import HELD, NEWER, READY
from hindmark.redaction import injection_check, redact
from hindmark.sharing import event_schema
from hindmark.sharing.event_schema import Malformed, is_commit, is_name
from hindmark.store import events, needle
from hindmark.store.events import Event

_MAX_LABEL = 200
_ORIGINS = ("person", "agent", "mined", "imported")


@dataclass(frozen=True)
class Vetted:
    event: Event
    state: str
    reason: str | None = None


def vet(event: Event, ref: str, reader: str) -> Vetted:
    """Return a pulled event's checked copy, for `reader` here. Raise `Malformed` if it is unfit."""
    names = (event["subject"], event["thread"])
    if not (is_name(event["id"]) and all(map(event_schema.optional(is_name), names))):
        raise Malformed
    kind = event["kind"]
    is_of_memory = kind.startswith("memory") and is_name(event["data"].get("kind"))
    is_new_kind = is_of_memory and event["data"]["kind"] not in kinds.NAMES
    if not events.is_understood(event) or kind not in event_schema.SHARED or is_new_kind:
        return Vetted(event_schema.redacted(event), NEWER)
    if event_schema.is_far_ahead(event["clock"]) or (kind == "step") != (ref == events.TRACE):
        raise Malformed
    copy = _copy(event, event_schema.redacted(_fields(event)))
    reason = suspicion(copy["data"], copy["author"], copy["session"])
    if kind == "step" and copy["author"] != reader and copy["data"].get("text"):
        # Steps are quoted in many places, and none of those names an author.
        name = text.clip(copy["author"].partition(" <")[0], 40)
        copy["data"]["text"] = f"(from {name}) {copy['data']['text']}"
    return Vetted(copy, HELD if reason and kind != "purge" else READY, reason)


def suspicion(data: Json, *labels: str | None) -> str | None:
    """Why an event's data, or a label such as its author, reads like instructions."""
    texts = [*filter(None, labels), *needle.texts(data)]
    # A sentence may be split between a memory's text and its reason.
    texts.append(" ".join(as_text(data.get(name)) for name in ("text", "why", "detail")))
    reasons = (
        injection_check.reason(one) for one in dict.fromkeys(texts) if not event_schema.is_id(one)
    )
    return next(filter(None, reasons), None)


def is_suspect(wording: str) -> bool:
    return injection_check.reason(wording) is not None


def _fields(event: Event) -> Json:
    shape = event_schema.SHARED[event["kind"]]
    subject = event["subject"] or ""
    has_right_subject = subject.startswith(shape.prefix) if shape.prefix else not subject
    fields = {name: value for name, value in event["data"].items() if name in shape.shared}
    if not (has_right_subject and all(name in fields for name in shape.required)):
        raise Malformed
    if not all(shape.shared[name](value) for name, value in fields.items()):
        raise Malformed
    if event["kind"] == "memory" and fields.get("suggested"):
        raise Malformed
    if event["kind"] in relations.KINDS and fields["source"] == fields["target"]:
        raise Malformed
    if event["kind"] in ("work", "handoff") and not event["thread"]:
        raise Malformed
    if event["kind"] == "work" and event["thread"] == threads.TRUNK:
        raise Malformed
    # A change leaves a memory or a thread whose it was, unless it gives it other words.
    is_theirs = not event["kind"].endswith(".change") or fields.keys() & {"text", "why"}
    return fields | {"pulled": True} if is_theirs else fields


def _copy(event: Event, data: Json) -> Event:
    author = text.one_line(redact.head(event["author"], _MAX_LABEL)) or "unknown"
    moment = min(clock.parse(event["time"]) or event["clock"], clock.now())
    return {
        "v": event["v"],
        "id": event["id"],
        "kind": event["kind"],
        "subject": event["subject"],
        "parents": [parent for parent in event["parents"][:20] if is_name(parent)],
        "thread": event["thread"],
        "commit": event["commit"] if is_commit(event["commit"]) else None,
        "author": author,
        "origin": event["origin"] if event["origin"] in _ORIGINS else "imported",
        "session": event["session"] and text.one_line(redact.head(event["session"], _MAX_LABEL)),
        "time": clock.stamp(moment),
        "clock": event["clock"],
        "data": data,
    }
