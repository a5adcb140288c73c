"""Threads: the line of work that each branch has."""

from __future__ import annotations

from hindmark import ids, text
from hindmark.errors import HindmarkError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from hindmark.memory.workspace import Workspace
    from hindmark.store.journal import Journal

TRUNK = "trunk"

# Git allows no space in a branch's name, so these cannot clash with one.
_NO_GIT = "this folder"
_DETACHED = "detached HEAD"


class Thread:
    def __init__(self, row: sqlite3.Row) -> None:
        self.id: str = row["id"]
        self.type: str = row["type"]
        self.name: str = row["name"]
        self.state: str = row["state"]
        self.session: str | None = row["session"]  # the one that first saw it
        self.time: int = row["time"]

    @property
    def is_trunk(self) -> bool:
        return self.id == TRUNK


def get(journal: Journal, thread_id: str | None) -> Thread | None:
    row = journal.row("SELECT * FROM threads WHERE id = ?", thread_id)
    return Thread(row) if row else None


def everything(journal: Journal) -> list[Thread]:
    return [Thread(row) for row in journal.rows("SELECT * FROM threads ORDER BY clock")]


def names(journal: Journal) -> dict[str | None, str]:
    return {row["id"]: row["name"] for row in journal.rows("SELECT id, name FROM threads")}


def current(workspace: Workspace) -> Thread:
    return of_branch(workspace, workspace.head.branch, workspace.project.worktree)


def of_branch(workspace: Workspace, branch: str | None, worktree: str = "") -> Thread:
    """The thread of a branch, or of a worktree's detached HEAD, made at first sight."""
    main = trunk(workspace)
    name = text.storable(branch or (f"{_DETACHED} in {worktree}" if worktree else _DETACHED))
    if workspace.project.repository is None or name == main.name:
        return main
    found = _named(workspace.journal, name)
    if found:
        return found
    with workspace.journal.transaction():
        return _named(workspace.journal, name) or _create(
            workspace, "t-" + ids.random_id(), "branch" if branch else "detached", name
        )


def trunk(workspace: Workspace) -> Thread:
    repository, chosen = workspace.project.repository, workspace.settings["trunk"]
    found = get(workspace.journal, TRUNK)
    if found and (not repository or found.name == chosen or (not chosen and found.name != _NO_GIT)):
        return found
    from hindmark.git import facts

    name = text.storable(chosen or facts.guess_trunk(repository)) if repository else _NO_GIT
    with workspace.journal.transaction():
        return _create(workspace, TRUNK, "trunk", name)


def find(workspace: Workspace, name: str) -> Thread:
    """The thread that a person means by a name or the start of an id."""
    journal, repository = workspace.journal, workspace.project.repository
    found = _named(journal, name) or get(journal, name)
    if found:
        return found
    if repository and ".." not in name and repository.resolve(f"refs/heads/{name}"):
        return of_branch(workspace, name)
    known = everything(journal)
    matches = [thread for thread in known if len(name) > 2 and thread.id.startswith(name)]
    if len(matches) == 1:
        return matches[0]
    listed = text.some([thread.name for thread in reversed(known)], 8)
    raise HindmarkError(f"there is no thread {name!r}", f"known threads: {listed or 'none yet'}")


def _named(journal: Journal, name: str) -> Thread | None:
    row = journal.row(
        "SELECT * FROM threads WHERE name = ? ORDER BY id != ?, clock, id LIMIT 1", name, TRUNK
    )
    return Thread(row) if row else None


def _create(workspace: Workspace, thread_id: str, kind: str, name: str) -> Thread:
    workspace.store(workspace.event("thread", thread_id, thread_id, {"type": kind, "name": name}))
    created = get(workspace.journal, thread_id)
    assert created
    return created


def last_active(journal: Journal, thread: Thread) -> int:
    newest = "SELECT max(clock) FROM events WHERE thread = ? AND kind IN ('step', 'memory')"
    return int(journal.value(newest, thread.id) or thread.time)
