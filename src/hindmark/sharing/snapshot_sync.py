"""Snapshots on their way to and from the remote."""

from __future__ import annotations

from dataclasses import replace

from hindmark import clock, text
from hindmark.memory import purge_markers
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.sharing import incoming
from hindmark.store import ledger, meta, receipts, snapshots
from hindmark.store.mirror import Entry, Mirror
from hindmark.store.snapshots import File, Shelf, Snapshot

_MAX_FILES = 2_000
_MAX_BYTES = 20_000_000


def unsent(workspace: Workspace) -> tuple[list[Snapshot], dict[str, bytes]]:
    """Return this clone's own snapshots that the remote lacks, and their files."""
    journal, shelf = workspace.journal, Shelf(workspace.project)
    there = set(journal.column("SELECT path FROM remote_files WHERE ref = ?", ledger.SNAPSHOTS))
    names, withheld = {snapshots.name_of(path) for path in there}, purge_markers.withheld(journal)
    own = [
        snapshots.without(one, withheld)
        for one in shelf
        if one.reason != snapshots.PULLED and one.id not in names and one.id not in withheld
    ]
    files: dict[str, bytes] = {}
    for snapshot in own:
        files |= snapshots.as_files(snapshot, shelf.texts(snapshot))
    return own, {path: content for path, content in files.items() if path not in there}


def take(workspace: Workspace, mirror: Mirror, tip: str | None) -> int:
    """Shelve the remote's new snapshots and count them. Only their ids restore them, no revision."""
    journal, project, taken = workspace.journal, workspace.project, 0
    if tip is None or journal.get(meta.SYNC_SNAPSHOTS_TAKEN) == tip:
        return 0
    listing = {
        p: e for p, e in mirror.listing(tip).items() if incoming.is_ours(ledger.SNAPSHOTS, p)
    }
    shelf = Shelf(project)
    known = {snapshot.id for snapshot in shelf}
    manifests = {
        path: entry
        for path, entry in listing.items()
        if snapshots.is_manifest(path)
        and snapshots.name_of(path) not in known
        and not journal.is_purged(snapshots.name_of(path))
    }
    for path, content in mirror.read(manifests):
        snapshot = snapshots.decode(content or b"")
        is_named = snapshot and snapshot.id == snapshots.name_of(path)
        vetted = _vetted(mirror, listing, snapshot) if snapshot and is_named else None
        if vetted is None:
            incoming.count_skipped(journal, 1)
            continue
        snapshot, texts = vetted
        receipts.write(journal, [snapshot.id, *(file.content for file in snapshot.files.values())])
        # What is shelved already stays as it is, whatever another says that its name holds.
        new = {
            p: wording for p, wording in texts.items() if not shelf.has(snapshot.files[p].content)
        }
        snapshots.add(project, journal, snapshot, new)
        taken += 1
    journal.put(meta.SYNC_SNAPSHOTS_TAKEN, tip)
    return taken


def _vetted(
    mirror: Mirror, listing: dict[str, Entry], snapshot: Snapshot
) -> tuple[Snapshot, dict[str, str]] | None:
    paths = {name: snapshots.content_path(f.content) for name, f in snapshot.files.items()}
    if len(paths) > _MAX_FILES or not listing.keys() >= {*paths.values()}:
        return None
    if sum(listing[path].size for path in paths.values()) > _MAX_BYTES:
        return None
    stored = dict(mirror.read({path: listing[path] for path in paths.values()}))
    names = [*paths, *snapshot.skipped]
    if None in stored.values() or any(redact.redact(text.one_line(n)) != n for n in names):
        return None
    decoded = {name: (stored[path] or b"").decode(errors="replace") for name, path in paths.items()}
    texts = {name: redact.redact(content) for name, content in decoded.items()}
    files = {
        name: File(file.content, file.redacted or texts[name] != decoded[name], file.encoding[:20])
        for name, file in snapshot.files.items()
    }
    moment = min(snapshot.clock, clock.now())
    return replace(
        snapshot,
        time=clock.stamp(moment),
        clock=moment,
        commit=snapshot.commit if (snapshot.commit or "").isalnum() else None,
        thread=snapshot.thread and redact.head(snapshot.thread, 40),
        author=text.one_line(redact.head(snapshot.author, 200)) or "unknown",
        reason=snapshots.PULLED,
        files=files,
        skipped={name: redact.head(why, 200) for name, why in snapshot.skipped.items()},
    ), texts
