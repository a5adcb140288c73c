"""Writing the journal's events to the ledger: the new ones, or all of them if it is damaged."""

from __future__ import annotations

import os

from hindmark import files
from hindmark.errors import HindmarkError
from hindmark.git import facts, process, trees
from hindmark.store import database, faults, ledger, meta, restoring
from hindmark.store.journal import Journal
from hindmark.store.project import Project

_FRESH = "ledger.git.fresh"
_SEGMENT_EVENTS = 2000


def seal(project: Project, journal: Journal, refs: tuple[str, ...] = ledger.REFS) -> int:
    """Commit the events that only the journal has, and say how many there were."""
    settle_doubts(project, journal)
    try:
        return _seal(project, journal, refs)
    except process.TimeLimit:
        raise
    except process.GitError:
        if not _replace_if_unsound(project, journal):
            raise
    return _seal(project, journal, ledger.REFS)


def _seal(project: Project, journal: Journal, refs: tuple[str, ...]) -> int:
    folder, sealed = ledger.folder_of(project), 0
    if not journal.value("SELECT 1 FROM events LIMIT 1"):
        return 0
    with ledger.lock(project):
        if not trees.exists(folder):
            _unseal(journal)  # if it was deleted, the journal can fill it again
            trees.create(folder, facts.object_format(project.repository))
    for ref in refs:
        while count := _seal_segment(project, journal, ref):
            sealed += count
    return sealed


def _unseal(journal: Journal) -> None:
    with journal.transaction():
        journal.run("UPDATE events SET sealed = 0 WHERE sealed")
        for ref in ledger.REFS:
            restoring.forget_segments(journal, ref)


def _seal_segment(project: Project, journal: Journal, ref: str) -> int:
    with ledger.lock(project):
        rows = journal.rows(
            "SELECT seq, line FROM events WHERE NOT sealed AND ref = ? ORDER BY seq LIMIT ?",
            ref,
            _SEGMENT_EVENTS,
        )
        if not rows:
            return 0
        content = "".join(row["line"] + "\n" for row in rows).encode()
        path = ledger.segment_path(project, content)
        trees.add(
            ledger.folder_of(project),
            ledger.full_name(ref),
            {path: content},
            f"Seal {len(rows)} events",
        )
        with journal.transaction():
            journal.run_many("UPDATE events SET sealed = 1 WHERE seq = ?", [(r[0],) for r in rows])
            journal.run("INSERT OR IGNORE INTO segments VALUES (?, ?)", ref, path)
    return len(rows)


def is_sound(project: Project, journal: Journal) -> bool:
    """Return whether the ledger is readable, and still holds all that the journal has seen in it."""
    with ledger.at_rest(project):
        return _is_sound(ledger.folder_of(project), journal)


def _is_sound(folder: str, journal: Journal) -> bool:
    if not trees.exists(folder):
        return not journal.value("SELECT 1 FROM segments LIMIT 1")
    return trees.is_sound(folder) and all(
        trees.listing(folder, ledger.full_name(ref)).keys()
        >= set(journal.column("SELECT path FROM segments WHERE ref = ?", ref))
        for ref in ledger.REFS
    )


def mend(project: Project, journal: Journal) -> str | None:
    """Repair an unsound ledger. If it had to be written anew, say where the old one is kept."""
    kept = _replace_if_unsound(project, journal)
    _seal(project, journal, ledger.REFS)
    return kept


def settle_doubts(project: Project, journal: Journal) -> None:
    """Check the ledger if a reading has met a hole in it. It is too slow to do otherwise."""
    if journal.get(meta.LEDGER_DOUBTED):
        mend(project, journal)


def _replace_if_unsound(project: Project, journal: Journal) -> str | None:
    folder, kept = ledger.folder_of(project), None
    with ledger.at_rest(project):
        files.remove_folder(project.file(_FRESH))  # left by a kill, it would outlast a purge
        if trees.exists(folder):
            trees.repair_layout(folder)
            trees.remove_leftovers(folder)
            kept = None if _is_sound(folder, journal) else _replace(project, journal)
        journal.remove(meta.LEDGER_DOUBTED)
    return kept


def _replace(project: Project, journal: Journal) -> str | None:
    """Put an empty ledger in its place, once the journal has all that can be read from it."""
    folder, fresh = ledger.folder_of(project), project.file(_FRESH)
    # If the trouble is with git or the disk, no sound one can be made, and the old one stays.
    trees.create(fresh, facts.object_format(project.repository), trees.ref_format(folder))
    is_repository = restoring.tip_and_listing(folder, "none")[1] is not None
    if not is_repository:
        for name in ("HEAD", "config"):
            files.write(os.path.join(folder, name), files.read(os.path.join(fresh, name)) or b"")
    is_repaired = _is_sound(folder, journal)
    restoring.restore(project, journal)
    journal.remove(meta.RESTORED)  # so that meaning is read anew
    if is_repaired or not trees.is_sound(fresh):
        files.remove_folder(fresh)
        return None
    # The journal has no copy of the snapshots.
    _, snapshots = restoring.tip_and_listing(folder, ledger.SNAPSHOTS)
    readable = restoring.readable(folder, snapshots or {})
    if carried := {path: content for path, content in readable if content is not None}:
        trees.add(
            fresh,
            ledger.full_name(ledger.SNAPSHOTS),
            carried,
            "Keep the snapshots of a damaged ledger",
        )
    _unseal(journal)
    kept = database.aside_name(folder)
    files.move(folder, kept)
    files.move(fresh, folder)
    cause = f"{folder} was damaged or incomplete; it is kept as {os.path.basename(kept)}"
    faults.log("mending", HindmarkError(cause))
    return kept
