"""The index command."""

from __future__ import annotations

import sys

from hindmark import text
from hindmark.actions import callers, indexing, reading
from hindmark.cli import output, workers
from hindmark.store import index as indexes
from hindmark.store import project as projects


def index(*, rebuild: bool = False) -> int:
    """Catch up now: read new transcripts, mine and index them, and seal what is new.

    Parameters
    ----------
    rebuild
        Work out again all that is derived. Nothing that is stored is lost.
    """
    current = projects.locate(callers.working_folder())
    if rebuild:
        indexes.discard()
    wanted = [backlog for backlog in reading.backlogs(current) if backlog.is_wanted]
    indexing.read_skills(current)
    return 0 if read_with_progress(wanted, rebuild) else 1


def read_with_progress(backlogs: list[reading.Backlog], rebuild: bool = False) -> bool:
    """Catch up on each project, and say whether all went well."""
    from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

    total = reading.Report()
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn())
    is_silent = not sys.stderr.isatty()
    with Progress(*columns, console=output.console(True), transient=True, disable=is_silent) as bar:
        size = sum(backlog.size if rebuild else backlog.unread for backlog in backlogs)
        names = [text.clip(text.one_line(backlog.project.name), 20) for backlog in backlogs]
        task = bar.add_task(f"Reading {text.some(names, 2)}", total=size)
        for report in workers.reports(backlogs, lambda size: bar.advance(task, size), rebuild):
            total.add(report)
    for problem in total.problems:
        output.note(f"error: {problem}")
    skipped = f", {text.count(total.skipped, 'bad line')} skipped" if total.skipped else ""
    output.say(
        f"Caught up on {text.count(sum(backlog.sessions for backlog in backlogs), 'session')}"
        f" in {text.count(len(backlogs), 'project')}: {text.count(total.steps, 'new step')}{skipped}"
    )
    return not total.problems
