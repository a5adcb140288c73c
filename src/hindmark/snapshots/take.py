"""Taking, listing and comparing snapshots of the client's own memory folder."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterator, Mapping
from itertools import dropwhile, islice

from hindmark import clock, files, ids, text
from hindmark.capture import owners
from hindmark.clients.adapters import memory_folder
from hindmark.errors import HindmarkError
from hindmark.git import commit_times
from hindmark.jsontext import Json
from hindmark.memory import threads
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.snapshots import text_folder
from hindmark.snapshots.text_folder import Contents
from hindmark.store import database, faults, meta, snapshots
from hindmark.store.snapshots import File, Shelf, Snapshot

AUTOMATIC, MANUAL, BEFORE_RESTORE = "automatic", "manual", "restore"
_SEE_LOG = "`hindmark snapshot log` lists them"


def folder_of(workspace: Workspace) -> str:
    return memory_folder.of(workspace.project.root, workspace.project.main_folder)


def lock(workspace: Workspace) -> files.Lock:
    """Return the lock for reading or writing the folder, so that no snapshot has half a restore."""
    return files.Lock(workspace.project.file("snapshots.lock"), database.TIMEOUT)


def take_if_changed(workspace: Workspace) -> list[str]:
    """Take a snapshot if the folder has changed. Gives any problem, which is logged only once."""
    project, journal = workspace.project, workspace.journal
    if not workspace.settings["snapshots.enabled"]:
        return []
    try:
        with lock(workspace):
            if owners.is_inherited(project, folder := folder_of(workspace)):
                return []
            live = text_folder.read(folder)
            # Remembered so that an unchanged folder is not redacted again after every turn.
            state, tip = ids.digest(repr(live), project.secret), snapshots.tip(project)
            if (tip or live.texts) and journal.get(meta.SNAPSHOT_SEEN) != f"{state} {tip}":
                keep(workspace, live, AUTOMATIC)
                journal.put(meta.SNAPSHOT_SEEN, f"{state} {snapshots.tip(project)}")
    except (HindmarkError, OSError) as error:
        if journal.get(meta.SNAPSHOT_SEEN) != str(error):
            faults.log("taking a snapshot", error)
            journal.put(meta.SNAPSHOT_SEEN, text.storable(str(error)))
        return [f"no snapshot was taken: {error}"]
    return []


def take(workspace: Workspace) -> Json:
    with lock(workspace):
        snapshot, is_new = keep(workspace, text_folder.read(folder_of(workspace)), MANUAL)
    return _item(snapshot, threads.names(workspace.journal)) | {"new": is_new}


def keep(workspace: Workspace, live: Contents, reason: str) -> tuple[Snapshot, bool]:
    """Store these contents, and return their snapshot and whether it is new.

    Call with the lock held.
    """
    project, masked = workspace.project, _masked(live)
    kept = {
        path: File(
            snapshots.content_name(project, content),
            content != live.texts[path],
            live.encodings[path],
        )
        for path, content in masked.items()
    }
    shelf = Shelf(project)
    latest = shelf.latest()
    is_same = latest and (latest.files, latest.skipped) == (kept, live.skipped)
    if latest and is_same and shelf.texts(latest) == masked:
        return latest, False
    now = clock.now()
    snapshot = Snapshot(
        id=snapshots.PREFIX + ids.random_id(),
        time=clock.stamp(now),
        clock=max(now, latest.clock + 1 if latest else 0),
        commit=project.head().commit,
        thread=threads.current(workspace).id,
        author=workspace.author,
        reason=reason,
        files=kept,
        skipped=live.skipped,
    )
    snapshots.add(project, workspace.journal, snapshot, masked)
    return snapshot, True


def _masked(live: Contents) -> dict[str, str]:
    return {path: redact.redact(content) for path, content in sorted(live.texts.items())}


def _item(snapshot: Snapshot, thread_names: Mapping[str | None, str]) -> Json:
    return {
        "id": snapshot.id,
        "time": snapshot.time,
        "commit": snapshot.commit,
        "thread": thread_names.get(snapshot.thread),
        "thread_id": snapshot.thread,
        "author": snapshot.author,
        "reason": snapshot.reason,
        "files": list(snapshot.files),
        "redacted": [path for path, file in snapshot.files.items() if file.redacted],
        "skipped": snapshot.skipped,
    }


def log(workspace: Workspace, limit: int) -> Json:
    """List the snapshots, newest first, each with what changed since the one before it."""
    if limit < 1:
        raise HindmarkError(f"the limit must be at least 1, not {limit}")
    shelf, names, items = Shelf(workspace.project), threads.names(workspace.journal), []
    found = list(islice(shelf, min(limit, len(shelf)) + 1))
    for snapshot, before in zip(found[:limit], [*found[1:], None], strict=False):
        changes = _changes(before.files if before else {}, snapshot.files, snapshot.skipped)
        items.append(_item(snapshot, names) | {"changes": changes})
    return {"items": items, "omitted": len(shelf) - limit if len(found) > limit else 0}


def _changes(
    old: Mapping[str, object], new: Mapping[str, object], skipped: Collection[str]
) -> dict[str, str]:
    return {
        path: "added" if path not in old else "changed" if path in new else "removed"
        for path in sorted(old.keys() | new.keys())
        if old.get(path) != new.get(path) and path not in skipped
    }


def diff(workspace: Workspace, old: str | None, new: str | None) -> Json:
    """Return the changes from a snapshot (by default the latest) to another, or to the folder."""
    shelf = Shelf(workspace.project)
    first = find(workspace, shelf, old) if old is not None else shelf.latest()
    second = find(workspace, shelf, new) if new is not None else None
    return _between(workspace, shelf, first, second)


def show(workspace: Workspace, name: str) -> Json:
    """Return a snapshot, with as its `diff` what changed since the one before it."""
    shelf = Shelf(workspace.project)
    snapshot = find(workspace, shelf, name)
    older = islice(dropwhile(lambda other: other.id != snapshot.id, shelf), 1, None)
    before = next(older, None)
    described = _item(snapshot, threads.names(workspace.journal))
    return described | {"diff": _between(workspace, shelf, before, snapshot)}


def _between(
    workspace: Workspace, shelf: Shelf, first: Snapshot | None, second: Snapshot | None
) -> Json:
    before = shelf.texts(first) if first else {}
    if second:
        after, skipped = shelf.texts(second), second.skipped
    else:
        live = text_folder.read(folder_of(workspace))
        after, skipped = _masked(live), live.skipped
    items = [
        {"path": path, "change": change, "patch": "".join(_patch(path, before, after))}
        for path, change in _changes(before, after, skipped).items()
    ]
    ends = {"from": first and first.id, "to": second and second.id}
    return ends | {"items": items, "omitted": 0, "skipped": skipped}


def _patch(path: str, before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[str]:
    yield f"--- a/{path}\n" if path in before else "--- /dev/null\n"
    yield f"+++ b/{path}\n" if path in after else "+++ /dev/null\n"
    lines = difflib.unified_diff(_lines(before.get(path, "")), _lines(after.get(path, "")))
    for line in islice(lines, 2, None):  # its own heading is missing for an empty file
        yield line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"


def _lines(content: str) -> list[str]:
    """Split a text at line feeds alone, unlike `splitlines`."""
    *whole, last = content.split("\n")
    return [line + "\n" for line in whole] + ([last] if last else [])


def find(workspace: Workspace, shelf: Shelf, name: str) -> Snapshot:
    """Return the snapshot that a person means by the start of its id, or by a revision of the code."""
    known, root = list(shelf), workspace.project.root
    start = snapshots.PREFIX + name.lower().removeprefix(snapshots.PREFIX)
    matches = [s for s in known if s.id.startswith(start) and start != snapshots.PREFIX]
    is_id = bool(matches) and name.startswith(snapshots.PREFIX)
    if workspace.project.repository and not is_id:
        revision = commit_times.of_revision(root, name)
        own = [snapshot for snapshot in known if snapshot.reason != snapshots.PULLED]
        if revision and (found := _as_of(root, own, *revision)):
            return found
        if revision:
            raise HindmarkError(f"no snapshot is as old as {name}", _SEE_LOG)
    # The commit may be gone from the code's repository, after a rebase or a squash.
    if not matches and len(name) > 6:
        matches = [s for s in known if (s.commit or "").startswith(name)][:1]
    if len(matches) > 1:
        listed = text.some([snapshot.id for snapshot in matches], 5)
        raise HindmarkError(f"{name!r} starts several snapshots' ids", f"it could be {listed}")
    if not matches:
        raise HindmarkError(f"there is no snapshot or revision {name!r}", _SEE_LOG)
    return matches[0]


def _as_of(root: str, known: list[Snapshot], commit: str, second: int) -> Snapshot | None:
    """Return the last snapshot taken at a commit, or else the one that stood when it was made.

    By time and not by ancestry, because all branches share the one folder.
    """
    # Or else restoring a revision a second time would undo the first.
    known = [s for s in known if (s.commit, s.reason) != (commit, BEFORE_RESTORE)]
    for snapshot in known:
        if snapshot.commit == commit:
            return snapshot
    for snapshot in known:
        taken = snapshot.clock // clock.SECOND
        if taken < second or (
            taken == second
            and (not snapshot.commit or commit_times.came_before(root, snapshot.commit, commit))
        ):
            return snapshot
    return None
