"""Filtering all of a project's memories, a page at a time."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hindmark import jsontext
from hindmark.actions import browse, search
from hindmark.errors import HindmarkError
from hindmark.memory import checking, memories, threads

if TYPE_CHECKING:
    from hindmark.memory.workspace import Workspace

STATES = {
    "live": "status = 'live'",
    "pinned": "status = 'live' AND pinned",
    "suggested": "status = 'live' AND suggested",
    "stale": "status = 'live'",
    "done": "status = 'done'",
    "replaced": "status = 'replaced'",
    "forgotten": "status = 'forgotten'",
    "all": "1",
}
_LISTED = "id IN (SELECT value FROM json_each(?))"
_SEARCHED = "id || ' ' || text || ' ' || coalesce(why, '') || ' ' || json_extract(details, '$.about', '$.detail')"
_RANKED = 100


@dataclass(frozen=True)
class Filter:
    """An empty field lets everything through."""

    words: str = ""
    state: str = "live"
    kind: str = ""
    scope: str = ""
    origin: str = ""
    thread: str = ""  # that sees them
    session: str = ""  # that made them


def select(
    workspace: Workspace, wanted: Filter, skip: int, limit: int
) -> tuple[browse.Listing, Counter[str]]:
    """Pinned first, suggestions last, and otherwise newest first; and how many each kind has.

    Where no memory holds all the words as typed, those that `search` finds stand in, best first.
    """
    condition, values = _condition(workspace, wanted)
    words = wanted.words.casefold().split()
    order = "status != 'live', suggested, status = 'live' AND NOT pinned"
    columns = f"{order}, -clock, id, kind, " + (_SEARCHED if words else "''")
    query = f"SELECT {columns} FROM memories WHERE {condition}"
    rows = [tuple(r) for place in workspace.with_user() for r in place.journal.rows(query, *values)]
    found = [
        (memory_id, kind)
        for *_, memory_id, kind, said in sorted(rows)
        if not words or all(map(said.casefold().__contains__, words))
    ]
    if words and not found:
        kinds = {row[-3]: row[-2] for row in rows}
        request = search.Request(wanted.words, "memory", limit=_RANKED)
        ranked = search.search(workspace, request, reads_transcripts=False)
        found = [(item["id"], kinds[item["id"]]) for item in ranked.items if item["id"] in kinds]
    ids = [memory_id for memory_id, kind in found if wanted.kind in ("", kind)]
    shown = ids[skip : skip + limit]
    page = memories.everywhere(workspace, _LISTED, jsontext.dumps(shown))
    items = browse.memory_items(workspace, sorted(page, key=lambda m: shown.index(m.id)))
    return browse.Listing(items, len(ids) - len(items)), Counter(kind for _, kind in found)


def _condition(workspace: Workspace, wanted: Filter) -> tuple[str, list[object]]:
    if wanted.state not in STATES:
        raise HindmarkError(
            f"there is no state {wanted.state!r}", f"use one of: {', '.join(STATES)}"
        )
    conditions, values = [STATES[wanted.state]], list[object]()
    for column in ("scope", "origin", "session"):
        if value := getattr(wanted, column):
            conditions.append(f"{column} = ?")
            values.append(value)
    if wanted.thread:
        seen, seen_values = memories.seen_from(threads.find(workspace, wanted.thread))
        conditions.append(seen)
        values += seen_values
    if wanted.state == "stale":
        conditions.append(_LISTED)
        values.append(jsontext.dumps([*checking.reasons(workspace, checking.suspects(workspace))]))
    return " AND ".join(conditions), values
