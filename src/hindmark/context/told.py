"""What each session has been told, and why."""

from __future__ import annotations

import sqlite3

from hindmark import clock
from hindmark.context.budget import Message
from hindmark.store.journal import Journal

_COMPACTED = "compacted:"


def items(journal: Journal, session: str | None) -> set[str]:
    return set(journal.column("SELECT item FROM told WHERE session = ?", session))


def mark(journal: Journal, session: str, known: list[str]) -> None:
    """Call inside a transaction."""
    journal.run_many("INSERT OR IGNORE INTO told VALUES (?, ?)", [(session, k) for k in known])


def note(journal: Journal, session: str, reason: str, message: Message) -> None:
    if message.framed():
        with journal.transaction():
            mark(journal, session, message.told)
            log(journal, session, reason, message.framed())


def log(journal: Journal, session: str, reason: str, said: str) -> None:
    """Call inside a transaction."""
    journal.run("INSERT INTO injections VALUES (?, ?, ?, ?)", session, clock.now(), reason, said)


def reset(journal: Journal, session: str) -> None:
    """Compaction drops what was said, which makes it new again."""
    with journal.transaction():
        journal.run("DELETE FROM told WHERE session = ?", session)
        mark(journal, session, [f"{_COMPACTED}{clock.now()}"])


def compacted_at(known: set[str]) -> int:
    """Given a session's `items`, when it last lost its context. Zero if it never has."""
    times = (item.removeprefix(_COMPACTED) for item in known if item.startswith(_COMPACTED))
    return max(map(int, times), default=0)


def briefings(journal: Journal, session: str) -> str:
    query = "SELECT text FROM injections WHERE session = ? AND reason LIKE 'briefing at %'"
    return "\n".join(journal.column(query, session))


def blank_briefings(journal: Journal, placeholder: str) -> None:
    """Replace the text of every logged briefing. Call inside a transaction."""
    journal.run("UPDATE injections SET text = ? WHERE reason LIKE 'briefing%'", placeholder)


def history(journal: Journal, session: str) -> list[sqlite3.Row]:
    """The time, reason and text of each injection, in order."""
    return journal.rows("SELECT * FROM injections WHERE session = ? ORDER BY time", session)
