"""What a session is about, where no goal, plan or branch says so."""

from __future__ import annotations

import re

from hindmark import text
from hindmark.capture import answers, requests
from hindmark.capture.requests import BARE, QUESTION, REQUEST
from hindmark.capture.turns import Turn
from hindmark.language import markdown, words

_ENOUGH_WORDS = 4
_COMPARED_WORDS = 25
_COMPARED_CHARACTERS = 3_000
_CANDIDATES = 40
_PULL_REQUEST = re.compile(r"(?i)\b(?:pr|pull request|mr) ?[#!]\d+")


def describe(turns: list[Turn]) -> str:
    """Return the prompt that the work began with and, if it moved on, the one that it came to be about.

    One prompt of several is only a guess at the whole, and is worded as no more than it is.
    """
    piece = _latest_piece(turns)
    candidates = [turn for turn in piece if turn.kind in (REQUEST, QUESTION)][:_CANDIDATES]
    start = piece.index(candidates[0]) if candidates else len(piece)
    reviewed = next(filter(None, map(_pull_request, piece[: start + 1])), "")
    if not candidates:
        return reviewed
    first, main = candidates[0], _most_central(candidates, piece)
    if reviewed:
        return f'{reviewed}, then "{requests.gist(main.prompt, 150)}"'
    earlier = [
        turn for turn in piece[:start] if turn.answer and (turn.kind != BARE or not turn.prompt)
    ]
    if earlier and not earlier[0].prompt:
        request = f'one request was "{requests.gist(main.prompt, 150)}"'
        opening = answers.outcome(earlier[0].answer, limit=150)
        answered = f"the first answer said: {opening}; " if opening else ""
        return f"no goal stated; {answered}{request}"
    first = earlier[0] if earlier else first
    if main is not first:
        opening, later = (requests.gist(turn.prompt, 150) for turn in (first, main))
        return f'began with "{opening}", then "{later}"'
    gist = requests.gist(first.prompt)
    return f'began with "{gist}"' if len(candidates) > 1 else gist


def _most_central(candidates: list[Turn], piece: list[Turn]) -> Turn:
    vocabularies = [
        set(words.split(f"{turn.prompt} {turn.answer}"[:_COMPARED_CHARACTERS])) for turn in piece
    ]
    first, *later = candidates
    asking = [turn for turn in later if requests.has_ask(requests.gist(turn.prompt, 150))]
    return max([first, *asking], key=lambda turn: _centrality(turn, vocabularies, turn is first))


def _latest_piece(turns: list[Turn]) -> list[Turn]:
    """Return the last piece of work's turns. A commit closes a piece, once a weighty request follows."""
    start, is_closed = 0, False
    for index, turn in enumerate(turns):
        if is_closed and turn.kind == REQUEST and requests.substance(turn.prompt) >= _ENOUGH_WORDS:
            start, is_closed = index, False
        is_closed |= turn.has_commit
    return turns[start:]


def _centrality(turn: Turn, vocabularies: list[set[str]], is_first: bool) -> float:
    """Return how much the other turns use this prompt's words. Openings and requests count double."""
    own = requests.topic_words(turn.prompt)[:_COMPARED_WORDS]
    uses = sum(sum(word in vocabulary for vocabulary in vocabularies) - 1 for word in own)
    weight = (2 if is_first else 1) * (2 if turn.kind == REQUEST or turn.has_edits else 1)
    return float(weight * (uses + 1) / max(len(own), _ENOUGH_WORDS) ** 0.5)


def _pull_request(turn: Turn) -> str:
    """Return the heading of a review, which names its pull request better than "review 181" does."""
    headings = [line.text for line in markdown.lines(turn.answer) if line.role == "heading"]
    return text.clip(headings[0], 130) if headings and _PULL_REQUEST.search(headings[0]) else ""
