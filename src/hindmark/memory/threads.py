"""Threads: the line of work that each branch has, and side threads that have no branch."""

from __future__ import annotations

import sqlite3
from typing import TypedDict, Unpack

from hindmark import clock, ids, jsontext, text
from hindmark.errors import HindmarkError
from hindmark.git import facts
from hindmark.jsontext import Json
from hindmark.memory import branches
from hindmark.memory.branches import Branch
from hindmark.memory.workspace import Workspace
from hindmark.store import meta
from hindmark.store.journal import Journal

TRUNK = "trunk"

# Git allows no space in a branch's name, so these cannot clash with one.
NO_GIT = "this folder"
DETACHED = "detached HEAD"


class Thread:
    def __init__(self, journal: Journal, row: sqlite3.Row) -> None:
        self.journal = journal
        self.id: str = row["id"]
        self.type: str = row["type"]  # trunk, branch, detached or side
        self.name: str = row["name"]
        self.state: str = row["state"]  # open, landed, rejected or gone
        self.parent: str | None = row["parent"]
        self.time: int = row["time"]
        self.clock: int = row["clock"]
        self._details: str = row["details"]

    @property
    def is_trunk(self) -> bool:
        return self.id == TRUNK

    @property
    def details(self) -> Json:
        """Return the other fields of its events, which docs/format.md lists."""
        return dict(jsontext.loads(self._details))


class Where(TypedDict, total=False):
    """The values that the wanted threads have."""

    type: str
    name: str
    state: str
    parent: str


def select(journal: Journal, **where: Unpack[Where]) -> list[Thread]:
    """Return threads, oldest first."""
    return [Thread(journal, row) for row in journal.matching("threads", where, "clock")]


def pulled(journal: Journal, **where: Unpack[Where]) -> list[Thread]:
    """Return the threads of other clones' branches, oldest first."""
    return [t for t in select(journal, **where) if t.type == "branch" and t.details.get("pulled")]


def _select(journal: Journal, condition: str, *values: object) -> list[Thread]:
    rows = journal.rows(f"SELECT * FROM threads WHERE {condition}", *values)
    return [Thread(journal, row) for row in rows]


def get(journal: Journal, thread_id: str | None) -> Thread | None:
    return next(iter(_select(journal, "id = ?", thread_id)), None)


def existing(journal: Journal, thread_id: str | None) -> Thread:
    thread = get(journal, thread_id)
    assert thread, thread_id
    return thread


def names(journal: Journal) -> dict[str | None, str]:
    return {row["id"]: row["name"] for row in journal.rows("SELECT id, name FROM threads")}


def marked(name: str | None, state: str | None) -> str:
    """Return a thread's name, with a warning where its work was dropped."""
    return f"{name} ({state})" if state in ("gone", "rejected") else name or ""


def ancestors(thread: Thread) -> list[str]:
    """Return the ids of a thread's parent, that one's parent and so on, ending with the trunk."""
    found: list[str] = []
    above: Thread | None = thread
    while above and above.parent and above.parent not in (*found, thread.id):
        found.append(above.parent)
        above = get(thread.journal, above.parent)
    return found if TRUNK in found or thread.is_trunk else [*found, TRUNK]


def current(workspace: Workspace) -> Thread:
    return side_or(workspace, checked_out(workspace))


def side_or(workspace: Workspace, own: Thread) -> Thread:
    """Return the worktree's side thread, for as long as its branch stays, or else the branch's own."""
    branch, _, chosen = (workspace.journal.get(_side_key(workspace)) or "").partition(" ")
    side = get(workspace.journal, chosen) if branch == own.id else None
    return side if side and side.state == "open" else own


def checked_out(workspace: Workspace) -> Thread:
    return of_branch(workspace, workspace.head.branch, workspace.project.worktree)


def set_side(workspace: Workspace, side: Thread | None) -> None:
    workspace.journal.put(
        _side_key(workspace), f"{checked_out(workspace).id} {side.id}" if side else ""
    )


def _side_key(workspace: Workspace) -> str:
    return meta.SIDE + text.storable(workspace.project.worktree)


