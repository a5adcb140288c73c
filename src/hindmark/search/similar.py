"""Memories that say nearly the same, or the opposite in nearly the same words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from hindmark.language import likeness, words
from hindmark.memory import kinds, memories
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace

_ALIKE = 0.6  # the share of two texts' words that they have in common
_REPORTED = 3
_COMPARED = 200
_WORDS = 40
_SERIES = 3  # with this many variants, a sentence is a form that is filled in for each thing
_UNCOMPARED = kinds.where(lambda kind: not kind.can_be_duplicate)


def _opening(memory: Memory) -> str:
    return " ".join(memory.text.split()[:_WORDS])


def _wording(memory: Memory) -> likeness.Wording:
    return likeness.wording(_opening(memory))


def _is_variant(one: Memory, other: Memory) -> bool:
    """Return whether two are the same sentence, but for words that each has in the other's place."""
    first, second = words.split(_opening(one)), words.split(_opening(other))
    common = set(first) & set(second)
    frame, other_frame = (list(dict.fromkeys(w for w in s if w in common)) for s in (first, second))
    has_own_word = (not common.union(words.STOP_WORDS).issuperset(s) for s in (first, second))
    return frame == other_frame and all(has_own_word)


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
    starts = likeness.word_starts(own)
    found = memories.with_word_starts(workspace, wanted, starts, len(starts) * 0.4, 10 * _COMPARED)
    candidates = [other for other in found if other.id != memory.id]
    scored = [
        (likeness.between(own, _wording(m)), m) for m in candidates if m.kind not in _UNCOMPARED
    ]
    scored.sort(key=lambda pair: -pair[0])
    alike = [other for score, other in scored if score >= _ALIKE]
    reworded = [other for other in alike if not _is_variant(memory, other)]
    return (alike if len(alike) - len(reworded) < _SERIES else reworded)[:_REPORTED]


def pairs(newest_first: Sequence[Memory]) -> list[tuple[Memory, Memory]]:
    """Return each memory that resembles an older one, with each of those, the most alike first."""
    compared = [memory for memory in reversed(newest_first) if memory.kind not in _UNCOMPARED]
    weights = [_wording(memory) for memory in compared]
    holders: dict[str, list[int]] = {}
    found: list[tuple[int, int, bool]] = []
    in_series: set[int] = set()
    for place, own in enumerate(weights):
        shared = Counter(other for term in own for other in holders.get(term, [])[-_COMPARED:])
        scored = [
            (likeness.between(own, weights[other]), other) for other, _ in shared.most_common(10)
        ]
        alike = [other for score, other in sorted(scored) if score >= _ALIKE]
        variants = {other for other in alike if _is_variant(compared[place], compared[other])}
        if len(variants) >= _SERIES:
            in_series |= {place, *variants}
        found += [(place, other, other in variants) for other in alike[-_REPORTED:]]
        for term in own:
            holders.setdefault(term, []).append(place)
    return [
        (compared[new], compared[old])
        for new, old, is_variant in reversed(found)
        if not (is_variant and {new, old} & in_series)
    ]
