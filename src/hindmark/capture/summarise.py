"""Keeping sessions' states up to date with their steps."""

from __future__ import annotations

from hindmark.capture import state, turns
from hindmark.memory import sessions, states, steps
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
    with journal.transaction():
        states.replace(journal, session.id, inferred)
        # The count from before the reading: a step that arrived since leaves it behind again.
        sessions.update(journal, session.id, summarised=session.changes)
