"""Memories that say nearly the same, or the opposite in nearly the same words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from hindmark.language import likeness
from hindmark.memory import kinds, memories
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace

_ALIKE = 0.6  # the share of two texts' words that they have in common
_REPORTED = 3
_COMPARED = 200
_WORDS = 40
_UNCOMPARED = kinds.where(lambda kind: not kind.can_be_duplicate)


def _wording(memory: Memory) -> likeness.Wording:
    return likeness.wording(" ".join(memory.text.split()[:_WORDS]))


def among_live(workspace: Workspace, thread: Thread, memory: Memory) -> list[Memory]:
    """Return the memories like this one that the thread sees, the most alike first, less suggestions."""
    return _among(workspace, memory, Filter(live=True, seen_from=thread))


def among_all(workspace: Workspace, memory: Memory) -> list[Memory]:
    """Return the memories like this one on any thread, the most alike first, suggestions included."""
    return _among(workspace, memory, Filter(statuses=["live"]))


def _among(workspace: Workspace, memory: Memory, wanted: Filter) -> list[Memory]:
    own = _wording(memory)
    if len(own) < 2 or memory.kind in _UNCOMPARED:
        return []
    # Stemming every memory would be slow, and a stem starts as its word does.
    starts = [term[:-1] if term[3:] else term for term in own if term.isascii()][:_WORDS]
    found = memories.with_word_starts(workspace, wanted, starts, len(starts) * 0.4, 10 * _COMPARED)
    candidates = [other for other in found if other.id != memory.id]
    scored = [
        (likeness.between(own, _wording(m)), m) for m in candidates if m.kind not in _UNCOMPARED
    ]
    scored.sort(key=lambda pair: -pair[0])
    return [other for score, other in scored[:_REPORTED] if score >= _ALIKE]


def pairs(newest_first: Sequence[Memory]) -> list[tuple[Memory, Memory]]:
    """Return each memory that resembles an older one, with each of those, the most alike first."""
    compared = [memory for memory in reversed(newest_first) if memory.kind not in _UNCOMPARED]
    weights = [_wording(memory) for memory in compared]
    holders: dict[str, list[int]] = {}
    found = []
    for place, own in enumerate(weights):
        shared = Counter(other for term in own for other in holders.get(term, [])[-_COMPARED:])
        scored = [
            (likeness.between(own, weights[other]), other) for other, _ in shared.most_common(10)
        ]
        alike = [other for score, other in sorted(scored)[-_REPORTED:] if score >= _ALIKE]
        found += [(compared[place], compared[other]) for other in alike]
        for term in own:
            holders.setdefault(term, []).append(place)
    return found[::-1]
