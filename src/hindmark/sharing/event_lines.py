"""What an event says, in a line: for the lists of a push, a pull and a review."""

from __future__ import annotations

from hindmark import text
from hindmark.briefing import trace
from hindmark.code.anchor import Anchor
from hindmark.jsontext import Json, as_list, as_text
from hindmark.memory import steps, threads
from hindmark.memory.workspace import Workspace
from hindmark.store import events
from hindmark.store.events import Event

_PLACES = ("about", "anchors")


def items(workspace: Workspace, found: list[Event]) -> list[Json]:
    names = threads.names(workspace.journal)
    names |= {e["subject"]: as_text(e["data"].get("name")) for e in found if e["kind"] == "thread"}
    return [
        {
            "id": event["subject"] or event["id"],
            "kind": as_text(event["data"].get("kind")) or event["kind"],
            "thread": names.get(event["thread"]),
            "thread_id": event["thread"],
            "text": describe(event, names),
            "event": event,
        }
        for event in found
    ]


def describe(event: Event, names: dict[str | None, str]) -> str:
    """Return an event in a line of words. `names` are those of the threads."""
    kind, data = event["kind"], event["data"]
    if kind == "step":
        output = f" (output: {data['tail']})" if data.get("tail") else ""
        return trace.describe(steps.Step(event)) + output
    if kind == "handoff":
        return " / ".join(": ".join(line) for line in as_list(data.get("lines")))
    if kind == "work":
        made = text.count(len(data["own"]), "commit")
        return f"fingerprints of {made}, in {', '.join(data['files'])}"
    if kind == "purge":
        return f"erases {text.count(len(events.names(event, *events.MARKER_FIELDS)), 'record')}"
    if "source" in data and "target" in data:
        source, target = (names.get(as_text(data[end]), "a thread") for end in ("source", "target"))
        return f"{source} → {target} ({data.get('evidence')})"
    wording = _statement(data) if data.get("text") else _fields(data)
    if places := _places(data):
        return f"{wording} [about {places}]".lstrip()
    return wording or ", ".join(data)


def _statement(data: Json) -> str:
    detail = f" ({data['detail']})" if data.get("detail") else ""
    return text.with_reason(as_text(data["text"]), as_text(data.get("why"))) + detail


def _fields(data: Json) -> str:
    return ", ".join(f"{name}: {value}" for name, value in data.items() if name not in _PLACES)


def _places(data: Json) -> str:
    anchored = (Anchor.parse(anchor).label for anchor in as_list(data.get("anchors")))
    return ", ".join(dict.fromkeys([*map(str, as_list(data.get("about"))), *anchored]))
