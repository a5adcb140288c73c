"""Briefings on request, checked exactly, as commands and tools give them."""

from __future__ import annotations

from hindmark.actions.items import thread_named
from hindmark.anchors import check
from hindmark.briefing import compose, trace
from hindmark.capture import summarise
from hindmark.jsontext import Json
from hindmark.memory import steps, threads
from hindmark.memory.workspace import Workspace


def brief(workspace: Workspace, depth: int | None, thread_name: str | None) -> compose.Briefing:
    """What a fresh session on the thread would be told, at depth 0 to 2."""
    thread = thread_named(workspace, thread_name)
    is_here = thread.id == threads.current(workspace).id
    return _compose(workspace, thread, _or_usual(workspace, depth), is_here)


def brief_item(
    workspace: Workspace,
    thread: threads.Thread,
    depth: int | None,
    is_here: bool,
    opening: str = "",
) -> Json:
    """Return a briefing as an item; at depth 3, with the whole trace."""
    depth = _or_usual(workspace, depth)
    brief = _compose(workspace, thread, min(depth, 2), is_here, opening)
    if depth == 3:
        whole = reversed(steps.of_thread(workspace.journal, thread.id))
        brief.message.lines += ["", *map(trace.line, whole)]
    return {
        "thread": thread.name,
        "thread_id": thread.id,
        "depth": depth,
        "lines": brief.three_lines,
        "text": brief.message.framed(),
    }


def _or_usual(workspace: Workspace, depth: int | None) -> int:
    return int(workspace.settings["briefing.depth"]) if depth is None else depth


def _compose(
    workspace: Workspace, thread: threads.Thread, depth: int, is_here: bool, opening: str = ""
) -> compose.Briefing:
    summarise.refresh_states(workspace.journal)
    # Of the memories in the three lines, only todos carry a stale mark.
    check.check_anchors(workspace, check.suspects(workspace, "" if depth else "todo"))
    return compose.compose(workspace, thread, depth, is_here=is_here, opening=opening)
