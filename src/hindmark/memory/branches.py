"""This clone's branches, past and present: which thread each is, and how it stood when last seen."""

from __future__ import annotations

import dataclasses
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict, Unpack

from hindmark import jsontext
from hindmark.jsontext import Json
from hindmark.store.journal import Journal

# What git has yet to be asked about a branch: nothing, what arrived on it, or its own work too.
SETTLED, ARRIVALS, WORK = 0, 1, 2


@dataclass(frozen=True)
class Likeness:
    """An inexact sign that a branch has landed as a commit."""

    commit: str
    strength: int
    share: float  # of the branch's diff that the commit holds
    target: str | None = None  # the thread that has the commit
    at: int = 0  # the clock when it was noticed


@dataclass(frozen=True)
class Work:
    """A branch's own commits as fingerprints. One with no tip is empty, and false."""

    tip: str = ""
    own: Sequence[str] = ()  # its commits, newest first
    patches: Sequence[tuple[str | None, str, str]] = ()  # each one's patch, result and authorship
    subjects: Sequence[str] = ()
    # All of it as one diff, now and at earlier tips: the tip, the patch and the result.
    wholes: Sequence[tuple[str, str | None, str]] = ()
    files: Sequence[str] = ()  # that this diff touches
    lines: Sequence[str] = ()  # a sample of digests of its lines
    size: int = 0  # the number of its lines
    since: int = 0  # where it was published, the second in which its first commit was written
    spent: bool = False  # the branch has dropped these commits and has no others
    outdated: bool = False  # its parent has dropped the commit that it was cut from
    maybe: Likeness | None = None  # the likeliest

    def __bool__(self) -> bool:
        return bool(self.tip)

    @classmethod
    def parse(cls, stored: Json) -> Work:
        known = {
            one.name: stored[one.name] for one in dataclasses.fields(cls) if one.name in stored
        }
        maybe = known.pop("maybe", None)
        return cls(**known, maybe=Likeness(**maybe) if maybe else None)

    def stored(self) -> str | None:
        """Return the value for the `work` column."""
        known = {name: v for name, v in dataclasses.asdict(self).items() if v is not None}
        return jsontext.dumps(known) if self else None


class Branch:
    """A detached HEAD is a branch too, with the name of its `worktree`; others have None."""

    def __init__(self, row: sqlite3.Row) -> None:
        self.key: int = row["key"]
        self.name: str = row["name"]
        self.worktree: str | None = row["worktree"]
        self.thread: str | None = row["thread"]  # None until it is needed
        self.is_live = bool(row["is_live"])
        self.tip: str | None = row["tip"]
        self.remote_tips: list[str] = (row["remote_tips"] or "").split()
        self.mark: str | None = row["mark"]  # of the last entry seen in its reflog
        self.stamps: str | None = row["stamps"]
        self.origin: int | None = row["origin"]  # the branch that it was cut from, if the log says
        self.start: str | None = row["start"]
        self.seen_at: int = row["seen_at"]
        self.moved_at: int = row["moved_at"]
        self.pending: int = row["pending"]
        self.examined: list[str] | None = (
            None if row["examined"] is None else row["examined"].split()
        )
        self._made: str | None = row["made"]
        self._work: str | None = row["work"]

    @property
    def tips(self) -> list[str]:
        """Return its tip, and for the trunk or a long-lived branch, its remotes' tips too."""
        return [commit for commit in dict.fromkeys([self.tip, *self.remote_tips]) if commit]

    @property
    def was_never_here(self) -> bool:
        """Return whether only transcripts, and perhaps a remote, tell of it."""
        return not (self.is_live or self.stamps or self.start) and self.worktree is None

    @property
    def is_deleted(self) -> bool:
        return not (self.is_live or (self.was_never_here and self.remote_tips))

    @property
    def made(self) -> dict[str, str | None]:
        """Return the commits written on it and not yet recorded, each with the one it amended."""
        return dict(jsontext.loads(self._made)) if self._made else {}

    def work(self) -> Work:
        return Work.parse(jsontext.loads(self._work or "{}"))


class Where(TypedDict, total=False):
    """The values that the wanted branches have."""

    name: str
    worktree: None  # leaves out detached HEADs
    thread: str
    is_live: bool
    tip: str
    origin: int
    pending: int


