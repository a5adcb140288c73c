"""The index command."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator

from hindmark import text
from hindmark.actions import callers
from hindmark.catch_up import run as catch_up
from hindmark.catch_up import workers
from hindmark.cli import learn, output
from hindmark.store import index as indexes
from hindmark.store import project as projects
from hindmark.upkeep import index as indexing
from hindmark.upkeep import transcripts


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
    wanted = [backlog for backlog in transcripts.backlogs(current) if backlog.is_wanted]
    indexing.read_skills(current)
    went_well = read_with_progress(wanted, rebuild)
    # Reading may have shown that a session was resumed in another project.
    if resumed := [backlog for backlog in transcripts.unread_shares(current) if backlog.is_wanted]:
        went_well &= read_with_progress(resumed)
    if (learned := catch_up.learn_if_due(current)).requests or learned.failures:
        learn.summarise(learned)
    return 0 if went_well and not learned.failures else 1


def read_with_progress(backlogs: list[transcripts.Backlog], rebuild: bool = False) -> bool:
    """Catch up on each project, and say whether all went well."""
    total = transcripts.Report()
    with _progress_bar(backlogs, rebuild) as advance:
        for report in workers.reports(backlogs, advance, rebuild):
            total.add(report)
    for problem in total.problems:
        output.note(f"error: {problem}")
    skipped = f", {text.count(total.skipped, 'bad line')} skipped" if total.skipped else ""
    output.say(
        f"Caught up on {text.count(sum(backlog.sessions for backlog in backlogs), 'session')}"
        f" in {text.count(len(backlogs), 'project')}: {text.count(total.steps, 'new step')}{skipped}"
    )
    return not total.problems


@contextlib.contextmanager
def _progress_bar(
    backlogs: list[transcripts.Backlog], rebuild: bool
) -> Iterator[Callable[[int], object]]:
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn())
    with Progress(*columns, console=output.console(True), transient=True) as bar:
        size = sum(backlog.size if rebuild else backlog.unread for backlog in backlogs)
        names = [text.clip(text.one_line(backlog.project.name), 20) for backlog in backlogs]
        task = bar.add_task(f"Reading {text.some(names, 2)}", total=size)
        yield lambda size: bar.advance(task, size)
