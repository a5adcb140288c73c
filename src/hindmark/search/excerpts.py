"""The part of a passage that shows why it was found."""

from __future__ import annotations

from hindmark import text
from hindmark.clock import HOUR
from hindmark.language import terms
from hindmark.search.ranking import Hit
from hindmark.store.index import Index

_LEAD_IN = 4  # words


def best_stretch(index: Index, hit: Hit, limit: int, literal: str = "") -> str:
    """Return the stretch with the most of the rarest terms, or the one around some literal text."""
    is_opening = hit.document.kind == "session" and hit.time - hit.document.start < HOUR
    if is_opening and not (hit.terms or literal):  # what was asked says it already
        return ""
    passage = text.one_line(
        index.value("SELECT text FROM passages WHERE id = ?", hit.passage) or ""
    )
    if len(passage) <= limit:
        return passage
    if (place := passage.lower().find(literal.lower())) > limit // 2:
        return "…" + text.clip(passage[place - limit // 4 :], limit)
    # Scripts without spaces would be one word.
    chunks = [word[i : i + 40] for word in passage.split() for i in range(0, len(word), 40)]
    weights = {term: 1 / (place + 2) for place, term in enumerate(hit.terms)}
    held = [weights.keys() & terms.indexed(chunk).split() for chunk in chunks]
    width = max(limit * len(chunks) // len(passage) - _LEAD_IN, 1)
    best = max(
        (place for place, found in enumerate(held) if found),
        key=lambda place: sum(map(weights.__getitem__, set().union(*held[place : place + width]))),
        default=0,
    )
    start = max(min(best - min(_LEAD_IN, width - 1), len(chunks) - width), 0)
    position = 0
    for chunk in chunks[:start]:
        position = passage.find(chunk, position) + len(chunk)
    return "…" * bool(start) + text.clip(passage[position:].lstrip(), limit)
