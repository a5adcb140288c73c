"""Catch-up's jobs: everything slow. Each works from cursors, so repeating it changes nothing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from hindmark.actions import duplicates
from hindmark.bank import upkeep
from hindmark.branches import follow, past
from hindmark.briefing import compose
from hindmark.capture import handing_on, mining, strays, summarise, withdrawing
from hindmark.capture.transcripts import Progress
from hindmark.memory import threads
from hindmark.memory.workspace import Workspace
from hindmark.purge import sweep
from hindmark.search import writer
from hindmark.sharing import push_pull
from hindmark.snapshots import take
from hindmark.store import index, ledger, sealing
from hindmark.store.archive import Archive, Cursor
from hindmark.upkeep import anchors, transcripts
from hindmark.upkeep import index as indexing


@dataclass
class Round:
    """What each job is given."""

    workspace: Workspace
    archive: Archive
    cursors: list[Cursor]  # of the project's transcripts
    progress: Progress
    report: transcripts.Report = field(default_factory=transcripts.Report)


def _read(work: Round) -> None:
    adopted = strays.adopt_filed(work.workspace, work.archive)
    for cursor in adopted:  # it is indexed again, as this project's
        index.using(partial(writer.remove_everywhere, name=cursor.session))
    cursors = work.cursors + adopted
    transcripts.read(work.workspace, work.archive, cursors, work.progress, work.report)


def _find_past_landings(work: Round) -> None:
    past.follow(work.workspace)
    follow.examine_moved(work.workspace)  # those that it found at a remote


def _seal(work: Round) -> None:
    for place in work.workspace.with_user():
        work.report.sealed += sealing.seal(place.project, place.journal)


def _pack(work: Round) -> None:
    for place in work.workspace.with_user():
        ledger.maintain(place.project)


def _index(work: Round) -> None:
    index.using(partial(indexing.refresh_for_hints, work.workspace, work.archive))


def _sync(work: Round) -> None:
    if push_pull.sync_if_due(work.workspace):
        sweep.finish(work.workspace, work.archive)
        _index(work)


# In the order in which they run.
JOBS: dict[str, Callable[[Round], object]] = {
    "checking the ledger": lambda w: sealing.settle_doubts(
        w.workspace.project, w.workspace.journal
    ),
    "finishing purges": lambda w: sweep.finish(w.workspace, w.archive),
    "reading transcripts": _read,
    "handing turns on": lambda w: handing_on.hand_on_new(w.workspace),
    "following branches": lambda w: follow.examine_moved(w.workspace),  # transcripts may name more
    "finding past landings": _find_past_landings,
    "mining": lambda w: mining.mine_sessions(w.workspace),
    "withdrawing suggestions": lambda w: withdrawing.withdraw_unfounded(w.workspace),
    "summarising": lambda w: summarise.refresh_states(w.workspace.journal),
    "checking anchors": lambda w: anchors.refresh(w.workspace),
    "finding duplicates": lambda w: duplicates.pairs(w.workspace),
    "preparing the briefing": lambda w: compose.prepare(w.workspace, threads.current(w.workspace)),
    "taking a snapshot": lambda w: w.report.problems.extend(take.take_if_changed(w.workspace)),
    "keeping the bank": lambda w: w.report.problems.extend(upkeep.maintain(w.workspace)),
    "sealing": _seal,
    "packing": _pack,
    "indexing": _index,
    "syncing": _sync,  # last, so that a slow remote holds up nothing that the next hook needs
}
