"""One line for a client's status line, which asks several times a second.

Like a hook, it reads only what is prepared, and it creates no store.
"""

from __future__ import annotations

from hindmark import clock, text
from hindmark.anchors import marks
from hindmark.branches import follow
from hindmark.memory import memories, states, threads
from hindmark.memory.memories import Filter
from hindmark.memory.workspace import Workspace
from hindmark.store import faults
from hindmark.store import project as projects

_TIMEOUT = 0.2


def compose(session: str, launch_folder: str, folder: str) -> str:
    project = projects.of_session(launch_folder, folder)
    settings = project.settings()
    if not settings["enabled"]:
        return "Hindmark is off"
    parts = ["nothing recorded yet"]
    if project.exists:
        with Workspace(project, settings, timeout=_TIMEOUT) as workspace:
            follow.notice(workspace)
            parts = _about(workspace, session)
    if errors := len(faults.recent(since=clock.now() - clock.DAY)):
        parts.append(f"{text.count(errors, 'error')}: run hindmark doctor")
    return text.one_line(" · ".join(parts))


def _about(workspace: Workspace, session: str) -> list[str]:
    thread = threads.current(workspace)
    doubted = marks.found_stale(workspace.journal, workspace.project.root)
    kept = memories.count_live(workspace, thread)
    changed = memories.everywhere(workspace, Filter(live=True, ids=doubted, seen_from=thread))
    stale = sum(map(marks.can_go_stale, changed))
    suggested = memories.count_live(workspace, thread, suggested=True)
    aim = text.clip(text.one_line(_aim(workspace, thread, session)), 50)
    name = "" if thread.name == threads.NO_GIT else text.clip(thread.name, 30)
    parts = [
        ": ".join(filter(None, (name, aim))),
        text.count(kept, "memory", "memories"),
        f"{stale:,} stale" if stale else "",
        text.count(suggested, "suggestion") if suggested else "",
    ]
    return [part for part in parts if part]


def _aim(workspace: Workspace, thread: threads.Thread, session: str) -> str:
    """Return the stated goal, or what the session is about. On the trunk, another's does not count."""
    journal = workspace.journal
    state = states.get(journal, session, thread.id)
    if not (state or (session and thread.is_trunk)):
        state = next(iter(states.latest(journal, thread.id, 1, states.WORK)), None)
    own = {None, session, *(state["sessions"] if state else ())}
    goals = Filter(live=True, threads=[thread.id], kinds=["goal"])
    for goal in memories.select(journal, goals, limit=20):
        if goal.session in own or not thread.is_trunk:
            return goal.text
    return (state["plan"] or state["topic"]) if state else ""
