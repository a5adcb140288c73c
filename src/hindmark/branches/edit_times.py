"""Telling from files and times which thread a person's commit was made on, where nothing names it."""

from __future__ import annotations

from bisect import bisect
from functools import cached_property

from hindmark import clock
from hindmark.git import forges, history, patches
from hindmark.git.history import Entry
from hindmark.git.patches import Commit
from hindmark.git.repository import Repository
from hindmark.memory import made, steps
from hindmark.memory.workspace import Workspace

_DAY = clock.DAY // clock.SECOND
_COMMITTED_WITHIN, _SQUASHED_WITHIN = _DAY, 7 * _DAY
_MOST_COMPARED = 500


class EditTimes:
    def __init__(self, workspace: Workspace, repository: Repository) -> None:
        self._workspace, self._repository = workspace, repository
        self._commits: dict[str, Commit] = {}

    def carriers(self, thread: str, edits: dict[str, int], entries: list[Entry]) -> list[str]:
        """Return the user's commits that took up each file's last edit, newest first, or none."""
        start, end = min(edits.values()), max(edits.values()) + _COMMITTED_WITHIN
        found, left = [], dict(edits)
        for commit in self._between(entries, start, end):
            taken = [
                f for f in commit.files if 0 <= commit.written - left.get(f, 0) <= _COMMITTED_WITHIN
            ]
            if taken and self._is_from(thread, commit):
                found.append(commit.id)
                left = {file: second for file, second in left.items() if file not in taken}
        return [] if left else found

    def squash(self, thread: str, edits: dict[str, int], entries: list[Entry]) -> str | None:
        """Return the user's commit that changed just these files, unless that may be chance."""
        last = max(edits.values())
        for commit in reversed(self._between(entries, last, last + _SQUASHED_WITHIN)):
            if set(commit.files) != edits.keys():
                continue
            is_squash = len(edits) > 1 and forges.is_squash(commit.message)
            is_only_source = commit.adds_a_file and not self._was_redone(thread, commit, 0)
            is_likely = is_only_source or (is_squash and not self._was_redone(thread, commit, last))
            if is_likely and self.is_users(commit):
                return commit.id
        return None

    def _was_redone(self, thread: str, commit: Commit, since: int) -> bool:
        """Return whether another thread has edited all of a commit's files since."""
        editors = (
            {name for second, name in self._edits.get(file, ()) if since < second <= commit.written}
            for file in commit.files
        )
        return bool(set.intersection(*editors) - {thread})

    def _between(self, entries: list[Entry], start: int, end: int) -> list[Commit]:
        near = [e.id for e in entries if len(e.parents) == 1 and start <= e.written <= end]
        near = near[-_MOST_COMPARED:]
        unread = [name for name in near if name not in self._commits]
        self._commits |= {c.id: c for c in patches.commits(self._repository, unread)}
        return [self._commits[name] for name in near if name in self._commits]

    def _is_from(self, thread: str, commit: Commit) -> bool:
        """Return whether the user wrote it, and most of its files were last edited on a thread."""
        editors = []
        for file in commit.files:
            edits = self._edits.get(file, [])
            editors += [name for _, name in edits[: bisect(edits, (commit.written + 1, ""))][-1:]]
        return 2 * editors.count(thread) > len(commit.files) and self.is_users(commit)

    def is_users(self, commit: Commit) -> bool:
        authors = history.authors(self._repository, [commit.id])
        return any(not self._aliases.isdisjoint(author) for author in authors)

    @cached_property
    def everyones(self) -> list[made.Made]:
        """Return the commits that any session made."""
        return list(filter(None, map(made.of_step, steps.committing(self._workspace.journal))))

    @cached_property
    def _aliases(self) -> set[str]:
        return made.aliases(self._workspace, self._repository)

    @cached_property
    def _edits(self) -> dict[str, list[tuple[int, str]]]:
        found: dict[str, list[tuple[int, str]]] = {}
        for step in steps.changing_between(self._workspace.journal, 0, clock.now()):
            for path in step.paths("edited") + step.paths("created"):
                found.setdefault(path, []).append((step.time // clock.SECOND, step.thread or ""))
        return {path: sorted(edits) for path, edits in found.items()}
