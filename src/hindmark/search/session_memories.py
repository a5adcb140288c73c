"""What was learned from a past session, to go with a hit in it."""

from __future__ import annotations

from hindmark.jsontext import Json
from hindmark.memory import kinds, memories
from hindmark.memory.memories import Filter
from hindmark.memory.threads import Thread
from hindmark.search import excerpts
from hindmark.search.ranking import Hit
from hindmark.store.journal import Journal

_SHOWN, _CONSIDERED = 2, 30


def of_hit(journal: Journal, hit: Hit, seen_from: Thread | None = None) -> list[Json]:
    """Return the few live memories of a hit's session that share the most of its terms."""
    wanted = Filter(
        offered=True,
        sessions=[hit.document.name],
        kinds=kinds.where(lambda kind: kind.is_knowledge or kind.name == kinds.DEFAULT),
        seen_from=seen_from,
    )
    weighed = [
        (excerpts.weight_in(f"{memory.text} {memory.why or ''}", hit.terms), memory)
        for memory in memories.select(journal, wanted, _CONSIDERED)
    ]
    return [
        {"id": memory.id, "kind": memory.kind, "text": memory.text, "suggested": memory.suggested}
        for weight, memory in sorted(weighed, key=lambda pair: -pair[0])[:_SHOWN]
        if weight or not hit.terms
    ]
