"""What each kind of event may hold. Whatever comes from a remote or a file is checked against it."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from hindmark import clock, jsontext
from hindmark.memory import changes, memories, relations, steps
from hindmark.redaction import redact
from hindmark.store import events
from hindmark.store.events import Event

Check = Callable[[Any], object]

_MAX_TEXT = changes.MAX_CHARACTERS * 6 // 5  # redacting can lengthen a text
_MAX_STATEMENT = changes.MAX_STATEMENT * 6 // 5
_MAX_DEPTH = 8
_NAME = re.compile(r"[\w.:-]{1,200}", re.ASCII)
_PLAIN_ID = re.compile(r"(?:[a-z]-)?[0-9a-f]{8,64}")


class Malformed(ValueError):
    pass


@dataclass(frozen=True)
class Shape:
    prefix: str | None  # of its subject, if it has one
    shared: Mapping[str, Check]  # what is taken from a remote
    required: tuple[str, ...] = ()
    own: Mapping[str, Check] = field(default_factory=dict)  # what only an export adds, or allows


def is_string(value: Any) -> bool:
    return isinstance(value, str)


def is_name(value: Any) -> bool:
    return isinstance(value, str) and bool(_NAME.fullmatch(value))


def is_commit(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch("[0-9a-f]{40,64}", value))


def is_number(value: Any) -> bool:
    return type(value) is int and 0 <= value < events.MAX_CLOCK


def is_id(text: str) -> bool:
    return bool(_PLAIN_ID.fullmatch(text))


def _text(value: Any) -> bool:
    return isinstance(value, str) and len(value) <= _MAX_TEXT


def _flag(value: Any) -> bool:
    return isinstance(value, bool)


def optional(check: Check) -> Check:
    return lambda value: value is None or check(value)


def _list(check: Check, most: int = 1_000) -> Check:
    return lambda value: isinstance(value, list) and len(value) <= most and all(map(check, value))


def _row(*checks: Check) -> Check:
    return lambda value: (
        isinstance(value, list)
        and len(value) == len(checks)
        and all(check(item) for check, item in zip(checks, value, strict=True))
    )


def record(checks: Mapping[str, Check], *required: str) -> Check:
    """Return a check of an object's keys. Others may hold anything; optional ones may be null."""
    return lambda value: (
        isinstance(value, dict)
        and all(
            name not in required if value.get(name) is None else check(value[name])
            for name, check in checks.items()
        )
    )


def each(names: str, check: Check) -> dict[str, Check]:
    return dict.fromkeys(names.split(), check)


