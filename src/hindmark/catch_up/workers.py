"""Catching up on several projects at once, with a process for each one that has much to read."""

from __future__ import annotations

import gc
import json
import math
import os
import sys
from collections.abc import Iterator
from dataclasses import asdict

from hindmark import processes
from hindmark.capture.transcripts import Progress
from hindmark.catch_up import run as catch_up
from hindmark.errors import HindmarkError
from hindmark.store import database, faults
from hindmark.store import project as projects
from hindmark.upkeep import transcripts
from hindmark.upkeep.transcripts import Backlog, Report

_MOST_AT_ONCE = 3  # each takes about 50 MB
_WORTH_A_PROCESS = 4_000_000  # bytes of transcripts


def reports(backlogs: list[Backlog], progress: Progress, rebuild: bool) -> Iterator[Report]:
    """Catch up, and yield a report for each project. One that fails does not hold up the others."""
    several = backlogs if backlogs[1:] else []
    large = [b for b in several if (b.size if rebuild else b.unread) >= _WORTH_A_PROCESS]
    # One more than the cores, since each waits a tenth of its time.
    at_once = min(len(large), (os.cpu_count() or 1) + 1, _MOST_AT_ONCE)
    if at_once > 1:
        from concurrent.futures import ThreadPoolExecutor

        large.sort(key=lambda backlog: -backlog.size)
        pool = ThreadPoolExecutor(at_once)
        running: set[processes.Child] = set()
        try:
            yield from pool.map(lambda one: _elsewhere(one, progress, rebuild, running), large)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for worker in list(running):  # Ctrl-C does not reach them; cursors keep what they read
                worker.end()
            pool.shutdown()
    for backlog in backlogs:
        if at_once <= 1 or backlog not in large:
            yield _here(backlog, progress, rebuild)


def _here(backlog: Backlog, progress: Progress, rebuild: bool) -> Report:
    try:
        return catch_up.in_foreground(backlog, progress, rebuild)
    except (HindmarkError, OSError, database.Error) as error:
        return Report(problems=[f"{backlog.project.name}: {faults.describe(error)}"])


def _elsewhere(
    backlog: Backlog, progress: Progress, rebuild: bool, running: set[processes.Child]
) -> Report:
    """Catch up in a worker process, which prints the bytes that it has read and then its report."""
    command = [sys.executable, "-P", "-X", "utf8", "-m", __name__, backlog.project.root]
    report, rest = None, b""
    with processes.Child(command + ["rebuild"] * rebuild, math.inf) as worker:
        running.add(worker)
        for chunk in worker.chunks():
            *lines, rest = (rest + chunk).split(b"\n")
            for said in map(json.loads, lines):
                if isinstance(said, dict):
                    report = Report(**said)
                else:
                    progress(said)
        running.remove(worker)
    cause = worker.errors.decode(errors="replace").strip().rpartition("\n")[2]
    problem = f"{backlog.project.name}: its reader ended with {worker.status}"
    return report or Report(problems=[f"{problem}: {cause}" if cause else problem])


def _work(folder: str, rebuild: bool) -> None:
    def say(value: object) -> None:
        try:
            print(json.dumps(value), flush=True)
        except BrokenPipeError:  # the command was killed; cursors keep what was read
            os._exit(1)

    gc.set_threshold(100_000)  # as for a command
    try:
        say(asdict(_here(transcripts.backlogs(projects.locate(folder))[0], say, rebuild)))
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    _work(sys.argv[1], rebuild=len(sys.argv) > 2)
