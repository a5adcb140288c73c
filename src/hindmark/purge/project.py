"""Erasing all that is kept about one project.

Markers come first, and the registry's record goes last, so that an erasure which was interrupted
can be asked for again.
"""

from __future__ import annotations

import contextlib
import os
from dataclasses import dataclass
from functools import partial

from hindmark import config, files, paths
from hindmark.capture import transcripts
from hindmark.clients import replay
from hindmark.clients.adapters import memory_folder
from hindmark.memory.sessions import all_ids
from hindmark.purge import places, sweep
from hindmark.search import writer
from hindmark.store import catch_up_lock, database, erasure, registry, spool
from hindmark.store import index as indexes
from hindmark.store import project as projects
from hindmark.store.archive import Archive, Cursor
from hindmark.store.journal import Journal
from hindmark.store.needle import Needle
from hindmark.store.project import Project
from hindmark.store.registry import Known
from hindmark.upkeep import opening


@dataclass(frozen=True)
class Erased:
    sessions: int
    stores: list[str]
    remaining: list[str]  # what is not Hindmark's to delete, and may hold the same text


def _stores_of(known: Known) -> list[Project]:
    """Return the stores that prove to be a project's own: another may have taken its place."""
    recorded = [(Project(r["folder"], r["store"]), r["id"]) for r in known.records]
    own = [project for project, named in recorded if registry.holds(project, named)]
    if known.project:
        own = [known.project, *(project for project in own if project.id != known.id)]
    return own


def forget(known: Known) -> Erased:
    stores = _stores_of(known)
    locks = [catch_up_lock.lock(project, sweep.WAIT_FOR_CATCH_UP) for project in stores]
    with contextlib.ExitStack() as held:
        for lock in locks:
            held.enter_context(lock)
        sessions, paths_read = opening.retry_after_repair(
            partial(_from_shared_stores, known, stores)
        )
        for project, lock in zip(stores, locks, strict=True):
            _empty(project, lock.path)
    for project, lock in zip(stores, locks, strict=True):
        files.remove(lock.path)
        with contextlib.suppress(OSError):  # its settings are there, or a session has begun anew
            os.rmdir(project.store)
    with Archive() as archive:
        archive.unregister(known.ids)
        erasure.scrub(archive)
    return Erased(len(sessions), [p.store for p in stores], _remaining(known, paths_read))


def _from_shared_stores(known: Known, stores: list[Project]) -> tuple[set[str], list[str]]:
    """Erase a project from the archive and the index. Return its sessions and their transcripts."""
    with Archive() as archive:
        cursors = archive.cursors()
        cursors += [
            c
            for c in transcripts.discover(transcripts.on_disk(), cursors, known.folder)
            if not c.project
        ]
        sessions = archive.sessions_of(known.ids).union(*map(_sessions_in, stores))
        sessions |= {cursor.session for cursor in cursors if _belongs(cursor, known)}
        for session in sessions:
            files.touch(paths.unrecorded(session))
        # It may have read the transcripts of a project that was in this folder before it.
        sessions = {
            one for one in sessions if archive.projects_with_messages(one) <= set(known.ids)
        }
        own = [cursor for cursor in cursors if cursor.session in sessions]
        # A fork of one of these sessions repeats its records under a new session's id.
        archive.purge([source for session in sessions for source in archive.sources(session)])
        archive.purge([name for c in own for name in replay.sources(c.client, c.session, c.path)])
        archive.drop_projects(known.ids, sessions)
        quoted = indexes.using(partial(_from_index, known, sessions))
        sweep.from_other_journals(archive, sessions | quoted, but=[p.store for p in stores])
    return sessions, [cursor.path for cursor in own]


def _sessions_in(project: Project) -> set[str]:
    """Return the sessions that a journal has heard of, though their transcripts may be unread."""
    try:
        with Journal(project) as journal:
            return all_ids(journal)
    except database.Error:  # damage is no reason to keep it
        return set()


def _belongs(cursor: Cursor, known: Known) -> bool:
    if cursor.project in known.ids:
        return True
    if os.path.isdir(cursor.folder):
        return projects.locate(cursor.folder).main_folder == known.folder
    # An unread transcript of a folder that has gone. Only a repository owns its subfolders.
    return cursor.project is None and any(
        paths.is_within(cursor.folder, record["folder"])
        if registry.is_of_repository(record)
        else cursor.folder == record["folder"]
        for record in known.records
    )


def _from_index(known: Known, sessions: set[str], index: indexes.Index) -> set[str]:
    """Erase the project from the index, and return the names of its documents."""
    folders = known.folders
    with index.transaction():
        names = index.drop_projects(known.ids)
        for name in index.names():
            # Its sessions that another project has read, and its skills, which go by their paths.
            if name in sessions or any(paths.is_within(name, folder) for folder in folders):
                writer.remove_everywhere(index, name)
        index.rebuild_postings()
    erasure.scrub(index)
    return names


def _empty(project: Project, lock: str) -> None:
    """Delete a store's files but the clone's settings, which may keep it private or turned off."""
    for path in spool.waiting(project):
        files.remove(path)
    kept = (lock, config.clone_file(project.store))
    # The secret goes last: it is what shows whose store this is.
    for entry in sorted(os.scandir(project.store), key=lambda entry: entry.name == "secret"):
        if entry.is_dir(follow_symlinks=False):
            files.remove_folder(entry.path)
        elif entry.path not in kept:
            files.remove(entry.path)


def _remaining(known: Known, transcript_paths: list[str]) -> list[str]:
    folders = known.folders
    of_client = [*transcript_paths, *(memory_folder.of(folder, folder) for folder in folders)]
    damaged = [
        path
        for path in places.damaged_in(paths.data())
        if any(Needle(name).is_in_file(path) for name in known.ids)
    ]
    return sorted(filter(os.path.exists, set(of_client))) + damaged
