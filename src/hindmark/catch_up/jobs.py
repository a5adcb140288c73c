"""Catch-up: everything slow, done from cursors so that repeating it costs and changes nothing."""

from __future__ import annotations

import os
from functools import partial

from hindmark import files
from hindmark.actions import duplicates
from hindmark.bank import upkeep
from hindmark.branches import follow
from hindmark.briefing import compose
from hindmark.capture import mining, summarise, transcripts
from hindmark.memory import projection, threads
from hindmark.purge import sweep
from hindmark.sharing import push_pull
from hindmark.snapshots import take
from hindmark.store import catch_up_lock, index, ledger, sealing
from hindmark.store import project as projects
from hindmark.store.archive import Archive
from hindmark.upkeep import anchors, opening
from hindmark.upkeep import index as indexing
from hindmark.upkeep.transcripts import Backlog, Report, backlogs, read

_WAIT_FOR_ANOTHER = 600


def while_wanted(project: projects.Project) -> None:
    """The detached process's whole life. If another holds the lock, that one sees the flag."""
    while os.path.exists(catch_up_lock.flag(project)):
        lock = catch_up_lock.lock(project)
        if not lock.acquire():
            return
        try:
            files.remove(catch_up_lock.flag(project))
            _run(backlogs(project)[0], lambda _: None)
        finally:
            lock.release()


def in_foreground(
    backlog: Backlog, progress: transcripts.Progress, rebuild: bool = False
) -> Report:
    project = backlog.project
    with catch_up_lock.lock(project, _WAIT_FOR_ANOTHER):
        files.remove(catch_up_lock.flag(project))
        report = _run(backlog, progress, rebuild)
    while_wanted(project)
    return report


def _run(backlog: Backlog, progress: transcripts.Progress, rebuild: bool = False) -> Report:
    def attempt() -> Report:
        report = Report()
        with opening.workspace_of(backlog.project, "mined") as workspace, Archive() as archive:
            archive.register(backlog.project)
            if rebuild:
                projection.discard(workspace.journal)
            workspace.restore()
            sealing.settle_doubts(workspace.project, workspace.journal)
            sweep.finish(workspace, archive)
            read(workspace, archive, backlog.cursors, progress, report)
            follow.examine_moved(workspace)  # transcripts may have named more branches
            mining.catch_up(workspace)
            summarise.catch_up(workspace.journal)
            anchors.refresh(workspace)
            duplicates.pairs(workspace)  # so that a review finds them ready
            compose.prepare(workspace, threads.current(workspace))
            report.problems += take.take_if_changed(workspace)
            report.problems += upkeep.catch_up(workspace)
            for place in workspace.with_user():
                report.sealed += sealing.seal(place.project, place.journal)
                ledger.maintain(place.project)
            index.using(partial(indexing.refresh_for_hints, workspace, archive))
            # Last, so that a slow remote holds up nothing that the next hook needs.
            if push_pull.sync_if_due(workspace):
                sweep.finish(workspace, archive)
                index.using(partial(indexing.refresh_for_hints, workspace, archive))
        return report

    return opening.mending(attempt)
