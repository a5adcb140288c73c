"""Briefings on request, checked exactly, as commands and tools give them."""

from __future__ import annotations

from hindmark.actions.items import thread_named
from hindmark.anchors import check
from hindmark.briefing import compose, trace
from hindmark.capture import summarise
from hindmark.git import linked
from hindmark.jsontext import Json
from hindmark.memory import branches, steps, threads
from hindmark.memory.workspace import Workspace
from hindmark.store import project as projects
from hindmark.upkeep.opening import workspace_of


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
    if workspace.project.is_writable:
        summarise.refresh_states(workspace.journal)
    if not is_here and (there := _worktree_on(workspace, thread)):
        with workspace_of(there, workspace.origin, workspace.session) as its_own:
            return _compose(its_own, thread, depth, True, opening)
    # Of the memories in the three lines, only todos carry a stale mark.
    check.check_anchors(workspace, check.suspects(workspace, "" if depth else "todo"))
    return compose.compose(workspace, thread, depth, is_here=is_here, opening=opening)


def _worktree_on(workspace: Workspace, thread: threads.Thread) -> projects.Project | None:
    """Return the worktree that has a thread's branch checked out, unless Hindmark is off there."""
    repository, branch = workspace.project.repository, branches.of_thread(thread.journal, thread.id)
    if not (repository and branch and branch.is_live):
        return None
    for there in map(projects.locate, linked.worktrees(repository)):
        is_ours = there.store == workspace.project.store and there.root != workspace.project.root
        if is_ours and there.head().branch == branch.name and there.settings()["enabled"]:
            return there
    return None
