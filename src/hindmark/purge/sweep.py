"""The second half of every purge: erasing, from each store, all that the markers name.

The marker comes first and stays for ever. It keeps the same text from being read in again, and
lets catch-up finish a purge that was interrupted.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial

from hindmark import ids
from hindmark.capture import summarise
from hindmark.context import told
from hindmark.guards.rules import switches
from hindmark.memory import projection, purge_markers
from hindmark.memory.workspace import Workspace
from hindmark.purge import bank, logs, places
from hindmark.search import writer
from hindmark.store import erasure, events, mirror, sealing, tables
from hindmark.store import index as indexes
from hindmark.store.archive import Archive
from hindmark.store.events import Event
from hindmark.store.journal import Journal

WAIT_FOR_CATCH_UP = 600


@dataclass
class Outcome:
    remaining: list[str]  # files that still hold the text, and are not Hindmark's to change
    set_aside: list[str]  # damaged stores, which may hold it
    is_owed_to_remote: bool
    counts: dict[str, int] = field(default_factory=dict)  # of what went, by sort
    other_projects: list[str] = field(default_factory=list)  # whose memory holds it too


def finish(workspace: Workspace, archive: Archive) -> None:
    """Erase what any marker names. The caller holds catch-up's lock."""
    for place in workspace.with_user():
        if not erasure.is_pending(place.journal):
            continue
        journal, purged = place.journal, erasure.names(place.journal)
        erasure.from_spool(place.project, purged)
        quoting = purged | erasure.note_thinned(journal, archive.sessions_holding(purged))
        archive.purge(list(purged))
        erasure.scrub(archive)
        indexes.using(partial(_from_index, place.project.id, quoting))
        from_other_journals(archive, quoting, but=[place.project.store])
        _from_journal(journal, quoting)
        switches.drop(place.project, purged)
        sealing.seal(place.project, journal)
        erasure.from_ledger(place.project, journal, purged)
        with mirror.lock(place.project, WAIT_FOR_CATCH_UP):
            mirror.discard(place.project)
        erasure.scrub(journal)
        erasure.note_finished(journal, purged)


def _from_index(project_id: str, names: set[str], index: indexes.Index) -> None:
    """Remove the named documents from the index."""
    # What is left of a session is indexed again by the next search or catch-up.
    for document in index.sessions():
        if document.name in names:
            for project in {project_id, document.project}:
                index.move_cursor(f"sessions of {project}", None)
    for name in names & index.names():
        writer.remove_everywhere(index, name)
    logs.scrub_index(index)


def _from_journal(journal: Journal, quoting: set[str]) -> None:
    """Erase what the journal kept about the purged events, or quoted from them."""
    with journal.transaction():
        # A briefing does not say which sessions, goals and handoffs it quotes.
        told.blank_briefings(journal, erasure.ERASED)
        tables.delete_purged(journal, tables.JOURNAL)
        _from_logs(journal, quoting)
        projection.refresh(journal)
        tables.delete_about_gone_memories(journal)
        bank.from_notes(journal)
    summarise.refresh_states(journal)


def _from_logs(journal: Journal, purged: set[str]) -> bool:
    """Blank each logged hint that gives the id of a purged thing. Return whether there was one."""
    short, before = {ids.short(name) for name in purged}, journal.total_changes()

    def names_one(text: str) -> bool:
        return not short.isdisjoint(word.strip("(),:;") for word in text.split())

    erasure.from_tables(journal, tables.logs(), names_one)
    return journal.total_changes() != before


def from_other_journals(archive: Archive, purged: set[str], but: list[str]) -> None:
    """Blank the hints in other projects' logs that quoted something purged."""
    for other in places.registered(archive):
        if other.store not in but:
            with Journal(other) as journal:
                with journal.transaction():
                    erased = _from_logs(journal, purged)
                if erased:
                    erasure.scrub(journal)


def store_anew(journal: Journal, event: Event) -> None:
    """Keep a changed copy of an event under a new id, which the marker for the old one spares."""
    ref = journal.ref_of(event["id"])
    journal.add({**event, "id": "e-" + ids.random_id()}, ref or events.TRACE)


def outcome(workspace: Workspace, remaining: list[str]) -> Outcome:
    """Return what a finished purge could not reach, given the files that still hold its text."""
    is_owed = purge_markers.is_any_unsent(workspace.journal)
    return Outcome(list(dict.fromkeys(remaining)), places.set_aside(workspace), is_owed)
