"""A project at a glance."""

from __future__ import annotations

from collections import Counter

from hindmark import clock
from hindmark.actions import briefs, concerns
from hindmark.jsontext import Json
from hindmark.learning import standing
from hindmark.memory import conflicts, kinds, memories, sessions, steps, threads
from hindmark.memory.memories import Filter
from hindmark.memory.workspace import Workspace
from hindmark.setup import install
from hindmark.sharing import push_pull
from hindmark.store import faults


def of(workspace: Workspace) -> Json:
    journal, thread = workspace.journal, threads.current(workspace)
    last = sessions.last_heard(journal)
    counts = memories.count_by_kind(workspace, Filter(live=True, seen_from=thread))
    return {
        "project": workspace.project.name,
        "folder": workspace.project.root,
        "store": workspace.project.store,
        "enabled": True,
        "thread": thread.name,
        "thread_id": thread.id,
        "lines": briefs.brief(workspace, 0, None).three_lines,
        "memories": {kind: counts[kind] for kind in kinds.NAMES},
        **_to_review(workspace, thread),
        "threads": len(threads.select(journal)),
        "sessions": sessions.count(journal),
        "steps": steps.count(journal),
        "last_capture": clock.stamp(last) if last else None,
        "clients": list(install.set_up_in(workspace.project)),
        "sharing": push_pull.standing_of(workspace),
        "learning": standing.of(workspace),
        "errors": len(faults.recent(since=clock.now() - clock.DAY)),
    }


def _to_review(workspace: Workspace, thread: threads.Thread) -> dict[str, int]:
    """Count the queue, each memory once. Rivals are counted with what is shared."""
    rivalling = {newer.id for newer, _ in conflicts.pairs(workspace.journal)}
    counts = Counter(
        next((sort for sort in ("rule", "suggested") if sort in due.concerns), due.concerns[0])
        for due in concerns.due_on(workspace, thread)
        if due.concerns != ["duplicate"] or due.memory.id not in rivalling
    )
    return {
        "stale": counts["stale"],
        "duplicates": counts["duplicate"],
        "proposed_rules": counts["rule"],
        "suggestions": counts["suggested"],
    }
