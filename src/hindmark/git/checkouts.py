"""Which branch a worktree was on at some moment, for transcripts that do not say."""

from __future__ import annotations

import re
from bisect import bisect_right

from hindmark import clock
from hindmark.git import process
from hindmark.git.repository import Repository

_ENTRY = re.compile(r"^HEAD@\{(\d+)\} (?:checkout: moving from (\S+) to )?", re.MULTILINE)
_COMMIT = re.compile(r"[0-9a-f]{40,64}")


class Checkouts:
    def __init__(self, repository: Repository) -> None:
        arguments = ("--walk-reflogs", "--date=unix", "--format=%gd %gs", "HEAD", "--")
        try:
            log = process.run(repository.worktree, "log", *arguments).decode(errors="replace")
        except process.NoAnswer:
            raise
        except process.GitError:  # there is no commit yet
            log = ""
        entries = [(int(time) * clock.SECOND, left) for time, left in _ENTRY.findall(log)][::-1]
        self._start = min((time for time, _ in entries), default=None)
        self._times = [time for time, left in entries if left]
        # What a checkout left is a branch or a commit; where it went is whatever was typed.
        self._names = ["HEAD" if _COMMIT.fullmatch(left) else left for _, left in entries if left]
        self._names.append(repository.head().branch or "HEAD")

    def branch_at(self, moment: int) -> str | None:
        """Return the branch at a moment: `HEAD` while it was detached, and None before the log begins."""
        if self._start is None or moment < self._start:
            return None
        return self._names[bisect_right(self._times, moment)]
