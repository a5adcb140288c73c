"""What a thread's memories need a judgement for, found without reading them all."""

from __future__ import annotations

from dataclasses import dataclass, replace

from hindmark import clock
from hindmark.actions import duplicates
from hindmark.anchors import attach, check
from hindmark.guards.rules import states
from hindmark.jsontext import as_text
from hindmark.memory import conflicts, memories
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace

ORDER = ("conflict", "rule", "stale", "duplicate", "suggested")  # in which they are asked about


@dataclass(frozen=True)
class Due:
    memory: Memory
    concerns: list[str]
    resembles: Memory | None  # an older one, or the one that it contradicts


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
    # What was learned is judged wherever the user is, since most branches are soon gone.
    learned = memories.select(workspace.journal, replace(suggested, learned=True))
    seen |= {memory.id: memory for memory in learned}
    rules = states.seen_from(workspace, thread)
    proposed = {
        name for name, one in states.of(workspace, rules).items() if one.name in states.WAITING
    }
    seen |= {memory.id: memory for memory in rules if memory.id in proposed}
    rivals = contradicted(workspace, learned)
    # Reversed, so that of a memory's several twins the most alike is the one that stays.
    pairs = [(seen[new], seen[old]) for new, old in alike[::-1] if new in seen and old in seen]
    pairs = [(new, old) for new, old in pairs if old.details.get("conflicts_with") != new.id]
    older = {new.id: old for new, old in pairs + rivalling if not _were_kept(new, old)}
    due = []
    for memory in seen.values():
        other = rivals.get(memory.id)
        has = (
            other,
            memory.id in proposed,
            memory.id in stale and not _awaits_its_branch(workspace, memory),
            memory.id in older and not other,
            memory.suggested,
        )
        if concerns := [concern for concern, applies in zip(ORDER, has, strict=True) if applies]:
            due.append(Due(memory, concerns, other or older.get(memory.id)))
    return sorted(due, key=_place)


def stale_on(workspace: Workspace, thread: Thread) -> list[Memory]:
    """Return the memories that a thread's review would call stale, at less cost than all of it."""
    stale = check.reasons(workspace, check.suspects(workspace))
    seen = memories.select(workspace.journal, Filter(ids=stale, seen_from=thread))
    return [memory for memory in seen if not _awaits_its_branch(workspace, memory)]


def _place(due: Due) -> tuple[bool, int, int]:
    """Return a place in the queue: suggestions last, and of those the most repeated first."""
    is_routine = due.memory.suggested and due.concerns[0] not in ("conflict", "rule")
    return is_routine, -len(due.memory.evidence) * is_routine, ORDER.index(due.concerns[0])


def contradicted(workspace: Workspace, learned: list[Memory]) -> dict[str, Memory]:
    """Return, for each learned memory that contradicts a live one, that one."""
    named = {m.id: as_text(m.details.get("conflicts_with")) for m in learned}
    wanted = Filter(ids=[name for name in named.values() if name], statuses=["live"])
    live = {memory.id: memory for memory in memories.everywhere(workspace, wanted)}
    return {own: live[other] for own, other in named.items() if other in live}


def _awaits_its_branch(workspace: Workspace, memory: Memory) -> bool:
    """Return whether a memory was confirmed, and is stale only for want of another branch's code."""
    if not (memory.details.get("confirmed") and attach.is_from_elsewhere(workspace, memory)):
        return False
    places = check.places(workspace, *check.check_anchors(workspace, [memory]))
    return all(place.state != "changed" for place in places.get(memory.id, []))


def _were_kept(new: Memory, old: Memory) -> bool:
    """Return whether the newer of two was confirmed, which says that both are wanted."""
    return (clock.parse(as_text(new.details.get("confirmed"))) or 0) > old.time
