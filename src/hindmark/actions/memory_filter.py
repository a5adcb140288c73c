"""Filtering all of a project's memories, a page at a time."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

from hindmark.actions import items as json_items
from hindmark.actions import search
from hindmark.anchors import check
from hindmark.errors import HindmarkError
from hindmark.memory import memories, threads
from hindmark.memory.workspace import Workspace

_LIVE = memories.Filter(statuses=["live"])
STATES = {
    "live": _LIVE,
    "pinned": replace(_LIVE, pinned=True),
    "suggested": replace(_LIVE, suggested=True),
    "stale": _LIVE,
    **{status: memories.Filter(statuses=[status]) for status in ("done", "replaced", "forgotten")},
    "all": memories.Filter(),
}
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
    """Return a page of memories, and how many there are of each kind.

    The pinned come first, suggestions last, and otherwise the newest first. Where no memory holds
    all the words as typed, those that `search` finds stand in, best first.
    """
    among = _all_kinds(workspace, wanted)
    if wanted.words.strip():
        found = _matching(workspace, wanted.words, among)
        kinds = Counter(found.values())
        ids = [name for name, kind in found.items() if wanted.kind in ("", kind)]
    else:
        kinds = memories.count_by_kind(workspace, among)
        of_kind = replace(among, kinds=_only(wanted.kind))
        ids = memories.foremost_ids(workspace, of_kind, skip + limit)
    ids = ids[skip : skip + limit]
    page = memories.everywhere(workspace, memories.Filter(ids=ids))
    page.sort(key=lambda memory: ids.index(memory.id))
    items = json_items.memory_items(workspace, page)
    total = kinds[wanted.kind] if wanted.kind else kinds.total()
    return json_items.Listing(items, total - len(items)), kinds


def _matching(workspace: Workspace, typed: str, among: memories.Filter) -> dict[str, str]:
    """Return the kind of each memory that matches the typed words, by id, best first."""
    words, rows = typed.casefold().split(), memories.wordings(workspace, among)
    # A word such as "add" or "404" may be part of any id.
    with_ids = words[0].startswith(memories.PREFIX)
    paths = check.paths_holding(workspace, words)
    found = {
        name: kind
        for name, kind, text in rows
        # Compared here, since SQLite folds the case of ASCII alone.
        if all(
            map(f"{name * with_ids} {text} {paths.get(name, '')}".casefold().__contains__, words)
        )
    }
    if found:
        return found
    kinds, request = (
        {name: kind for name, kind, _ in rows},
        search.Request(typed, "memory", limit=_RANKED),
    )
    ranked = search.search(workspace, request, reads_transcripts=False).items
    return {item["id"]: kinds[item["id"]] for item in ranked if item["id"] in kinds}


def _all_kinds(workspace: Workspace, wanted: Filter) -> memories.Filter:
    """Return a filter for all that is wanted but the words and the kind."""
    if wanted.state not in STATES:
        raise HindmarkError(
            f"there is no state {wanted.state!r}", f"use one of: {', '.join(STATES)}"
        )
    return replace(
        STATES[wanted.state],
        scopes=_only(wanted.scope),
        origins=_only(wanted.origin),
        sessions=_only(wanted.session),
        seen_from=threads.find(workspace, wanted.thread) if wanted.thread else None,
        ids=check.reasons(workspace, check.suspects(workspace))
        if wanted.state == "stale"
        else None,
    )


def _only(value: str) -> list[str] | None:
    return [value] if value else None
