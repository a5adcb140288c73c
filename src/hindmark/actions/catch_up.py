"""Catch-up: everything slow, done from cursors so that repeating it costs and changes nothing."""

from __future__ import annotations

import os
from functools import partial

from hindmark import files
from hindmark.actions import (
    anchor,
    background,
    bank_upkeep,
    indexing,
    opening,
    share,
    snapshots,
    twins,
)
from hindmark.actions.purging import sweep
from hindmark.actions.reading import Backlog, Report, backlogs, read
from hindmark.capture import mining, summarise, transcripts
from hindmark.context import briefing
from hindmark.memory import meaning, threads
from hindmark.memory.life import following
from hindmark.store import index, ledger, sealing
from hindmark.store import project as projects
from hindmark.store.archive import Archive

_WAIT_FOR_ANOTHER = 600


def while_wanted(project: projects.Project) -> None:
    """The detached process's whole life. If another holds the lock, that one sees the flag."""
    while os.path.exists(background.flag(project)):
        lock = background.lock(project)
        if not lock.acquire():
            return
        try:
            files.remove(background.flag(project))
            _run(backlogs(project)[0], lambda _: None)
        finally:
            lock.release()


def in_foreground(
    backlog: Backlog, progress: transcripts.Progress, rebuild: bool = False
) -> Report:
    project = backlog.project
    with background.lock(project, _WAIT_FOR_ANOTHER):
        files.remove(background.flag(project))
        report = _run(backlog, progress, rebuild)
    while_wanted(project)
    return report


def _run(backlog: Backlog, progress: transcripts.Progress, rebuild: bool = False) -> Report:
    def attempt() -> Report:
        report = Report()
        with opening.workspace_of(backlog.project, "mined") as workspace, Archive() as archive:
            archive.register(backlog.project)
            if rebuild:
                meaning.discard(workspace.journal)
            workspace.restore()
            sealing.settle_doubts(workspace.project, workspace.journal)
            sweep.finish(workspace, archive)
            read(workspace, archive, backlog.cursors, progress, report)
            following.catch_up(workspace)  # transcripts may have named more branches
            mining.catch_up(workspace)
            summarise.catch_up(workspace.journal)
            anchor.catch_up(workspace)
            twins.pairs(workspace)  # so that a review finds them ready
            briefing.prepare(workspace, threads.current(workspace))
            report.problems += snapshots.catch_up(workspace)
            report.problems += bank_upkeep.catch_up(workspace)
            for place in workspace.with_user():
                report.sealed += sealing.seal(place.project, place.journal)
                ledger.maintain(place.project)
            index.using(partial(indexing.catch_up, workspace, archive))
            # Last, so that a slow remote holds up nothing that the next hook needs.
            if share.catch_up(workspace):
                sweep.finish(workspace, archive)
                index.using(partial(indexing.catch_up, workspace, archive))
        return report

    return opening.mending(attempt)
