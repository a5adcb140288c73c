"""Memories that say nearly the same, or the opposite in nearly the same words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from hindmark.language import terms, words
from hindmark.language.stems import stem
from hindmark.memory import memories
from hindmark.memory.memories import Memory
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace

_ALIKE = 0.6  # the share of two texts' words that they have in common
_REPORTED = 3
_COMPARED = 200
_WORDS = 40
# A new goal replaces the old one by itself, and one milestone often reads like the next.
_UNCOMPARED = ("goal", "milestone")


def _weights(said: str) -> dict[str, float]:
    weights = {}
    for chunk in said.split()[:_WORDS]:
        parts = [part for part in terms.spellings(chunk)[0] if part not in words.STOP_WORDS]
        share = 1 / len(parts) if parts and chunk.isascii() else 1  # a long path is one word
        for part in parts[:_WORDS]:
            weights[stem(part)] = share * (0.5 if part in words.COMMONPLACE else 1)
    return weights


def _likeness(one: dict[str, float], other: dict[str, float]) -> float:
    shared = one.keys() & other.keys()
    if len(shared) < 2:
        return 0
    return sum(one[term] + other[term] for term in shared) / sum([*one.values(), *other.values()])


def among_live(workspace: Workspace, thread: Thread, memory: Memory) -> list[Memory]:
    """The most alike first, of those that the thread sees, suggestions aside."""
    seen, values = memories.seen_from(thread)
    return _among(workspace, memory, f"+{memories.LIVE} AND {seen}", *values)


def among_all(workspace: Workspace, memory: Memory) -> list[Memory]:
    """The same, on any thread and with suggestions."""
    return _among(workspace, memory, "+status = 'live'")


def _among(workspace: Workspace, memory: Memory, which: str, *more: object) -> list[Memory]:
    own = _weights(memory.text)
    if len(own) < 2 or memory.kind in _UNCOMPARED:
        return []
    # Stemming every memory would be slow, and a stem starts as its word does.
    starts = [term[:-1] if term[3:] else term for term in own if term.isascii()][:_WORDS]
    found = " + ".join(["(text LIKE ?)"] * len(starts)) or "0"
    condition = f"{which} AND id != ? AND (text GLOB '*[^ -~]*' OR {found} >= ?)"
    values = *more, memory.id, *(f"%{start}%" for start in starts), len(starts) * 0.4
    candidates = memories.everywhere(workspace, condition, *values, limit=10 * _COMPARED)
    scored = [
        (_likeness(own, _weights(m.text)), m) for m in candidates if m.kind not in _UNCOMPARED
    ]
    scored.sort(key=lambda pair: -pair[0])
    return [other for likeness, other in scored[:_REPORTED] if likeness >= _ALIKE]


def pairs(newest_first: Sequence[Memory]) -> list[tuple[Memory, Memory]]:
    """Each memory that resembles an older one, with each of those, the most alike first."""
    compared = [memory for memory in reversed(newest_first) if memory.kind not in _UNCOMPARED]
    weights = [_weights(memory.text) for memory in compared]
    holders: dict[str, list[int]] = {}
    found = []
    for place, own in enumerate(weights):
        shared = Counter(other for term in own for other in holders.get(term, [])[-_COMPARED:])
        scored = [(_likeness(own, weights[other]), other) for other, _ in shared.most_common(10)]
        alike = [other for likeness, other in sorted(scored)[-_REPORTED:] if likeness >= _ALIKE]
        found += [(compared[place], compared[other]) for other in alike]
        for term in own:
            holders.setdefault(term, []).append(place)
    return found[::-1]
