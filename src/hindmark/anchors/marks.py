"""Whether a memory may be stale, going by the last exact checks. Light enough for a hook.

A command first has check.py bring those checks up to date, so the same reading is exact there.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Sequence
from functools import cache

from hindmark import ids, jsontext, text
from hindmark.code import signatures, sources
from hindmark.code.anchor import Anchor
from hindmark.memory import turn_ends
from hindmark.memory.memories import Memory
from hindmark.memory.workspace import Workspace
from hindmark.store import database, meta
from hindmark.store.journal import Journal

Anchored = dict[str, list[Anchor]]  # anchors, by memory

STALE = ("changed", "gone")
DOUBTED = "FROM checks INDEXED BY checks_doubted WHERE root = ? AND state != 'fresh'"
MAX_ANCHORS = 64
_BATCH = 500


def rows_for(journal: Journal, table: str, memory_ids: Sequence[str]) -> list[sqlite3.Row]:
    batches = (memory_ids[start : start + _BATCH] for start in range(0, len(memory_ids), _BATCH))
    query = f"SELECT * FROM {table} WHERE memory IN "
    return [row for b in batches for row in journal.rows(f"{query}({database.marks(b)})", *b)]


def anchors_of(journal: Journal, memories: Sequence[Memory]) -> Anchored:
    """Return the anchors of those memories that have any, whether stated or found later."""
    stored = {m.id: m.details.get("anchors") for m in memories if m.scope != "user"}
    lacking = [memory_id for memory_id, anchors in stored.items() if anchors is None]
    for row in rows_for(journal, "found_anchors", lacking):
        stored[row["memory"]] = jsontext.loads(row["anchors"])
    return {
        memory_id: [Anchor.parse(anchor) for anchor in anchors[:MAX_ANCHORS]]
        for memory_id, anchors in stored.items()
        if anchors and isinstance(anchors, list)
    }


def found_stale(journal: Journal, root: str) -> list[str]:
    """Return the ids of the memories that the last checks in a worktree found stale."""
    query = f"SELECT memory {DOUBTED} AND state IN ({database.marks(STALE)})"
    return journal.column(query, text.storable(root), *STALE)


def key(anchor: Anchor) -> str:
    return f"{anchor.path!r} {anchor.symbol!r} {anchor.fingerprint!r}"


def keep_only(journal: Journal, memory_id: str, anchors: list[Anchor]) -> None:
    """Drop the checks of anchors that the memory no longer has. Call inside a transaction."""
    query = f"DELETE FROM checks WHERE memory = ? AND anchor NOT IN ({database.marks(anchors)})"
    journal.run(query, memory_id, *map(key, anchors))


def digest(root: str, path: str) -> str | None:
    try:
        return ids.digest(sources.read(root, path))
    except sources.Unreadable:
        return None


def can_go_stale(memory: Memory) -> bool:
    """Return whether a change to its code casts doubt on a memory."""
    # A goal is there to change the files that it names, and a milestone is history.
    if memory.kind == "milestone" and not memory.details.get("about"):
        return False
    return memory.kind != "goal" and memory.status == "live"


def reasons(
    workspace: Workspace, memories: Sequence[Memory], anchored: Anchored | None = None
) -> dict[str, str]:
    """Return why each memory may be stale in this worktree, for those that may.

    Where a file has changed since its check, this also asks catch-up for another.
    `anchored` saves reading the anchors again.
    """
    if not workspace.settings["code.anchors"]:
        return {}
    journal, root = workspace.journal, workspace.project.root
    memories = [memory for memory in memories if can_go_stale(memory)]
    anchored = anchors_of(journal, memories) if anchored is None else anchored
    anchored = {memory.id: anchored[memory.id] for memory in memories if memory.id in anchored}
    signature = cache(lambda path: signatures.signature(root, path))
    checked: dict[tuple[str, str], list[sqlite3.Row]] = {}
    for row in rows_for(journal, "checks", list(anchored)):
        checked.setdefault((row["memory"], row["anchor"]), []).append(row)
    found, is_behind = {}, False
    for memory_id, anchors in anchored.items():
        doubts = []
        for anchor in anchors:
            if anchor.fingerprint and anchor.is_in_project:
                rows = checked.get((memory_id, key(anchor)), [])
                reason, is_exact = _reason(root, anchor.path, rows, signature)
                if reason and not _is_own_turn(journal, root, memory_id, anchor.path):
                    doubts.append(reason)
                    is_behind |= not is_exact
        if doubts:
            found[memory_id] = text.some(list(dict.fromkeys(doubts)), 1)
    if is_behind:
        _ask_for_check(journal, root)
    return found


def _reason(
    root: str, path: str, rows: list[sqlite3.Row], signature: Callable[[str], str]
) -> tuple[str, bool]:
    """Return why an anchor may be stale, or an empty text; and whether an exact check says so."""
    own = next((row for row in rows if row["root"] == text.storable(root)), None)
    if own and own["signature"] == signature(own["path"]):
        return own["reason"] if own["state"] in STALE else "", True
    # A checkout or a new worktree gives the same content another signature.
    for row in rows:
        if row["digest"] and row["state"] != "gone" and row["digest"] == digest(root, row["path"]):
            return row["reason"] if row["state"] in STALE else "", True
    if own and own["state"] in STALE:
        return own["reason"], False
    if rows:
        return f"{own['path'] if own else path} has changed since it was last checked", False
    return f"{path} has not been checked here yet", False


def _is_own_turn(journal: Journal, root: str, memory_id: str, path: str) -> bool:
    query = "SELECT session, clock FROM unsettled WHERE memory = ? AND root = ?"
    row = journal.row(query, memory_id, text.storable(root))
    if row is None:
        return False
    end = turn_ends.after(journal, row["session"], row["clock"])
    return end is None or signatures.touched(root, path) <= end


def _ask_for_check(journal: Journal, root: str) -> None:
    try:
        if journal.get(meta.CHECK_WANTED) != text.storable(root):
            journal.put(meta.CHECK_WANTED, text.storable(root))
    except TimeoutError:  # the mark stands, and the next hook to see it asks again
        pass
