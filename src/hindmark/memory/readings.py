"""How far a model has read each session, and its account of it. These are private events."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from hindmark.jsontext import as_text
from hindmark.memory import sessions, states
from hindmark.memory.workspace import Workspace
from hindmark.store import events
from hindmark.store.journal import Journal

KIND = "reading"


@dataclass(frozen=True)
class Reading:
    until: int  # the time of the last words that were read
    through: int = 0  # the clock of the session's last step, if it was read to its end
    topic: str = ""
    outcome: str = ""
    next: str = ""

    def covers(self, last_step: int) -> bool:
        """Return whether the session, whose last step has this clock, is as it was read."""
        return last_step <= self.through + 1  # a step that is mined later follows its source by 1


def store(workspace: Workspace, session: str, reading: Reading) -> None:
    """Record a reading, and have the session's state worked out again."""
    with workspace.journal.transaction():
        event = workspace.event(KIND, None, None, asdict(reading))
        event.update({"session": session, "origin": "mined"})
        workspace.store(event, events.TRACE)
        sessions.update(workspace.journal, session, summarised=0)


def event_ids(journal: Journal, session: str) -> list[str]:
    return journal.column("SELECT id FROM events WHERE session = ? AND +kind = ?", session, KIND)


def latest(journal: Journal, session: str) -> Reading | None:
    """Return the last reading of a session, if it has had one."""
    for event in journal.select(
        "session = ? AND +kind = ? ORDER BY clock DESC LIMIT 1", session, KIND
    ):
        data = event["data"]
        until, through = (
            n if type(n := data.get(key)) is int else 0 for key in ("until", "through")
        )
        return Reading(
            until, through, *(as_text(data.get(k)) for k in ("topic", "outcome", "next"))
        )
    return None


def unread_sessions(
    journal: Journal, least_weight: int = 0, again: bool = False
) -> dict[str, bool]:
    """Return the sessions that have changed since any reading, newest first, and if each had one."""
    query = (
        "SELECT session, json_extract(line, '$.data.through'), max(clock) FROM events"
        " WHERE kind = ? GROUP BY +session"
    )
    read = {
        row[0]: Reading(0, row[1] if type(row[1]) is int else 0)
        for row in journal.rows(query, KIND)
    }
    return {
        session: session in read
        for session, last_step in states.last_steps(journal, least_weight)
        if again or not (session in read and read[session].covers(last_step))
    }
