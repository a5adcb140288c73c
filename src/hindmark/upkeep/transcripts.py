"""Which transcripts belong to which project, and reading what is new in them."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from hindmark.capture import strays, transcripts
from hindmark.capture.owners import Owners
from hindmark.errors import HindmarkError
from hindmark.memory.workspace import Workspace
from hindmark.store import archive as archives
from hindmark.store import catch_up_lock, faults
from hindmark.store import project as projects
from hindmark.store.archive import Archive, Cursor
from hindmark.upkeep import opening

_WAIT_TO_READ = 3


@dataclass
class Backlog:
    """A project and its transcripts."""

    project: projects.Project
    cursors: list[Cursor] = field(default_factory=list)

    @property
    def sessions(self) -> int:
        return len({cursor.session for cursor in self.cursors})

    @cached_property
    def size(self) -> int:
        return sum(map(transcripts.size_of, self.cursors))

    @property
    def unread(self) -> int:
        """Return about how many bytes are unread."""
        return max(self.size - sum(cursor.offset for cursor in self.cursors), 0)

    @property
    def is_wanted(self) -> bool:
        """Whether there is anything to do, and the user has not turned it off."""
        return bool((self.cursors or self.project.exists) and self.project.settings()["enabled"])


@dataclass
class Report:
    steps: int = 0
    sealed: int = 0
    skipped: int = 0
    problems: list[str] = field(default_factory=list)

    def add(self, other: Report) -> None:
        self.steps += other.steps
        self.sealed += other.sealed
        self.skipped += other.skipped
        self.problems += other.problems


def backlogs(current: projects.Project, remember: bool = True) -> list[Backlog]:
    """Return the projects that transcripts were made in, the current one first. Nothing is read yet.

    Without `remember`, nothing is written either.
    """

    def look() -> list[Backlog]:
        with Archive() if remember else archives.without_creating() as archive:
            return _by_project(archive, current, transcripts.on_disk(), archive.cursors(), remember)

    return opening.retry_after_repair(look)


def changed_backlogs(current: projects.Project) -> list[Backlog]:
    """Return the same, less the unchanged transcripts, which cost only a look at their size."""

    def look() -> list[Backlog]:
        with Archive() as archive:
            versions = archive.versions()
            changed = {
                path: client
                for path, client in transcripts.on_disk().items()
                if transcripts.has_changed(path, versions.get(path))
            }
            if changed.keys() <= versions.keys():
                known = [cursor for path in changed for cursor in archive.cursors(path)]
            else:  # a new one may be a subagent's, and belong with any of the others
                known = archive.cursors()
            return _by_project(archive, current, changed, known)

    return opening.retry_after_repair(look)


def unread_shares(current: projects.Project) -> list[Backlog]:
    """Return the projects that have yet to read their turns in another project's transcript."""
    with Archive() as archive:
        known = [cursor for cursor in archive.cursors() if cursor.sharer and not cursor.journal]
        found = _by_project(archive, current, {c.path: c.client for c in known}, known)
    return [backlog for backlog in found if backlog.cursors]


def _by_project(
    archive: Archive,
    current: projects.Project,
    clients: dict[str, str],
    known: list[Cursor],
    remember: bool = True,
) -> list[Backlog]:
    """Group the transcripts' cursors by owner, leaving out those whose owner cannot be opened."""
    owners, found = Owners(archive, current, remember), {current.store: Backlog(current)}
    cursors = transcripts.discover(clients, known, current.root)
    cursors += [shared for cursor in cursors for shared in _claimed(owners, cursor)]
    stored = {(cursor.path, cursor.sharer) for cursor in known}
    if new := [c for c in cursors if remember and (c.path, c.sharer) not in stored]:
        with archive.transaction():
            for cursor in new:
                archive.add_cursor(cursor)
        heirs = chain([current], (owners.at(cursor.folder) for cursor in cursors))
        if strays.adopt(archive, owners, new, heirs):
            owners = Owners(archive, current)  # which has yet to hear of the new claims
    taken = set()
    for cursor in cursors:
        project = owners.of_cursor(cursor).project
        if project and (cursor.path, project.store) not in taken:
            taken.add((cursor.path, project.store))
            found.setdefault(project.store, Backlog(project.whole())).cursors.append(cursor)
    if remember and cursors:
        owners.note_newcomer()
    return list(found.values())


def _claimed(owners: Owners, cursor: Cursor) -> list[Cursor]:
    """Return a cursor for each other project in which hooks have seen a changed transcript's session."""
    if cursor.sharer or not transcripts.has_changed(cursor.path, cursor.version):
        return []
    claimed = {claim.project for claim in owners.claims(cursor.session) if claim.project}
    first = owners.of_cursor(cursor) if claimed else None
    return [
        cursor.shared_with(name) for name in claimed if first and not owners.is_same(first, name)
    ]


def read_new(backlog: Backlog) -> None:
    """Read a project's new transcripts and no more, for a command that needs the latest words."""
    unread = [c for c in backlog.cursors if transcripts.has_changed(c.path, c.version)]
    if not (unread and backlog.is_wanted):
        return
    lock = catch_up_lock.lock(backlog.project, _WAIT_TO_READ)
    if lock.acquire():
        try:
            with opening.workspace_of(backlog.project, "mined") as workspace, Archive() as archive:
                archive.register(backlog.project)
                read(workspace, archive, unread, lambda _: None, Report())
        finally:
            lock.release()
        if os.path.exists(catch_up_lock.flag(backlog.project)):  # a hook found the lock held
            catch_up_lock.launch(backlog.project)


def read(
    workspace: Workspace,
    archive: Archive,
    cursors: list[Cursor],
    progress: transcripts.Progress,
    report: Report,
) -> None:
    if not (workspace.settings["capture.enabled"] and workspace.settings["capture.transcripts"]):
        return
    journal, owners = workspace.journal.identity, Owners(archive, workspace.project)
    for listed in cursors:
        if listed.journal == journal and not transcripts.has_changed(listed.path, listed.version):
            report.skipped += listed.skipped
            continue
        cursor = archive.latest(listed)
        try:
            report.steps += transcripts.read(workspace, archive, owners, cursor, progress)
            report.skipped += cursor.skipped
        except FileNotFoundError:  # the client has deleted or moved it since
            continue
        except (OSError, ValueError, HindmarkError) as error:  # it must not hold up the others
            faults.log(f"reading {os.path.basename(cursor.path)}", error)
            report.problems.append(f"cannot read {cursor.path}: {error}")
