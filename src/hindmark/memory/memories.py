"""Reading memories, and which of them a thread sees."""

from __future__ import annotations

import sqlite3

from hindmark import ids, jsontext
from hindmark.jsontext import Json
from hindmark.memory import relations
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.store.journal import Journal

KINDS = ("goal", "decision", "rejection", "lesson", "note", "todo", "milestone")
SCOPES = ("branch", "project", "user")
PREFIX = "m-"

LIVE = "status = 'live' AND suggested = 0"
# Takes the reader's name. A teammate's goal or todo is shown as theirs, and is not the reader's.
NOT_A_TEAMMATES = "(author = ? OR json_extract(details, '$.pulled') IS NULL)"
# In a list, the live come first, among them the confirmed, and among those the pinned.
RANK = "iif(status = 'live', 2 * suggested + (NOT pinned), 4)"


class Memory:
    def __init__(self, row: sqlite3.Row) -> None:
        self.id: str = row["id"]
        self.kind: str = row["kind"]
        self.text: str = row["text"]
        self.why: str | None = row["why"]
        self.scope: str = row["scope"]
        self.thread: str | None = row["thread"]
        self.status: str = row["status"]  # live, done, replaced or forgotten
        self.pinned = bool(row["pinned"])
        self.suggested = bool(row["suggested"])
        self.origin: str = row["origin"]
        self.author: str = row["author"]
        self.session: str | None = row["session"]
        self.time: int = row["time"]
        self.clock: int = row["clock"]
        self.details: Json = jsontext.loads(row["details"])

    @property
    def short_id(self) -> str:
        return ids.short(self.id)

    @property
    def rank(self) -> int:
        """As `RANK`."""
        return 2 * self.suggested + (not self.pinned) if self.status == "live" else 4

    @property
    def is_done(self) -> bool:
        return bool(self.details.get("done"))


def default_scope(kind: str) -> str:
    """A dead end found on an abandoned branch is what every other branch needs to know."""
    return "project" if kind in ("lesson", "rejection") else "branch"


def seen_from(thread: Thread) -> tuple[str, tuple[object, ...]]:
    """A condition on the `memories` table, and its values."""
    relations.ensure_view(thread.journal, thread.id)
    # Goals are never inherited, and todos pass on only from a thread that has landed.
    inherited = (
        "kind != 'goal' AND suggested = 0 AND clock <= (SELECT iif(kind = 'todo', todos_until, until)"
        " FROM views WHERE viewer = ? AND source = thread)"
    )
    own, values = made_on(thread)
    return f"(scope != 'branch' OR {own} OR {inherited})", (*values, thread.id)


def made_on(thread: Thread) -> tuple[str, list[str]]:
    """A condition for a thread's own memories, in this clone or another, and its values."""
    names = relations.linked(thread.journal, thread.id)
    return f"thread IN ({','.join('?' * len(names))})", names


def select(journal: Journal, condition: str, *values: object, limit: int = -1) -> list[Memory]:
    """Newest first."""
    query = f"SELECT * FROM memories WHERE {condition} ORDER BY clock DESC LIMIT ?"
    return [Memory(row) for row in journal.rows(query, *values, limit)]


def count(journal: Journal, condition: str, *values: object) -> int:
    return int(journal.value(f"SELECT count(*) FROM memories WHERE {condition}", *values))


def get(journal: Journal, memory_id: str) -> Memory | None:
    return next(iter(select(journal, "id = ?", memory_id)), None)


def everywhere(
    workspace: Workspace, condition: str, *values: object, limit: int = -1
) -> list[Memory]:
    """From the project and from `user` scope, newest first."""
    found = [
        memory
        for place in workspace.with_user()
        for memory in select(place.journal, condition, *values, limit=limit)
    ]
    found.sort(key=lambda memory: memory.clock, reverse=True)
    return found if limit < 0 else found[:limit]


def foremost(
    workspace: Workspace, condition: str, *values: object, limit: int | None
) -> list[Memory]:
    """By `RANK`, and among equals the newest first."""
    order = f"{RANK}, clock DESC"
    chosen = f"rowid IN (SELECT rowid FROM memories WHERE {condition} ORDER BY {order} LIMIT ?)"
    found = everywhere(workspace, chosen, *values, limit or -1)
    return sorted(found, key=lambda memory: memory.rank)[:limit]


def visible(
    workspace: Workspace, thread: Thread, condition: str, *values: object, limit: int = -1
) -> list[Memory]:
    seen, seen_values = seen_from(thread)
    return everywhere(workspace, f"{condition} AND {seen}", *values, *seen_values, limit=limit)


def count_visible(workspace: Workspace, thread: Thread, condition: str, *values: object) -> int:
    seen, seen_values = seen_from(thread)
    places, condition = workspace.with_user(), f"{condition} AND {seen}"
    return sum(count(place.journal, condition, *values, *seen_values) for place in places)


def count_live(workspace: Workspace, thread: Thread, suggested: bool = False) -> int:
    """Those that a thread sees. Its cost follows their number, and not that of other threads'."""
    return sum(
        place.journal.value(
            f"SELECT count(*) {half} AND status = 'live' AND suggested = ?", *values, suggested
        )
        for half, values in _halves(thread)
        for place in workspace.with_user()
    )


def newest_inherited(
    workspace: Workspace, thread: Thread, kinds: list[str], limit: int
) -> list[list[Memory]]:
    """Of each kind, the newest live ones that a thread sees and did not make."""
    searches = _halves(thread)
    if relations.sees_many(thread.journal, thread.id):  # then those come soon among the newest
        seen, values = seen_from(thread)
        searches = [(f"FROM memories WHERE {seen}", values)]
    wanted = f"{LIVE} AND kind = ? AND thread IS NOT ? ORDER BY clock DESC LIMIT ?"
    by_kind, places = [], workspace.with_user()
    for kind in kinds:
        rows = [
            row
            for place in places
            for search, values in searches
            for row in place.journal.rows(
                f"SELECT * {search} AND {wanted}", *values, kind, thread.id, limit
            )
        ]
        rows.sort(key=lambda row: row["clock"], reverse=True)
        by_kind.append([Memory(row) for row in rows[:limit]])
    return by_kind


def _halves(thread: Thread) -> list[tuple[str, tuple[object, ...]]]:
    """`seen_from` as two searches with an index each: what all threads see, and its history's."""
    seen, values = seen_from(thread)
    return [
        ("FROM memories INDEXED BY memories_shared WHERE scope != 'branch'", ()),
        (
            "FROM memories INDEXED BY memories_by_thread WHERE scope = 'branch'"
            f" AND thread IN (SELECT source FROM views WHERE viewer = ?) AND {seen}",
            (thread.id, *values),
        ),
    ]


def starting_with(workspace: Workspace, prefix: str) -> list[Memory]:
    start = PREFIX + prefix.lower().removeprefix(PREFIX)
    return everywhere(workspace, "id >= ? AND id < ?", start, start + "~")
