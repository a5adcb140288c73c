"""Letting a state file that was kept up speak in place of inferred state."""

from __future__ import annotations

from dataclasses import dataclass

from hindmark import clock
from hindmark.bank import committed
from hindmark.bank.summary import StateFile, Summary
from hindmark.briefing.situation import Standing
from hindmark.briefing.three_lines import Line, ThreeLines
from hindmark.memory import branches, sessions, states
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace

_EXTRA = {"blockers": "Blockers", "questions": "Open decisions"}
_EXTRA_ROOM = 500


@dataclass
class Overruled:
    """What a state file adds to a briefing, besides rewriting its three lines."""

    for_person: ThreeLines  # who has not read what the client loads
    added: list[str]
    focus: str = ""


def overrule(
    workspace: Workspace,
    thread: Thread,
    bank: Summary,
    lines: ThreeLines,
    lead: Standing | None,
    is_own: bool,
) -> Overruled:
    """Rewrite the three lines if a file wins."""
    notice = [Line("Not included", bank.unread).render(_EXTRA_ROOM)] if bank.unread else []
    found = bank.states(_start_of(workspace, lead))
    if lead and is_own:
        # On a shared branch, the file may since have been rewritten about another session's work.
        latest = states.latest(workspace.journal, thread.id, 1, states.WORK)
        if latest and latest[0]["clock"] > lead.state["clock"]:
            found = [state for state in found if state.edited <= lead.state["time"]]
    if not found:
        return Overruled(lines, notice)
    for_person = ThreeLines(_rewritten(lines, found, found, lead), [])
    unloaded = [state for state in found if not bank.is_loaded(state.path)]
    if unloaded or lead:
        lines.lines = _rewritten(lines, found, unloaded, lead)
        lines.shown = [m for m in lines.shown if m.kind != "goal" or not _said(unloaded, "phase")]
    return Overruled(for_person, _extra(unloaded) + notice, " ".join(_said(found, "focus")[:1]))


def overrule_from_git(
    workspace: Workspace, thread: Thread, lines: ThreeLines, lead: Standing | None
) -> Overruled:
    """Do the same for a branch that is checked out nowhere, by the files that it has committed."""
    branch = branches.of_thread(workspace.journal, thread.id)
    tip = branch.tip if branch and workspace.project.repository else None
    on_tip = committed.state_files(workspace, tip) if tip and thread.state == "open" else []
    found = [state for state in on_tip if state.edited >= _start_of(workspace, lead)]
    if not found:
        return Overruled(lines, [])
    lines.lines = _rewritten(lines, found, found, lead)
    lines.shown = [m for m in lines.shown if m.kind != "goal" or not _said(found, "phase")]
    return Overruled(lines, _extra(found), " ".join(_said(found, "focus")[:1]))


def _extra(quoted: list[StateFile]) -> list[str]:
    extra = [Line(label, _said(quoted, part)) for part, label in _EXTRA.items()]
    return [line.render(_EXTRA_ROOM) for line in extra if line.parts]


def _rewritten(
    lines: ThreeLines, found: list[StateFile], quoted: list[StateFile], lead: Standing | None
) -> list[Line]:
    """Return the three lines as the files have them. With nothing `quoted`, they point there."""
    edited = max(state.edited for state in found)
    source = f"{', '.join(state.path for state in found)}, edited {clock.ago(edited)}"
    inferred = {line.label: line for line in lines.lines}
    pointer = [] if quoted else [f"see {found[0].path}, which is already loaded"]
    stated = [memory.text for memory in lines.shown if memory.kind == "goal"]
    # A file that was edited after the session may be about other work.
    of_session = _parts(inferred, "Phase") if lead and edited <= lead.state["time"] else []
    phase = _said(quoted, "phase")[:1] or stated or pointer or of_session or ["unknown"]
    todos = [part for part in _parts(inferred, "Next") if part.endswith(")") and " (m-" in part]
    waiting = [part for part in _parts(inferred, "Next") if part.startswith("Waiting on you")]
    # What git and the test runs show is fact, not inference.
    facts = [p for p in _parts(inferred, "In progress") if p.startswith(("uncommitted: ", "`"))]
    planned = _said(quoted, "next") or pointer
    upcoming = planned + todos + waiting if planned else _parts(inferred, "Next")
    return [
        Line("Phase", phase, inferred["Phase"].suffix if "Phase" in inferred else ""),
        Line("In progress", (_said(quoted, "focus") or pointer) + facts or ["unknown"], source),
        Line("Next", upcoming or ["unknown"]),
    ]


def _parts(inferred: dict[str, Line], label: str) -> list[str]:
    return inferred[label].parts if label in inferred else []


def _said(found: list[StateFile], part: str) -> list[str]:
    """Return a part's statements, from the first file that speaks of it."""
    for state in (state for state in found if part in state.parts):
        more = state.more.get(part)
        return [*state.parts[part], *([f"{more} more"] if more else [])]
    return []


def _start_of(workspace: Workspace, lead: Standing | None) -> int:
    """Return when the leading session began."""
    # A step's clock is its time, unless the machine's own has gone back.
    if lead is None:
        return 0
    first = sessions.first_clock(workspace.journal, lead.state["sessions"][0])
    return int(min(first or lead.state["time"], lead.state["time"]))
