"""Which live memories say nearly the same, kept from one review to the next.

Comparing them all takes seconds once there are thousands, so only those that change are compared.
"""

from __future__ import annotations

from hindmark import jsontext
from hindmark.memory import memories
from hindmark.memory.memories import Filter
from hindmark.memory.workspace import Workspace
from hindmark.search import similar
from hindmark.store import meta

_ONE_BY_ONE = 20  # changed memories; for more, starting again is quicker


def pairs(workspace: Workspace) -> list[list[str]]:
    """Return the ids of a newer and an older memory, on any threads, the most alike first."""
    stored = jsontext.loads(workspace.journal.get(meta.DUPLICATES) or "{}")
    places = workspace.with_user()
    cursors = {place.journal.identity: place.journal.last_seq() for place in places}
    found: list[list[str]] = stored.get("pairs", [])
    if cursors == stored.get("cursors"):
        return found
    changed = _changed_since(places, stored.get("cursors", {}))
    if changed is None or len(changed) > _ONE_BY_ONE:
        live = memories.everywhere(workspace, Filter(statuses=["live"]))
        found = [[new.id, old.id] for new, old in similar.pairs(live)]
    else:
        found = [pair for pair in found if changed.isdisjoint(pair)]
        for memory_id in sorted(changed):
            found += [pair for pair in _with(workspace, memory_id) if pair not in found]
    workspace.journal.put(meta.DUPLICATES, jsontext.dumps({"cursors": cursors, "pairs": found}))
    return found


def _changed_since(places: list[Workspace], cursors: dict[str, int]) -> set[str] | None:
    """Return the changed memories' ids, or None if the cursors are of other journals, as after a rebuild."""
    journals = {place.journal.identity: place.journal for place in places}
    if journals.keys() != cursors.keys():
        return None
    return {
        found
        for name, seq in cursors.items()
        for found in memories.changed_since(journals[name], seq)
    }


def _with(workspace: Workspace, memory_id: str) -> list[list[str]]:
    return [
        [memory.id, other.id] if memory.clock > other.clock else [other.id, memory.id]
        for memory in memories.everywhere(workspace, Filter(ids=[memory_id], statuses=["live"]))
        for other in similar.among_all(workspace, memory)
    ]
