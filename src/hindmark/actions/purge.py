"""Purging: write a marker, then erase all that the markers name.

The marker comes first and stays for ever. It keeps the same text from being read in again, and
lets catch-up finish a purge that was interrupted.
"""

from __future__ import annotations

import glob
import os
from dataclasses import dataclass
from functools import partial

from hindmark import ids, paths, text
from hindmark.actions import background, purge_bank, purge_logs, remember, snapshots
from hindmark.capture import summarise
from hindmark.clients import replay
from hindmark.errors import HindmarkError
from hindmark.memory import meaning, memories, sessions, steps
from hindmark.memory.workspace import Workspace
from hindmark.recall import cues, shelving
from hindmark.sharing import markers
from hindmark.store import erasure, ledger, mirror
from hindmark.store import index as indexes
from hindmark.store import project as projects
from hindmark.store.archive import Archive
from hindmark.store.journal import Journal
from hindmark.store.matching import Needle
from hindmark.store.snapshots import Shelf

WAIT_FOR_CATCH_UP = 600


@dataclass(frozen=True)
class Target:
    session: str
    folder: str | None  # of its project; none if that has been deleted


def find_session(workspace: Workspace, prefix: str) -> Target:
    """In this project, or else in any that the archive knows."""
    prefix = text.storable(prefix).strip()
    found = {s.id: workspace.project.id for s in sessions.starting_with(workspace.journal, prefix)}
    with Archive() as archive:
        found = found or archive.sessions_starting(prefix)
        cursors = [c for c in archive.cursors().values() if c.session.startswith(prefix)]
        folders = {row["id"]: row["folder"] for row in archive.projects()}
    found = found or {cursor.session: cursor.project or "" for cursor in cursors}
    if not (found and prefix):
        raise HindmarkError(
            f"no session has the id {prefix!r}, nor has any memory, step or snapshot",
            "`hindmark search` shows ids",
        )
    if len(found) > 1 and prefix not in found:
        raise remember.ambiguous(prefix, list(found))
    session = min(found, key=len)
    if found[session] == workspace.project.id:
        return Target(session, workspace.project.root)
    # Where a deleted project's transcripts were read again, its folder has a store of its own.
    folder = folders.get(found[session])
    return Target(session, folder if folder and projects.locate(folder).exists else None)


def made_in(workspace: Workspace, session: str) -> list[memories.Memory]:
    return memories.everywhere(workspace, "session = ?", session)


def session(workspace: Workspace, session_id: str) -> list[str]:
    """Purge a session and the memories made in it. Gives the files that may still hold its text."""
    with background.lock(workspace.project, WAIT_FOR_CATCH_UP), Archive() as archive:
        doomed = [memory.id for memory in made_in(workspace, session_id)]
        needles = [
            needle
            for place in workspace.with_user()
            for memory_id in doomed
            for needle in purge_logs.wordings(place.journal, memory_id)
        ]
        in_bank = purge_logs.erase(workspace, archive, set(doomed), needles)
        sources = _sources_of(archive, session_id)
        folder = snapshots.folder_of(workspace)
        written = _snapshots_of(workspace, session_id, folder)
        live = [
            os.path.join(folder, path)
            for one in Shelf(workspace.project)
            for path, file in one.files.items()
            if file.content in written
        ]
        for place in workspace.with_user():
            own = steps.of_session(place.journal, session_id)
            with place.journal.transaction():
                _keep_changes(place, session_id, doomed)
                # A fork's transcript repeats these steps and records under another session.
                named = {"sessions": [session_id], "subjects": doomed}
                markers.write(place, named | {"events": [step.id for step in own]})
                if place is workspace:
                    markers.write(place, {"sources": sources, "snapshots": written})
        finish(workspace, archive)
        transcripts = [c.path for c in archive.cursors().values() if c.session == session_id]
    named_in = Needle(session_id).is_in_file
    holding = [path for path in set_aside(workspace) if os.path.isdir(path) or named_in(path)]
    return [*filter(os.path.exists, dict.fromkeys(transcripts + live + in_bank)), *holding]


