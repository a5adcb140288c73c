"""What the model is told at the start of a session."""

from __future__ import annotations

from dataclasses import dataclass

from hindmark import ids, text
from hindmark.bank.summary import Summary
from hindmark.briefing import grew_from, handoff, news, selection, state_file, three_lines
from hindmark.briefing import situation as situations
from hindmark.capture import requests
from hindmark.context import budget
from hindmark.language import words
from hindmark.memory import kinds, memories
from hindmark.memory.memories import Filter
from hindmark.memory.states import TALK, State
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace

_THREE_LINES_ROOM = {1: 1_100, 2: 1_600}
_NOTICE_ROOM = 700
_TIMELINE_ROOM = 700


@dataclass
class Briefing:
    message: budget.Message
    three_lines: list[str]  # as the user sees them
    lead: State | None
    asked: list[str]  # about unclear landings


def compose(
    workspace: Workspace,
    thread: Thread,
    depth: int,
    *,
    own: State | None = None,
    is_here: bool = True,
    told: frozenset[str] | set[str] = frozenset(),
    opening: str = "",
    without: str | None = None,
    bank: Summary | None = None,
) -> Briefing:
    """Compose a session's briefing on a thread.

    `own` is the session's own state, where it has one; `told` is what it already knows.
    A session in mid-turn needs no account of its own work, and names itself as `without`.
    """
    message = budget.Message(budget.BRIEFING[depth])
    if opening:
        message.add(budget.fit(budget.inert(opening), 120))
    situation = situations.survey(workspace, thread, own, is_here, without)
    lead = situation.lead.state if situation.lead else None
    lines = three_lines.compose(workspace, thread, situation)
    handed_off = [] if own or without else handoff.overrule(workspace, thread, lines, lead)
    bank = bank or Summary(workspace)
    from_file = (
        state_file.overrule(workspace, thread, bank, lines, situation.lead, bool(own))
        if is_here
        else state_file.overrule_from_git(workspace, thread, lines, situation.lead)
    )
    rendered = lines.render(min(message.room, _THREE_LINES_ROOM.get(depth, message.room)))
    skip, asked = set(told) | bank.to_omit, news.unclear(workspace.journal) if is_here else []
    _add_once(message, rendered, skip)
    if depth:
        _add_once(message, from_file.added, skip)
        _add_once(message, handed_off, skip)
        is_new = not (lead and lead["weight"] >= TALK)
        roots = grew_from.find(workspace, thread, is_here, without) if is_new else []
        _add_once(message, [root.render(workspace) for root in roots], skip)
        others = [three_lines.other_session(other).render(300) for other in situation.others]
        _add_once(message, others, skip)
        if depth > 1 and lead and len(rendered) > 1:
            _add_once(message, _timeline(lead, "\n".join(rendered)), skip)
        _add_once(message, news.landed(thread), skip)
        _add_once(message, asked, skip)
        message.add("")
        message.told += [memory.id for memory in lines.shown]
        selection.add(
            message,
            workspace,
            thread,
            kinds.where(lambda kind: kind.depth <= depth),
            skip=skip | set(message.told),
            focus=_focus(thread, lines, lead, from_file.focus, roots),
            with_suggestions=depth > 1,
        )
    return Briefing(message, from_file.for_person.render(_NOTICE_ROOM), lead, asked)


def prepare(workspace: Workspace, thread: Thread) -> None:
    """Ask git now what the next session's start would have to."""
    three_lines.compose(workspace, thread, situations.survey(workspace, thread, None, True, None))


def _add_once(message: budget.Message, lines: list[str], told: set[str]) -> None:
    item = "lines:" + ids.digest("\n".join(lines))
    if lines and item not in told:
        message.told.append(item)
        for line in lines:
            message.add(line)


def _timeline(state: State, three_lines_say: str) -> list[str]:
    doubts = (budget.inert(text.clip(doubt, 280)) for doubt in state["doubts"])
    lines = [f"In doubt: {doubt}" for doubt in doubts if doubt.rstrip(".") not in three_lines_say]
    labelled = [("In between", exchange) for exchange in state["between"]]
    labelled += [("Before that", exchange) for exchange in state["earlier"][::-1]]
    room = _TIMELINE_ROOM
    for label, exchange in labelled:
        line = f"{label}: {three_lines.brief_exchange(exchange, 340)}"
        if requests.classify(exchange["asked"]) != requests.CHORE and len(line) <= room:
            lines.append(line)
            room -= len(line)
    return [budget.inert(line) for line in lines]


def _focus(
    thread: Thread,
    lines: three_lines.ThreeLines,
    lead: State | None,
    from_file: str,
    roots: list[grew_from.Root],
) -> selection.Focus:
    """Return the work in hand. A branch that has no Phase yet has only its name to go by."""
    phase = " ".join(lines.lines[0].parts) if len(lines.lines) > 1 else ""
    goal = _named(thread) if phase in ("", "unknown") else phase
    states = [lead] if lead else [root.state for root in roots[:1]]
    files = [path for state in states for path in state["edited"]]
    sessions = [session for state in states for session in state["sessions"]]
    return selection.Focus(f"{goal} {from_file}", files, sessions)


def _named(thread: Thread) -> str:
    return "" if thread.is_trunk else " ".join(words.split(thread.name.rpartition("/")[2]))


def for_subagent(workspace: Workspace, thread: Thread) -> budget.Message:
    """Compose a subagent's briefing."""
    # Subagents get no session start, and need the rules rather than the state.
    message = budget.Message(budget.SUBAGENT)
    goals = memories.select(workspace.journal, Filter(live=True, made_on=thread, kinds=["goal"]), 1)
    goal = goals[0].text if goals else _named(thread)
    selection.add(
        message,
        workspace,
        thread,
        kinds.where(lambda kind: kind.scope == "project"),
        skip=Summary(workspace).to_omit,
        focus=selection.Focus(goal, sessions=[workspace.session or ""]),
    )
    return message if message.told else budget.Message(0)
