"""Asking git what has happened to the branches that moved: forks, merges, squashes and reverts."""

from __future__ import annotations

import math
import time
from collections.abc import Callable

from hindmark import files
from hindmark.branches import (
    deleted_tips,
    fingerprints,
    landings,
    other_clones,
    parents,
    retractions,
    revival,
)
from hindmark.git.process import GitError, TimeLimit
from hindmark.git.repository import Repository
from hindmark.memory import branches, threads
from hindmark.memory.branches import ARRIVALS, SETTLED, WORK, Branch, Work
from hindmark.memory.workspace import Workspace
from hindmark.store import faults

_TIMEOUTS = 2  # one may be a hard branch's; after two, the trouble is with git


def pending_branches(workspace: Workspace, repository: Repository, seconds: float) -> None:
    """Ask git about the pending branches. Any that time or git does not allow stay pending."""
    lock = files.Lock(workspace.project.file("examine.lock"), min(seconds, workspace.timeout))
    if lock.acquire():
        try:
            _Examination(workspace, repository, time.monotonic() + seconds).run()
        finally:
            lock.release()


class _Examination:
    def __init__(self, workspace: Workspace, repository: Repository, deadline: float) -> None:
        self.workspace = workspace
        self.journal = workspace.journal
        self.repository = repository
        self.deadline = deadline
        self.put_off: set[int] = set()
        self.timeouts = 0

    def run(self) -> None:
        self._pass()
        if self._pending(WORK):  # a reset of the trunk changes what others count as their own
            self._pass()

    def _pass(self) -> None:
        # Choosing a parent can give it a thread, which then needs a parent of its own.
        while orphans := [b for b in self._pending(WORK) if self._lacks_parent(b)]:
            self._each(orphans, self._adopt)
        # Each commit is claimed by the branch that it was written on before any other counts it.
        self._each(self._pending(WORK), self._record)
        self._each(self._pending(WORK), self._measure)
        self._each(self._pending(ARRIVALS), self._receive)

    def _pending(self, stage: int) -> list[Branch]:
        """Return the branches at a stage, those above first, and then the newest."""
        # A branch inherits what has landed in those above it.
        found = [b for b in branches.select(self.journal, pending=stage) if b.thread]
        here = self.workspace.head.branch

        def rank(branch: Branch) -> tuple[int, bool, int]:
            thread = threads.existing(self.journal, branch.thread)
            return len(threads.ancestors(thread)), branch.name != here, -branch.moved_at

        return sorted((branch for branch in found if branch.key not in self.put_off), key=rank)

    def _each(self, found: list[Branch], step: Callable[[Branch], None]) -> None:
        for listed in found:
            # The trunk and the branch checked out are what the caller is waiting for.
            is_urgent = listed.thread == threads.TRUNK or listed.name == self.workspace.head.branch
            if (time.monotonic() > self.deadline and not is_urgent) or self.timeouts >= _TIMEOUTS:
                self.put_off.add(listed.key)
                continue
            branch = branches.get(self.journal, listed.key)
            if branch is None or branch.pending != listed.pending:
                continue
            try:
                step(branch)
            except GitError as error:
                self.put_off.add(listed.key)
                self.timeouts += isinstance(error, TimeLimit)
                # Running out of time in a hook is no fault: catch-up takes the branch from there.
                if not (isinstance(error, TimeLimit) and math.isfinite(self.deadline)):
                    faults.log(f"examining {listed.name}", error)

    def _lacks_parent(self, branch: Branch) -> bool:
        thread = threads.existing(self.journal, branch.thread)
        return not (thread.parent or thread.is_trunk)

    def _adopt(self, branch: Branch) -> None:
        if revival.revive(self.workspace, self.repository, branch):
            return
        parent = parents.choose(self.workspace, self.repository, branch)
        threads.change(
            self.workspace, threads.existing(self.journal, branch.thread), parent=parent.id
        )

    def _record(self, branch: Branch) -> None:
        branch = deleted_tips.recover(self.journal, self.repository, branch)
        fingerprints.record_made(self.workspace, self.repository, branch)

    def _measure(self, branch: Branch) -> None:
        thread = threads.existing(self.journal, branch.thread)
        measured = (
            Work()
            if thread.is_trunk
            else fingerprints.measure(self.workspace, self.repository, branch, thread)
        )
        if measured:
            threads.change(self.workspace, thread, tip=measured.tip)
        branches.advance(self.journal, branch, work=measured.stored(), made=None, pending=ARRIVALS)

    def _receive(self, branch: Branch) -> None:
        workspace, repository = self.workspace, self.repository
        thread = threads.existing(self.journal, branch.thread)
        thread, displaced = retractions.after_rewrite(workspace, repository, branch, thread)
        ids = parents.inherit(workspace, repository, branch, thread)
        own = set(branch.work().own)
        # Even its own commit may be a squash of another thread, or a revert of one.
        arrived = landings.read(repository, ids)
        search = landings.Search(workspace, repository, branch)
        if ids:
            search.among_arrivals(landings.sources(workspace), ids, arrived)
        for source in displaced:
            if (known := branches.of_thread(self.journal, source)) and known.work():
                search.since_fork(landings.Source(workspace, known))
        if thread.is_trunk:
            # These have moved too, so older commits of the trunk's may be theirs.
            for moved in self._pending(ARRIVALS):
                if moved.work() and time.monotonic() < self.deadline:
                    self._look_for(search, landings.Source(workspace, moved))
        search.conclude(ids)
        retractions.after_reverts(workspace, repository, thread, arrived)
        if own:
            self._look_above(branch, thread)
        landings.settle(workspace, repository, branches.get(self.journal, branch.key) or branch)
        other_clones.follow(workspace, repository, branch)
        with self.journal.transaction():
            branches.update(
                self.journal, branch, examined=" ".join(branch.tips or branch.examined or ())
            )
            branches.advance(self.journal, branch, pending=SETTLED)

    def _look_above(self, branch: Branch, thread: threads.Thread) -> None:
        for name in dict.fromkeys((thread.parent, threads.TRUNK)):
            target = branches.of_thread(self.journal, name)
            if target and target.tips:
                search = landings.Search(self.workspace, self.repository, target)
                self._look_for(search, landings.Source(self.workspace, branch))
                search.conclude([])

    def _look_for(self, search: landings.Search, source: landings.Source) -> None:
        search.since_fork(source)
        if not source.branch.is_live:
            search.by_content(source)
