"""How far two texts say the same, by the words that they share."""

from __future__ import annotations

from hindmark.language import terms, words
from hindmark.language.stems import stem

Wording = dict[str, float]  # the stem of each word that carries a text, and its weight

_MOST_PARTS = 200  # of a run without spaces
_MOST_STARTS = 40


def wording(text: str) -> Wording:
    """Return the weighted stems of a text. Stop words are left out, and commonplace ones halved."""
    weights = {}
    for chunk in text.split():
        parts, names = terms.spellings(chunk)
        # Within a name, such as `other.py`, a stop word is what tells it from the next.
        parts = [part for part in parts[:_MOST_PARTS] if names or _carries(part)]
        share = 1 / len(parts) if parts and chunk.isascii() else 1  # a long path is one word
        for part in parts:
            weights[stem(part)] = share * (0.5 if part in words.COMMONPLACE else 1)
    return weights


def _carries(word: str) -> bool:
    return word not in words.STOP_WORDS and word not in ("s", "t", "d", "m")  # as "don't" leaves


def word_starts(own: Wording) -> list[str]:
    """Return how a wording's words start, by which texts can be sifted without stemming them all."""
    return [term[:-1] if term[3:] else term for term in own if term.isascii()][:_MOST_STARTS]


def coverage(part: Wording, whole: Wording) -> float:
    """Return the share of `part` that `whole` says too, from 0 to 1. An empty part is all said."""
    shared = sum(weight for term, weight in part.items() if term in whole)
    return shared / sum(part.values()) if part else 1


def between(one: Wording, other: Wording) -> float:
    """Return the share of both texts that is common to them. One shared word counts as none."""
    shared = one.keys() & other.keys()
    if len(shared) < 2:
        return 0
    return sum(one[term] + other[term] for term in shared) / sum([*one.values(), *other.values()])
