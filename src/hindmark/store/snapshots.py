"""Snapshots in the ledger. docs/format.md specifies the format."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, replace

from hindmark import clock, ids
from hindmark.git import facts, trees
from hindmark.jsontext import Json, as_object, as_text
from hindmark.store import ledger, sealing
from hindmark.store.journal import Journal
from hindmark.store.project import Project

REF = ledger.full_name(ledger.SNAPSHOTS)
PREFIX = "v-"
FORMAT = 1
PULLED = "pulled"  # the reason of one that another clone took
_PURGED = "purged"


@dataclass(frozen=True)
class File:
    content: str  # its name in the ledger
    redacted: bool
    encoding: str  # how the file was saved; the ledger has its text in UTF-8


@dataclass(frozen=True)
class Snapshot:
    id: str
    time: str
    clock: int
    commit: str | None
    thread: str | None
    author: str
    reason: str  # automatic, manual, or restore for what a restore replaced
    files: dict[str, File]
    skipped: dict[str, str]  # what was in the folder but is not kept, and why


def content_name(project: Project, text: str) -> str:
    return ids.digest(text, project.secret)


def tip(project: Project) -> str | None:
    folder = ledger.folder_of(project)
    return trees.tip(folder, REF) if trees.exists(folder) else None


class Shelf:
    """The snapshots that the ledger held when this was made."""

    def __init__(self, project: Project) -> None:
        self._folder = ledger.folder_of(project)
        self._objects = trees.listing(self._folder, REF) if trees.exists(self._folder) else {}
        self._manifests = sorted((p for p in self._objects if is_manifest(p)), reverse=True)

    def __len__(self) -> int:
        return len(self._manifests)

    def __iter__(self) -> Iterator[Snapshot]:
        """Yield the snapshots, newest first, less any that this version cannot read."""
        stored = trees.read(self._folder, [self._objects[path] for path in self._manifests])
        return (snapshot for data in stored if (snapshot := decode(data or b"")))

    def latest(self) -> Snapshot | None:
        """Return the newest snapshot that this clone took itself."""
        return next((snapshot for snapshot in self if snapshot.reason != PULLED), None)

    def has(self, content: str) -> bool:
        return content_path(content) in self._objects

    def contents(self) -> Iterator[tuple[str, str]]:
        """Yield each distinct text that any snapshot holds, with its name."""
        paths = [path for path in self._objects if not is_manifest(path)]
        stored = trees.read(self._folder, [self._objects[path] for path in paths])
        for path, data in zip(paths, stored, strict=True):
            yield name_of(path), (data or b"").decode(errors="replace")

    def texts(self, snapshot: Snapshot) -> dict[str, str]:
        """Return the text of each file, less any whose content the ledger no longer has."""
        objects = {
            path: found
            for path, file in snapshot.files.items()
            if (found := self._objects.get(content_path(file.content)))
        }
        stored = zip(objects, trees.read(self._folder, list(objects.values())), strict=True)
        return {path: data.decode(errors="replace") for path, data in stored if data is not None}


def add(project: Project, journal: Journal, snapshot: Snapshot, texts: Mapping[str, str]) -> None:
    """Store a snapshot with the texts of its files, which are redacted already."""
    folder = ledger.folder_of(project)
    if not trees.exists(folder):
        sealing.seal(project, journal)  # which refills a deleted ledger only if it finds none
    purged = [file.content for file in snapshot.files.values() if journal.is_purged(file.content)]
    contents = as_files(without(snapshot, purged), texts)
    with ledger.lock(project):
        if not trees.exists(folder):
            trees.create(folder, facts.object_format(project.repository))
        trees.add(folder, REF, contents, f"Snapshot {snapshot.id}")


def as_files(snapshot: Snapshot, texts: Mapping[str, str]) -> dict[str, bytes]:
    """Return a snapshot as the ledger's files: its manifest, and the given texts."""
    contents = {
        content_path(file.content): texts[path].encode()
        for path, file in snapshot.files.items()
        if path in texts
    }
    manifest = json.dumps({"v": FORMAT} | asdict(snapshot), ensure_ascii=False, indent=1)
    month = clock.stamp(snapshot.clock)[:7]
    path = f"log/{month}/{snapshot.clock:016}-{snapshot.id}.json"
    return contents | {path: manifest.encode() + b"\n"}


def without(snapshot: Snapshot, purged: Collection[str]) -> Snapshot:
    """Return a snapshot in which purged files count as left out, so that no restore touches them."""
    gone = {path: _PURGED for path, file in snapshot.files.items() if file.content in purged}
    kept = {path: file for path, file in snapshot.files.items() if path not in gone}
    return replace(snapshot, files=kept, skipped=snapshot.skipped | gone)


def after_purge(path: str, content: bytes, purged: Collection[str]) -> bytes | None:
    """Return what becomes of one stored file."""
    if name_of(path) in purged:
        return None
    snapshot = decode(content) if is_manifest(path) else None
    if snapshot and (thinner := without(snapshot, purged)) != snapshot:
        return next(iter(as_files(thinner, {}).values()))
    return content


def is_manifest(path: str) -> bool:
    return path.startswith("log/")


def name_of(path: str) -> str:
    """Return the id of the snapshot, or the name of the content, that is stored at a path."""
    if is_manifest(path):
        return path.rpartition("/")[2].partition("-")[2].removesuffix(".json")
    return path.removeprefix("files/").replace("/", "")


def content_path(name: str) -> str:
    return f"files/{name[:2]}/{name[2:]}"


def _file(entry: Json) -> File:
    content, encoding = as_text(entry.get("content")), as_text(entry.get("encoding"))
    return File(content, bool(entry.get("redacted")), encoding)


def decode(data: bytes) -> Snapshot | None:
    try:
        fields = as_object(json.loads(data))
        json.dumps(fields, ensure_ascii=False).encode()  # JSON can spell half a character
    except (ValueError, RecursionError):
        return None
    order, files = fields.get("clock"), fields.get("files")
    is_ordered = type(order) is int and 0 <= order < 2**53
    is_named = as_text(fields.get("id")).startswith(PREFIX)
    if not (fields.get("v") == FORMAT and is_ordered and is_named and isinstance(files, dict)):
        return None
    return Snapshot(
        id=fields["id"],
        time=as_text(fields.get("time")),
        clock=fields["clock"],
        commit=as_text(fields.get("commit")) or None,
        thread=as_text(fields.get("thread")) or None,
        author=as_text(fields.get("author")),
        reason=as_text(fields.get("reason")),
        files={path: _file(as_object(entry)) for path, entry in files.items()},
        skipped={path: as_text(why) for path, why in as_object(fields.get("skipped")).items()},
    )
