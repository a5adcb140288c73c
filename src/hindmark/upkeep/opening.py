"""Opening a project for a command: whole, up to date, and mended if it was damaged."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from hindmark import files, paths
from hindmark.bank import upkeep
from hindmark.branches import follow
from hindmark.capture import record
from hindmark.errors import HindmarkError
from hindmark.memory.workspace import Workspace
from hindmark.store import database, events, faults, journal, ledger, restoring, salvage, sealing
from hindmark.store import project as projects
from hindmark.store.archive import Archive

Result = TypeVar("Result")


@dataclass(frozen=True)
class Caller:
    folder: str
    origin: str = "person"
    session: str | None = None


@contextlib.contextmanager
def workspace_of(
    project: projects.Project,
    origin: str = "person",
    session: str | None = None,
    needs_steps: bool = True,
) -> Iterator[Workspace]:
    settings = project.settings()
    if not settings["enabled"]:
        hints = {
            "environment": "unset HINDMARK_ENABLED",
            "excluded": f"take it out of `excluded` in {paths.user_settings()}",
        }
        hint = hints.get(settings.sources["enabled"], "see `hindmark config list`")
        raise HindmarkError(f"Hindmark is turned off for {project.name}", hint)
    _finish_salvaging(project)
    with Workspace(project, settings, origin, session) as workspace:
        if project.is_writable:
            _bring_up_to_date(workspace, needs_steps)
        yield workspace


def _bring_up_to_date(workspace: Workspace, needs_steps: bool) -> None:
    workspace.refresh_author()
    enough = (restoring.WHOLE,) if needs_steps else (restoring.WHOLE, restoring.ALL_BUT_STEPS)
    if workspace.restored not in enough:
        workspace.restore(with_steps=needs_steps)
    follow.examine_moved(workspace)
    if workspace.restored == restoring.WHOLE:  # a step's parent is found as it is stored
        record.take_from_spool(workspace)
    upkeep.read(workspace)


def with_workspace(
    caller: Caller, action: Callable[[Workspace], Result], needs_steps: bool = True
) -> Result:
    """Run an action on the caller's project, and seal any memory that it wrote.

    Steps are most of a ledger, so an action that reads none does not wait while a lost journal
    gets them back.
    """

    def attempt() -> Result:
        project = projects.locate(caller.folder)
        is_new = not project.exists
        if is_new and not os.path.isdir(project.root):  # nobody would ever read such a store
            raise HindmarkError(f"the folder {caller.folder} is gone", "start again in the project")
        with workspace_of(project, caller.origin, caller.session, needs_steps) as opened:
            if is_new:
                register(project)
            result = action(opened)
            for place in opened.with_user():
                if place.project.is_writable:
                    _seal_memories(place)
            return result

    return retry_after_repair(attempt)


def register(project: projects.Project) -> None:
    """Add a project to the archive, so that `uninstall --delete-data` finds its store."""
    try:
        with Archive() as archive:
            archive.register(project)
    except (HindmarkError, OSError, database.Error) as error:  # catch-up will try again
        faults.log("registering", error)


def _seal_memories(workspace: Workspace) -> None:
    refs = ledger.REFS if ledger.has_unsealed_by_hand(workspace.journal) else (events.MEMORY,)
    try:
        sealing.seal(workspace.project, workspace.journal, refs)
    except (HindmarkError, OSError) as error:  # the journal has it, and catch-up will try again
        faults.log("sealing", error)


def retry_after_repair(attempt: Callable[[], Result]) -> Result:
    """Run an attempt. If a database proves damaged, set it aside and try again on a rebuilt one."""
    for _ in range(3):  # the project's journal, the user's, and the archive
        try:
            return attempt()
        except database.Error as error:
            if not database.is_damage(error):
                raise
            mend(database.file_of(error), faults.describe(error))
    return attempt()


def mend(path: str, cause: str) -> str | None:
    """Replace a damaged database. Return where it is kept, or None if it was mended already."""
    with files.Lock(path + ".mend.lock", database.TIMEOUT):
        salvage.finish(path)
        if not salvage.is_needed(path):
            return None
        kept = salvage.begin(path)
        faults.log("mending", HindmarkError(f"{cause}; it is kept as {os.path.basename(kept)}"))
        salvage.finish(path)
    return kept


def _finish_salvaging(project: projects.Project) -> None:
    """Finish a mend that was killed or met a full disk, or wait for one that is running."""
    journals = (os.path.join(own.store, journal.FILE) for own in (project, projects.of_user()))
    for path in (*journals, paths.data("archive.db")):
        if os.path.exists(database.salvage_note(path)) and os.access(path + ".lock", os.W_OK):
            mend(path, f"{path} is damaged")
