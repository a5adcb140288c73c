"""A project at a glance."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hindmark import clock
from hindmark.actions import briefs, install, share
from hindmark.memory import memories, sessions, steps, threads
from hindmark.memory.workspace import Workspace
from hindmark.store import faults
from hindmark.store.project import Project

if TYPE_CHECKING:
    from hindmark.jsontext import Json


def of(workspace: Workspace) -> Json:
    journal, thread = workspace.journal, threads.current(workspace)
    last = sessions.last_heard(journal)
    counts = {
        kind: memories.count_visible(workspace, thread, f"{memories.LIVE} AND kind = ?", kind)
        for kind in memories.KINDS
    }
    return {
        "project": workspace.project.name,
        "folder": workspace.project.root,
        "store": workspace.project.store,
        "enabled": True,
        "thread": thread.name,
        "thread_id": thread.id,
        "lines": briefs.brief(workspace, 0, None).three_lines,
        "memories": {kind: count for kind, count in counts.items() if count},
        "suggestions": memories.count_visible(
            workspace, thread, "status = 'live' AND suggested = 1"
        ),
        "threads": len(threads.everything(journal)),
        "sessions": sessions.count(journal),
        "steps": steps.count(journal),
        "last_capture": clock.stamp(last) if last else None,
        "clients": installed_clients(workspace.project),
        "sharing": share.standing_of(workspace),
        "errors": len(faults.recent(since=clock.now() - clock.DAY)),
    }


def installed_clients(project: Project) -> list[str]:
    return [install.title(client) for client in install.set_up_in(project)]
