"""Checking memories' anchors exactly, and keeping the verdicts for hooks to read."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

from hindmark import jsontext, text
from hindmark.anchors import attach, marks, texts
from hindmark.anchors.marks import Anchored
from hindmark.code import signatures, staleness
from hindmark.code.anchor import Anchor
from hindmark.memory.memories import Filter, Memory, changed_since, select
from hindmark.memory.workspace import Workspace
from hindmark.store import meta
from hindmark.store.journal import Journal
from hindmark.store.project import Project


@dataclass(frozen=True)
class Place:
    """Where an anchored file or symbol is now, and what its last check found."""

    path: str
    symbol: str | None
    state: str
    reason: str | None


def suspects(workspace: Workspace, kind: str = "") -> list[Memory]:
    """Return the live memories that may be stale. The others are known to be fresh."""
    if not workspace.settings["code.anchors"]:
        return []
    check_touched(workspace.journal, workspace.project)
    query = f"SELECT memory {marks.DOUBTED} UNION SELECT memory FROM unsettled"
    doubted = workspace.journal.column(query, text.storable(workspace.project.root))
    wanted = Filter(ids=doubted, statuses=["live"], kinds=[kind] if kind else None)
    return select(workspace.journal, wanted)


def reasons(workspace: Workspace, memories: Sequence[Memory]) -> dict[str, str]:
    """Why each may be stale, exactly as the worktree is now."""
    return marks.reasons(workspace, *check_anchors(workspace, memories))


def check_anchors(
    workspace: Workspace, memories: Sequence[Memory]
) -> tuple[list[Memory], Anchored]:
    """Check memories' anchors against the worktree. Return the memories and their anchors.

    A memory whose turn has ended is anchored again first.
    """
    is_on, journal = workspace.settings["code.anchors"], workspace.journal
    settled = attach.settle(workspace, memories) if is_on else {}
    current = [settled.get(memory.id, memory) for memory in memories]
    anchored = marks.anchors_of(journal, current)
    if is_on:
        live = {m.id: anchored[m.id] for m in current if m.status == "live" and m.id in anchored}
        _refresh(journal, workspace.project, live, looks_again=True)
    return current, anchored


def _refresh(
    journal: Journal, project: Project, anchored: Anchored, looks_again: bool = False
) -> None:
    """Check the anchors whose files were touched. What is gone may turn up in any other file,
    so it is looked for after each commit, or at once with `looks_again`."""
    root, head = project.root, project.head().commit
    known = _last(journal, root, list(anchored))

    signature_of = cache(partial(signatures.signature, root))

    def holds(row: sqlite3.Row | None) -> bool:
        if row is None or row["signature"] != signature_of(row["path"]):
            return False
        is_lost = row["state"] == "gone" or (row["state"] == "unknown" and not row["digest"])
        is_lost = is_lost or (row["reason"] or "").startswith(staleness.UNANSWERED)
        return not is_lost or (row["head"] == head and not looks_again)

    due = [
        (memory_id, anchor)
        for memory_id, anchors in anchored.items()
        for anchor in anchors
        if not holds(known.get((memory_id, marks.key(anchor))))
    ]
    if not due:
        return
    verdicts = staleness.check_all(root, [anchor for _, anchor in due])
    digests = {path: marks.digest(root, path) for path in {v.path or "" for v in verdicts}}
    rows = []
    for (memory_id, anchor), (state, reason, found, signature) in zip(due, verdicts, strict=True):
        path = found or ""
        digest = digests[path] if signatures.signature(root, path) == signature else None
        seen = text.storable(path), signature, digest, head
        rows.append((memory_id, marks.key(anchor), text.storable(root), state, reason, *seen))
    with journal.transaction():
        journal.run_many("INSERT OR REPLACE INTO checks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    first_seen = [
        (memory_id, anchor)
        for (memory_id, anchor), verdict in zip(due, verdicts, strict=True)
        if verdict.state == "fresh" and (memory_id, marks.key(anchor)) not in known
    ]
    texts.keep(journal, root, first_seen)


def check_touched(journal: Journal, project: Project) -> None:
    """Check what is new or touched since the last time, without reading the other memories."""
    root = text.storable(project.root)
    newest = [journal.last_seq(), journal.value("SELECT max(seq) FROM found_anchors") or 0]
    done = jsontext.loads(journal.get(meta.CHECKED_IN + root) or "[0, 0]")
    due = changed_since(journal, done[0])
    due += journal.column("SELECT memory FROM found_anchors WHERE seq > ?", done[1])
    lost = f"SELECT memory {marks.DOUBTED} AND state IN ('gone', 'unknown') AND head IS NOT ?"
    due += journal.column(lost, root, project.head().commit)
    seen = "FROM checks WHERE root = ?"
    for path, signature in journal.rows(f"SELECT DISTINCT path, signature {seen}", root):
        if signature != signatures.signature(project.root, path):
            due += journal.column(f"SELECT memory {seen} AND path = ?", root, path)
    live = select(journal, Filter(ids=due, statuses=["live"]))
    _refresh(journal, project, marks.anchors_of(journal, live))
    if newest != done and project.is_writable:
        journal.put(meta.CHECKED_IN + root, jsontext.dumps(newest))


def paths_holding(workspace: Workspace, words: Sequence[str]) -> dict[str, str]:
    """Return, by memory, the present paths of its anchors that hold any of some casefolded words."""
    journal, root = workspace.journal, text.storable(workspace.project.root)
    paths = journal.column("SELECT DISTINCT path FROM checks WHERE root = ?", root)
    holding = [path for path in paths if any(word in path.casefold() for word in words)]
    query = (
        "SELECT memory, group_concat(path, ' ') FROM checks"
        " WHERE root = ? AND path IN (SELECT value FROM json_each(?)) GROUP BY memory"
    )
    return {row[0]: row[1] for row in journal.rows(query, root, jsontext.dumps(holding))}


def worktrees(journal: Journal) -> list[str]:
    """Return the root of each worktree in which an anchor has been checked."""
    return journal.column("SELECT DISTINCT root FROM checks")


def drop_worktree(journal: Journal, root: str) -> None:
    """Forget a worktree's checks. Call inside a transaction."""
    journal.run("DELETE FROM checks WHERE root = ?", root)
    journal.remove(meta.CHECKED_IN + root)


def _last(journal: Journal, root: str, memory_ids: list[str]) -> dict[tuple[str, str], sqlite3.Row]:
    rows, here = marks.rows_for(journal, "checks", memory_ids), text.storable(root)
    return {(row["memory"], row["anchor"]): row for row in rows if row["root"] == here}


def places(
    workspace: Workspace, memories: Sequence[Memory], anchored: Anchored
) -> dict[str, list[Place]]:
    """Return where each anchor of some checked memories is now, by memory."""
    is_on = workspace.settings["code.anchors"]
    live = [memory.id for memory in memories if memory.status == "live" and is_on]
    known = _last(workspace.journal, workspace.project.root, live)
    return {
        memory_id: [_place(anchor, known.get((memory_id, marks.key(anchor)))) for anchor in anchors]
        for memory_id, anchors in anchored.items()
    }


def _place(anchor: Anchor, row: sqlite3.Row | None) -> Place:
    if row is None:
        return Place(anchor.path, anchor.symbol, "unknown", "it was not checked")
    return Place(row["path"] or anchor.path, anchor.symbol, row["state"], row["reason"] or None)
