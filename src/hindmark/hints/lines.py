"""Hints: how each reads, and fitting them into what a prompt or a tool call may be given."""

from __future__ import annotations

import time

from hindmark import clock, ids, text
from hindmark.context import budget, told
from hindmark.jsontext import Json
from hindmark.language import likeness
from hindmark.search.skills import Skill
from hindmark.store.journal import Journal

_COUNT_ROOM = 60


class Hint:
    """`item` names what it says, so that it is said once. `brief` is for when room is short."""

    def __init__(self, item: str, line: str, reason: str, brief: str = "") -> None:
        self.item = item
        self.line = budget.inert(line)
        self.brief = budget.inert(brief) or self.line
        self.reason = reason


def give(
    journal: Journal, session: str, groups: list[list[Hint]], limit: int, more: int = 0
) -> str:
    """Say what is new and fits, and log it. `more` counts what the caller has left out already.

    Each group's best goes in before any group's second, so that no kind crowds out another.
    """
    known = told.items(journal, session)
    groups = [[hint for hint in group if hint.item not in known] for group in groups]
    in_turn = sorted((pair for group in groups for pair in enumerate(group)), key=lambda p: p[0])
    message, lines = budget.Message(limit), {}
    for _, hint in in_turn:
        if message.spend(hint.brief, _COUNT_ROOM):
            lines[hint] = hint.brief
    for hint in lines:
        extra = text.units(hint.line) - text.units(hint.brief)
        if extra + _COUNT_ROOM <= message.room:
            message.room -= extra
            lines[hint] = hint.line
    given = [hint for group in groups for hint in group if hint in lines]
    message.lines, message.told = [lines[hint] for hint in given], [hint.item for hint in given]
    if given and (left_out := more + len(in_turn) - len(given)):
        message.add(f"{left_out:,} more: use the recall tool or `hindmark search`.")
    told.note(journal, session, "\n".join(hint.reason for hint in given), message)
    return message.framed()


def when(moment: int) -> str:
    """With the weekday, since that is what people ask by."""
    day = time.strftime("%a", time.localtime(moment // clock.SECOND))
    return f"{day} {clock.local(moment)}, {clock.ago(moment)}"


def session_line(session: str, moment: int, where: str, details: Json, width: int) -> str:
    about = ", ".join(filter(None, (when(moment), text.clip(where, 80))))
    asked, ended = (text.clip(details.get(part) or "", width) for part in ("asked", "ended"))
    said = "; ".join(filter(None, (asked and f'asked "{asked}"', ended and f"ended: {ended}")))
    return f"Session {ids.short(session)} ({about}): {said}"


def adds_to(known: str, said: str) -> bool:
    """Whether over a fifth of its words are new. The last may be cut, and so does not count."""
    own = likeness.wording(said.rpartition(" ")[0] if said.endswith("…") else said)
    return likeness.coverage(own, likeness.wording(known)) < 0.8


def of_session(
    session: str, moment: int, where: str, details: Json, excerpt: str, reason: str
) -> Hint:
    line = session_line(session, moment, where, details, 240)
    if excerpt and adds_to(line, excerpt):
        line += f'; on this: "{excerpt}"'
    brief = session_line(session, moment, where, details, 80)
    return Hint(f"session:{session}", line, f"session {ids.short(session)}: {reason}", brief)


def of_file(name: str, moment: int, details: Json, reason: str) -> Hint:
    line = f"Note: {text.clip(details['text'], 300)} ({details['path']}, {clock.ago(moment)})"
    return Hint(name, line, f"note {ids.short(name)}: {reason}")


def of_skill(skill: Skill) -> Hint:
    def line(width: int) -> str:
        return f"Skill that may fit: {skill.name} ({skill.path}): {text.clip(skill.description, width)}"

    return Hint(f"skill:{skill.path}", line(160), f"skill {skill.name}: {skill.reason}", line(60))


def of_pressure(found: dict[str, str]) -> Hint:
    kinds, shown = " and ".join(found), "; ".join(found.values())
    line = (
        f"Prompt check: the wording uses {kinds}. That is not evidence; the merits are unchanged."
    )
    return Hint(f"pressure:{ids.digest(shown)}", line, f"prompt check: {shown}")
