"""Purging what Hindmark wrote in the bank's files and the knowledge log, and its notes on them.

What a person wrote there is never changed, only named.
"""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from hindmark import jsontext
from hindmark.bank import editing, entry_memories, knowledge_log, layout
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory.workspace import Workspace
from hindmark.purge import places
from hindmark.purge.needles import holds, masked
from hindmark.store import meta
from hindmark.store.journal import Journal
from hindmark.store.needle import Needle

_MARK = re.compile(r"<!-- (?:hindmark|logged):(m-\w+) -->")
_LOGGED = "<!-- logged:"


def from_files(workspace: Workspace, memory_ids: set[str], needles: Sequence[Needle]) -> list[str]:
    """Erase what Hindmark wrote of the memories and texts. Return the files that still hold one."""
    remaining, revise = [], partial(_revised, memory_ids, needles)
    for path in _files(workspace):
        with contextlib.suppress(OSError, HindmarkError):  # then it is named, if it can be read
            editing.change(workspace.project, path, revise)
        with contextlib.suppress(OSError, HindmarkError):
            left = editing.read(path)
            if revise(left) != left or holds(left, needles):
                remaining.append(path)
    return remaining


def _files(workspace: Workspace) -> list[str]:
    found = [
        os.path.join(root, path)
        for root in places.worktrees(workspace)
        for path in layout.find(root, workspace.settings)
    ]
    found += filter(None, [knowledge_log.path_of(workspace)])
    return [path for path in dict.fromkeys(map(os.path.realpath, found)) if os.path.isfile(path)]


def _revised(memory_ids: set[str], needles: Sequence[Needle], source: str) -> str:
    """Return a file without the memories' entries, and with the texts masked in logged entries."""
    # A memory's entry is one line. The log's other entries go on in indented lines.
    kept, is_logged = [], False
    for line in editing.lines(source):
        opens_entry = line.startswith("- ") and _LOGGED in line
        is_logged = opens_entry or (is_logged and line.startswith("  "))
        if not memory_ids.isdisjoint(_MARK.findall(line)):
            continue
        if is_logged:  # its bullet or indent and its mark stay, since they make it an entry
            end = line.rindex(_LOGGED) if opens_entry else len(line.rstrip("\r\n"))
            line = line[:2] + masked(line[2:end], needles) + line[end:]
        kept.append(line)
    return "".join(kept)


def from_notes(journal: Journal, needles: Sequence[Needle] = ()) -> None:
    """Erase the texts and all purged entries from the journal's copies of the bank's files.

    The copies are thinned rather than dropped, or the next catch-up would read the text in again
    and log the whole of each state file as new.
    """

    def is_wanted(entry: Json) -> bool:
        texts = [entry["text"], entry["why"]]
        return not (entry_memories.is_purged(journal, entry) or holds(texts, needles))

    for file in _notes(journal, meta.BANK_READING, lambda note: note.get("files", {})):
        file["entries"] = list(filter(is_wanted, file["entries"]))
        if file.get("summary"):
            file["summary"] = masked(file["summary"], needles)
    for state in _notes(journal, meta.BANK_SUMMARY, lambda note: note.get("states", {})):
        state["summary"] = masked(state["summary"], needles)
    for seen in _notes(journal, meta.BANK_LOGGED, lambda note: note):
        seen["lines"] = masked(seen["lines"], needles)
    for key, note in journal.get_all(meta.BANK_BASELINE).items():
        is_marked = any(journal.is_purged(name) for name in _MARK.findall(note))
        if is_marked or holds(jsontext.loads(note), needles):
            journal.remove(key)


def _notes(journal: Journal, family: str, by_file: Callable[[Json], Json]) -> Iterator[Json]:
    """What each worktree's note says of each file. Changes to it are stored."""
    for key, stored in journal.get_all(family).items():
        note = jsontext.loads(stored)
        yield from by_file(note).values()
        if jsontext.dumps(note) != stored:
            journal.put(key, jsontext.dumps(note))
