"""Whether an event from a file has the types that its readers rely on. Unknown keys may hold anything."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hindmark import clock
from hindmark.jsontext import as_list
from hindmark.store import events

if TYPE_CHECKING:
    from hindmark.store.events import Event


def _all(names: str, shape: object) -> dict[str, object]:
    return dict.fromkeys(names.split(), shape)


# A list stands for any number of its one item, and a tuple for a row.
# A key may be absent or null, unless it ends in `!`.
_MEMORY = _all("kind text why scope detail file commit replaced_by", str) | {
    "about": [str],
    "anchors": [{"path!": str} | _all("symbol fingerprint commit", str)],
}
_THREAD = _all("type name state parent tip rejection", str) | {
    "unclear": _all("target! commit!", str)
}
_RELATION = _all("source! target! commit tip evidence", str) | {"commits": [str]}
_STEP = (
    _all("step action text tail worktree mined", str)
    | _all("read edited created", [str])
    | {
        "committed": _all("id subject", str),
        "tests": {"command": str, "folder": str, "failures": int, "names": [str]},
        "tasks": [_all("text status", str)],
    }
)
_COMMIT = (
    _all("id! parent subject patch authorship", str)
    | _all("second! written!", int)
    | _all("files replaces", [str])
)
_WORK = (
    {"tip!": str, "patches!": [(object, str, str)], "wholes!": [(str, object, str)]}
    | _all("own! files! lines!", [str])
    | _all("size! since!", int)
)
_SHAPES: dict[str, object] = (
    _all("memory memory.change", _MEMORY)
    | _all("thread thread.change", _THREAD)
    | _all("parent landing link", _RELATION)
    | {"step": _STEP, "commit": _COMMIT, "work": _WORK, "handoff": {"lines!": [(str, str)]}}
)


def is_sound(event: Event) -> bool:
    """An event from the far future would outrank every later change, a `forget` included."""
    latest = max(event["clock"], clock.parse(event["time"]) or 0)
    shape = _SHAPES.get(event["kind"], {}) if events.is_understood(event) else {}
    if shape and event["kind"] == "memory" and not event["data"].get("text"):
        return False
    return latest < clock.now() + 365 * clock.DAY and fits(event["data"], shape)


def fits(value: object, shape: object) -> bool:
    if isinstance(shape, list):
        return isinstance(value, list) and all(fits(item, shape[0]) for item in value)
    if isinstance(shape, tuple):
        is_as_long = isinstance(value, list) and len(value) == len(shape)
        return is_as_long and all(map(fits, as_list(value), shape))
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(
            fits(found, inner)
            if (found := value.get(key.rstrip("!"))) is not None
            else not key.endswith("!")
            for key, inner in shape.items()
        )
    if shape is int:
        return type(value) is int and 0 <= value < events.MAX_CLOCK
    return shape in (object, type(value))
