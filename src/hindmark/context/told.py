"""What each session has been told, and why."""

from __future__ import annotations

import sqlite3

from hindmark import clock
from hindmark.clients.activity import Reply
from hindmark.context.budget import Message
from hindmark.memory.workspace import Workspace
from hindmark.store.database import marks
from hindmark.store.journal import Journal

_COMPACTED = "compacted:"


def items(journal: Journal, session: str | None) -> set[str]:
    """Return the names of all that a session has been told."""
    return set(journal.column("SELECT item FROM told WHERE session = ?", session))


def lately(journal: Journal, wanted: list[str], sessions: int) -> dict[str, list[str]]:
    """Return which of some items each of the last so many sessions has, if any, latest first."""
    found: dict[str, list[str]] = {}
    for session, item in journal.rows(
        "SELECT session, item FROM (SELECT id, time FROM sessions ORDER BY time DESC LIMIT ?)"
        f" CROSS JOIN told ON session = id AND item IN ({marks(wanted)}) ORDER BY time DESC",
        *(sessions, *wanted),
    ):
        found.setdefault(session, []).append(item)
    return found


def mark(journal: Journal, session: str, known: list[str]) -> None:
    """Record that a session knows these items. Call inside a transaction."""
    journal.run_many("INSERT OR IGNORE INTO told VALUES (?, ?)", [(session, k) for k in known])


def unmark(journal: Journal, session: str, unknown: list[str]) -> None:
    """Record that a session does not know these items after all. Call inside a transaction."""
    query = "DELETE FROM told WHERE session = ? AND item = ?"
    journal.run_many(query, [(session, item) for item in unknown])


def tell(reply: Reply, workspace: Workspace, reason: str, message: Message) -> None:
    """Add a message to a reply. It counts as told only once the reply has been delivered."""
    journal, session, said = workspace.journal, workspace.session or "", message.framed()

    def note() -> None:
        mark(journal, session, message.told)
        log(journal, session, reason, said)

    if said:
        reply.context = "\n".join(filter(None, (reply.context, said)))
        reply.told += message.told
        reply.once_delivered.append(note)


def log(journal: Journal, session: str, reason: str, said: str) -> None:
    """Record what a session was told and why, for `explain`. Call inside a transaction."""
    journal.run("INSERT INTO injections VALUES (?, ?, ?, ?)", session, clock.now(), reason, said)


def reset(journal: Journal, session: str) -> None:
    """Forget what a session was told, since compaction has dropped it."""
    with journal.transaction():
        journal.run("DELETE FROM told WHERE session = ?", session)
        mark(journal, session, [f"{_COMPACTED}{clock.now()}"])


def compacted_at(known: set[str]) -> int:
    """Given a session's `items`, when it last lost its context. Zero if it never has."""
    times = (item.removeprefix(_COMPACTED) for item in known if item.startswith(_COMPACTED))
    return max(map(int, times), default=0)


def briefings(journal: Journal, session: str) -> str:
    """Return the text of every briefing that a session was given."""
    query = "SELECT text FROM injections WHERE session = ? AND reason LIKE 'briefing at %'"
    return "\n".join(journal.column(query, session))


def blank_briefings(journal: Journal, placeholder: str) -> None:
    """Replace the text of every logged briefing. Call inside a transaction."""
    journal.run("UPDATE injections SET text = ? WHERE reason LIKE 'briefing%'", placeholder)


def history(journal: Journal, session: str) -> list[sqlite3.Row]:
    """The time, reason and text of each injection, in order."""
    return journal.rows("SELECT * FROM injections WHERE session = ? ORDER BY time", session)


def verdicts(journal: Journal, start: str) -> list[sqlite3.Row]:
    """Return the injections of all sessions whose reason starts so, newest first."""
    return journal.rows(
        "SELECT * FROM injections WHERE instr(reason, ?) = 1 ORDER BY time DESC", start
    )
