"""Purging what Hindmark wrote in the bank's files and the knowledge log, and its notes on them.

What a person wrote there is never changed, only named.
"""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING, Any

from hindmark import jsontext
from hindmark.bank import editing, entry_memories, knowledge_log, layout
from hindmark.errors import HindmarkError
from hindmark.git import linked
from hindmark.memory.workspace import Workspace
from hindmark.store.journal import Journal
from hindmark.store.matching import Needle

if TYPE_CHECKING:
    from hindmark.jsontext import Json

_MARK = re.compile(r"<!-- (?:hindmark|logged):(m-\w+) -->")
_LOGGED = "<!-- logged:"


def worktrees(workspace: Workspace) -> list[str]:
    project = workspace.project
    others = linked.worktrees(project.repository) if project.repository else []
    return [root for root in dict.fromkeys([project.root, *others]) if os.path.isdir(root)]


def from_files(workspace: Workspace, memory_ids: set[str], needles: Sequence[Needle]) -> list[str]:
    """Gives the files that still hold one of the memories or texts."""
    remaining = []
    for path in _files(workspace):
        revise = partial(_revised, memory_ids, needles)
        with contextlib.suppress(OSError, HindmarkError):  # then it is named, if it can be read
            editing.change(workspace.project, path, revise)
        with contextlib.suppress(OSError, HindmarkError):
            left = editing.read(path)
            is_held = revise(left) != left or any(needle.is_in(left) for needle in needles)
            remaining += [path] * is_held
    return remaining


def _files(workspace: Workspace) -> list[str]:
    found = [
        os.path.join(root, path)
        for root in worktrees(workspace)
        for path in layout.find(root, workspace.settings)
    ]
    found += filter(None, [knowledge_log.path_of(workspace)])
    return [path for path in dict.fromkeys(map(os.path.realpath, found)) if os.path.isfile(path)]


def _revised(memory_ids: set[str], needles: Sequence[Needle], source: str) -> str:
    """A memory's entry is one line. The log's other entries go on in indented lines."""
    kept, is_logged = [], False
    for line in editing.lines(source):
        is_within = is_logged and line.startswith("  ")
        is_logged = is_within or (line.startswith("- ") and _LOGGED in line)
        if not memory_ids.isdisjoint(_MARK.findall(line)):
            continue
        # An entry's indent and mark stay, since they make it one.
        end = line.rindex(_LOGGED) if is_logged and not is_within else len(line.rstrip("\r\n"))
        kept.append(line[:2] + masked(line[2:end], needles) + line[end:] if is_logged else line)
    return "".join(kept)


def masked(value: Any, needles: Sequence[Needle]) -> Any:
    return reduce(lambda left, needle: needle.masked(left), needles, value)


def from_notes(journal: Journal, needles: Sequence[Needle] = ()) -> None:
    """The journal's copies of the files, less the texts and all purged entries.

    They are thinned rather than dropped, or the next catch-up would read the text in again and
    log the whole of each state file as new.
    """

    def is_wanted(entry: Json) -> bool:
        said = [entry["text"], entry["why"]]
        return not (entry_memories.is_purged(journal, entry) or any(n.is_in(said) for n in needles))

    for file in _notes(journal, "reading", lambda note: note.get("files", {})):
        file["entries"] = list(filter(is_wanted, file["entries"]))
        if file.get("summary"):
            file["summary"] = masked(file["summary"], needles)
    for state in _notes(journal, "summary", lambda note: note.get("states", {})):
        state["summary"] = masked(state["summary"], needles)
    for seen in _notes(journal, "logged", lambda note: note):
        seen["lines"] = masked(seen["lines"], needles)
    for key, note in journal.rows("SELECT * FROM meta WHERE key GLOB 'bank baseline:*'"):
        is_marked = any(journal.is_purged(name) for name in _MARK.findall(note))
        if is_marked or any(needle.is_in(jsontext.loads(note)) for needle in needles):
            journal.run("DELETE FROM meta WHERE key = ?", key)


def _notes(journal: Journal, name: str, by_file: Callable[[Json], Json]) -> Iterator[Json]:
    """What each worktree's note says of each file. Changes to it are stored."""
    for key, stored in journal.rows("SELECT * FROM meta WHERE key GLOB ?", f"bank {name}:*"):
        note = jsontext.loads(stored)
        yield from by_file(note).values()
        if jsontext.dumps(note) != stored:
            journal.put(key, jsontext.dumps(note))
