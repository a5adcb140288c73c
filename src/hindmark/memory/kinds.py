"""The kinds of memory, and how each behaves."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Kind:
    name: str
    label: str  # opens its line in a briefing, a hint or a file
    plural: str
    priority: int  # the lowest is chosen first where room is short
    place: int  # the lowest is shown first
    depth: int = 2  # the shallowest briefing that lists it
    scope: str = "branch"  # unless another is asked for
    # By a thread whose history contains the one that it was made on.
    inherited: Literal["always", "once landed", "never"] = "always"
    can_be_done: bool = False
    # It lasts beyond the work in hand, so it is offered at its files and to the bank.
    is_knowledge: bool = False
    # A new goal replaces the old one by itself, and one milestone often reads like the next.
    can_be_duplicate: bool = True


# Rejections and lessons are the project's: what failed on one branch is what the others must know.
_TABLE = (
    Kind(
        "goal",
        "Goal",
        "goals",
        6,
        1,
        depth=1,
        inherited="never",
        can_be_done=True,
        can_be_duplicate=False,
    ),
    Kind("decision", "Decided", "decisions", 3, 4, is_knowledge=True),
    Kind("rejection", "Rejected", "rejections", 1, 5, depth=1, scope="project", is_knowledge=True),
    Kind("lesson", "Lesson", "lessons", 2, 6, scope="project", is_knowledge=True),
    Kind("note", "Note", "notes", 7, 7),
    Kind("todo", "Todo", "todos", 4, 2, depth=1, inherited="once landed", can_be_done=True),
    Kind(
        "milestone",
        "Milestone",
        "milestones",
        5,
        3,
        depth=1,
        can_be_done=True,
        can_be_duplicate=False,
    ),
)
BY_NAME = {kind.name: kind for kind in _TABLE}
NAMES = tuple(BY_NAME)
DEFAULT = "note"


def get(name: str) -> Kind:
    """Return a kind. One that only a newer version knows behaves as a note."""
    return BY_NAME.get(name) or BY_NAME[DEFAULT]


def where(applies: Callable[[Kind], bool]) -> tuple[str, ...]:
    """Return the names of the kinds that something is true of, by priority."""
    return tuple(kind.name for kind in sorted(filter(applies, _TABLE), key=lambda k: k.priority))
