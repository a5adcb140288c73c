"""Keeping a journal's memories in the index. Who sees one is asked when it is found, not here."""

from __future__ import annotations

from hindmark.jsontext import as_list, as_text
from hindmark.memory import memories
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.workspace import Workspace
from hindmark.search import writer
from hindmark.store.index import MEMORIES, Index

_SEARCHED = ("live", "done")
_BATCH = 1_000


def refresh(index: Index, place: Workspace, most: int | None = None) -> bool:
    """Index the changed memories. Return False, and do nothing, if there are more than `most`."""
    journal, name = place.journal, _cursor_name(place)
    identity, done = index.cursor(name) or (None, 0)
    is_anew = identity != journal.identity
    newest = journal.last_seq()
    limit = -1 if most is None else most + 1
    if is_anew:
        changed = memories.ids_of(journal, Filter(), limit)
    else:
        changed = memories.changed_since(journal, done, limit)
    if most is not None and len(changed) > most:
        return False
    if is_anew:
        for shelf in index.shelves(MEMORIES, [place.project.id]):
            changed += [d.name for d in index.documents("shelf = ? AND version = ''", shelf)]
    for start in range(0, len(changed), _BATCH):
        _shelve(index, place, changed[start : start + _BATCH])
    if changed or (most is None and (is_anew or newest != done)):
        index.move_cursor(name, [journal.identity, newest])
    return True


def is_current(index: Index, place: Workspace) -> bool:
    """Return whether the index has a journal's memories as they are now."""
    identity, done = index.cursor(_cursor_name(place)) or (None, 0)
    return not memories.changed_since(place.journal, done * (identity == place.journal.identity), 1)


def _cursor_name(place: Workspace) -> str:
    return f"memories of {place.project.id}"


def _shelve(index: Index, place: Workspace, changed: list[str]) -> None:
    with writer.Shelver(index, index.shelf(MEMORIES, place.project.id)) as shelver:
        for memory_id in changed:
            memory = memories.get(place.journal, memory_id)
            if memory and memory.status in _SEARCHED:
                _put(shelver, memory)
            elif memory_id:
                shelver.remove(memory_id)


def _put(shelver: writer.Shelver, memory: Memory) -> None:
    situations = list(filter(None, map(as_text, as_list(memory.details.get("when")))))
    passages = list(writer.packed([(memory.time, "\n".join([words_of(memory), *situations]))]))
    shelver.put(
        memory.id,
        memory.kind,
        passages,
        threads=[memory.thread] if memory.thread else [],
        details={"is_bank": True} if memory.details.get("file") else None,
        meanings=[" ".join([memory.text, *situations, memory.why or ""])],
    )


def words_of(memory: Memory) -> str:
    parts = [memory.text, memory.why, memory.details.get("detail")]
    return "\n".join(filter(None, map(as_text, parts + as_list(memory.details.get("about")))))
