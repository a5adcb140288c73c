"""Opening a project for a command: whole, up to date, and mended if it was damaged."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from hindmark import files, paths
from hindmark.actions import bank_upkeep
from hindmark.capture import record
from hindmark.errors import HindmarkError
from hindmark.memory.life import following
from hindmark.memory.workspace import Workspace
from hindmark.store import database, events, faults, ledger
from hindmark.store import project as projects

Result = TypeVar("Result")


@dataclass(frozen=True)
class Caller:
    folder: str
    origin: str = "person"
    session: str | None = None


@contextlib.contextmanager
def workspace_of(
    project: projects.Project, origin: str = "person", session: str | None = None
) -> Iterator[Workspace]:
    settings = project.settings()
    if not settings["enabled"]:
        hints = {
            "environment": "unset HINDMARK_ENABLED",
            "excluded": f"take it out of `excluded` in {paths.user_settings()}",
        }
        hint = hints.get(settings.sources["enabled"], "see `hindmark config list`")
        raise HindmarkError(f"Hindmark is turned off for {project.name}", hint)
    with Workspace(project, settings, origin, session) as workspace:
        if project.is_writable:
            _bring_up_to_date(workspace)
        yield workspace


def _bring_up_to_date(workspace: Workspace) -> None:
    workspace.refresh_author()
    if workspace.restored != "whole":
        workspace.restore()
    following.catch_up(workspace)
    record.take_from_spool(workspace)
    bank_upkeep.read(workspace)


def use(caller: Caller, action: Callable[[Workspace], Result]) -> Result:
    """Run an action on the caller's project, and seal any memory that it wrote."""

    def attempt() -> Result:
        project = projects.locate(caller.folder)
        is_new = not project.exists
        with workspace_of(project, caller.origin, caller.session) as opened:
            if is_new:
                _register(project)
            result = action(opened)
            for place in opened.with_user():
                if place.project.is_writable:
                    _seal_memories(place)
            return result

    return mending(attempt)


def _register(project: projects.Project) -> None:
    """So that `uninstall --delete-data` finds a store that no session has ever caught up on."""
    from hindmark.store.archive import Archive

    try:
        with Archive() as archive:
            archive.register(project)
    except (HindmarkError, OSError, database.Error) as error:  # catch-up will try again
        faults.log("registering", error)


def _seal_memories(workspace: Workspace) -> None:
    try:
        ledger.seal(workspace.project, workspace.journal, (events.MEMORY,))
    except (HindmarkError, OSError) as error:  # the journal has it, and catch-up will try again
        faults.log("sealing", error)


def mending(attempt: Callable[[], Result]) -> Result:
    """If a database turns out to be damaged, set it aside and try again on a rebuilt one."""
    for _ in range(3):  # the project's journal, the user's, and the archive
        try:
            return attempt()
        except database.Error as error:
            if not database.is_damage(error):
                raise
            mend(database.file_of(error), faults.describe(error))
    return attempt()


def mend(path: str, cause: str) -> str | None:
    """Where the damaged database is kept, or None if another process has mended it already."""
    from hindmark.store import salvage

    with files.Lock(path + ".mend.lock", database.PATIENT):
        if not salvage.is_needed(path):
            return None
        kept = database.set_aside(path)
        faults.log("mending", HindmarkError(f"{cause}; it is kept as {os.path.basename(kept)}"))
        salvage.into_new(kept, path)
    return kept
