"""What this clone knows about the sessions that have run in it."""

from __future__ import annotations

import os
import sqlite3

from hindmark import clock
from hindmark.store import meta
from hindmark.store.journal import Journal

_QUIET_WITHOUT_PROCESS = 10 * clock.MINUTE
_QUIET_WITH_PROCESS = 12 * clock.HOUR  # process ids are reused
_CALL_LIFETIME = clock.DAY


class Session:
    def __init__(self, row: sqlite3.Row) -> None:
        self.id: str = row["id"]
        self.client: str | None = row["client"]
        self.transcript: str | None = row["transcript"]
        self.process: int | None = row["process"]
        self.worktree: str | None = row["worktree"]
        self.thread: str | None = row["thread"]
        self.predecessor: str | None = row["predecessor"]
        self.ended: str | None = row["ended"]
        self.time: int = row["time"]  # when a hook last heard from it
        self.changes: int = row["changes"]

    @property
    def is_running(self) -> bool:
        quiet = clock.now() - self.time
        if self.ended or quiet > _QUIET_WITH_PROCESS:
            return False
        if not self.process or os.name != "posix":
            return quiet < _QUIET_WITHOUT_PROCESS
        return not self.has_died

    @property
    def has_died(self) -> bool:
        """Return whether its client's process is known to be gone."""
        try:
            if self.process and os.name == "posix":  # on Windows, signal 0 is Ctrl-C
                os.kill(self.process, 0)
        except (OSError, OverflowError):
            return True
        return False


def _select(journal: Journal, condition: str, *values: object) -> list[Session]:
    rows = journal.rows(f"SELECT * FROM sessions WHERE {condition}", *values)
    return [Session(row) for row in rows]


def get(journal: Journal, session: str | None) -> Session | None:
    return next(iter(_select(journal, "id = ?", session)), None)


def update(journal: Journal, session: str, **fields: str | int | None) -> None:
    """Set some of a session's columns. Call inside a transaction."""
    journal.run(
        f"INSERT INTO sessions (id, {', '.join(fields)}) VALUES (?{', ?' * len(fields)})"
        f" ON CONFLICT (id) DO UPDATE SET {', '.join(f'{f} = excluded.{f}' for f in fields)}",
        session,
        *fields.values(),
    )


def starting_with(journal: Journal, prefix: str) -> list[Session]:
    return _select(journal, "id >= ? AND id < ? LIMIT 10", prefix, prefix + "~")


def behind(journal: Journal, progress: str, limit: int = -1) -> list[Session]:
    """Return the sessions with steps that are yet to be `summarised` or `mined`, latest first."""
    return _select(journal, f"{progress} < changes ORDER BY time DESC LIMIT ?", limit)


def outdate_states(journal: Journal) -> None:
    """Have every session summarised again. Call inside a transaction."""
    journal.run("UPDATE sessions SET summarised = 0")


def last_cleared(
    journal: Journal, successor: str, process: int | None, worktree: str
) -> Session | None:
    """Return the session that `/clear` has just ended to start this one, if any."""
    # `/clear` gives no link to the session before it, but both share the client's process.
    recent = _select(
        journal,
        "time > ? AND id != ? AND worktree = ?"
        " ORDER BY process IS ? DESC, ended IS 'clear' DESC, time DESC",
        clock.now() - _QUIET_WITH_PROCESS,
        successor,
        worktree,
        process,
    )
    same_client = [s for s in recent if process and s.process == process]
    just_cleared = [s for s in recent if s.ended == "clear" and clock.now() - s.time < clock.MINUTE]
    return next(iter(same_client + just_cleared), None)


def last_heard(journal: Journal) -> int | None:
    return journal.value("SELECT max(time) FROM sessions") or None


def note_warmth(journal: Journal, is_warm: bool) -> None:
    """Record whether the hook at the end of a turn was served by a hook server."""
    journal.put(meta.RAN_WARM, int(is_warm))


def last_ran_warm(journal: Journal) -> bool | None:
    """Return whether the last turn here ended with a warm hook, or None if none has ended."""
    noted = journal.get(meta.RAN_WARM)
    return None if noted is None else bool(int(noted))


def count(journal: Journal) -> int:
    return int(journal.value("SELECT count(*) FROM sessions WHERE changes"))


def note_call(journal: Journal, call_id: str, session: str, folder: str) -> None:
    """Record which session is making an MCP call."""
    # An MCP server is not told who calls it, but the hook just before the call is.
    journal.run("DELETE FROM calls WHERE time < ?", clock.now() - _CALL_LIFETIME)
    journal.run(
        "INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?)", call_id, session, folder, clock.now()
    )


def caller(journal: Journal, call_id: str) -> tuple[str, str] | None:
    """Return the session that made a call, and the folder it was in."""
    row = journal.row("SELECT session, folder FROM calls WHERE id = ?", call_id)
    return (row["session"], row["folder"]) if row else None


def all_ids(journal: Journal) -> set[str]:
    return set(journal.column("SELECT id FROM sessions"))


def hooked_ids(journal: Journal) -> set[str]:
    """Return the ids of the sessions that a hook has heard from."""
    return set(journal.column("SELECT id FROM sessions WHERE client NOTNULL"))


def latest(journal: Journal) -> Session | None:
    """Return the session that a hook heard from last."""
    return next(iter(_select(journal, "time ORDER BY time DESC LIMIT 1")), None)


def first_clock(journal: Journal, session: str) -> int | None:
    return journal.value("SELECT min(clock) FROM events WHERE session = ?", session) or None
