"""Memories that replaced the same one in two clones, each unaware of the other."""

from __future__ import annotations

from itertools import combinations

from hindmark.memory import memories
from hindmark.memory.memories import Memory
from hindmark.store.journal import Journal

_LONGEST_CHAIN = 50


def pairs(journal: Journal) -> list[tuple[Memory, Memory]]:
    """Return each two live memories that replaced the same one, the newer first."""
    rows = journal.rows(
        "SELECT subject, json_extract(line, '$.data.replaced_by') FROM events"
        " WHERE subject IN (SELECT id FROM memories WHERE status = 'replaced')"
        " AND kind = 'memory.change' AND json_type(line, '$.data.replaced_by') IS NOT NULL"
        " ORDER BY clock, id"
    )
    successors: dict[str, list[str]] = {}
    for subject, successor in rows:
        # A restore comes between two replacements that one person made in turn.
        successors[subject] = [*successors.get(subject, ()), successor] if successor else []
    found: dict[tuple[str, str], tuple[Memory, Memory]] = {}
    for named in (named for named in successors.values() if len(named) > 1):
        heirs = {heir.id: heir for name in named if (heir := _heir(journal, name))}
        for new, old in combinations(sorted(heirs.values(), key=lambda m: -m.clock), 2):
            if new.details.get("pulled") or old.details.get("pulled"):
                found[new.id, old.id] = new, old
    return list(found.values())


def _heir(journal: Journal, memory_id: str) -> Memory | None:
    """Return the memory that stands in another's place now."""
    for _ in range(_LONGEST_CHAIN):
        memory = memories.get(journal, memory_id)
        if memory is None or memory.status != "replaced":
            return memory if memory and memory.status == "live" else None
        memory_id = str(memory.details["replaced_by"])
    return None
