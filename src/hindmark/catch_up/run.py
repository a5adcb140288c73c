"""Running catch-up's jobs for a project, one process at a time."""

from __future__ import annotations

import os

from hindmark import files
from hindmark.capture import transcripts
from hindmark.catch_up.jobs import JOBS, Round
from hindmark.learning import automatic, learn
from hindmark.memory import projection
from hindmark.store import catch_up_lock, database, faults
from hindmark.store import project as projects
from hindmark.store.archive import Archive
from hindmark.upkeep import opening
from hindmark.upkeep.transcripts import Backlog, Report, backlogs

_WAIT_FOR_ANOTHER = 600


def while_wanted(project: projects.Project) -> None:
    """Catch up until nobody asks for more. If another process holds the lock, that one does."""
    while os.path.exists(catch_up_lock.flag(project)):
        lock = catch_up_lock.lock(project)
        if not lock.acquire():
            return
        try:
            files.remove(catch_up_lock.flag(project))
            _run(backlogs(project)[0], lambda _: None)
        finally:
            lock.release()


def learn_if_due(project: projects.Project) -> learn.Report:
    """Learn by itself, and catch up on what that stored. Calls are slow, so no lock is held for them."""
    report = automatic.run(project)
    if report.requests:
        files.touch(catch_up_lock.flag(project))
        while_wanted(project)
    return report


def in_foreground(
    backlog: Backlog, progress: transcripts.Progress, rebuild: bool = False
) -> Report:
    """Wait for any other catch-up of the project, and then catch up."""
    project = backlog.project
    with catch_up_lock.lock(project, _WAIT_FOR_ANOTHER):
        files.remove(catch_up_lock.flag(project))
        report = _run(backlog, progress, rebuild)
    while_wanted(project)
    return report


def _run(backlog: Backlog, progress: transcripts.Progress, rebuild: bool = False) -> Report:
    def attempt() -> Report:
        with opening.workspace_of(backlog.project, "mined") as workspace, Archive() as archive:
            archive.register(backlog.project)
            if rebuild:
                projection.discard(workspace.journal)
            workspace.restore()
            return _run_jobs(Round(workspace, archive, backlog.cursors, progress))

    return opening.retry_after_repair(attempt)


def _run_jobs(work: Round) -> Report:
    """Run every job. One that fails is logged and reported, and stops no other."""
    for name, job in JOBS.items():
        try:
            job(work)
        except Exception as error:
            if database.is_damage(error):  # it is mended, and the round starts again
                raise
            faults.log(f"catch-up, {name}", error)
            project = work.workspace.project.name
            work.report.problems.append(f"{project}: {name}: {faults.describe(error)}")
    return work.report
