"""What a thread's memories need a judgement for, found without reading them all."""

from __future__ import annotations

from dataclasses import dataclass

from hindmark import clock
from hindmark.actions import duplicates
from hindmark.anchors import check
from hindmark.jsontext import as_text
from hindmark.memory import conflicts, memories
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace

ORDER = ("stale", "duplicate", "suggested")  # in which they are asked about


@dataclass(frozen=True)
class Due:
    memory: Memory
    concerns: list[str]
    resembles: Memory | None  # an older one


def due_on(workspace: Workspace, thread: Thread) -> list[Due]:
    stale = check.reasons(workspace, check.suspects(workspace))
    alike, rivalling = duplicates.pairs(workspace), conflicts.pairs(workspace.journal)
    paired = [*(memory_id for pair in alike for memory_id in pair), *(n.id for n, _ in rivalling)]
    suggested = Filter(statuses=["live"], suggested=True)
    named = [
        *stale,
        *paired,
        *(
            name
            for place in workspace.with_user()
            for name in memories.ids_of(place.journal, suggested)
        ),
    ]
    wanted = Filter(ids=named, statuses=["live"], seen_from=thread)
    seen = {memory.id: memory for memory in memories.everywhere(workspace, wanted)}
    # Reversed, so that of a memory's several twins the most alike is the one that stays.
    pairs = [(seen[new], seen[old]) for new, old in alike[::-1] if new in seen and old in seen]
    older = {new.id: old for new, old in pairs + rivalling if not _were_kept(new, old)}
    due = []
    for memory in seen.values():
        has = (memory.id in stale, memory.id in older, memory.suggested)
        if concerns := [concern for concern, applies in zip(ORDER, has, strict=True) if applies]:
            due.append(Due(memory, concerns, older.get(memory.id)))
    return sorted(due, key=lambda one: (one.memory.suggested, ORDER.index(one.concerns[0])))


def _were_kept(new: Memory, old: Memory) -> bool:
    """Return whether the newer of two was confirmed, which says that both are wanted."""
    return (clock.parse(as_text(new.details.get("confirmed"))) or 0) > old.time
