"""The second half of every purge: erasing, from each store, all that the markers name.

The marker comes first and stays for ever. It keeps the same text from being read in again, and
lets catch-up finish a purge that was interrupted.
"""

from __future__ import annotations

from functools import partial

from hindmark import ids
from hindmark.capture import summarise
from hindmark.dead_ends import cues
from hindmark.memory import projection, purge_markers
from hindmark.memory.workspace import Workspace
from hindmark.purge import bank, logs, places
from hindmark.search import writer
from hindmark.store import erasure, events, mirror, sealing
from hindmark.store import index as indexes
from hindmark.store.archive import Archive
from hindmark.store.events import Event
from hindmark.store.journal import Journal

WAIT_FOR_CATCH_UP = 600


def finish(workspace: Workspace, archive: Archive) -> None:
    """Erase what any marker names. The caller holds catch-up's lock."""
    for place in workspace.with_user():
        if not erasure.is_pending(place.journal):
            continue
        journal, purged = place.journal, erasure.names(place.journal)
        erasure.from_spool(place.project, purged)
        with journal.transaction():
            losing = [(session,) for session in archive.sessions_holding(purged)]
            journal.run_many("INSERT OR IGNORE INTO thinned VALUES (?)", losing)
        quoting = purged.union(journal.column("SELECT session FROM thinned"))
        archive.purge(list(purged))
        erasure.scrub(archive)
        indexes.using(partial(_from_index, place.project.id, quoting))
        from_other_journals(archive, quoting, but=[place.project.store])
        _from_journal(journal, quoting)
        sealing.seal(place.project, journal)
        erasure.from_ledger(place.project, journal, purged)
        with mirror.lock(place.project, WAIT_FOR_CATCH_UP):
            mirror.discard(place.project)
        erasure.scrub(journal)
        with journal.transaction():
            journal.run("DELETE FROM thinned")
            journal.put("erased", len(purged))


def _from_index(project_id: str, names: set[str], index: indexes.Index) -> None:
    """What is left of a session is indexed again by the next search or catch-up."""
    for document in index.documents("kind = 'session'"):
        if document.name in names:
            for project in {project_id, document.project}:
                index.move_cursor(f"sessions of {project}", None)
    for name in names.intersection(index.column("SELECT name FROM documents")):
        writer.remove_everywhere(index, name)
    logs.scrub_index(index)


def _from_journal(journal: Journal, quoting: set[str]) -> None:
    """The events went when the marker came. This is what was kept about them, or quoted them."""
    with journal.transaction():
        # A briefing does not say which sessions, goals and handoffs it quotes.
        journal.run("UPDATE injections SET text = ? WHERE reason LIKE 'briefing%'", logs.ERASED)
        for table in ("told", "injections", "calls"):
            journal.run(f"DELETE FROM {table} WHERE session IN purged")
        journal.run("DELETE FROM sessions WHERE id IN purged")
        _from_injections(journal, quoting)
        projection.refresh(journal)
        cues.sweep(journal)
        bank.from_notes(journal)
    summarise.catch_up(journal)


def _from_injections(journal: Journal, purged: set[str]) -> bool:
    """Hints give the id of what they quote."""
    short, erased = {ids.short(name) for name in purged}, False
    for number, said in journal.rows("SELECT rowid, reason || ' ' || text FROM injections"):
        if not short.isdisjoint(word.strip("(),:;") for word in said.split()):
            logs.blank_injection(journal, number)
            erased = True
    return erased


def from_other_journals(archive: Archive, purged: set[str], but: list[str]) -> None:
    """A hint may have carried the text into another project's log."""
    for other in places.registered(archive):
        if other.store not in but:
            with Journal(other) as journal:
                with journal.transaction():
                    erased = _from_injections(journal, purged)
                if erased:
                    erasure.scrub(journal)


def store_anew(journal: Journal, event: Event) -> None:
    """Keep a changed copy of an event under a new id, which the marker for the old one spares."""
    ref = journal.value("SELECT ref FROM events WHERE id = ?", event["id"])
    journal.add({**event, "id": "e-" + ids.random_id()}, ref or events.TRACE)


def is_owed_to_remote(workspace: Workspace) -> bool:
    return purge_markers.is_any_unsent(workspace.journal)
