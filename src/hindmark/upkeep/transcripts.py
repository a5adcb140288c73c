"""Which transcripts belong to which project, and reading what is new in them."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from functools import cache, cached_property

from hindmark.capture import transcripts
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
    """The projects that transcripts were made in, the current one first. Nothing is read yet.

    Without `remember`, nothing is written either.
    """
    if not (remember or os.path.exists(archives.path())):
        return _by_project(current, transcripts.discover(transcripts.on_disk(), {}), {})

    def look() -> list[Backlog]:
        with Archive() as archive:
            cursors = _discover(archive, transcripts.on_disk(), archive.cursors(), remember)
            return _by_project(current, cursors, _folders(archive))

    return opening.mending(look)


def changed_backlogs(current: projects.Project) -> list[Backlog]:
    """The same, less the transcripts that are as they were, which cost only a look at their size."""

    def look() -> list[Backlog]:
        with Archive() as archive:
            versions = archive.versions()
            changed = {
                path: client
                for path, client in transcripts.on_disk().items()
                if transcripts.has_changed(path, versions.get(path))
            }
            if changed.keys() <= versions.keys():
                known = {path: cursor for path in changed if (cursor := archive.cursor(path))}
            else:  # a new one may be a subagent's, and belong with any of the others
                known = archive.cursors()
            return _by_project(current, _discover(archive, changed, known), _folders(archive))

    return opening.mending(look)


def _discover(
    archive: Archive, clients: dict[str, str], known: dict[str, Cursor], remember: bool = True
) -> list[Cursor]:
    cursors = transcripts.discover(clients, known)
    if new := [cursor for cursor in cursors if remember and cursor.path not in known]:
        with archive.transaction():
            for cursor in new:
                if not archive.cursor(cursor.path):
                    archive.save_cursor(cursor)
    return cursors


def _folders(archive: Archive) -> dict[str, str]:
    return {row["id"]: row["folder"] for row in archive.projects()}


def _by_project(
    current: projects.Project, cursors: list[Cursor], folders: dict[str, str]
) -> list[Backlog]:
    """Group transcripts by project. `folders` says where each known project is, by its id."""
    found, is_there = {current.store: Backlog(current)}, cache(os.path.isdir)
    located: dict[str, projects.Project] = {}
    if current.exists:
        folders[current.id] = current.root
    for cursor in cursors:
        folder = cursor.folder
        if not is_there(folder):  # the project has moved, or this was one of its worktrees
            folder = folders.get(cursor.project or "", folder)
        if folder not in located:
            located[folder] = projects.locate(os.path.join(os.sep, folder))
        project = located[folder]
        if project.store not in found:
            found[project.store] = Backlog(project)
        found[project.store].cursors.append(cursor)
    return list(found.values())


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
    journal = workspace.journal.identity
    for listed in cursors:
        if listed.journal == journal and not transcripts.has_changed(listed.path, listed.version):
            report.skipped += listed.skipped
            continue
        cursor = archive.cursor(listed.path) or listed  # another catch-up may have moved it since
        try:
            report.steps += transcripts.read(workspace, archive, cursor, progress)
            report.skipped += cursor.skipped
        except FileNotFoundError:  # the client has deleted or moved it since
            continue
        except (OSError, ValueError, HindmarkError) as error:  # it must not hold up the others
            faults.log(f"reading {os.path.basename(cursor.path)}", error)
            report.problems.append(f"cannot read {cursor.path}: {error}")
