"""Tying memories to the files and symbols that they are about."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace

from hindmark import jsontext, text
from hindmark.anchors import marks
from hindmark.code import anchors, mentions, signatures, staleness
from hindmark.code.anchor import Anchor
from hindmark.errors import HindmarkError
from hindmark.git.process import GitError
from hindmark.jsontext import as_list, as_text
from hindmark.memory import changes, sessions, threads, turn_ends
from hindmark.memory.memories import Filter, Memory, select, would_see_note
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.store import meta
from hindmark.store.journal import Journal


def words_of(memory: Memory) -> str:
    return "\n".join(filter(None, (memory.text, memory.why, as_text(memory.details.get("detail")))))


def about_of(memory: Memory) -> list[str]:
    return [named for named in as_list(memory.details.get("about")) if isinstance(named, str)]


def named(root: str, about: Sequence[str]) -> tuple[list[Anchor], list[HindmarkError]]:
    """Return anchors to each `PATH[::SYMBOL]`, and why any had to be left unchecked."""
    if not about:
        return [], []
    made: list[Anchor] = []
    problems = []
    for name in about:
        path, _, symbol = name.partition("::")
        try:
            made.append(anchors.make(root, name))
        except HindmarkError as error:
            problems += [] if isinstance(error, GitError) else [error]
            if signatures.is_project_path(path):
                path, _, symbol = redact.redact(name).partition("::")
                made.append(Anchor(path, symbol or None))
    return made, problems


def joined(first: Iterable[Anchor], further: Iterable[Anchor]) -> list[Anchor]:
    """Return both groups' anchors, each once."""
    # A further one adds no whole file to a symbol of it, which says more.
    kept = {anchor.label: anchor for anchor in first}
    paths = {anchor.path for anchor in kept.values()}
    for anchor in further:
        if anchor.symbol or anchor.path not in paths:
            kept.setdefault(anchor.label, anchor)
    # A name is stored as it is or not at all: redacted, it would name nothing.
    return [a for name, a in kept.items() if redact.redact(name) == name][: marks.MAX_ANCHORS]


def renewed(workspace: Workspace, memory: Memory, root: str = "", until: int = 0) -> list[Anchor]:
    """Return a memory's anchors to the code as it is now.

    With `until`, only those that nothing has touched since then are renewed.
    """
    is_away = not until and is_from_elsewhere(workspace, memory)
    root = root or workspace.project.root

    def is_due(anchor: Anchor) -> bool:
        return not until or signatures.touched(root, anchor.path) <= until

    kept = []
    for old in marks.anchors_of(workspace.journal, [memory]).get(memory.id, []):
        new = _renewed(root, old) if is_due(old) else old
        # This branch cannot speak for code that only the memory's own branch has.
        if is_away and (new.fingerprint is None or memory.scope == "branch"):
            new = old
        kept.append(new if is_due(new) and marks.key(new) != marks.key(old) else old)
    if is_away and memory.scope == "branch":
        return kept
    return joined(kept, filter(is_due, mentions.anchors_in(root, words_of(memory))))


def is_from_elsewhere(workspace: Workspace, memory: Memory) -> bool:
    """Return whether a memory was made on an open thread, in work that has not reached this one."""
    own, current = threads.get(workspace.journal, memory.thread), threads.current(workspace)
    if own is None or own.state != "open" or own.type == "side" or own.id == current.id:
        return False
    return not would_see_note(current, own.id, memory.clock)


def _renewed(root: str, anchor: Anchor) -> Anchor:
    try:
        # What is gone still says where the memory belongs, but cannot make it stale again.
        return staleness.renewed(root, anchor) or replace(anchor, fingerprint=None)
    except GitError:
        return anchor


def is_on(workspace: Workspace, scope: str) -> bool:
    """Return whether memories of a scope get anchors. The user's are about no one project's code."""
    return scope != "user" and bool(workspace.settings["code.anchors"])


def is_in_turn(workspace: Workspace) -> bool:
    known = sessions.get(workspace.journal, workspace.session)
    return bool(known and known.is_running and workspace.settings["capture.enabled"])


def follow_turn(workspace: Workspace, memory: Memory) -> None:
    """Queue a memory that was written in mid-turn, to be anchored again when the turn ends."""
    # An agent often writes the memory first and the code after, so its turn's end is what counts.
    journal = workspace.journal
    with journal.transaction():
        journal.run("DELETE FROM unsettled WHERE memory = ?", memory.id)
        if is_on(workspace, memory.scope) and is_in_turn(workspace):
            where = (
                workspace.session,
                text.storable(workspace.project.root),
                journal.get(meta.CLOCK),
            )
            journal.run("INSERT INTO unsettled VALUES (?, ?, ?, ?)", memory.id, *where)


def settle(workspace: Workspace, memories: Sequence[Memory]) -> dict[str, Memory]:
    """Anchor again those whose turn has ended, and give the ones that changed."""
    journal, by_id, settled = workspace.journal, {memory.id: memory for memory in memories}, {}
    for row in marks.rows_for(journal, "unsettled", list(by_id)):
        end, memory = turn_ends.after(journal, row["session"], row["clock"]), by_id[row["memory"]]
        if end is None:
            continue
        anchors = renewed(workspace, memory, row["root"], end)
        before = memory.details.get("anchors")
        is_same = isinstance(before, list) and anchors == [*map(Anchor.parse, before)]
        with journal.transaction():
            taken = "DELETE FROM unsettled WHERE memory = ? AND clock = ?"
            is_ours = journal.run(taken, memory.id, row["clock"]).rowcount
            if is_ours and not is_same:
                settled[memory.id] = changes.change(
                    workspace, memory, changes.anchor_fields(anchors)
                )
    return settled


def unsettled(journal: Journal) -> list[Memory]:
    """Return the memories that are to be anchored again when their turn ends."""
    return select(journal, Filter(ids=journal.column("SELECT memory FROM unsettled")))


def unsought(journal: Journal) -> list[Memory]:
    """Return the queued memories that still lack anchors, and take the others off the queue."""
    lacking = (
        "SELECT id FROM memories WHERE id IN unsought AND +status = 'live' AND scope != 'user'"
        " AND json_extract(details, '$.anchors') IS NULL AND NOT EXISTS"
        " (SELECT 1 FROM found_anchors AS f WHERE memory = id AND f.fingerprint = memories.fingerprint)"
    )
    with journal.transaction():
        journal.run(f"DELETE FROM unsought WHERE memory NOT IN ({lacking})")
        waiting = journal.column("SELECT memory FROM unsought")
    return select(journal, Filter(ids=waiting))


def save_found(journal: Journal, memory_id: str, found: list[Anchor]) -> None:
    """Keep the anchors that were found for a memory's present text. Call inside a transaction."""
    journal.run(
        "INSERT OR REPLACE INTO found_anchors (memory, fingerprint, anchors)"
        " SELECT id, fingerprint, ? FROM memories WHERE id = ?",
        jsontext.dumps([asdict(anchor) for anchor in found]),
        memory_id,
    )
