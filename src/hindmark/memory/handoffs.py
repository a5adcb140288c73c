"""Handoffs: a thread's three lines, as one clone left them for another."""

from __future__ import annotations

from hindmark import ids
from hindmark.memory import relations
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.store import database
from hindmark.store.events import Event
from hindmark.store.journal import Journal


def subject(thread_id: str) -> str:
    return "h-" + ids.digest(thread_id)


def draft(workspace: Workspace, thread: Thread, lines: list[list[str]]) -> Event:
    """Return an unstored handoff event, whose lines are each a label and its text."""
    event = workspace.event("handoff", subject(thread.id), thread.id, {"lines": lines})
    event["session"] = None
    return event


def latest_pulled(journal: Journal, thread: Thread) -> Event | None:
    """Return the newest handoff that another clone left for a thread, under any of its ids."""
    subjects = [subject(name) for name in relations.linked(journal, thread.id)]
    found = journal.select(
        f"subject IN ({database.marks(subjects)}) AND kind = 'handoff'"
        " AND json_extract(line, '$.data.pulled') ORDER BY clock DESC LIMIT 1",
        *subjects,
    )
    return found[0] if found else None
