"""The ledger: sealed events, as segments of JSON Lines in a bare repository of their own.

This is where it lies and who may touch it. `sealing` writes it, and `restoring` reads it back.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from hindmark import clock, files, ids
from hindmark.git import trees
from hindmark.store import database, events
from hindmark.store.journal import Journal
from hindmark.store.project import Project

FOLDER = "ledger.git"
REFS = (events.MEMORY, events.TRACE)  # in order of worth
SNAPSHOTS = "snapshots"
_WAIT_FOR_PACKING = 600


def folder_of(project: Project) -> str:
    return unlinked(project.file(FOLDER))


def unlinked(folder: str) -> str:
    """Return a repository, once no folder that git would write through is a symlink."""
    for part in ("", "objects", "refs", "refs/hindmark"):
        for entry in files.entries(os.path.join(folder, part)):
            if entry.is_symlink():
                files.unlinked(entry.path)
    return folder


def full_name(ref: str) -> str:
    return f"refs/hindmark/{ref}"


def lock(project: Project) -> files.Lock:
    return files.Lock(project.file("ledger.lock"), database.TIMEOUT)


@contextlib.contextmanager
def at_rest(project: Project) -> Iterator[None]:
    """Keep the ledger from being written or packed. To `git fsck`, objects that move seem lost."""
    with _packing_lock(project), lock(project):
        yield


def _packing_lock(project: Project) -> files.Lock:
    """Return the lock for packing. It is not the writers', so that no `remember` waits for it."""
    return files.Lock(project.file("packing.lock"), _WAIT_FOR_PACKING)


def segment_path(project: Project, content: bytes) -> str:
    """Return a segment's path, named by its content so that sealing it twice does no harm."""
    today = clock.stamp(clock.now())
    return f"{today[:7]}/{today[8:10]}/{ids.digest(content, project.secret)}.jsonl"


def unsealed(journal: Journal) -> int:
    return int(journal.value("SELECT count(*) FROM events WHERE NOT sealed AND ref != 'bank'"))


def has_unsealed_by_hand(journal: Journal) -> bool:
    """Return whether the trace has unsealed events that no transcript or git would bring back."""
    by_hand = """kind IN ('memory.change', 'refusal') OR instr(line, '"action":"trace"')"""
    return bool(
        journal.value(f"SELECT 1 FROM events WHERE NOT sealed AND ref = 'trace' AND ({by_hand})")
    )


def maintain(project: Project, is_due: bool = False) -> None:
    if trees.exists(folder_of(project)):
        with _packing_lock(project):
            trees.maintain(folder_of(project), is_due)