def of_branch(
    workspace: Workspace, name: str | None, worktree: str = "", moment: int | None = None
) -> Thread:
    """Return the thread of a branch, or of a worktree's detached HEAD, made when first needed.

    With a `moment`, of the branch that had the name then.
    """
    if workspace.project.repository is None:
        return trunk(workspace)
    journal, worktree = workspace.journal, text.storable(worktree)

    def look_up() -> Branch | None:
        if name is None:
            return branches.detached_in(journal, worktree)
        earlier = branches.ended_after(journal, text.storable(name), moment) if moment else None
        return earlier or branches.named(journal, text.storable(name))

    branch = look_up()
    if branch and (known := get(journal, branch.thread)):
        return known
    with journal.transaction():
        # A transcript may name a branch that was deleted long ago.
        return made_for(
            workspace,
            look_up()
            or branches.add(
                journal,
                text.storable(name or DETACHED),
                journal.tick(clock.now()),
                is_live=False,
                worktree=None if name else worktree,
            ),
        )


def made_for(workspace: Workspace, branch: Branch) -> Thread:
    with workspace.journal.transaction():
        branch = branches.get(workspace.journal, branch.key) or branch
        thread = get(workspace.journal, branch.thread)
        if thread is None:
            kind = "branch" if branch.worktree is None else "detached"
            thread = create(workspace, {"type": kind, "name": branch.name})
            branches.update(workspace.journal, branch, thread=thread.id, pending=branches.WORK)
        return thread


def trunk(workspace: Workspace) -> Thread:
    found, repository = get(workspace.journal, TRUNK), workspace.project.repository
    if found:
        return found
    name = workspace.settings["trunk"] or facts.guess_trunk(repository) if repository else NO_GIT
    return create(workspace, {"type": "trunk", "name": text.storable(name)}, TRUNK)


def create(workspace: Workspace, fields: Json, thread_id: str | None = None) -> Thread:
    thread_id = thread_id or "t-" + ids.random_id()
    with workspace.journal.transaction():
        workspace.store(workspace.event("thread", thread_id, thread_id, fields))
    return existing(workspace.journal, thread_id)


def change(workspace: Workspace, thread: Thread, **fields: object) -> Thread:
    """Store those of the fields that differ, and return the thread as it then is."""
    known = thread.details | {
        name: getattr(thread, name) for name in ("type", "name", "state", "parent")
    }
    changed = {
        name: value
        for name, value in fields.items()
        if (known.get(name) or None) != (value or None)
    }
    if not changed:
        return thread
    with workspace.journal.transaction():
        workspace.store(workspace.event("thread.change", thread.id, thread.id, changed))
    return existing(workspace.journal, thread.id)


def find(workspace: Workspace, name: str) -> Thread:
    """Return the thread that a person means by a name or the start of an id. A live one comes first."""
    journal, name = workspace.journal, text.storable(name)
    checked_out(workspace)
    branch = branches.named(journal, name)
    namesakes = _select(journal, "name = ? ORDER BY state = 'open' DESC, clock DESC", name)
    if branch and (branch.is_live or not namesakes):
        return made_for(workspace, branch)
    found = namesakes or _select(journal, "id >= ? AND id < ?", name, name + "~")
    if namesakes or (len(found) == 1 and len(name) > 2):
        return found[0]
    listed = text.some([thread.name for thread in reversed(select(journal))], 8)
    raise HindmarkError(f"there is no thread {name!r}", f"known threads: {listed}")


def last_active(journal: Journal, thread: Thread) -> int:
    newest = "SELECT clock FROM events WHERE thread = ? AND kind IN ('step', 'memory') ORDER BY clock DESC LIMIT 1"
    return int(journal.value(newest, thread.id) or thread.time)


def first_clock(journal: Journal, thread: Thread) -> int:
    """Return the clock of the earliest event on a thread."""
    return int(journal.value("SELECT min(clock) FROM events WHERE thread = ?", thread.id))


def is_used(journal: Journal, thread: Thread) -> bool:
    """Return whether a memory or a step was ever made on a thread."""
    query = "SELECT 1 FROM events WHERE thread = ? AND kind IN ('memory', 'step')"
    return bool(journal.value(query, thread.id))
