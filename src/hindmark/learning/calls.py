"""The log of this machine's calls to a model, from which the budget and the pauses are worked out."""

from __future__ import annotations

import sqlite3
from dataclasses import astuple, dataclass

from hindmark import clock
from hindmark.store.archive import Archive

_FIRST_PAUSE, _LONGEST_PAUSE = clock.HOUR, clock.DAY
_KEPT_FOR = 90 * clock.DAY
GIVEN_UP_AFTER = 3  # failures; then only `hindmark learn` tries the session again


@dataclass(frozen=True)
class Call:
    time: int
    project: str
    session: str
    program: str
    characters: int
    is_automatic: bool
    error: str | None = None
    is_unavailable: bool = False  # the program could have read no session


def note(archive: Archive, call: Call) -> None:
    with archive.transaction():
        archive.run("DELETE FROM model_calls WHERE time < ?", clock.now() - _KEPT_FOR)
        archive.run("INSERT INTO model_calls VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *astuple(call))


def of_project(archive: Archive, project: str, limit: int = -1) -> list[Call]:
    """Return a project's calls, newest first."""
    query = "SELECT * FROM model_calls WHERE project = ? ORDER BY time DESC LIMIT ?"
    return [Call(*row) for row in archive.rows(query, project, limit)]


def spent_today(archive: Archive) -> int:
    """Return the characters that catch-up has sent in the last 24 hours, from all projects."""
    query = "SELECT total(characters) FROM model_calls WHERE is_automatic AND NOT is_unavailable"
    return int(archive.value(f"{query} AND time > ?", clock.now() - clock.DAY))


def paused_until(archive: Archive, program: str) -> int:
    """Return when catch-up may call a program again that was unavailable. The pause doubles."""
    query = "SELECT time, is_unavailable FROM model_calls WHERE program = ? ORDER BY time DESC"
    return _after_pause(archive.rows(f"{query} LIMIT 10", program))[0]


def may_retry(archive: Archive, session: str) -> bool:
    """Return whether catch-up may send a session, given how its last calls went."""
    query = "SELECT time, error NOTNULL FROM model_calls WHERE session = ? AND NOT is_unavailable"
    until, failures = _after_pause(archive.rows(f"{query} ORDER BY time DESC LIMIT 10", session))
    return failures < GIVEN_UP_AFTER and until <= clock.now()


def _after_pause(newest_first: list[sqlite3.Row]) -> tuple[int, int]:
    """Return when the pause after a run of failures ends, and how many there were."""
    failures = next((n for n, call in enumerate(newest_first) if not call[1]), len(newest_first))
    if not failures:
        return 0, 0
    return newest_first[0][0] + min(_FIRST_PAUSE * 2 ** (failures - 1), _LONGEST_PAUSE), failures
