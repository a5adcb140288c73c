"""What each session has been told, and why."""

from __future__ import annotations

from hindmark import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindmark.context.budget import Message
    from hindmark.store.journal import Journal


def items(journal: Journal, session: str | None) -> set[str]:
    return set(journal.column("SELECT item FROM told WHERE session = ?", session))


def mark(journal: Journal, session: str, known: list[str]) -> None:
    """Call inside a transaction."""
    journal.run_many("INSERT OR IGNORE INTO told VALUES (?, ?)", [(session, k) for k in known])


def note(journal: Journal, session: str, reason: str, message: Message) -> None:
    if message.framed():
        with journal.transaction():
            mark(journal, session, message.told)
            journal.run(
                "INSERT INTO injections VALUES (?, ?, ?, ?)",
                session,
                clock.now(),
                reason,
                message.framed(),
            )


def reset(journal: Journal, session: str) -> None:
    """Compaction drops what was said, which makes it new again."""
    with journal.transaction():
        journal.run("DELETE FROM told WHERE session = ?", session)
