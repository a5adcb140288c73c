"""The ledger: sealed events, as segments of JSON Lines in a bare repository of their own."""

from __future__ import annotations

import contextlib
import os
import time

from hindmark import clock, files, ids
from hindmark.git import facts, process, trees
from hindmark.store import database, events
from hindmark.store.journal import Journal
from hindmark.store.project import Project

FOLDER = "ledger.git"
_REFS = (events.MEMORY, events.TRACE)  # in order of worth
_SEGMENT_EVENTS = 2000
SNAPSHOTS = "snapshots"


def folder_of(project: Project) -> str:
    folder = project.file(FOLDER)
    for name in os.listdir(folder) if trees.exists(folder) else ():
        files.unlinked(os.path.join(folder, name))
    return folder


def full_name(ref: str) -> str:
    return f"refs/hindmark/{ref}"


def lock(project: Project) -> files.Lock:
    return files.Lock(project.file("ledger.lock"), database.PATIENT)


def seal(project: Project, journal: Journal, refs: tuple[str, ...] = _REFS) -> int:
    """Commit the events that only the journal has, and say how many there were."""
    folder, sealed = folder_of(project), 0
    if not journal.value("SELECT 1 FROM events LIMIT 1"):
        return 0
    with lock(project):
        if not trees.exists(folder):
            _unseal(journal)  # if it was deleted, the journal can fill it again
            trees.create(folder, facts.object_format(project.repository))
    for ref in refs:
        while count := _seal_segment(project, journal, ref):
            sealed += count
    return sealed


def segment_path(project: Project, content: bytes) -> str:
    """Named by content, so that a crash before the journal hears of it repeats harmlessly."""
    today = clock.stamp(clock.now())
    return f"{today[:7]}/{today[8:10]}/{ids.digest(content, project.secret)}.jsonl"


def _unseal(journal: Journal) -> None:
    with journal.transaction():
        journal.run("UPDATE events SET sealed = 0 WHERE sealed")
        journal.run("DELETE FROM segments")


def _seal_segment(project: Project, journal: Journal, ref: str) -> int:
    with lock(project):
        rows = journal.rows(
            "SELECT seq, line FROM events WHERE NOT sealed AND ref = ? ORDER BY seq LIMIT ?",
            ref,
            _SEGMENT_EVENTS,
        )
        if not rows:
            return 0
        content = "".join(row["line"] + "\n" for row in rows).encode()
        path = segment_path(project, content)
        trees.add(folder_of(project), full_name(ref), {path: content}, f"Seal {len(rows)} events")
        with journal.transaction():
            journal.run_many("UPDATE events SET sealed = 1 WHERE seq = ?", [(r[0],) for r in rows])
            journal.run("INSERT OR IGNORE INTO segments VALUES (?, ?)", ref, path)
    return len(rows)


def restore(project: Project, journal: Journal, seconds: float = float("inf")) -> bool:
    """Load the segments that the journal lacks, newest first. False if time ran out."""
    folder, deadline = folder_of(project), time.monotonic() + seconds
    if not trees.exists(folder):
        return True
    trees.repair_layout(folder)
    for ref in _REFS:
        known = set(journal.column("SELECT path FROM segments WHERE ref = ?", ref))
        objects = trees.listing(folder, full_name(ref))
        missing = sorted(objects.keys() - known, reverse=True)
        contents = trees.read(folder, [objects[path] for path in missing])
        for path, content in zip(missing, contents, strict=True):
            if ref != events.MEMORY and time.monotonic() > deadline:
                return False
            if content is not None:
                _load_segment(journal, ref, path, content)
    return True


def _load_segment(journal: Journal, ref: str, path: str, content: bytes) -> None:
    with journal.transaction():
        for line in () if journal.is_purged(path) else content.split(b"\n"):
            text = line.decode(errors="replace")
            if 0 < len(line) <= events.MAX_BYTES and (event := events.decode(text)):
                journal.add(event, ref, sealed_line=text)
        journal.run("INSERT OR IGNORE INTO segments VALUES (?, ?)", ref, path)


def is_sound(project: Project, journal: Journal) -> bool:
    """Whether the ledger is readable, and still holds all that the journal has seen in it."""
    folder = folder_of(project)
    if not trees.exists(folder):
        return not journal.value("SELECT 1 FROM segments LIMIT 1")
    with lock(project):
        return trees.is_sound(folder) and all(
            trees.listing(folder, full_name(ref)).keys()
            >= set(journal.column("SELECT path FROM segments WHERE ref = ?", ref))
            for ref in _REFS
        )


def mend(project: Project, journal: Journal) -> str | None:
    """Repair an unsound ledger. If it had to be written anew, say where the old one is kept."""
    folder, kept = folder_of(project), None
    if trees.exists(folder):
        trees.repair_layout(folder)
        if not is_sound(project, journal):
            try:
                restore(project, journal)
            except process.GitError:  # what could be read has been; the rest stays in the old one
                pass
            kept = database.aside_name(folder)
            with lock(project):
                os.replace(folder, kept)
    seal(project, journal)
    if kept:
        _carry_snapshots(project, kept)
    return kept


def _carry_snapshots(project: Project, old: str) -> None:
    """The journal has no copy of them, so take all that the old ledger can still give."""
    folder, ref = folder_of(project), full_name(SNAPSHOTS)
    try:
        objects = trees.listing(old, ref)
    except process.GitError:
        return
    readable: dict[str, bytes] = {}
    try:
        contents = zip(objects, trees.read(old, list(objects.values())), strict=True)
        readable = {path: content for path, content in contents if content is not None}
    except (process.GitError, ValueError):  # one corrupt object ends a whole batch
        for path, name in objects.items():
            with contextlib.suppress(process.GitError, ValueError):
                if (content := next(trees.read(old, [name]))) is not None:
                    readable[path] = content
    with lock(project):
        if readable and not trees.exists(folder):
            trees.create(folder, facts.object_format(project.repository))
        if readable:
            trees.add(folder, ref, readable, "Keep the snapshots of a damaged ledger")


def unsealed(journal: Journal) -> int:
    return int(journal.value("SELECT count(*) FROM events WHERE NOT sealed AND ref != 'bank'"))


def maintain(project: Project, is_due: bool = False) -> None:
    if trees.exists(folder_of(project)):
        trees.maintain(folder_of(project), is_due)
