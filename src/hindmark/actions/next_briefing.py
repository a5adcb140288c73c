"""The briefing that the next session on a thread will get, in whichever worktree has the thread."""

from __future__ import annotations

from hindmark import text
from hindmark.actions import briefs, projects
from hindmark.context import budget
from hindmark.jsontext import Json
from hindmark.memory import threads
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.upkeep import opening


def preview(workspace: Workspace, thread: Thread, depth: int | None) -> Json:
    """Return the briefing that the next session would get, by default at the settings' depth.

    Its `size` and `limit` are in UTF-16 units.
    """
    if threads.current(workspace).id != thread.id:
        for place in filter(None, projects.worktrees_of(workspace.project).values()):
            may_have_it = thread.type in ("side", "detached") or place.head().branch == thread.name
            if may_have_it and place.settings()["enabled"]:
                with opening.workspace_of(place) as there:
                    if threads.current(there).id == thread.id:
                        return _composed(there, thread, depth)
    return _composed(workspace, thread, depth)


def _composed(workspace: Workspace, thread: Thread, depth: int | None) -> Json:
    usual = workspace.settings["briefing.depth"]
    depth = usual if depth is None else depth
    wording = briefs.brief(workspace, depth, thread.id).message.framed()
    return {
        "text": wording,
        "depth": depth,
        "usual_depth": usual,
        "size": text.units(wording),
        "limit": budget.BRIEFING[depth],
        "enabled": workspace.settings["briefing.enabled"],
        "checked_out": threads.current(workspace).id == thread.id,
    }
