"""What was learned from a past session, to go with a hit in it."""

from __future__ import annotations

from hindmark.anchors import marks
from hindmark.jsontext import Json
from hindmark.memory import kinds, memories
from hindmark.memory.memories import Filter
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.search import excerpts
from hindmark.search.ranking import Hit

_SHOWN, _CONSIDERED = 2, 30


def of_hit(workspace: Workspace, hit: Hit, seen_from: Thread | None = None) -> list[Json]:
    """Return the few live memories of a hit's session that share the most of its terms.

    There is no room to say that one may be stale or is a teammate's, so those are left out.
    """
    wanted = Filter(
        offered=True,
        sessions=[hit.document.name],
        kinds=kinds.where(lambda kind: kind.is_knowledge or kind.name == kinds.DEFAULT),
        seen_from=seen_from,
        own_to=workspace.author,
    )
    found = memories.select(workspace.journal, wanted, _CONSIDERED)
    stale = marks.reasons(workspace, found)
    weighed = [
        (excerpts.weight_in(f"{memory.text} {memory.why or ''}", hit.terms), memory)
        for memory in found
        if memory.id not in stale
    ]
    most = max((weight for weight, _ in weighed), default=0)
    return [
        {"id": memory.id, "kind": memory.kind, "text": memory.text, "suggested": memory.suggested}
        for weight, memory in sorted(weighed, key=lambda pair: -pair[0])[:_SHOWN]
        if weight > most / 2 or not hit.terms
    ]
