"""Checking one event from a remote, and making the copy of it that may be let in."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hindmark import clock, text
from hindmark.memory import changes, memories, relations, steps, threads
from hindmark.sharing import instructions
from hindmark.store import events, matching, redaction

if TYPE_CHECKING:
    from hindmark.jsontext import Json
    from hindmark.store.events import Event

READY, HELD, NEWER = "ready", "held", "newer"

_MAX_TEXT = changes.MAX_CHARACTERS * 6 // 5  # redacting can lengthen a text
_MAX_DEPTH = 8
_MAX_LABEL = 200
_NAME = re.compile(r"[\w.:-]{1,200}", re.ASCII)
_PLAIN_ID = re.compile(r"(?:[a-z]-)?[0-9a-f]{8,64}")
_ORIGINS = ("person", "agent", "mined", "imported")

Check = Callable[[Any], object]


class Malformed(ValueError):
    pass


@dataclass(frozen=True)
class Vetted:
    event: Event
    state: str
    reason: str | None = None


def _text(value: Any) -> bool:
    return isinstance(value, str) and len(value) <= _MAX_TEXT


def _name(value: Any) -> bool:
    return isinstance(value, str) and bool(_NAME.fullmatch(value))


def _commit(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch("[0-9a-f]{40,64}", value))


def _number(value: Any) -> bool:
    return type(value) is int and 0 <= value < events.MAX_CLOCK


def _flag(value: Any) -> bool:
    return isinstance(value, bool)


def _optional(check: Check) -> Check:
    return lambda value: value is None or check(value)


def _list(check: Check, most: int = 1_000) -> Check:
    return lambda value: isinstance(value, list) and len(value) <= most and all(map(check, value))


def _row(*checks: Check) -> Check:
    return lambda value: (
        isinstance(value, list)
        and len(value) == len(checks)
        and all(check(item) for check, item in zip(checks, value, strict=True))
    )


_MEMORY: dict[str, Check] = {
    "kind": _name,
    "text": lambda value: _text(value) and value.strip(),
    "scope": lambda value: value in ("branch", "project"),
    "why": _optional(_text),
    "detail": _optional(_text),
    "confirmed": _optional(_text),
    "about": _list(_text, 50),
    "anchors": _optional(_list(lambda value: isinstance(value, dict), 100)),
    "replaced_by": _optional(_name),
    "closed_by": _optional(_name),
    "done": _optional(_flag),
    "suggested": _flag,
    "forgotten": _optional(lambda value: _flag(value) or _text(value)),
}
_THREAD: dict[str, Check] = {
    "type": lambda value: value in ("branch", "detached", "side"),
    "name": lambda value: _text(value) and 0 < len(value) <= 500,
    "state": lambda value: value in ("open", "landed", "rejected", "gone"),
    "parent": _optional(_name),
    "rejection": _optional(_name),
    "tip": _optional(_commit),
    "ended": _optional(_flag),
}
_RELATION: dict[str, Check] = {
    **dict.fromkeys(("source", "target"), _name),
    **dict.fromkeys(("until", "through", "at"), _number),
    **dict.fromkeys(("commit", "tip"), _optional(_commit)),
    **dict.fromkeys(("carriers", "commits"), _list(_commit)),
    "ends": _flag,
    "evidence": _text,
    "patch": _optional(_name),
}
_WORK: dict[str, Check] = {
    "tip": _commit,
    "own": lambda value: _list(_commit)(value) and value,
    "patches": _list(_row(_optional(_name), _name, _name)),
    "wholes": _list(_row(_commit, _optional(_name), _name)),
    "files": _list(_text, 10_000),
    "lines": _list(_name),
    "size": _number,
    "since": _number,
}
_STEP: dict[str, Check] = {
    "step": lambda value: value in steps.KINDS,
    "text": lambda value: isinstance(value, str) and len(value) <= 100_000,
    **dict.fromkeys(("action", "agent", "tail", "mined", "denied"), _optional(_text)),
    **dict.fromkeys(("read", "edited", "created"), _list(_text)),
    **dict.fromkeys(("tasks", "choices"), _list(lambda value: isinstance(value, dict))),
    "failed": _optional(lambda value: isinstance(value, int)),
    "tests": _optional(lambda value: isinstance(value, dict)),
}
_MARKER = dict.fromkeys(events.MARKER_FIELDS[:3], _list(_name, 20_000))

# For each kind: how its subject starts, the fields that are taken, and those that it must have.
# What is not listed stays behind: pins, and all that is about one clone's files and settings.
_KINDS: dict[str, tuple[str | None, Mapping[str, Check], tuple[str, ...]]] = {
    "memory": (memories.PREFIX, _MEMORY, ("text",)),
    "memory.change": (memories.PREFIX, _MEMORY, ()),
    "thread": ("t-", _THREAD, ("name",)),
    "thread.change": ("t-", _THREAD, ()),
    **dict.fromkeys(relations.KINDS, ("r-", _RELATION, ("source", "target"))),
    "retract": ("r-", {"why": _text, "commit": _optional(_commit)}, ()),
    "work": ("w-", _WORK, tuple(_WORK)),
    "handoff": ("h-", {"lines": _list(_row(_text, _text), 3)}, ("lines",)),
    "step": (None, _STEP, ("step",)),
    "purge": (None, _MARKER, ()),
}


def vet(event: Event, ref: str, reader: str) -> Vetted:
    """Raises `Malformed`. `reader` is this clone's author."""
    names = (event["subject"], event["thread"])
    if not (_name(event["id"]) and all(map(_optional(_name), names))):
        raise Malformed
    kind = event["kind"]
    is_of_memory = kind.startswith("memory") and _name(event["data"].get("kind"))
    is_new_kind = is_of_memory and event["data"]["kind"] not in memories.KINDS
    if not events.is_understood(event) or kind not in _KINDS or is_new_kind:
        return Vetted(_redacted(event), NEWER)
    # Or else no change that is made here could ever come after it.
    if event["clock"] > clock.now() + 365 * clock.DAY or (kind == "step") != (ref == events.TRACE):
        raise Malformed
    copy = _copy(event, _redacted(_fields(event)))
    said = [copy["author"], copy["session"] or "", *matching.texts(copy["data"])]
    # A sentence may be split between a memory's text and its reason.
    said.append(" ".join(filter(None, map(copy["data"].get, ("text", "why", "detail")))))
    reason = next(filter(None, (instructions.reason(s) for s in {*said} if not _is_id(s))), None)
    if kind == "step" and copy["author"] != reader and copy["data"].get("text"):
        # Steps are quoted in many places, and none of those names an author.
        copy["data"]["text"] = f"(from {name_of(copy['author'])}) {copy['data']['text']}"
    return Vetted(copy, HELD if reason and kind != "purge" else READY, reason)


