"""Purging a session, with the memories that were made in it."""

from __future__ import annotations

import os
from dataclasses import dataclass

from hindmark import paths, text
from hindmark.actions import remember
from hindmark.clients import replay
from hindmark.errors import HindmarkError
from hindmark.memory import memories, purge_markers, sessions, steps
from hindmark.memory.memories import Filter
from hindmark.memory.workspace import Workspace
from hindmark.purge import logs, places, sweep
from hindmark.purge.needles import wordings
from hindmark.snapshots import take
from hindmark.store import catch_up_lock, registry
from hindmark.store import project as projects
from hindmark.store.archive import Archive
from hindmark.store.journal import Journal
from hindmark.store.snapshots import Shelf


@dataclass(frozen=True)
class Target:
    session: str
    folder: str | None  # of its project; none if that has been deleted
    also_in: list[str]  # the folders of other projects in which it was resumed, or which it edited


def find(workspace: Workspace, prefix: str) -> Target:
    """Find a session by the start of its id, in this project or else in any that the archive knows."""
    prefix = text.storable(prefix).strip()
    found = {s.id: workspace.project.id for s in sessions.starting_with(workspace.journal, prefix)}
    with Archive() as archive:
        found = found or archive.sessions_starting(prefix)
        cursors = [c for c in archive.cursors() if c.session.startswith(prefix)]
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
    with Archive() as archive:
        others = {name: folders.get(name) for name in archive.holders(session) - {found[session]}}
        others |= _handed_to(archive, session, folders.get(found[session], workspace.project.root))
    also_in = [f for name, f in others.items() if f and registry.holds(projects.locate(f), name)]
    if found[session] == workspace.project.id:
        return Target(session, workspace.project.root, also_in)
    # Where a deleted project's transcripts were read again, its folder has a store of its own.
    folder = folders.get(found[session])
    return Target(session, folder if folder and projects.locate(folder).exists else None, also_in)


def _handed_to(archive: Archive, session: str, folder: str) -> dict[str, str]:
    """Return the folder of each project above or below this one that has the session, by its id."""
    found = {}
    for other in places.registered(archive):
        is_near = paths.is_within(other.root, folder) or paths.is_within(folder, other.root)
        if is_near and other.root != folder:
            with Journal(other) as journal:
                if sessions.get(journal, session):
                    found[other.id] = other.root
    return found


def made_in(workspace: Workspace, session: str) -> list[memories.Memory]:
    return memories.everywhere(workspace, Filter(sessions=[session]))


def purge(workspace: Workspace, session: str) -> sweep.Outcome:
    """Erase a session and the memories that were made in it."""
    with catch_up_lock.lock(workspace.project, sweep.WAIT_FOR_CATCH_UP), Archive() as archive:
        doomed = [memory.id for memory in made_in(workspace, session)]
        needles = [
            needle
            for place in workspace.with_user()
            for memory_id in doomed
            for needle in wordings(place.journal, memory_id)
        ]
        bank_files = logs.erase(workspace, archive, set(doomed), needles)
        sources = _sources_of(archive, session)
        contents = _snapshots_of(workspace, session)
        memory_files = _files_with(workspace, contents)
        for place in workspace.with_user():
            # By their ids too: a fork's transcript repeats these steps under another session.
            own = [step.id for step in steps.of_session(place.journal, session)]
            with place.journal.transaction():
                _keep_changes(place.journal, session, doomed)
                purge_markers.write(
                    place, {"sessions": [session], "subjects": doomed, "events": own}
                )
                if place is workspace:
                    purge_markers.write(place, {"sources": sources, "snapshots": contents})
        sweep.finish(workspace, archive)
        named = places.transcripts_of(archive, session) + memory_files + bank_files
    return sweep.outcome(workspace, list(filter(os.path.exists, named)))


def _sources_of(archive: Archive, session: str) -> list[str]:
    """Return the ids of a session's records, less those that a fork only repeats from its parent."""
    found = archive.sources(session)
    for cursor in archive.cursors():
        if cursor.session == session and not cursor.is_fork:
            read = replay.sources(cursor.client, session, cursor.path)
            found += read if archive.sessions_holding(set(read)) <= {session} else []
    return found


def _snapshots_of(workspace: Workspace, session: str) -> list[str]:
    """The contents that name a session, and each later version of a file that it wrote."""
    shelf, folder = Shelf(workspace.project), os.path.realpath(take.folder_of(workspace))
    first_written: dict[str, int] = {}
    for step in reversed(steps.of_session(workspace.journal, session)):
        for path in (*step.paths("edited"), *step.paths("created")):
            full = os.path.realpath(os.path.join(workspace.project.root, path))
            if paths.is_within(full, folder):  # Windows relates no two drives
                name = os.path.relpath(full, folder).replace(os.sep, "/")
                first_written[name] = step.event["clock"]
    later, earlier = set[str](), set[str]()
    for snapshot in shelf:
        for path, file in snapshot.files.items():
            is_later = path in first_written and snapshot.clock >= first_written[path]
            (later if is_later else earlier).add(file.content)
    return sorted(
        (later - earlier) | {name for name, wording in shelf.contents() if session in wording}
    )


def _files_with(workspace: Workspace, contents: list[str]) -> list[str]:
    """The files of the client's memory folder that have had one of these contents."""
    folder = take.folder_of(workspace)
    return [
        os.path.join(folder, path)
        for snapshot in Shelf(workspace.project)
        for path, file in snapshot.files.items()
        if file.content in contents
    ]


def _keep_changes(journal: Journal, session: str, doomed: list[str]) -> None:
    """Store again, without the session, its events about things that are not purged with it."""
    # A branch that the session saw first, or a todo that it closed, is not the session's own.
    for event in journal.subjects_in(session):
        is_learned = event["kind"] == "memory.change" and event["origin"] == "mined"
        is_doomed = event["subject"] in doomed or event["data"].get("replaced_by") in doomed
        if not (is_learned or is_doomed):
            sweep.store_anew(journal, {**event, "session": None})
