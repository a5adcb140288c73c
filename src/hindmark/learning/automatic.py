"""Learning by itself, after catch-up: from sessions that are over, within the daily budget."""

from __future__ import annotations

import os

from hindmark import clock, files
from hindmark.learning import calls, digest, learn, model, waiting
from hindmark.learning.waiting import Waiting
from hindmark.store.archive import Archive
from hindmark.store.project import Project
from hindmark.upkeep import opening

_BESIDES_THE_DIGEST = 2_500  # characters of instructions in each request


def run(project: Project) -> learn.Report:
    """Learn from the sessions that are due, if the user has turned that on."""
    report, settings = learn.Report(), project.settings()
    if os.environ.get(model.INSIDE) or not (settings["enabled"] and settings["learn.enabled"]):
        return report
    # One process for each project waits its turn, and then looks for what has ended meanwhile.
    lock = files.Lock(project.file("learning.lock"), 0)
    if project.exists and lock.acquire():
        try:
            tried: set[str] = set()
            while due := _due(project, tried):
                tried.update(one.session for one in due)
                learn.learn(project, due, report, is_automatic=True)
        finally:
            lock.release()
    return report


def _due(project: Project, tried: set[str]) -> list[Waiting]:
    """Return the newest sessions that are due, as many as the budget has room for."""
    due = []
    with opening.workspace_of(project, "mined") as workspace, Archive() as archive:
        room = workspace.settings["learn.daily_characters"] - calls.spent_today(archive)
        for one in waiting.newest_first(workspace, archive) if room > _BESIDES_THE_DIGEST else ():
            program = str(model.program_for(workspace.settings, one.client))
            if (
                one.is_over
                and one.is_worth_a_call
                and one.session not in tried
                and calls.may_retry(archive, one.session)
                and calls.paused_until(archive, program) <= clock.now()
            ):
                due.append(one)
                room -= sum(len(digest.render(said)) for said in one.unread) + _BESIDES_THE_DIGEST
            if room <= 0:
                # The last would be sent first, as the oldest, and leave no room for the newest.
                return due[:-1] or due
    return due
