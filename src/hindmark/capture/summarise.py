"""Keeping sessions' states up to date with their steps."""

from __future__ import annotations

from hindmark.capture import state, turns
from hindmark.memory import readings, sessions, states, steps
from hindmark.store.journal import Journal


def refresh_states(journal: Journal, limit: int = -1) -> None:
    for session in reversed(sessions.behind(journal, "summarised", limit)):
        _summarise(journal, session)


def _summarise(journal: Journal, session: sessions.Session) -> None:
    grouped = turns.by_thread(turns.split(steps.made_here(journal, session.id)))
    inferred = {
        thread: state.infer(
            session.id, own, thread, states.get(journal, session.predecessor, thread)
        )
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
