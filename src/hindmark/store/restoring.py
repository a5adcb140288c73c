"""Reading back from the ledger the events that the journal lacks."""

from __future__ import annotations

import contextlib
import time
from collections import deque
from collections.abc import Iterator

from hindmark.git import process, trees
from hindmark.store import events, ledger, meta
from hindmark.store.journal import Journal
from hindmark.store.project import Project

MEMORIES, ALL_BUT_STEPS, WHOLE = "memories", "all but steps", "whole"  # how much was read back
_STEP = b'{"v":1,"id":"s-'  # how this version starts a step's line


def restore(
    project: Project, journal: Journal, seconds: float = float("inf"), with_steps: bool = True
) -> str:
    """Load the readable segments that the journal lacks, newest first, and say how far that got."""
    folder, deadline, reached = ledger.folder_of(project), time.monotonic() + seconds, WHOLE
    if not trees.exists(folder):
        return reached
    trees.repair_layout(folder)
    for ref in ledger.REFS:
        mark, missing = _unread(folder, journal, ref)
        for path, content in readable(folder, dict(reversed(missing.items()))):
            if ref != events.MEMORY and time.monotonic() > deadline:
                return MEMORIES
            if content is None:
                journal.put(meta.LEDGER_DOUBTED, 1)
            else:
                _load_segment(journal, ref, path, content, with_steps or ref == events.MEMORY)
        if not all(_has_segment(journal, ref, path) for path in missing):
            reached = WHOLE if with_steps else ALL_BUT_STEPS
        elif mark and mark != journal.get(meta.LEDGER_READ + ref):
            journal.put(meta.LEDGER_READ + ref, mark)
    return reached


def forget_segments(journal: Journal, ref: str) -> None:
    with journal.transaction():
        journal.run("DELETE FROM segments WHERE ref = ?", ref)
        journal.remove(meta.LEDGER_READ + ref)


def _unread(folder: str, journal: Journal, ref: str) -> tuple[str | None, dict[str, str]]:
    """Return the segments that the journal lacks, and what to note once it has them."""
    with contextlib.suppress(process.GitError):
        if found := _added_since_reading(folder, journal, ref):
            return found
    # In this order, so that a seal by another process meanwhile looks like no loss.
    known = set(journal.column("SELECT path FROM segments WHERE ref = ?", ref))
    tip, objects = tip_and_listing(folder, ref)
    missing = {path: name for path, name in (objects or {}).items() if path not in known}
    if objects is None or known - objects.keys():
        journal.put(meta.LEDGER_DOUBTED, 1)
        return None, missing
    return tip and f"{tip} {len(objects)}", missing


def _added_since_reading(
    folder: str, journal: Journal, ref: str
) -> tuple[str, dict[str, str]] | None:
    """Return what `_unread` does, without listing every segment. None if some may have gone."""
    before, _, count = (journal.get(meta.LEDGER_READ + ref) or "").partition(" ")
    known = journal.value("SELECT count(*) FROM segments WHERE ref = ?", ref)
    tip = before and trees.tip(folder, ledger.full_name(ref))
    if not tip or (added := trees.only_added(folder, before, tip)) is None:
        return None
    missing = {path: name for path, name in added.items() if not _has_segment(journal, ref, path)}
    total = int(count) + len(added)
    # A segment that was sealed since that reading, and then lost, is in neither commit.
    return (f"{tip} {total}", missing) if known + len(missing) <= total else None


def _has_segment(journal: Journal, ref: str, path: str) -> bool:
    return bool(journal.value("SELECT 1 FROM segments WHERE ref = ? AND path = ?", ref, path))


def tip_and_listing(folder: str, ref: str) -> tuple[str | None, dict[str, str] | None]:
    """Return a ref's tip and its files, or no listing if the ref cannot be read."""
    try:
        tip = trees.tip(folder, ledger.full_name(ref))
        return tip, trees.files_at(folder, tip) if tip else {}
    except process.NoAnswer:
        raise
    except process.GitError:
        return None, None


def readable(folder: str, objects: dict[str, str]) -> Iterator[tuple[str, bytes | None]]:
    """Yield each path with its content, or with None if its object is corrupt."""
    # Git stops at a corrupt object, so it is started again after each.
    waiting = deque(objects)
    while waiting:
        try:
            for content in trees.read(folder, [objects[path] for path in waiting]):
                yield waiting.popleft(), content
        except process.NoAnswer:
            raise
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
