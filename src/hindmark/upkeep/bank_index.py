"""Keeping the bank's text in the index. Its lessons are there already, as memories."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from hindmark import clock, ids
from hindmark.bank import entry_memories, folding, lessons, outline, summary
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory.workspace import Workspace
from hindmark.search import writer
from hindmark.store import meta
from hindmark.store.index import BANK, Index

_FOLDED = "/folded"  # where a document is from, if not from a file; no path is spelled so
_SECTION = 4_000  # characters, after which a long section goes on as another document


class _Document(NamedTuple):
    source: str  # its file, or `_FOLDED`
    path: str
    moment: int
    text: str


def refresh(index: Index, workspace: Workspace) -> None:
    """Index the bank's changed files and folded entries, as the worktree that asked last has them."""
    project, journal = workspace.project, workspace.journal
    files = summary.stored(meta.BANK_READING, workspace).get("files", {})
    folded = journal.last_seq_with_subject_prefix(folding.PREFIX)
    versions = {path: file["signature"] for path, file in files.items() if file["role"]}
    name, cursor = f"bank of {project.id}", {"files": versions, "folded": folded}
    before = index.cursor(name) or {"files": {}, "folded": 0}
    if before == cursor:
        return
    shelf = index.shelf(BANK, project.id)
    changed = {p for p in before["files"] | versions if before["files"].get(p) != versions.get(p)}
    wanted = {
        document: entry
        for path in changed & versions.keys()
        for document, entry in _sections(workspace, path, files[path])
    }
    if folded != before["folded"]:
        changed.add(_FOLDED)
        wanted |= dict(_folded(workspace))
    stored = {document: source for _, document, source in index.files_on(shelf)}
    with writer.Shelver(index, shelf) as shelver:
        for document, source in stored.items():
            if source in changed and document not in wanted:
                shelver.remove(document)
        for document, (source, path, moment, content) in wanted.items():
            if document not in stored:
                details = {"path": path, "text": content[:400]}
                passages = [(moment, passage) for passage in _passages(content)]
                shelver.put(document, BANK, passages, details=details, version=source)
    index.move_cursor(name, cursor)


def _passages(text: str) -> Iterator[str]:
    """Yield passages of whole lines, so that `show` gives the text back exactly."""
    held: list[str] = []
    for line in text.split("\n"):
        if sum(map(len, held)) > writer.PASSAGE // 2 and line.strip():
            yield "\n".join(held)
            held = []
        held.append(line)
    yield "\n".join(held)


def _folded(workspace: Workspace) -> Iterator[tuple[str, _Document]]:
    for event in folding.stored(workspace.journal):
        data = event["data"]
        moment = clock.parse(data["date"]) or event["clock"]
        yield event["subject"] or "", _Document(_FOLDED, data["path"], moment, data["text"])


def _sections(workspace: Workspace, path: str, file: Json) -> Iterator[tuple[str, _Document]]:
    """Yield a document for each section and each dated entry."""
    try:
        found = outline.read_redacted(workspace.project.root, path)
    except (OSError, HindmarkError):  # logged when it was first read
        return
    entries = lessons.entries(found, file["role"])[-entry_memories.MAX_ENTRIES :]
    covered = lessons.lines_of(entries)
    groups: list[list[outline.Block]] = [[]]
    size = 0
    for block in (block for block in found.blocks if block.line not in covered):
        opens = block.kind == outline.HEADING or block.date
        if groups[-1] and (opens or size > _SECTION):
            groups.append([])
            size = 0
        groups[-1].append(block)
        size += len(block.text)
    for group in groups:
        if any(block.kind != outline.HEADING or block.date for block in group):
            content = "\n".join(found.prose[n] for b in group for n in range(b.line, b.end))
            date = next((block.date for block in group[0].upwards() if block.date), None)
            moment = date.moment if date else file["edited"]
            name = "f-" + ids.digest(f"{path} {content}", workspace.journal.secret)
            yield name, _Document(path, path, moment, content)
