"""The ledger: sealed events, as segments of JSON Lines in a bare repository of their own."""

from __future__ import annotations

import contextlib
import os
import time
from collections import deque
from collections.abc import Iterator

from hindmark import clock, files, ids
from hindmark.errors import HindmarkError
from hindmark.git import facts, process, trees
from hindmark.store import database, events, faults
from hindmark.store.journal import Journal
from hindmark.store.project import Project

FOLDER = "ledger.git"
_FRESH = "ledger.git.fresh"
_REFS = (events.MEMORY, events.TRACE)  # in order of worth
_SEGMENT_EVENTS = 2000
_WAIT_FOR_PACKING = 600
SNAPSHOTS = "snapshots"
MEMORIES, ALL_BUT_STEPS, WHOLE = "memories", "all but steps", "whole"  # how much was read back
_DOUBTED = "ledger doubted"
_READ_UP_TO = "ledger read "  # for each ref, a commit whose segments the journal has, and how many
_STEP = b'{"v":1,"id":"s-'  # how this version starts a step's line


def folder_of(project: Project) -> str:
    return unlinked(project.file(FOLDER))


def unlinked(folder: str) -> str:
    """A repository, once no folder that git would write through is a symlink."""
    for part in ("", "objects", "refs", "refs/hindmark"):
        for entry in files.entries(os.path.join(folder, part)):
            if entry.is_symlink():
                files.unlinked(entry.path)
    return folder


def full_name(ref: str) -> str:
    return f"refs/hindmark/{ref}"


def lock(project: Project) -> files.Lock:
    return files.Lock(project.file("ledger.lock"), database.PATIENT)


@contextlib.contextmanager
def at_rest(project: Project) -> Iterator[None]:
    """Neither written to nor being packed: to `git fsck`, objects that are moving seem lost."""
    with _packing_lock(project), lock(project):
        yield


def _packing_lock(project: Project) -> files.Lock:
    """Apart from the writers' lock, so that no `remember` waits for the packing."""
    return files.Lock(project.file("packing.lock"), _WAIT_FOR_PACKING)


def seal(project: Project, journal: Journal, refs: tuple[str, ...] = _REFS) -> int:
    """Commit the events that only the journal has, and say how many there were."""
    settle_doubts(project, journal)
    try:
        return _seal(project, journal, refs)
    except process.GitError:
        if not _replace_if_unsound(project, journal):
            raise
    return _seal(project, journal, _REFS)


def _seal(project: Project, journal: Journal, refs: tuple[str, ...]) -> int:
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
        for ref in _REFS:
            forget_segments(journal, ref)


def forget_segments(journal: Journal, ref: str) -> None:
    with journal.transaction():
        journal.run("DELETE FROM segments WHERE ref = ?", ref)
        journal.remove(_READ_UP_TO + ref)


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


def restore(
    project: Project, journal: Journal, seconds: float = float("inf"), with_steps: bool = True
) -> str:
    """Load the readable segments that the journal lacks, newest first, and say how far that got."""
    folder, deadline, reached = folder_of(project), time.monotonic() + seconds, WHOLE
    if not trees.exists(folder):
        return reached
    trees.repair_layout(folder)
    for ref in _REFS:
        mark, missing = _unread(folder, journal, ref)
        for path, content in _readable(folder, dict(reversed(missing.items()))):
            if ref != events.MEMORY and time.monotonic() > deadline:
                return MEMORIES
            if content is None:
                journal.put(_DOUBTED, 1)
            else:
                _load_segment(journal, ref, path, content, with_steps or ref == events.MEMORY)
        if not all(_has_segment(journal, ref, path) for path in missing):
            reached = WHOLE if with_steps else ALL_BUT_STEPS
        elif mark and mark != journal.get(_READ_UP_TO + ref):
            journal.put(_READ_UP_TO + ref, mark)
    return reached


def _unread(folder: str, journal: Journal, ref: str) -> tuple[str | None, dict[str, str]]:
    """The segments that the journal lacks, and what to note once it has them."""
    with contextlib.suppress(process.GitError):
        if found := _added_since_reading(folder, journal, ref):
            return found
    # In this order, so that a seal by another process meanwhile looks like no loss.
    known = set(journal.column("SELECT path FROM segments WHERE ref = ?", ref))
    tip, objects = _tip_and_listing(folder, ref)
    missing = {path: name for path, name in (objects or {}).items() if path not in known}
    if objects is None or known - objects.keys():
        journal.put(_DOUBTED, 1)
        return None, missing
    return tip and f"{tip} {len(objects)}", missing


def _added_since_reading(
    folder: str, journal: Journal, ref: str
) -> tuple[str, dict[str, str]] | None:
    """As `_unread`, without listing them all. None if some may have gone."""
    before, _, count = (journal.get(_READ_UP_TO + ref) or "").partition(" ")
    known = journal.value("SELECT count(*) FROM segments WHERE ref = ?", ref)
    tip = before and trees.tip(folder, full_name(ref))
    if not tip or (added := trees.only_added(folder, before, tip)) is None:
        return None
    missing = {path: name for path, name in added.items() if not _has_segment(journal, ref, path)}
    total = int(count) + len(added)
    # A segment that was sealed since that reading, and then lost, is in neither commit.
    return (f"{tip} {total}", missing) if known + len(missing) <= total else None


