"""Purging a session, with the memories that were made in it."""

from __future__ import annotations

import os
from dataclasses import dataclass

from hindmark import ids, text
from hindmark.actions import background, remember, snapshots
from hindmark.actions.purging import in_logs, sweep
from hindmark.clients import replay
from hindmark.errors import HindmarkError
from hindmark.memory import memories, sessions, steps
from hindmark.memory.workspace import Workspace
from hindmark.sharing import markers
from hindmark.store import project as projects
from hindmark.store.archive import Archive
from hindmark.store.matching import Needle
from hindmark.store.snapshots import Shelf


@dataclass(frozen=True)
class Target:
    session: str
    folder: str | None  # of its project; none if that has been deleted


def find(workspace: Workspace, prefix: str) -> Target:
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


def purge(workspace: Workspace, session_id: str) -> list[str]:
    """Purge a session and the memories made in it. Gives the files that may still hold its text."""
    with background.lock(workspace.project, sweep.WAIT_FOR_CATCH_UP), Archive() as archive:
        doomed = [memory.id for memory in made_in(workspace, session_id)]
        needles = [
            needle
            for place in workspace.with_user()
            for memory_id in doomed
            for needle in in_logs.wordings(place.journal, memory_id)
        ]
        bank_files = in_logs.erase(workspace, archive, set(doomed), needles)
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
        sweep.finish(workspace, archive)
        transcripts = [c.path for c in archive.cursors().values() if c.session == session_id]
    named_in = Needle(session_id).is_in_file
    holding = [path for path in sweep.set_aside(workspace) if os.path.isdir(path) or named_in(path)]
    return [*filter(os.path.exists, dict.fromkeys(transcripts + live + bank_files)), *holding]


def _sources_of(archive: Archive, session: str) -> list[str]:
    """With those of its tool calls. What a fork only repeats is its parent's, and stays."""
    found = archive.sources(session)
    for cursor in archive.cursors().values():
        if cursor.session == session and not cursor.is_fork:
            read = replay.sources(cursor.client, session, cursor.path)
            found += read if archive.sessions_holding(set(read)) <= {session} else []
    return found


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
