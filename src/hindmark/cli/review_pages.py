"""Judging many learned memories at a time, a page of them to each question."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from hindmark import text
from hindmark.actions import callers, review, undoing
from hindmark.cli import output
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.upkeep import opening

PAGE = 10
_QUESTION = "[k]eep or [f]orget some (k 1 3-5, f all), [o]ne by one, [s]kip these, [u]ndo, [q]uit?"
_RANGE = re.compile(r"(\d{1,3})(?:-(\d{1,3}))?")


def go_through(items: list[Json], one_by_one: Callable[[list[Json]], bool]) -> None:
    """Ask about each page. `one_by_one` takes a page over, and returns whether to go on."""
    waiting, judged = list(items), list[tuple[list[Json], dict[str, Json]]]()
    while waiting:
        page = waiting[:PAGE]
        _show(page, len(waiting))
        verb, _, rest = (output.ask(_QUESTION).lower() or "s").partition(" ")
        if verb[0] == "q":
            break
        if verb[0] == "u" and judged:
            restored, before = judged.pop()
            opening.with_workspace(callers.of_command(), partial(undoing.undo, before=before))
            waiting = restored + waiting
        elif verb[0] in "kf":
            chosen = _chosen(page, rest)
            if chosen and (changed := _judge(chosen, verb[0] == "k")) is not None:
                judged.append((chosen, changed))
                waiting = [item for item in waiting if item not in chosen]
        elif verb[0] == "o" and not one_by_one(page):
            break
        elif verb[0] in "os":
            del waiting[:PAGE]
    output.say(f"Judged {sum(len(chosen) for chosen, _ in judged)} of {len(items)} in pages")


def _show(page: list[Json], left: int) -> None:
    output.say(f"\n{text.count(left, 'learned memory', 'learned memories')} to judge", "bold")
    for number, item in enumerate(page, 1):
        times = f", said in {len(item['evidence'])} sessions" if item["evidence"][1:] else ""
        wording = text.one_line(text.with_reason(item["text"], item["why"]))
        output.prose(f"{number:>2}. {wording} ({item['kind']}{times})", hang=3)
        output.prose(f"    {output.quoted(item['learned'])}", "dim")


def _chosen(page: list[Json], typed: str) -> list[Json]:
    if typed.strip() in ("a", "all"):
        return page
    spans = [_RANGE.fullmatch(word) for word in typed.replace(",", " ").split()]
    numbers = {
        n for span in spans if span for n in range(int(span[1]), int(span[2] or span[1]) + 1)
    }
    if not (numbers and all(spans) and numbers <= set(range(1, len(page) + 1))):
        output.note(f"Give `all`, or numbers from 1 to {len(page)}.")
        return []
    return [page[number - 1] for number in sorted(numbers)]


def _judge(chosen: list[Json], keeps: bool) -> dict[str, Json] | None:
    """Keep or forget memories, and return what would undo that."""
    names = [item["id"] for item in chosen]
    action = partial(review.judge_all, memory_ids=names, verdict="confirm" if keeps else "forget")
    try:
        return opening.with_workspace(
            callers.of_command(), partial(undoing.undoably, action=action)
        )[1]
    except HindmarkError as error:
        output.complain(error.message, error.hint)
        return None
