"""Finding in a session the passage that a search hit or a learned memory quotes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from hindmark.jsontext import Json

# Words are compared, since a quote may lack the marks and line breaks of its source. In a script
# without spaces, each character counts as one.
_WORD = re.compile(r"[\u0e00-\u0eff\u2e80-\u9fff]|[^\W_\u0e00-\u0eff\u2e80-\u9fff]+")
_CANDIDATES = 12
_TELLING = 3  # words in a row


@dataclass(frozen=True)
class Passage:
    turn: int  # from zero
    part: str | int  # `prompt`, `answer`, or a place among what came between them
    start: int
    end: int


def _parts(turn: Json) -> Iterator[tuple[str | int, str]]:
    yield "prompt", turn["prompt"]
    yield from enumerate(entry["text"] for entry in turn["between"])
    yield "answer", turn["answer"]


def find(
    turns: list[Json], quote: str, near: int, is_sought: Callable[[str], bool]
) -> Passage | None:
    """Return where most of a quote stands. Of equals, the one nearest to a turn.

    A quote may run over several steps, and then a part with a word that was sought comes first.
    """
    wanted = _WORD.findall(quote.lower())[:200]
    distinct = set(wanted)
    candidates = []
    for number, turn in enumerate(turns):
        for part, said in _parts(turn):
            if held := sum(map(said.lower().__contains__, distinct)):
                candidates.append((-held, abs(number - near), number, part, said))
    candidates.sort(key=lambda one: one[:2])
    nearby = [one for one in candidates[_CANDIDATES:] if not one[1]][:_CANDIDATES]
    best, rank = None, (False, 0, 0)
    for _, distance, number, part, said in candidates[:_CANDIDATES] + nearby:
        size, start, end = _stretch(said, wanted)
        own = (size >= _TELLING and not distance and is_sought(said[start:end]), size, -distance)
        if size and (best is None or own > rank):
            best, rank = Passage(number, part, start, end), own
    return best


def _stretch(said: str, wanted: list[str]) -> tuple[int, int, int]:
    """Return how many of the words a text has in a row, and where that starts and ends."""
    found = list(_WORD.finditer(said))
    matcher = SequenceMatcher(None, [word[0].lower() for word in found], wanted, autojunk=False)
    first, _, size = matcher.find_longest_match()
    return (size, found[first].start(), found[first + size - 1].end()) if size else (0, 0, 0)
