"""Snapshots in the ledger. docs/snapshots.md specifies the format."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass

from hindmark import clock, ids
from hindmark.git import facts, trees
from hindmark.jsontext import as_object, as_text
from hindmark.store import ledger
from hindmark.store.journal import Journal
from hindmark.store.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindmark.jsontext import Json

REF = ledger.full_name("snapshots")
PREFIX = "v-"
FORMAT = 1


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
        self._manifests = sorted((p for p in self._objects if p.startswith("log/")), reverse=True)

    def __len__(self) -> int:
        return len(self._manifests)

    def __iter__(self) -> Iterator[Snapshot]:
        """Newest first, less any that this version cannot read."""
        stored = trees.read(self._folder, [self._objects[path] for path in self._manifests])
        return (snapshot for data in stored if (snapshot := decode(data or b"")))

    def latest(self) -> Snapshot | None:
        return next(iter(self), None)

    def texts(self, snapshot: Snapshot) -> dict[str, str]:
        """The text of each file, less any whose content the ledger no longer has."""
        objects = {
            path: found
            for path, file in snapshot.files.items()
            if (found := self._objects.get(_content_path(file.content)))
        }
        stored = zip(objects, trees.read(self._folder, list(objects.values())), strict=True)
        return {path: data.decode(errors="replace") for path, data in stored if data is not None}


def add(project: Project, journal: Journal, snapshot: Snapshot, texts: Mapping[str, str]) -> None:
    """Store a snapshot with the texts of its files, which are redacted already."""
    folder = ledger.folder_of(project)
    if not trees.exists(folder):
        ledger.seal(project, journal)  # which refills a deleted ledger only if it finds none
    contents = {
        _content_path(f.content): texts[path].encode() for path, f in snapshot.files.items()
    }
    manifest = json.dumps({"v": FORMAT} | asdict(snapshot), ensure_ascii=False, indent=1)
    month = clock.stamp(snapshot.clock)[:7]
    contents[f"log/{month}/{snapshot.clock:016}-{snapshot.id}.json"] = manifest.encode() + b"\n"
    with ledger.lock(project):
        if not trees.exists(folder):
            trees.create(folder, facts.object_format(project.repository))
        trees.add(folder, REF, contents, f"Snapshot {snapshot.id}")


def _content_path(name: str) -> str:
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
