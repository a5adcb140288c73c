"""Keeping sessions' states up to date with their steps."""

from __future__ import annotations

from hindmark.capture import requests, state, turns
from hindmark.memory import readings, sessions, states, steps
from hindmark.store import meta
from hindmark.store.journal import Journal


def refresh_states(journal: Journal, limit: int = -1) -> None:
    if limit < 0 and journal.get(meta.STATES_INFERRED) != state.RULES:
        with journal.transaction():
            sessions.outdate_states(journal)
            journal.put(meta.STATES_INFERRED, state.RULES)
    for session in reversed(sessions.behind(journal, "summarised", limit)):
        _summarise(journal, session)


def _summarise(journal: Journal, session: sessions.Session) -> None:
    grouped = turns.by_thread(turns.split(steps.made_here(journal, session.id)))
    inferred = {
        thread: state.infer(session.id, own, thread, _carried_on(journal, session, own, thread))
        for thread, own in grouped.items()
    }
    if inferred and (reading := readings.latest(journal, session.id)):
        last = max(inferred.values(), key=lambda one: one["clock"])
        if reading.covers(last["clock"]) and len(inferred) == 1:  # it tells of the whole session
            _reword(last, reading)
    with journal.transaction():
        states.replace(journal, session.id, inferred)
        # The count from before the reading: a step that arrived since leaves it behind again.
        sessions.update(journal, session.id, summarised=session.changes)


def _reword(inferred: states.State, reading: readings.Reading) -> None:
    """Use a model's words for a session. Tests, commits and files stay as they were recorded."""
    inferred["topic"] = reading.topic or inferred["topic"]
    if reading.outcome and inferred["request"]:
        inferred["request"] = {"asked": inferred["request"]["asked"], "outcome": reading.outcome}
        inferred["afterwards"] = None
    if reading.next:
        inferred["remaining"] = [reading.next]


def _carried_on(
    journal: Journal, session: sessions.Session, own: list[turns.Turn], thread: str
) -> states.State | None:
    """Return the state that an opening "carry on" refers to: after `/clear`, or in a new session."""
    if session.predecessor or own[0].kind != requests.BARE or not own[0].prompt:
        return states.get(journal, session.predecessor, thread)
    earlier = states.last_work_before(journal, thread, own[0].steps[0].event["clock"])
    if earlier is None or session.id in earlier["sessions"]:
        return None
    was_told_of_more = session.thread == thread and (
        earlier["tasks"] or earlier["remaining"] or earlier["question"] or earlier["red"]
    )
    edited = {path for step in own[0].steps for path in turns.edits(step)}
    return earlier if was_told_of_more or not edited.isdisjoint(earlier["edited"]) else None