def _has_segment(journal: Journal, ref: str, path: str) -> bool:
    return bool(journal.value("SELECT 1 FROM segments WHERE ref = ? AND path = ?", ref, path))


def _tip_and_listing(folder: str, ref: str) -> tuple[str | None, dict[str, str] | None]:
    """No listing if the ref cannot be read."""
    try:
        tip = trees.tip(folder, full_name(ref))
        return tip, trees.files_at(folder, tip) if tip else {}
    except process.GitError as error:
        if error.status is None:  # git is missing or slow, which says nothing about the ledger
            raise
        return None, None


def _readable(folder: str, objects: dict[str, str]) -> Iterator[tuple[str, bytes | None]]:
    """Git stops at a corrupt object, so it is started again after each."""
    waiting = deque(objects)
    while waiting:
        try:
            for content in trees.read(folder, [objects[path] for path in waiting]):
                yield waiting.popleft(), content
        except process.GitError:
            yield waiting.popleft(), None


def _load_segment(journal: Journal, ref: str, path: str, content: bytes, with_steps: bool) -> None:
    if _has_segment(journal, ref, path):  # another process is reading back too
        return
    lines = [] if journal.is_purged(path) else content.split(b"\n")
    wanted = lines if with_steps else [line for line in lines if not line.startswith(_STEP)]
    texts = (line.decode(errors="replace") for line in wanted if 0 < len(line) <= events.MAX_BYTES)
    found = [(event, text) for text in texts if (event := events.decode(text))]
    with journal.transaction():
        for event, text in found:
            journal.add(event, ref, sealed_line=text)
        if len(wanted) == len(lines):
            journal.run("INSERT OR IGNORE INTO segments VALUES (?, ?)", ref, path)


def is_sound(project: Project, journal: Journal) -> bool:
    """Whether the ledger is readable, and still holds all that the journal has seen in it."""
    with at_rest(project):
        return _is_sound(folder_of(project), journal)


def _is_sound(folder: str, journal: Journal) -> bool:
    if not trees.exists(folder):
        return not journal.value("SELECT 1 FROM segments LIMIT 1")
    return trees.is_sound(folder) and all(
        trees.listing(folder, full_name(ref)).keys()
        >= set(journal.column("SELECT path FROM segments WHERE ref = ?", ref))
        for ref in _REFS
    )


def mend(project: Project, journal: Journal) -> str | None:
    """Repair an unsound ledger. If it had to be written anew, say where the old one is kept."""
    kept = _replace_if_unsound(project, journal)
    _seal(project, journal, _REFS)
    return kept


def settle_doubts(project: Project, journal: Journal) -> None:
    """Check the ledger if a reading has met a hole in it. It is too slow to do otherwise."""
    if journal.get(_DOUBTED):
        mend(project, journal)


def _replace_if_unsound(project: Project, journal: Journal) -> str | None:
    folder, kept = folder_of(project), None
    with at_rest(project):
        files.remove_folder(project.file(_FRESH))  # left by a kill, it would outlast a purge
        if trees.exists(folder):
            trees.repair_layout(folder)
            kept = None if _is_sound(folder, journal) else _replace(project, journal)
        journal.remove(_DOUBTED)
    return kept


def _replace(project: Project, journal: Journal) -> str | None:
    """Put an empty ledger in its place, once the journal has all that can be read from it."""
    folder, fresh = folder_of(project), project.file(_FRESH)
    # If the trouble is with git or the disk, no sound one can be made, and the old one stays.
    trees.create(fresh, facts.object_format(project.repository))
    if _tip_and_listing(folder, "none")[1] is None:  # git does not take it for a repository
        for name in ("HEAD", "config"):
            files.write(os.path.join(folder, name), files.read(os.path.join(fresh, name)) or b"")
    is_repaired = _is_sound(folder, journal)
    restore(project, journal)
    journal.remove("restored")  # so that meaning is read anew
    if is_repaired or not trees.is_sound(fresh):
        files.remove_folder(fresh)
        return None
    # The journal has no copy of the snapshots.
    readable = _readable(folder, _tip_and_listing(folder, SNAPSHOTS)[1] or {})
    if carried := {path: content for path, content in readable if content is not None}:
        trees.add(fresh, full_name(SNAPSHOTS), carried, "Keep the snapshots of a damaged ledger")
    _unseal(journal)
    kept = database.aside_name(folder)
    files.move(folder, kept)
    files.move(fresh, folder)
    cause = f"{folder} was damaged or incomplete; it is kept as {os.path.basename(kept)}"
    faults.log("mending", HindmarkError(cause))
    return kept


def unsealed(journal: Journal) -> int:
    return int(journal.value("SELECT count(*) FROM events WHERE NOT sealed AND ref != 'bank'"))


def maintain(project: Project, is_due: bool = False) -> None:
    if trees.exists(folder_of(project)):
        with _packing_lock(project):
            trees.maintain(folder_of(project), is_due)
