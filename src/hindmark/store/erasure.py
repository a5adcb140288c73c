"""Erasing, down to the bytes, what a journal's purge markers name."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence

from hindmark import files, ids, jsontext
from hindmark.git import process, trees
from hindmark.store import (
    database,
    events,
    ledger,
    meta,
    restoring,
    sealing,
    snapshots,
    spool,
    tables,
)
from hindmark.store.journal import Journal
from hindmark.store.project import Project

ERASED = "(erased by a purge)"
_REWRITING = "refs/hindmark/rewriting"
_COMMIT_BYTES = 8_000_000


def names(journal: Journal) -> set[str]:
    return set(journal.column("SELECT name FROM purged"))


def is_pending(journal: Journal) -> bool:
    """Return whether a marker names something that has not been erased yet."""
    # Markers are only ever added, so their count says whether all have been acted on.
    return journal.purged_count() != (journal.get(meta.ERASED) or 0)


def note_thinned(journal: Journal, sessions: set[str]) -> set[str]:
    """Add to the sessions that the pending purge has taken from, and return them all."""
    with journal.transaction():
        journal.run_many("INSERT OR IGNORE INTO thinned VALUES (?)", [(s,) for s in sessions])
    return set(journal.column("SELECT session FROM thinned"))


def note_finished(journal: Journal, purged: set[str]) -> None:
    with journal.transaction():
        journal.run("DELETE FROM thinned")
        journal.put(meta.ERASED, len(purged))


def from_tables(
    opened: database.Database,
    declared: Iterable[tables.Table],
    holds: Callable[[str], bool],
    projects: Sequence[str] = (),
) -> None:
    """Delete or blank, as each table declares, the rows with a text that `holds` is true of.

    In a table that projects share, only the rows of `projects`. Call inside a transaction.
    """
    for table in declared:
        if table.erased is tables.BY_ROW:
            change = f"DELETE FROM {table.name}"
        elif table.erased is tables.BY_BLANKING:
            blanks = ", ".join(f"{column} = '{ERASED}'" for column in table.text)
            change = f"UPDATE {table.name} SET {blanks}"
        else:
            continue
        own, values = "1", list(projects if table.project else ())
        if table.project:
            own = f"{table.project} IN ({database.marks(projects)})"
        for column in table.text:
            texts = opened.column(
                f"SELECT DISTINCT {column} FROM {table.name} WHERE {own}", *values
            )
            found = [(*values, text) for text in texts if isinstance(text, str) and holds(text)]
            opened.run_many(f"{change} WHERE {own} AND {column} = ?", found)


def from_meta(journal: Journal, holds: Callable[[str], bool]) -> None:
    """Remove the keys of `meta` that are erased by row and may hold the text."""
    for declared in (key for key in meta.KEYS if key.text is tables.BY_ROW):
        for key, value in journal.get_all(declared.name).items():
            # A cache may have cut the text short, and costs little to fill again.
            if declared.derived is tables.CACHE or holds(str(value)):
                journal.remove(key)


def scrub(opened: database.Database) -> None:
    """Rewrite a database and its log, so that no deleted text stays in either."""
    with files.Lock(opened.path + ".lock", database.TIMEOUT):
        opened.run("VACUUM")
        if opened.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise TimeoutError(f"another process is still reading {opened.path}")


def from_spool(project: Project, purged: set[str]) -> None:
    """Delete the spooled records that name something purged, and those that a killed hook left."""
    for entry in (entry for folder in spool.folders(project) for entry in files.entries(folder)):
        if entry.is_file(follow_symlinks=False):
            content = files.read(entry.path) or b""
            is_named = any(jsontext.dumps(name).encode() in content for name in purged)
            if is_named or entry.name.endswith(".tmp"):
                files.remove(entry.path)


def from_ledger(project: Project, journal: Journal, purged: set[str]) -> None:
    """Give each ref that holds a purged event a new history, and drop the old one's objects."""
    folder = ledger.folder_of(project)
    if not trees.exists(folder):
        return
    with ledger.at_rest(project):
        trees.remove_leftovers(folder)  # they would stop every purge, or keep a pack from it
    sealing.mend(project, journal)  # or a segment that is lost would pass for one that was purged
    with ledger.at_rest(project):
        for ref in (*ledger.REFS, ledger.SNAPSHOTS):
            # Forgotten meanwhile: after a kill, the ledger would seem to have lost them, and be
            # set aside with the purged text in it.
            known = journal.column("SELECT path FROM segments WHERE ref = ?", ref)
            restoring.forget_segments(journal, ref)
            _rewrite(project, folder, ref, purged)
            kept = trees.listing(folder, ledger.full_name(ref))
            with journal.transaction():
                left = [(ref, path) for path in known if path in kept]
                journal.run_many("INSERT OR IGNORE INTO segments VALUES (?, ?)", left)
        _git(folder, "reflog", "expire", "--expire=now", "--all")
        _git(folder, "gc", "--quiet", "--force", "--prune=now")


def _rewrite(project: Project, folder: str, ref: str, purged: set[str]) -> None:
    _git(folder, "update-ref", "-d", _REWRITING)
    objects, has_changed = trees.listing(folder, ledger.full_name(ref)), False
    batch: dict[str, bytes] = {}
    size = 0
    for path, content in zip(objects, trees.read(folder, list(objects.values())), strict=True):
        left = remains(project, ref, path, content or b"", purged)
        has_changed = has_changed or left != {path: content}
        batch |= left
        size += len(content or b"")
        if size > _COMMIT_BYTES:
            trees.add(folder, _REWRITING, batch, "Purge")
            batch, size = {}, 0
    if has_changed:
        trees.add(folder, _REWRITING, batch, "Purge")
        _git(folder, "update-ref", ledger.full_name(ref), _REWRITING)
    _git(folder, "update-ref", "-d", _REWRITING)


def remains(
    project: Project, ref: str, path: str, content: bytes, purged: set[str]
) -> dict[str, bytes]:
    """Return what takes a stored file's place: itself, a thinner one, or nothing."""
    if ref == ledger.SNAPSHOTS:
        left = snapshots.after_purge(path, content, purged)
        return {} if left is None else {path: left}
    lines = [] if path in purged else content.split(b"\n")
    kept = b"\n".join(line for line in lines if not named_in(line, purged))
    if kept == content:
        return {path: content}
    renamed = f"{os.path.dirname(path)}/{ids.digest(kept, project.secret)}.jsonl"
    return {renamed: kept} if kept.strip() else {}


def named_in(line: bytes, purged: set[str]) -> events.Event | None:
    """Return the line's event, if it is purged."""
    event = events.decode(line.decode(errors="replace"))
    if event is None or event["kind"] == "purge":
        return None
    return None if purged.isdisjoint((event["id"], event["subject"], event["session"])) else event


def _git(folder: str, *arguments: str) -> None:
    # The user's own settings might spare a large pack.
    settings = ("-c", f"core.hooksPath={os.devnull}", "-c", "gc.bigPackThreshold=0")
    options = (f"--git-dir={folder}", *settings)
    process.run(folder, *arguments, options=options, timeout=600)