_MEMORY: dict[str, Check] = {
    "kind": is_name,
    "text": lambda value: is_string(value) and len(value) <= _MAX_STATEMENT and value.strip(),
    "scope": lambda value: value in ("branch", "project"),
    **each("why detail confirmed", optional(_text)),
    "about": _list(_text, 50),
    "when": optional(_list(_text, 10)),
    "standing": optional(_flag),
    "check": optional(
        lambda value: isinstance(value, dict) and len(jsontext.dumps(value)) <= 4_000
    ),
    "anchors": optional(_list(record(each("path symbol fingerprint commit", _text), "path"), 100)),
    **each("replaced_by closed_by", optional(is_name)),
    "done": optional(_flag),
    "suggested": _flag,
    "forgotten": optional(lambda value: _flag(value) or _text(value)),
}
_OWN_MEMORY = each("scope file commit", is_string)
_THREAD: dict[str, Check] = {
    "type": lambda value: value in ("branch", "detached", "side"),
    "name": lambda value: _text(value) and 0 < len(value) <= 500,
    "state": lambda value: value in ("open", "landed", "rejected", "gone"),
    **each("parent rejection", optional(is_name)),
    "tip": optional(is_commit),
    "ended": optional(_flag),
}
_OWN_THREAD = each("type name", is_string) | {
    "unclear": record(each("target commit", is_string), "target", "commit")
}
_RELATION: dict[str, Check] = {
    **each("source target", is_name),
    **each("until through at", is_number),
    **each("commit tip", optional(is_commit)),
    **each("carriers commits", _list(is_commit)),
    "ends": _flag,
    "evidence": _text,
    "patch": optional(is_name),
}
_WORK: dict[str, Check] = {
    "tip": is_commit,
    "own": lambda value: _list(is_commit)(value) and value,
    "patches": _list(_row(optional(is_name), is_name, is_name)),
    "wholes": _list(_row(is_commit, optional(is_name), is_name)),
    "files": _list(_text, 10_000),
    "lines": _list(is_name),
    **each("size since", is_number),
}
_TESTS = each("command folder", _text) | {"failures": is_number, "names": _list(_text)}
_STEP: dict[str, Check] = {
    "step": lambda value: value in steps.KINDS,
    "text": lambda value: isinstance(value, str) and len(value) <= 100_000,
    **each("action agent tail mined denied", optional(_text)),
    **each("read edited created", _list(_text)),
    "tasks": _list(record(each("text status", _text))),
    "choices": _list(record({"options": _list(_row(is_string, is_string))})),
    "failed": optional(lambda value: isinstance(value, int)),
    "tests": optional(record(_TESTS)),
}
_OWN_STEP = {"worktree": is_string, "committed": record(each("id subject", is_string))}
_COMMIT = {
    **each("id parent subject patch authorship", is_string),
    **each("second written", is_number),
    **each("files replaces", _list(is_string, events.MAX_BYTES)),
}

# What is not listed stays behind in a pull: pins, and all that is about one clone's files.
SHARED = {
    "memory": Shape(memories.PREFIX, _MEMORY, ("text",), _OWN_MEMORY),
    "memory.change": Shape(memories.PREFIX, _MEMORY, (), _OWN_MEMORY),
    "thread": Shape("t-", _THREAD, ("name",), _OWN_THREAD),
    "thread.change": Shape("t-", _THREAD, (), _OWN_THREAD),
    **dict.fromkeys(relations.KINDS, Shape("r-", _RELATION, ("source", "target"))),
    "retract": Shape("r-", {"why": _text, "commit": optional(is_commit)}),
    "work": Shape("w-", _WORK, tuple(_WORK)),
    "handoff": Shape("h-", {"lines": _list(_row(_text, _text), 3)}, ("lines",)),
    "step": Shape(None, _STEP, ("step",), _OWN_STEP),
    "purge": Shape(None, dict.fromkeys(events.MARKER_FIELDS[:3], _list(is_name, 20_000))),
}
_EXPORTED = SHARED | {"commit": Shape("c-", {}, ("id", "second", "written"), _COMMIT)}


def is_far_ahead(moment: int) -> bool:
    """Return whether a clock is over a year in the future."""
    # Such an event would outrank every later change, a `forget` included.
    return moment > clock.now() + 365 * clock.DAY


def is_sound_in_export(event: Event) -> bool:
    """Whether it has the types that its readers rely on."""
    shape = _EXPORTED.get(event["kind"]) if events.is_understood(event) else None
    if is_far_ahead(max(event["clock"], clock.parse(event["time"]) or 0)):
        return False
    return not shape or bool(record({**shape.shared, **shape.own}, *shape.required)(event["data"]))


def redacted(value: Any, depth: int = 0) -> Any:
    """Return a JSON value with every text redacted, keys too. Raise `Malformed` if it is unfit."""
    if depth > _MAX_DEPTH:
        raise Malformed
    if isinstance(value, str):
        return value if is_id(value) else redact.redact(value)
    if isinstance(value, list):
        return [redacted(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {redacted(key): redacted(item, depth + 1) for key, item in value.items()}
    if isinstance(value, float) and not math.isfinite(value):  # Python reads it; SQLite does not
        raise Malformed
    return value