def select(journal: Journal, **where: Unpack[Where]) -> list[Branch]:
    """Return branches in the order in which they were first seen."""
    return [Branch(row) for row in journal.matching("branches", where, "key")]


def _select(journal: Journal, condition: str, *values: object) -> list[Branch]:
    rows = journal.rows(f"SELECT * FROM branches WHERE {condition}", *values)
    return [Branch(row) for row in rows]


def live_detached(journal: Journal) -> list[Branch]:
    return _select(journal, "is_live AND worktree IS NOT NULL")


def with_work(journal: Journal, limit: int = -1) -> list[Branch]:
    """Return the branches whose commits are fingerprinted, the live and the last moved first."""
    order = "ORDER BY is_live DESC, moved_at DESC LIMIT ?"
    return _select(journal, f"work IS NOT NULL AND thread IS NOT NULL {order}", limit)


def is_any_pending(journal: Journal) -> bool:
    return bool(journal.value("SELECT 1 FROM branches WHERE pending AND thread IS NOT NULL"))


def _first(journal: Journal, condition: str, *values: object) -> Branch | None:
    return next(iter(_select(journal, f"{condition} LIMIT 1", *values)), None)


def get(journal: Journal, key: int | None) -> Branch | None:
    return _first(journal, "key = ?", key)


def of_thread(journal: Journal, thread: str | None) -> Branch | None:
    return _first(journal, "thread = ? ORDER BY is_live DESC, key", thread)


def named(journal: Journal, name: str) -> Branch | None:
    """Return the branch that has this name, or else the last one that had it."""
    found = _first(journal, "name = ? ORDER BY is_live DESC, key DESC", name)
    return found or get(
        journal, journal.value("SELECT branch FROM former_names WHERE name = ?", name)
    )


def ended_after(journal: Journal, name: str, moment: int) -> Branch | None:
    return _first(
        journal,
        "name = ? AND NOT is_live AND moved_at > ? AND tip IS NOT NULL ORDER BY key",
        name,
        moment,
    )


def detached_in(journal: Journal, worktree: str) -> Branch | None:
    return _first(journal, "worktree = ? ORDER BY is_live DESC, moved_at DESC", worktree)


def add(journal: Journal, name: str, moment: int, **fields: object) -> Branch:
    fields = {"name": name, "seen_at": moment, "moved_at": moment, "is_live": True} | fields
    cursor = journal.run(
        f"INSERT INTO branches ({', '.join(fields)}) VALUES (?{', ?' * (len(fields) - 1)})",
        *fields.values(),
    )
    added = get(journal, cursor.lastrowid)
    assert added
    return added


def update(journal: Journal, branch: Branch, **fields: object) -> Branch:
    with journal.transaction():
        assignments = ", ".join(f"{name} = ?" for name in fields)
        journal.run(
            f"UPDATE branches SET {assignments} WHERE key = ?", *fields.values(), branch.key
        )
    return get(journal, branch.key) or branch


def advance(journal: Journal, branch: Branch, **fields: object) -> None:
    """Update a branch, unless it has moved again since it was read."""
    with journal.transaction():
        now = get(journal, branch.key)
        if now and now.moved_at == branch.moved_at:
            update(journal, branch, **fields)


def succeed(journal: Journal, deleted: Branch, live: Branch) -> None:
    """Make a deleted branch live again, in the place of one that has turned out to be it."""
    fields = {name: getattr(live, name) for name in ("tip", "mark", "stamps", "moved_at")}
    made = jsontext.dumps(deleted.made | live.made)
    with journal.transaction():
        delete(journal, live)
        journal.run("UPDATE branches SET origin = ? WHERE origin = ?", deleted.key, live.key)
        update(journal, deleted, is_live=True, made=made, pending=WORK, **fields)


def delete(journal: Journal, branch: Branch) -> None:
    journal.run("DELETE FROM branches WHERE key = ?", branch.key)


def note_former_name(journal: Journal, branch: Branch, name: str) -> None:
    """Record a name that a branch had, since transcripts go on using it."""
    journal.run("INSERT OR REPLACE INTO former_names VALUES (?, ?)", name, branch.key)
