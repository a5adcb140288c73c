"""The part of a passage that shows why it was found, and its place in a session."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import accumulate

from hindmark import text
from hindmark.clock import HOUR
from hindmark.language import terms
from hindmark.search.ranking import Hit
from hindmark.store.index import Index

_LEAD_IN = 4  # words
_OPENING = 80  # characters of a prompt, by which it is found in a passage


@dataclass(frozen=True)
class Excerpt:
    text: str = ""
    turn: int = 0  # of a session, counted from 1
    turns: int = 0  # in all
    reply: str = ""  # how the user's next prompt begins, which may refuse what the text proposes


def of_hit(index: Index, hit: Hit, limit: int, literal: str = "") -> Excerpt:
    """Return the best stretch of a hit's passage. In a session, it is all from one turn."""
    turns = hit.document.details.get("turns") or []
    is_opening = hit.document.kind == "session" and hit.time - hit.document.start < HOUR
    if is_opening and not (hit.terms or literal):  # what was asked says it already
        return Excerpt("", 1, len(turns))
    passage = index.value("SELECT text FROM passages WHERE id = ?", hit.passage) or ""
    parts = _by_turn(passage, hit.time, turns)
    turn = max(parts, key=lambda number: weight_in(parts[number], hit.terms, literal))
    reply = turns[turn][1] if 0 < turn < len(turns) else ""
    shown = best_stretch(text.one_line(parts[turn]), hit.terms, limit, literal)
    return Excerpt(shown, turn, len(turns), reply)


def _by_turn(passage: str, time: int, turns: list[tuple[int, str]]) -> dict[int, str]:
    """Cut a passage where each prompt begins, and return the parts by the numbers of their turns."""
    turn = max(sum(began <= time for began, _ in turns), bool(turns))
    parts, lines = {turn: ""}, passage.split("\n")
    for place, line in enumerate(lines):
        opening = turns[turn][1].removesuffix("…")[:_OPENING] if turn < len(turns) else ""
        if place and opening and _begins_with(lines[place:], opening):
            turn += 1
        parts[turn] = f"{parts.get(turn, '')}{line}\n"
    return parts


def _begins_with(lines: list[str], opening: str) -> bool:
    """Return whether the lines begin a prompt: "No" begins none in a line that goes on "No need"."""
    if len(opening) >= _OPENING:
        return text.one_line(" ".join(lines)).startswith(opening)
    return opening in (text.one_line(joined) for joined in accumulate(f"{line} " for line in lines))


def _weights(wanted: list[str]) -> dict[str, float]:
    return {term: 1 / (place + 2) for place, term in enumerate(wanted)}


def weight_in(words: str, wanted: list[str], literal: str = "") -> float:
    """Return how much a text holds of some terms, which are given rarest first, or of a literal."""
    if literal:
        return literal.lower() in words.lower()
    held = terms.indexed(words)
    return sum(weight for term, weight in _weights(wanted).items() if f" {term} " in held)


def best_stretch(passage: str, wanted: list[str], limit: int, literal: str = "") -> str:
    """Return the stretch with the most of the rarest terms, or the one around some literal text."""
    if len(passage) <= limit:
        return passage
    if (place := passage.lower().find(literal.lower())) > limit // 2:
        return "…" + text.clip(passage[place - limit // 4 :], limit)
    # Scripts without spaces would be one word.
    chunks = [word[i : i + 40] for word in passage.split() for i in range(0, len(word), 40)]
    weights = _weights(wanted)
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
