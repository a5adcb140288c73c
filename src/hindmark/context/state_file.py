"""Letting a state file that was kept up speak in place of inferred state."""

from __future__ import annotations

from hindmark import clock, text
from hindmark.context.three_lines import Line
from hindmark.memory import states

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindmark.bank.prepared import Prepared
    from hindmark.context.standing import Standing
    from hindmark.context.three_lines import ThreeLines
    from hindmark.jsontext import Json
    from hindmark.memory.threads import Thread
    from hindmark.memory.workspace import Workspace

_EXTRA = {"blockers": "Blockers", "questions": "Open decisions"}
_EXTRA_ROOM = 500


def overrule(
    workspace: Workspace,
    thread: Thread,
    bank: Prepared,
    lines: ThreeLines,
    lead: Standing | None,
    is_own: bool,
) -> list[str]:
    """Rewrite the three lines if a file wins, and give the lines to add after them."""
    unread = [f"{path} has changed since Hindmark last read it" for path in bank.outdated]
    notice = [Line("Not included", unread).render(_EXTRA_ROOM)] if unread else []
    found = [s for s in bank.states(_start_of(workspace, lead)) if set(s["summary"]) - {"more"}]
    if lead and is_own:
        # On a shared branch, the file may since have been rewritten about another session's work.
        latest = states.latest(workspace.journal, thread.id, 1, states.WORK)
        if latest and latest[0]["clock"] > lead.state["clock"]:
            found = [state for state in found if state["edited"] <= lead.state["time"]]
    unloaded = [state for state in found if not bank.is_loaded(state["path"])]
    if not (unloaded or (found and lead)):
        return notice
    edited = clock.ago(max(state["edited"] for state in found))
    source = f"{', '.join(state['path'] for state in found)}, edited {edited}"
    said = {part: _said(unloaded, part) for part in ("phase", "focus", "next", *_EXTRA)}
    inferred = {line.label: line for line in lines.lines}
    pointer = [] if unloaded else [f"see {found[0]['path']}, which is already loaded"]
    stated = [memory.text for memory in lines.shown if memory.kind == "goal"]
    opening = [text.clip(part.partition(": ")[2] or part, 80) for part in said["focus"][:1]]
    phase = said["phase"][:1] or stated or pointer or opening or ["unknown"]
    lines.shown = [m for m in lines.shown if m.kind != "goal" or not said["phase"]]
    todos = [part for part in _parts(inferred, "Next") if part.endswith(")") and " (m-" in part]
    waiting = [part for part in _parts(inferred, "Next") if part.startswith("Waiting on you")]
    # What git and the test runs show is fact, not inference.
    facts = [p for p in _parts(inferred, "In progress") if p.startswith(("uncommitted: ", "`"))]
    planned = said["next"] or pointer
    lines.lines = [
        Line("Phase", phase, inferred["Phase"].suffix if "Phase" in inferred else ""),
        Line("In progress", (said["focus"] or pointer) + facts or ["unknown"], source),
        Line(
            "Next",
            planned + todos + waiting if planned else _parts(inferred, "Next") or ["unknown"],
        ),
    ]
    return [
        Line(label, said[part]).render(_EXTRA_ROOM) for part, label in _EXTRA.items() if said[part]
    ] + notice


def _parts(inferred: dict[str, Line], label: str) -> list[str]:
    return inferred[label].parts if label in inferred else []


def _said(found: list[Json], part: str) -> list[str]:
    """From the first file that speaks of it."""
    for summary in (state["summary"] for state in found if part in state["summary"]):
        more = summary["more"].get(part)
        return [*summary[part], *([f"{more} more"] if more else [])]
    return []


def _start_of(workspace: Workspace, lead: Standing | None) -> int:
    """A step's clock is its time, unless the machine's own has gone back."""
    if lead is None:
        return 0
    query = "SELECT min(clock) FROM events WHERE session = ?"
    first = workspace.journal.value(query, lead.state["sessions"][0])
    return int(min(first or lead.state["time"], lead.state["time"]))
