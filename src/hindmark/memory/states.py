"""Each session's state on each thread, kept ready so that a hook only has to look it up."""

from __future__ import annotations

from typing import NotRequired, TypedDict

from hindmark import clock, jsontext
from hindmark.jsontext import Json
from hindmark.memory import sessions
from hindmark.store.journal import Journal

_QUIET = 10 * clock.MINUTE


class Exchange(TypedDict):
    asked: str
    outcome: str
    reply: NotRequired[str]  # the short prompt that carried the request on


class State(TypedDict):
    sessions: list[str]  # this one, then those whose work it carried on
    worktree: str
    time: int
    clock: int
    weight: int
    plan: str
    topic: str
    request: Exchange | None  # the last real one
    afterwards: Exchange | None  # the last chore or question, if it came later
    earlier: list[Exchange]
    between: list[Exchange]  # those two
    ending: str  # done (by its own account), answered, cut or interrupted
    red: list[Json]
    green: list[Json]
    edited: list[str]  # latest first
    edited_at: int
    committed_at: int
    tasks: list[str]
    remaining: list[str]
    question: str
    offer: str
    doubts: list[str]


# How much a session did: only greetings, only chores, only questions, or real work.
IDLE, CHORES, TALK, WORK = 0, 1, 2, 3


def ending(journal: Journal, state: State) -> str:
    """Return how a session's last turn ended, or nothing while it may still be under way."""
    session = sessions.get(journal, state["sessions"][0])
    is_recent = clock.now() - state["time"] < _QUIET  # all that a transcript can tell
    may_go_on = session.is_running if session and session.client else is_recent
    return "" if may_go_on and state["ending"] == "cut" else state["ending"]


def replace(journal: Journal, session: str, states: dict[str, State]) -> None:
    journal.run("DELETE FROM states WHERE session = ?", session)
    for thread, state in states.items():
        journal.run(
            "INSERT INTO states VALUES (?, ?, ?, ?, ?, ?, ?)",
            session,
            thread,
            state["worktree"],
            state["time"],
            state["clock"],
            state["weight"],
            jsontext.dumps(state),
        )


def _select(journal: Journal, condition: str, *values: object, limit: int) -> list[State]:
    query = f"SELECT state FROM states WHERE {condition} ORDER BY clock DESC LIMIT ?"
    return [jsontext.loads(state) for state in journal.column(query, *values, limit)]


def get(journal: Journal, session: str | None, thread: str) -> State | None:
    found = _select(journal, "session = ? AND thread = ?", session, thread, limit=1)
    return found[0] if found else None


def latest(journal: Journal, thread: str, limit: int, weight: int = IDLE) -> list[State]:
    return _select(journal, "thread = ? AND weight >= ?", thread, weight, limit=limit)


def last_work_before(journal: Journal, thread: str, moment: int) -> State | None:
    found = _select(
        journal, "thread = ? AND weight = ? AND clock < ?", thread, WORK, moment, limit=1
    )
    return found[0] if found else None


def of_latest_sessions(journal: Journal, limit: int) -> list[tuple[str, State]]:
    """Return the states of the last few sessions, each with its thread, newest first."""
    latest = "SELECT id FROM sessions ORDER BY time DESC LIMIT ?"
    query = f"SELECT thread, state FROM states WHERE session IN ({latest}) ORDER BY clock DESC"
    return [(thread, jsontext.loads(state)) for thread, state in journal.rows(query, limit)]


def of_session(journal: Journal, session: str) -> list[State]:
    return _select(journal, "session = ?", session, limit=-1)


def last_steps(journal: Journal, least_weight: int) -> list[tuple[str, int]]:
    """Return each session that did at least so much, with the clock of its last step, newest first."""
    query = (
        "SELECT session, max(clock) FROM states GROUP BY 1 HAVING max(weight) >= ? ORDER BY 2 DESC"
    )
    return [(row[0], row[1]) for row in journal.rows(query, least_weight)]
