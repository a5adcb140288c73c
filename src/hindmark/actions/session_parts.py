"""Opening a session at one place: a few turns, short enough to read at once."""

from __future__ import annotations

from collections import Counter

from hindmark import jsontext, text
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.language import terms
from hindmark.search import excerpts, queries, writer
from hindmark.search.candidates import idf

MOST_CHARACTERS = 5_000  # as JSON, which leaves room for any way of laying it out
_WIDEST = 3_000  # characters of one text in the turn that was asked for
_BETWEEN = 3
_SIDE_BY_SIDE = 0.3  # what two terms add by standing together, as in the query


def around(session: Json, at: str) -> Json:
    """Return a session's item with only the turn that `at` numbers or matches, and its neighbours."""
    if session["kind"] != "session":
        raise HindmarkError(f"{session['id']} is no session, so it has no turns", "leave out --at")
    turns, at = session["turns"], text.storable(at).strip()
    number = at.lower().removeprefix("turn").strip()
    if number.isdecimal() and len(number) < 10 and 0 < int(number) <= len(turns):
        place, wanted = int(number) - 1, list[str]()
    else:
        place, wanted = _best_turn(turns, at)
    part = {name: value for name, value in session.items() if name != "notes"}
    part |= {"text": text.clip(session["text"], 150), "at": place + 1}
    width = _WIDEST
    while True:
        part["turns"] = [
            _shortened(turns[near], wanted, width if near == place else width // 3, near == place)
            for near in range(max(place - 1, 0), min(place + 2, len(turns)))
        ]
        if text.units(jsontext.dumps(part)) <= MOST_CHARACTERS or width < 100:
            return part
        width = width * 4 // 5


def _best_turn(turns: list[Json], asked: str) -> tuple[int, list[str]]:
    """Return the place of the turn with the best passage, and the terms sought, rarest first."""
    query = queries.plain(asked)
    if not query.terms:
        query.add(asked.split(), ignored=frozenset())
    passages = [
        (place, terms.indexed(passage))
        for place, turn in enumerate(turns)
        for _, passage in writer.packed((0, words) for words in _texts(turn))
    ]
    counts = Counter(term for _, held in passages for term in query.terms if f" {term} " in held)
    if not counts:
        raise HindmarkError(
            f"none of the session's {text.count(len(turns), 'turn')} matches {asked!r}",
            "give other words, or a turn's number",
        )
    weights = {term: idf(count, len(passages)) for term, count in counts.items()}
    for first, second in query.pairs:
        if first in counts and second in counts:
            weights[f"{first} {second}"] = _SIDE_BY_SIDE * (weights[first] + weights[second])

    def score(held: str) -> float:
        times = {term: held.count(f" {term} ") for term in weights}
        return sum(weights[term] * count / (count + 0.5) for term, count in times.items())

    place, _ = max(passages, key=lambda passage: score(passage[1]))
    return place, sorted(counts, key=counts.__getitem__)


def _texts(turn: Json) -> list[str]:
    return [turn["prompt"], *(entry["text"] for entry in turn["between"]), turn["answer"]]


def _shortened(turn: Json, wanted: list[str], width: int, keeps_between: bool) -> Json:
    """Return a turn with each text cut to a width, and with the few remarks that matter most."""
    between = turn["between"] if keeps_between else []
    ranked = sorted(
        range(len(between)),
        key=lambda n: (excerpts.weight_in(between[n]["text"], wanted), len(between[n]["text"])),
    )
    kept = [between[place] for place in sorted(ranked[-_BETWEEN:])]
    return turn | {
        "prompt": _cut(turn["prompt"], wanted, width),
        "between": [e | {"text": _cut(e["text"], wanted, width // 2)} for e in kept],
        "answer": _cut(turn["answer"], wanted, width),
    }


def _cut(words: str, wanted: list[str], width: int) -> str:
    """Return the stretch of a text that has the most of the terms, or if it has none, its two ends."""
    if len(words) <= width or excerpts.weight_in(words, wanted):
        return excerpts.best_stretch(words, wanted, width)
    return f"{text.clip(words, width // 2)} {words[-width // 2 :].split(' ', 1)[-1]}"
