"""The commits that were made on threads, remembered beyond rebases and garbage collection."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection

from hindmark import jsontext, text
from hindmark.git.patches import Commit
from hindmark.memory import projection
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.store import database, events
from hindmark.store.journal import Journal

PREFIX = "c-"
_MAX_FILES = 200
_BATCH = 500
_AT_HEAD = "FROM events WHERE thread = ? AND json_extract(line, '$.commit') = ?"


class Record:
    def __init__(self, row: sqlite3.Row) -> None:
        details = jsontext.loads(row["details"])
        self.id: str = row["id"]
        self.thread: str = row["thread"]
        self.patch: str | None = row["patch"]
        self.authorship: str | None = row["authorship"]
        self.clock: int = row["clock"]
        self.subject = jsontext.as_text(details.get("subject"))
        self.second: int = details.get("second", 0)
        self.written: int = details.get("written", self.second)  # a rewrite keeps this time
        self.parent: str | None = details.get("parent")
        self.files: list[str] = jsontext.as_list(details.get("files"))
        self.replaces: list[str] = jsontext.as_list(details.get("replaces"))


def _select(journal: Journal, condition: str, *values: object, limit: int = -1) -> list[Record]:
    query = f"SELECT * FROM commits WHERE {condition} ORDER BY clock DESC LIMIT ?"
    return [Record(row) for row in journal.rows(query, *values, limit)]


def get(journal: Journal, commit: str | None) -> Record | None:
    return next(iter(_select(journal, "id = ?", commit)), None)


def of_thread(journal: Journal, thread: str | None, limit: int = -1) -> list[Record]:
    """Return the commits made on a thread, newest first."""
    return _select(journal, "thread = ?", thread, limit=limit)


def of_threads(journal: Journal, threads: Collection[str], limit: int) -> list[Record]:
    """Return the commits made on some threads, newest first."""
    return _select(journal, f"thread IN ({database.marks(threads)})", *threads, limit=limit)


def starting_with(journal: Journal, prefix: str, limit: int) -> list[Record]:
    return _select(journal, "id >= ? AND id < ?", prefix, prefix + "~", limit=limit)


def with_patch(journal: Journal, patch: str | None) -> list[Record]:
    return _select(journal, "patch = ?", patch)


def with_authorship(journal: Journal, authorship: str | None) -> list[Record]:
    return _select(journal, "authorship = ?", authorship)


def last_event_at(journal: Journal, thread: str, head: str, before: int) -> int | None:
    """Return the clock of a thread's last event, before a clock, while HEAD was at a commit."""
    query = f"SELECT max(clock) {_AT_HEAD} AND clock < ?"
    return journal.value(query, thread, head, before) or None


def first_words_at(journal: Journal, thread: str, head: str) -> int | None:
    """Return the clock of a thread's first memory or prompt while HEAD was at a commit."""
    words = "(kind = 'memory' OR json_extract(line, '$.data.step') = 'PROMPT')"
    return journal.value(f"SELECT min(clock) {_AT_HEAD} AND {words}", thread, head) or None


def owners(journal: Journal, commits: list[str]) -> dict[str, str]:
    """Return the thread of each commit that has one."""
    found: dict[str, str] = {}
    for start in range(0, len(commits), _BATCH):
        batch = commits[start : start + _BATCH]
        rows = journal.rows(
            f"SELECT id, thread FROM commits WHERE id IN ({database.marks(batch)})", *batch
        )
        found.update((row["id"], row["thread"]) for row in rows)
    return found


def record(workspace: Workspace, thread: str, made: list[tuple[Commit, list[str]]]) -> None:
    """Store commits, oldest first, each with those that it is a rewrite of."""
    with workspace.journal.transaction():
        for commit, replaces in made:
            data = {
                "id": commit.id,
                "parent": next(iter(commit.parents), None),
                "second": commit.second,
                "written": commit.written,
                "subject": text.clip(redact.head(commit.subject, 200), 200),
                "files": [redact.redact(path) for path in commit.files[:_MAX_FILES]],
                "patch": commit.patch,
                "authorship": commit.authorship,
                "replaces": replaces,
            }
            workspace.journal.add(
                workspace.event("commit", PREFIX + commit.id, thread, data), events.TRACE
            )
        projection.refresh(workspace.journal)
