"""The one way from a prompt or a tool call to hints: a list of sources, under one budget."""

from __future__ import annotations

from dataclasses import dataclass
from pkgutil import resolve_name

from hindmark import text
from hindmark.bank import written_out
from hindmark.clients.activity import Reply
from hindmark.context import budget, told
from hindmark.hints.hint import Hint, Occasion
from hindmark.store import database, faults
from hindmark.store import index as indexes

_COUNT_ROOM = 60


@dataclass(frozen=True)
class Source:
    setting: str  # its switch
    function: str  # from an `Occasion` to hints, best first; by name, as in hook/handlers.py
    at_prompts: bool = True
    at_tools: bool = False


# In the order in which their lines are given.
SOURCES = (
    Source("hints.dead_ends", "hindmark.hints.at_work:dead_ends", at_tools=True),
    Source(
        "hints.errors", "hindmark.hints.at_work:earlier_errors", at_prompts=False, at_tools=True
    ),
    Source("hints.files", "hindmark.hints.at_work:on_files", at_prompts=False, at_tools=True),
    Source("hints.hygiene", "hindmark.hints.at_prompt:pressure_check"),
    Source("hints.memories", "hindmark.hints.at_prompt:matching_memories"),
    Source("hints.sessions", "hindmark.hints.at_prompt:past_sessions"),
    Source("hints.skills", "hindmark.hints.at_prompt:fitting_skills"),
)


def add_to(reply: Reply, occasion: Occasion) -> None:
    """Add to a reply the hints that are new to the session and fit the budget."""
    groups = _unheard(list(gather(occasion).values()), occasion.known)
    if any(groups):
        in_files = written_out.ids(occasion.workspace)
        groups = [[hint for hint in group if hint.subject not in in_files] for group in groups]
    limit = budget.PROMPT if occasion.is_prompt else budget.TOOL_CALL
    message = budget.Message(min(limit, budget.REPLY - text.units(reply.context)))
    given = _fill(message, groups)
    if given and (left_out := occasion.left_out + sum(map(len, groups)) - len(given)):
        message.add(f"{left_out:,} more: use the recall tool or `hindmark search`.")
    told.tell(reply, occasion.workspace, "\n".join(hint.reason for hint in given), message)


def gather(occasion: Occasion) -> dict[str, list[Hint]]:
    """Return what each source finds, by its setting. One that fails costs its own hints alone."""
    found = {}
    for source in SOURCES:
        applies = source.at_prompts if occasion.is_prompt else source.at_tools
        if applies and occasion.workspace.settings[source.setting]:
            try:
                found[source.setting] = resolve_name(source.function)(occasion)
                occasion.subjects.update(hint.subject for hint in found[source.setting])
            except Exception as error:
                _recover(occasion, error)
    occasion.close()
    return found


def _recover(occasion: Occasion, error: Exception) -> None:
    """Leave a broken or busy index to catch-up, and log any other failure."""
    if indexes.is_broken(error):
        occasion.close()
        indexes.discard(indexes.IN_A_HOOK)
    elif not database.is_busy(error):
        faults.log("hints", error)
        return
    occasion.is_behind = True


def _unheard(groups: list[list[Hint]], known: set[str]) -> list[list[Hint]]:
    """Drop the hints that were given before, and all but the first about each subject."""
    first: dict[str, Hint] = {}
    for hint in (hint for group in groups for hint in group if hint.item not in known):
        first.setdefault(hint.subject or hint.item, hint)
    return [[hint for hint in group if hint in first.values()] for group in groups]


def _fill(message: budget.Message, groups: list[list[Hint]]) -> list[Hint]:
    """Put as many hints as fit into a message, in full where room is left, and return them.

    Each source's best goes in before any source's second, so that no kind crowds out another.
    """
    in_turn = sorted((pair for group in groups for pair in enumerate(group)), key=lambda p: p[0])
    lines = {}
    for _, hint in in_turn:
        if message.spend(brief := budget.inert(hint.brief or hint.line), _COUNT_ROOM):
            lines[hint] = brief
    for hint, brief in lines.items():
        extra = text.units(whole := budget.inert(hint.line)) - text.units(brief)
        if extra + _COUNT_ROOM <= message.room:
            message.room -= extra
            lines[hint] = whole
    given = [hint for group in groups for hint in group if hint in lines]
    message.lines = [lines[hint] for hint in given]
    message.told = [item for hint in given for item in (hint.item, *hint.also)]
    return given
