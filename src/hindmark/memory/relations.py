"""How threads are related, and so which of each other's memories they see."""

from __future__ import annotations

import sqlite3
from typing import TypedDict, Unpack

from hindmark import ids, jsontext
from hindmark.jsontext import Json
from hindmark.memory.workspace import Workspace
from hindmark.store import events
from hindmark.store.journal import Journal

KINDS = ("parent", "landing", "link")
ALWAYS = events.MAX_CLOCK - 1
_MOST_LINKED = 200
_MANY = 30  # threads


class Relation:
    """`target`'s history contains `source`'s.

    It sees the source's memories up to the clock `until`, and whatever the source had gained
    from others up to the clock `through`. It gained that itself at the clock `at`.
    """

    def __init__(self, row: sqlite3.Row) -> None:
        self.id: str = row["id"]
        self.kind: str = row["kind"]
        self.source: str = row["source"]
        self.target: str = row["target"]
        self.commit: str | None = row["commit_id"]  # in the target's history
        self.until: int = row["until"]
        self.through: int = row["through"]
        self.at: int = row["at"]
        self.ends = bool(row["ends"])  # the source's work is over, and its todos pass on
        self.retracted: str | None = row["retracted"]  # why
        self.clock: int = row["clock"]
        self._details: str = row["details"]

    @property
    def details(self) -> Json:
        return dict(jsontext.loads(self._details))


class Where(TypedDict, total=False):
    """The values that the wanted relations have."""

    id: str
    kind: str
    source: str
    target: str
    commit_id: str
    ends: bool
    retracted: None  # leaves out those that were retracted


def select(journal: Journal, **where: Unpack[Where]) -> list[Relation]:
    """Return relations, oldest first."""
    return [Relation(row) for row in journal.matching("relations", where, "clock")]


def landed_since(journal: Journal, target: str, since: int, limit: int) -> list[str]:
    """Return the threads with memories whose work has ended in a target, latest first."""
    query = (
        "SELECT source FROM relations WHERE target = ? AND clock > ? AND at > ? AND ends"
        " AND retracted IS NULL AND EXISTS (SELECT 1 FROM memories WHERE thread = source)"
        " ORDER BY clock DESC LIMIT ?"
    )
    return journal.column(query, target, since, since, limit)


def landing_of(journal: Journal, commit: str) -> Relation | None:
    """Return the narrowest landing that lists a commit as its thread's own."""
    query = "SELECT * FROM relations WHERE kind = 'landing' AND instr(details, ?)"
    found = (Relation(row) for row in journal.rows(query, commit))
    listing = [landing for landing in found if commit in landing.details.get("commits", ())]
    return min(listing, key=lambda landing: len(landing.details["commits"]), default=None)


def into(journal: Journal, target: str) -> list[Relation]:
    return select(journal, target=target, retracted=None)


def ending(journal: Journal, source: str) -> Relation | None:
    """Return the landing that closed a thread last, if it still stands."""
    found = select(journal, source=source, ends=True, retracted=None)
    return found[-1] if found else None


def linked(journal: Journal, thread: str) -> list[str]:
    """Return a thread's id, then those that other clones have for it."""
    query = (
        "SELECT iif(source = ?, target, source) FROM relations WHERE (source = ? OR target = ?)"
        " AND kind = 'link' AND retracted IS NULL AND 'trunk' NOT IN (source, target)"
    )
    found = [thread]
    for name in found if thread != "trunk" else ():  # which grows on the way
        others = journal.column(query, name, name, name)
        found += [other for other in dict.fromkeys(others) if other not in found][
            : _MOST_LINKED - len(found)
        ]
    return found


def add(workspace: Workspace, kind: str, source: str, target: str, **fields: object) -> Relation:
    """Store a relation and return it. `until`, `through` and `at` default to now."""
    subject = "r-" + ids.random_id()
    with workspace.journal.transaction():
        event = workspace.event(kind, subject, target, {})
        now = dict.fromkeys(("until", "through", "at"), event["clock"])
        given = {name: value for name, value in fields.items() if value is not None}
        event["data"] = {"source": source, "target": target} | now | given
        workspace.store(event)
    return select(workspace.journal, id=subject)[0]


def retract(workspace: Workspace, relation: Relation, why: str, commit: str | None = None) -> None:
    with workspace.journal.transaction():
        data = {"why": why, "commit": commit}
        workspace.store(workspace.event("retract", relation.id, relation.target, data))


def ensure_view(journal: Journal, viewer: str) -> None:
    """Fill the `views` table for a thread. A new relation empties it."""
    if not journal.value("SELECT 1 FROM views WHERE viewer = ? AND source = ?", viewer, viewer):
        with journal.transaction():
            rows = [(viewer, source, *reach) for source, reach in _reach(journal, viewer).items()]
            journal.run_many("INSERT OR REPLACE INTO views VALUES (?, ?, ?, ?)", rows)


def sees_many(journal: Journal, viewer: str) -> bool:
    return bool(
        journal.value("SELECT 1 FROM views WHERE viewer = ? LIMIT 1 OFFSET ?", viewer, _MANY)
    )


def _reach(journal: Journal, viewer: str) -> dict[str, tuple[int, int]]:
    """Return the threads in a viewer's history, and up to when their memories and todos show."""
    sources: dict[str, list[tuple[str, int, int, int, bool]]] = {}
    twins: dict[str, set[str]] = {}  # clones' ids for one thread, which is seen as one
    columns = "kind, source, target, until, through, at, ends"
    for kind, source, target, *rest in journal.rows(
        f"SELECT {columns} FROM relations WHERE retracted IS NULL"
    ):
        if kind == "link":
            joined = twins.get(source, {source}) | twins.get(target, {target})
            twins |= dict.fromkeys(joined, joined)
        else:
            sources.setdefault(target, []).append((source, *rest))
    seen = dict.fromkeys(twins.get(viewer, [viewer]), (ALWAYS, ALWAYS))
    opened: dict[tuple[str, bool], int] = {}
    waiting = [(ALWAYS, name, True) for name in seen]
    while waiting:
        through, thread, carries = waiting.pop()
        if opened.get((thread, carries), -1) >= through:
            continue
        opened[thread, carries] = through
        for named, until, further, at, ends in sources.get(thread, ()):
            for source in twins.get(named, [named]) if at <= through else ():
                memories, todos = seen.get(source, (-1, -1))
                seen[source] = max(memories, until), max(todos, until if carries and ends else -1)
                if opened.get((source, carries and ends), -1) < further:
                    waiting.append((further, source, carries and bool(ends)))
        waiting.sort()  # the widest view of a thread first, so that it is opened only once
    return seen
