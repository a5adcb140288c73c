"""The memories that bear on the work in hand: on its goal, or on the files that it has edited."""

from __future__ import annotations

from dataclasses import replace

from hindmark import text
from hindmark.dead_ends import cues
from hindmark.errors import HindmarkError
from hindmark.language import words
from hindmark.memory import memories
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.workspace import Workspace
from hindmark.search import memory_index, memory_matches, queries
from hindmark.store import database
from hindmark.store import index as indexes

_ON_GOAL, _ON_FILES = 5, 3
_FILES, _EACH_FILE = 4, 50
_TOPIC_WORDS = 6
_SEARCHED_WITHOUT_INDEX = 500


def on(workspace: Workspace, wanted: Filter, goal: str, files: list[str]) -> list[Memory]:
    """Return those of the wanted memories that match a goal, best first, then those on its files."""
    root, journal = text.storable(workspace.project.root), workspace.journal
    anchored = [
        m for path in files[:_FILES] for m in cues.on_file(journal, root, path)[:_EACH_FILE]
    ]
    on_files = memories.everywhere(workspace, replace(wanted, ids=anchored), _ON_FILES)
    return _on_goal(workspace, wanted, goal) + on_files


def _on_goal(workspace: Workspace, wanted: Filter, goal: str) -> list[Memory]:
    query = queries.plain(goal)
    if not query.has_subject:
        return []
    best, is_whole = _indexed(workspace, query)
    found = memories.everywhere(workspace, replace(wanted, ids=best))
    found.sort(key=lambda memory: best.index(memory.id))
    if not is_whole:  # until catch-up has been, the newest are searched for the goal's words
        topic = [word for word in words.keywords(goal) if len(word) > 3][:_TOPIC_WORDS]
        found += memories.on_topic(workspace, wanted, topic, _SEARCHED_WITHOUT_INDEX, _ON_GOAL)
    return found[:_ON_GOAL]


def _indexed(workspace: Workspace, query: queries.Query) -> tuple[list[str], bool]:
    """Return the ids of the indexed memories that match, and whether the index has every memory."""
    try:
        with indexes.Index(indexes.IN_A_HOOK) as index:
            matches = memory_matches.reaching(index, workspace, query, memory_matches.UNASKED)
            is_whole = all(memory_index.is_current(index, p) for p in workspace.with_user())
            return [match.document.name for match in matches], is_whole
    except (HindmarkError, OSError, database.Error):
        return [], False  # the index is catch-up's to mend, and no reason to go unbriefed