def is_suspect(said: str) -> bool:
    return instructions.reason(said) is not None


def name_of(author: str) -> str:
    return text.clip(author.partition(" <")[0], 40)


def _fields(event: Event) -> Json:
    start, checks, required = _KINDS[event["kind"]]
    subject, data = event["subject"], event["data"]
    if not (subject or "").startswith(start) if start else subject:
        raise Malformed
    fields = {name: value for name, value in data.items() if name in checks}
    if not (fields.keys() >= {*required} and all(checks[n](v) for n, v in fields.items())):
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
    author = text.one_line(redaction.head(event["author"], _MAX_LABEL)) or "unknown"
    moment = min(clock.parse(event["time"]) or event["clock"], clock.now())
    return {
        "v": event["v"],
        "id": event["id"],
        "kind": event["kind"],
        "subject": event["subject"],
        "parents": [parent for parent in event["parents"][:20] if _name(parent)],
        "thread": event["thread"],
        "commit": event["commit"] if _commit(event["commit"]) else None,
        "author": author,
        "origin": event["origin"] if event["origin"] in _ORIGINS else "imported",
        "session": event["session"] and text.one_line(redaction.head(event["session"], _MAX_LABEL)),
        "time": clock.stamp(moment),
        "clock": event["clock"],
        "data": data,
    }


def _is_id(said: str) -> bool:
    return bool(_PLAIN_ID.fullmatch(said))


def _redacted(value: Any, depth: int = 0) -> Any:
    if depth > _MAX_DEPTH:
        raise Malformed
    if isinstance(value, str):
        return value if _is_id(value) else redaction.redact(value)
    if isinstance(value, list):
        return [_redacted(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {_redacted(key): _redacted(item, depth + 1) for key, item in value.items()}
    if isinstance(value, float) and not math.isfinite(value):  # Python reads it; SQLite does not
        raise Malformed
    return value