def _sources_of(archive: Archive, session: str) -> list[str]:
    """With those of its tool calls. What a fork only repeats is its parent's, and stays."""
    found = archive.sources(session)
    for cursor in archive.cursors().values():
        if cursor.session == session and not cursor.is_fork:
            read = replay.sources(cursor.client, session, cursor.path)
            found += read if archive.sessions_holding(set(read)) <= {session} else []
    return found


def set_aside(workspace: Workspace) -> list[str]:
    """Damaged databases and ledgers. They may hold what could not be salvaged, so they stay."""
    stores = (workspace.project.store, paths.data(), projects.of_user().store)
    return [path for store in stores for path in glob.glob(glob.escape(store) + "/*.damaged-*")]


def is_owed_to_remote(workspace: Workspace) -> bool:
    return markers.is_any_unsent(workspace.journal)


def _snapshots_of(workspace: Workspace, session: str, folder: str) -> list[str]:
    """The contents that name a session, and each later version of a file that it wrote."""
    shelf = Shelf(workspace.project)
    written: dict[str, int] = {}
    for step in reversed(steps.of_session(workspace.journal, session)):
        for path in (*step.paths("edited"), *step.paths("created")):
            full = os.path.realpath(os.path.join(workspace.project.root, path))
            name = os.path.relpath(full, os.path.realpath(folder)).replace(os.sep, "/")
            written[name] = step.event["clock"]
    versions = [(one.clock, *entry) for one in shelf for entry in one.files.items()]
    later = {file.content for at, path, file in versions if at >= written.get(path, at + 1)}
    earlier = {file.content for at, path, file in versions if at < written.get(path, at + 1)}
    return sorted((later - earlier) | {name for name, said in shelf.contents() if session in said})


def _keep_changes(place: Workspace, session_id: str, doomed: list[str]) -> None:
    """A branch that the session saw first, or a todo that it closed, is not the session's own."""
    journal = place.journal
    for event in journal.select("session = ? AND subject IS NOT NULL", session_id):
        if event["subject"] not in doomed and event["data"].get("replaced_by") not in doomed:
            ref = journal.value("SELECT ref FROM events WHERE id = ?", event["id"])
            event["id"], event["session"] = "e-" + ids.random_id(), None
            journal.add(event, ref)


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
        ledger.seal(place.project, journal)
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
        shelving.remove_everywhere(index, name)
    purge_logs.scrub_index(index)


def _from_journal(journal: Journal, quoting: set[str]) -> None:
    """The events went when the marker came. This is what was kept about them, or quoted them."""
    with journal.transaction():
        # A briefing does not say which sessions, goals and handoffs it quotes.
        journal.run(
            "UPDATE injections SET text = ? WHERE reason LIKE 'briefing%'", purge_logs.ERASED
        )
        for table in ("told", "injections", "calls"):
            journal.run(f"DELETE FROM {table} WHERE session IN purged")
        journal.run("DELETE FROM sessions WHERE id IN purged")
        _from_injections(journal, quoting)
        meaning.refresh(journal)
        cues.sweep(journal)
        purge_bank.from_notes(journal)
    summarise.catch_up(journal)


def _from_injections(journal: Journal, purged: set[str]) -> bool:
    """Hints give the id of what they quote."""
    short, erased = {ids.short(name) for name in purged}, False
    for number, said in journal.rows("SELECT rowid, reason || ' ' || text FROM injections"):
        if not short.isdisjoint(word.strip("(),:;") for word in said.split()):
            purge_logs.blank_injection(journal, number)
            erased = True
    return erased


def from_other_journals(archive: Archive, purged: set[str], but: list[str]) -> None:
    """A hint may have carried the text into another project's log."""
    for row in archive.projects():
        other = projects.Project(row["folder"], row["store"])
        if other.store not in but and other.exists:
            with Journal(other) as journal:
                with journal.transaction():
                    erased = _from_injections(journal, purged)
                if erased:
                    erasure.scrub(journal)
