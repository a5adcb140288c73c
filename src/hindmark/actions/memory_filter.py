"""Filtering all of a project's memories, a page at a time."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from hindmark import jsontext
from hindmark.actions import items as json_items
from hindmark.actions import search
from hindmark.anchors import check
from hindmark.errors import HindmarkError
from hindmark.memory import memories, threads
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
_SEARCHED = (
    "text || ' ' || ifnull(why, '') || ' ' || ifnull(json_extract(details, '$.detail'), '')"
    " || ' ' || ifnull(json_extract(details, '$.about'), '')"
)
_RANKED = 50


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
) -> tuple[json_items.Listing, Counter[str]]:
    """Pinned first, suggestions last, and otherwise newest first; and how many each kind has.

    Where no memory holds all the words as typed, those that `search` finds stand in, best first.
    """
    condition, values = _condition(workspace, wanted)
    if wanted.words.strip():
        found = _matching(workspace, wanted.words, condition, values)
        kinds = Counter(kind for _, kind in found)
        ids = [memory_id for memory_id, kind in found if wanted.kind in ("", kind)]
    else:
        kinds = _kinds(workspace, condition, values)
        condition, values = f"{condition} AND ? IN ('', kind)", [*values, wanted.kind]
        ids = [row[0] for row in _in_order(workspace, "id", condition, values, skip + limit)]
    shown = ids[skip : skip + limit]
    page = memories.everywhere(workspace, _LISTED, jsontext.dumps(shown))
    items = json_items.memory_items(workspace, sorted(page, key=lambda m: shown.index(m.id)))
    total = kinds[wanted.kind] if wanted.kind else kinds.total()
    return json_items.Listing(items, total - len(items)), kinds


def _kinds(workspace: Workspace, condition: str, values: list[object]) -> Counter[str]:
    query = f"SELECT kind, count(*) FROM memories WHERE {condition} GROUP BY kind"
    kinds = Counter[str]()
    for place in workspace.with_user():
        for kind, number in place.journal.rows(query, *values):
            kinds[kind] += number
    return kinds


def _in_order(
    workspace: Workspace, columns: str, condition: str, values: list[object], limit: int = -1
) -> list[tuple[str, ...]]:
    order = "" if limit < 0 else "ORDER BY 1, 2"  # all of them are sorted below anyway
    query = (
        f"SELECT {memories.RANK}, -clock, {columns} FROM memories WHERE {condition} {order} LIMIT ?"
    )
    places = workspace.with_user()
    rows = [tuple(row) for place in places for row in place.journal.rows(query, *values, limit)]
    return [row[2:] for row in sorted(rows)]


def _matching(
    workspace: Workspace, typed: str, condition: str, values: list[object]
) -> list[tuple[str, ...]]:
    """Each one's id and kind."""
    words = typed.casefold().split()
    # A word such as "add" or "404" may be part of any id.
    searched = f"id || ' ' || {_SEARCHED}" if words[0].startswith(memories.PREFIX) else _SEARCHED
    # Compared here, since SQLite folds the case of ASCII alone.
    rows = _in_order(workspace, f"id, kind, {searched}", condition, values)
    if found := [row[:2] for row in rows if all(map(row[2].casefold().__contains__, words))]:
        return found
    request = search.Request(typed, "memory", limit=_RANKED)
    ranked = [
        item["id"] for item in search.search(workspace, request, reads_transcripts=False).items
    ]
    among = f"({condition}) IS TRUE AND {_LISTED}", [*values, jsontext.dumps(ranked)]
    return sorted(_in_order(workspace, "id, kind", *among), key=lambda row: ranked.index(row[0]))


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
        values.append(jsontext.dumps([*check.reasons(workspace, check.suspects(workspace))]))
    return " AND ".join(conditions), values
