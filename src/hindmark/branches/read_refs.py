"""What git's files say now: each branch's tip and log, and where each worktree has been."""

from __future__ import annotations

import os

from hindmark import jsontext, text
from hindmark.git import branches as refs
from hindmark.git import reflog
from hindmark.git.reflog import Entry, Stay
from hindmark.git.repository import HEADS, Repository
from hindmark.memory.workspace import Workspace
from hindmark.store import meta

_REFTABLE_LOGS = 30  # each costs a process


class Sighting:
    """`stays` and `heads` are by worktree. Stays begin where the last sighting left off."""

    def __init__(self, workspace: Workspace, repository: Repository) -> None:
        self.repository = repository
        self._journal = journal = workspace.journal
        self.is_first = journal.get(meta.REFS) is None
        self.tips: dict[str, str | None] = {}
        self._real_names: dict[str, str] = {}
        for name, tip in refs.tips(repository).items():
            self.tips[text.storable(name)], self._real_names[text.storable(name)] = tip, name
        self.stays: dict[str, list[Stay]] = {}
        self.heads: dict[str, str | None] = {}
        for worktree in refs.worktrees(repository):
            self._read_head(worktree)
        self.all_stays = [stay for stays in self.stays.values() for stay in stays]
        self._logs: dict[str, list[Entry]] = {}
        # File times say nothing about git once the clone has been copied.
        home = refs.stamp(workspace.project.file("secret"))
        self.trusts_stamps = journal.get(meta.HOME) == home
        journal.put(meta.HOME, home)

    def _read_head(self, worktree: Repository) -> None:
        name, head = text.storable(worktree.worktree_name), worktree.head()
        was_on, read_to = jsontext.loads(self._journal.get(meta.HEAD + name) or "[null, null]")
        entries = reflog.read(worktree, "HEAD", read_to)
        stays = reflog.stays(entries, was_on if read_to else head.branch, head.branch)
        for stay in stays:
            stay.branch = stay.branch and text.storable(stay.branch)
            stay.formerly = stay.formerly and text.storable(stay.formerly)
        self.stays[name], self.heads[name] = stays, head.commit
        if stays[-1].branch:
            self.tips.setdefault(stays[-1].branch, None)  # a branch with no commit has no ref
        if entries:
            read_to = [entries[-1].end, entries[-1].mark]
        self._journal.put(meta.HEAD + name, jsontext.dumps([stays[-1].branch, read_to]))

    def log(self, name: str) -> list[Entry]:
        """Return a live branch's own entries. A copy's log starts with those of its original."""
        if name not in self._logs:
            is_costly = self.repository.uses_reftable and len(self._logs) >= _REFTABLE_LOGS
            is_skipped = name not in self._real_names or (is_costly and self.is_first)
            log = [] if is_skipped else reflog.read(self.repository, HEADS + self._real_names[name])
            copied_at = max((i for i, entry in enumerate(log) if entry.moved("copied")), default=0)
            self._logs[name] = log[copied_at:]
        return self._logs[name]

    def stamps(self, name: str) -> str:
        """Return the file stamps of a branch's ref and of its log."""
        ref = HEADS + self._real_names.get(name, name)
        paths = os.path.join(self.repository.common_dir, ref), reflog.file_of(self.repository, ref)
        return " ".join(map(refs.stamp, paths))

    def ended_stays(self, name: str) -> list[Stay]:
        left = {stay.before for stay in self.all_stays}
        return [stay for stay in self.all_stays if stay.branch == name and stay in left]

    def stays_of(self, name: str, is_live: bool) -> list[Stay]:
        """Return a name's stays: those of the branch that has it now, or else of one that had it."""
        log = self.log(name) if name in self.tips else []
        logged = {entry.new for entry in log}
        moved_to = {e.new for e in log if e.old != e.new and e.created_from is None}
        current = {stays[-1] for stays in self.stays.values()}

        def is_of_live(stay: Stay) -> bool:
            # After a fast-forward, the next branch of the name starts where the last one ended.
            has_moved = stay.end != stay.start if stay.start else bool(stay.made)
            is_logged = stay.end in (moved_to if has_moved else logged)
            return name in self.tips and (
                stay in current or not log or bool(log[0].old) or is_logged
            )

        return [
            stay for stay in self.all_stays if stay.branch == name and is_of_live(stay) == is_live
        ]
