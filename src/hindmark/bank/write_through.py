"""Writing a memory to the lessons file and the knowledge log as well.

A write is queued in the transaction that stores the memory, and leaves the queue once it is made,
so one that a crash or a full disk prevented is made by the next catch-up.
"""

from __future__ import annotations

import os
from functools import reduce
from itertools import takewhile

from hindmark import clock, ids, jsontext, text
from hindmark.bank import (
    editing,
    entry_memories,
    knowledge_log,
    layout,
    lessons,
    outline,
)
from hindmark.bank.outline import Outline
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.language import markdown
from hindmark.memory import kinds, memories
from hindmark.memory.fold import fingerprint
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.store import events, faults, meta
from hindmark.store.journal import Journal

_FILE, _LOG = "file", "log"


def enqueue(workspace: Workspace, changed: list[Memory]) -> None:
    """Queue the writes that these memories need. Call in the transaction that changed them."""
    settings = workspace.settings
    if not settings["bank.enabled"]:
        return
    root = text.storable(workspace.project.root)
    for memory in changed:
        is_lesson, targets = memory.kind in lessons.KINDS, []
        # One that was a lesson until an edit has a line to take out.
        may_have_line = is_lesson or _was_lesson(workspace, memory)
        if settings["bank.write_lessons"] and may_have_line and memory.scope != "user":
            targets.append(_FILE)
        if knowledge_log.path_of(workspace) and (is_lesson or memory.kind == "milestone"):
            targets.append(_LOG)
        for target in targets:
            write = jsontext.dumps({"id": memory.id, "target": target, "root": root})
            workspace.journal.put(f"{meta.BANK_OWED}{clock.now()}:{target}:{memory.id}", write)


def _was_lesson(workspace: Workspace, memory: Memory) -> bool:
    return any(e["data"].get("kind") in lessons.KINDS for e in workspace.journal.about(memory.id))


def flush(workspace: Workspace) -> list[str]:
    """Make the queued writes, and return a sentence for each that failed."""
    journal, problems = workspace.journal, []
    for name, value in journal.get_all(meta.BANK_OWED).items():
        write = jsontext.loads(value)
        try:
            for memory in memories.everywhere(workspace, Filter(ids=[write["id"]])):
                if write["target"] == _LOG:
                    _to_log(workspace, memory)
                elif workspace.settings["bank.write_lessons"]:
                    # The worktree that it was remembered in may have been removed since.
                    root = write["root"] if os.path.isdir(write["root"]) else workspace.project.root
                    _to_file(workspace, root, memory)
        except (OSError, HindmarkError) as error:
            problems.append(faults.describe(error))
            journal.put(name, jsontext.dumps(write | {"problem": problems[-1]}))
        else:
            journal.remove(name)
    return list(dict.fromkeys(problems))


def unfinished(journal: Journal) -> list[str]:
    """Return a sentence for each write that is still queued."""
    names = {_FILE: "the lessons file", _LOG: "the knowledge log"}
    queued = map(jsontext.loads, journal.get_all(meta.BANK_OWED).values())
    problems = (
        f"{ids.short(write['id'])} has not reached {names[write['target']]}"
        + (f": {write['problem']}" if write.get("problem") else "")
        for write in queued
    )
    return list(dict.fromkeys(problems))


def _is_wanted(memory: Memory) -> bool:
    return memory.status == "live" and not memory.suggested


def _to_log(workspace: Workspace, memory: Memory) -> None:
    if _is_wanted(memory) and (memory.is_done or memory.kind != "milestone"):
        label = kinds.get(memory.kind).label
        detail = memory.details.get("detail")
        entry = lessons.worded(f"{memory.text}: {detail}" if detail else memory.text, memory.why)
        knowledge_log.add(workspace, f"{label}: {entry}", memory.id)


