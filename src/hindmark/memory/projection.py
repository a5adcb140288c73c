"""Bringing the journal's tables of meaning up to date with its events."""

from __future__ import annotations

from hindmark.memory import fold
from hindmark.store import meta, tables
from hindmark.store.journal import Journal


def refresh(journal: Journal) -> None:
    """Read again each subject that has a new event. Call inside a transaction.

    A subject is always read from its whole history, so the order of arrival cannot matter.
    """
    done = journal.get(meta.INTERPRETED)
    if done is None:
        tables.empty_derived(journal)
        for key in meta.KEYS:
            if key.derived is tables.FROM_EVENTS:
                journal.remove_all(key.name)
    newest = journal.last_seq()
    if done is not None and newest <= done:
        return
    changed = journal.rows(
        "SELECT DISTINCT subject, iif(kind = 'step', session, NULL) FROM events"
        " WHERE seq > ? AND kind != ''",
        done or 0,
    )
    for subject, session in changed:
        if session:
            journal.run(
                "INSERT INTO sessions (id, changes) VALUES (?, 1)"
                " ON CONFLICT (id) DO UPDATE SET changes = changes + 1",
                session,
            )
        elif subject:
            fold.interpret(journal, subject)
    journal.put(meta.INTERPRETED, newest)


def discard(journal: Journal) -> None:
    """Work everything out again from the events, and have transcripts read again."""
    with journal.transaction():
        journal.remove(meta.INTERPRETED)
        journal.remove(meta.IDENTITY)
        refresh(journal)


def drop_mirrored(journal: Journal, memory_id: str) -> None:
    """Undo what the bank's files said of a memory. Store its next event in the same transaction."""
    journal.drop_mirrored(memory_id)
    journal.run("DELETE FROM memories WHERE id = ?", memory_id)