def _to_file(workspace: Workspace, root: str, memory: Memory) -> None:
    found = layout.find(root, workspace.settings, with_links=True)
    holding = [
        path
        for path in found
        if layout.is_inside(root, path) and memory.id in editing.read(os.path.join(root, path))
    ]
    if memory.status != "live" or memory.kind not in lessons.KINDS:
        for holder in holding:
            _remove(workspace, editing.inside(root, holder), found[holder], memory)
        return
    for holder in holding if _is_wanted(memory) else ():
        _reword(workspace, editing.inside(root, holder), found[holder], memory)
    is_by_hand = memory.details.get("file") and _is_written_by_hand(root, found, memory)
    if holding or is_by_hand or not _is_wanted(memory):
        return
    path = layout.lessons_file(found) or _missing_file(workspace, found)
    if path is None:  # this branch has no bank, and a stray file would collide with the real one
        return
    line = lessons.line_for(memory.kind, memory.text, memory.why, memory.id)
    role = found.get(path, layout.LESSONS)

    def add(source: str) -> str:
        if memory.id in source:
            return source
        return _with_line(Outline(source), source, role, line)

    editing.change(workspace.project, editing.inside(root, path), add)


def _is_written_by_hand(root: str, found: dict[str, str], memory: Memory) -> bool:
    path = memory.details["file"]
    if path not in found or not layout.is_inside(root, path):
        return False
    entries = lessons.entries(outline.read_redacted(root, path), found[path])
    return any(fingerprint(entry.text) == fingerprint(memory.text) for entry in entries)


def _missing_file(workspace: Workspace, found: dict[str, str]) -> str | None:
    named: str = workspace.settings["bank.lessons"]
    return named or ("LESSONS.md" if layout.is_bank(found) else None)


def _with_line(found: Outline, source: str, role: str, line: str) -> str:
    last = found.blocks[-1] if found.blocks else None
    if fence := reduce(markdown.fence_after, found.prose, ""):
        source = editing.appended(source, f"{fence}\n", gap=False)  # or the line would be code
    is_in_place = role == layout.LESSONS or (last and last.topic in lessons.KINDS)
    if not (is_in_place and source.strip()):
        line = f"{lessons.HEADING_LINE if source.strip() else '# Lessons'}\n\n{line}"
    follows_item = is_in_place and found.lines[-1].startswith("- ")
    return editing.appended(source, line, gap=not follows_item)


def _reword(workspace: Workspace, path: str, role: str, memory: Memory) -> None:
    """Bring a memory's entries up to date where they stand. One that was edited by hand stays."""

    def reworded(source: str) -> str:
        lines = list(editing.lines(source))
        for entry in reversed(lessons.entries(Outline(source), role)):
            if entry.memory_id == memory.id and _is_outdated(workspace, entry):
                first = lines[entry.line]
                indent = first[: len(first) - len(first.lstrip(" \t"))]
                line = lessons.line_for(memory.kind, memory.text, memory.why, memory.id)
                ending = first[len(first.rstrip("\r\n")) :]
                gap = takewhile(str.isspace, reversed(lines[entry.line : entry.stop]))
                lines[entry.line : entry.stop] = [indent + line.rstrip() + ending, *gap]
        return "".join(lines)

    editing.change(workspace.project, path, reworded)


def _is_outdated(workspace: Workspace, entry: lessons.Entry) -> bool:
    wording = _redacted(entry.kind, entry.text, entry.why)
    return entry_memories.is_outdated(workspace.journal, wording | {"id": entry.memory_id})


def _redacted(kind: str, words: str, why: str | None) -> Json:
    return {"kind": kind, "text": redact.redact(words), "why": why and redact.redact(why)}


def _remove(workspace: Workspace, path: str, role: str, memory: Memory) -> None:
    def without(source: str) -> str:
        found = lessons.entries(Outline(source), role)
        own = [entry for entry in found if entry.memory_id == memory.id]
        for entry in own[:1]:
            if memory.kind in lessons.KINDS and not _is_outdated(workspace, entry):
                keep_wording(workspace, memory, entry.kind, entry.text, entry.why)
        gone = lessons.lines_of(own)
        return "".join(line for n, line in enumerate(editing.lines(source)) if n not in gone)

    editing.change(workspace.project, path, without)


def keep_wording(
    workspace: Workspace, memory: Memory, kind: str, words: str, why: str | None
) -> None:
    """Store a file's wording of a memory privately, so that `restore` and undo bring it back."""
    fields = _redacted(kind, words, why) | {"scope": memory.scope}
    with workspace.journal.transaction():
        event = workspace.event("memory", memory.id, memory.thread, fields)
        workspace.store(event | {"origin": "imported"}, events.TRACE)
