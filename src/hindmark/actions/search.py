"""Searching sessions and memories."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime

from hindmark import clock, text
from hindmark.actions import items as json_items
from hindmark.context import told
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.language import date_ranges
from hindmark.memory import kinds, memories, threads
from hindmark.memory.workspace import Workspace
from hindmark.search import excerpts, ranking, session_memories, visibility
from hindmark.search import query as search_query
from hindmark.store import index as indexes
from hindmark.store.archive import Archive
from hindmark.store.index import BANK, MEMORIES, SESSIONS, Index
from hindmark.upkeep import index as indexing
from hindmark.upkeep import opening, transcripts

KINDS = (*kinds.NAMES, "session", "memory", "bank")
_EXCERPT = 300
_SHORT_UNITS = {"h": "hours", "d": "days", "w": "weeks", "m": "months", "y": "years"}


@dataclass(frozen=True)
class Request:
    query: str
    kind: str | None = None
    thread: str | None = None
    since: str | None = None
    until: str | None = None
    all_projects: bool = False
    limit: int = 10


def search(
    workspace: Workspace, request: Request, reads_transcripts: bool = True
) -> json_items.Listing:
    if request.kind and request.kind.lower() not in KINDS:
        raise HindmarkError(f"there is no kind {request.kind!r}", f"use one of: {', '.join(KINDS)}")
    window = moments(request.since)[0], moments(request.until)[1]
    if window[0] >= window[1]:
        raise HindmarkError(f"{request.since!r} is after {request.until!r}", "swap the two dates")
    backlogs = transcripts.changed_backlogs(workspace.project) if reads_transcripts else []
    for backlog in backlogs[: None if request.all_projects else 1]:
        try:
            transcripts.read_new(backlog)
        except HindmarkError:  # another project's broken settings; it is left out below too
            continue

    def run(index: Index) -> json_items.Listing:
        with Archive() as archive:
            indexing.refresh(workspace, archive, index)
            if request.all_projects:
                indexing.refresh_others(archive, index, but={workspace.project.id})
        return _find(workspace, index, request, window)

    return indexes.using(run)


def moments(wording: str | None) -> tuple[int, int]:
    """The start and end of what `--since` or `--until` names."""
    if not wording:
        return 0, 2**62
    try:
        if ":" in wording:
            moment = round(datetime.fromisoformat(wording).timestamp() * clock.SECOND)
            return moment, moment + 1
    except (ValueError, OverflowError):
        pass
    if wording[:-1].isdecimal() and wording[-1] in _SHORT_UNITS:
        wording = f"{wording[:-1]} {_SHORT_UNITS[wording[-1]]} ago"
    period = date_ranges.find(date_ranges.words_of(f"in {wording}"), clock.now())
    if period is None:
        raise HindmarkError(
            f"cannot read {wording!r} as a date", "try 2026-06-30, yesterday, last week, June or 7d"
        )
    return (period.focus, period.focus + 1) if period.focus else (period.start, period.end)


def _find(
    workspace: Workspace, index: Index, request: Request, window: tuple[int, int]
) -> json_items.Listing:
    others = visibility.others(index, workspace.project.id) if request.all_projects else []
    neighbours = {p: seen for p in others if (seen := visibility.neighbour(index, p))}
    scope = _scope(workspace, index, request, list(neighbours), window)
    found, literal = search_query.find(
        index, scope, text.storable(request.query).strip(), request.limit
    )
    with ExitStack() as opened:
        places = {place.project.id: place for place in workspace.with_user()}
        items = []
        for hit in found.hits[: request.limit * 2]:
            other = neighbours.get(hit.document.project)
            if other and other.id not in places and other.is_there:
                places[other.id] = opened.enter_context(opening.workspace_of(other.project))
            if item := _item(places.get(hit.document.project), hit):
                item["project"] = other.name if other else workspace.project.name
                item["project_folder"] = other.folder if other else workspace.project.main_folder
                item["elsewhere"] = bool(other)
                excerpt = excerpts.of_hit(index, hit, _EXCERPT, literal)
                item["excerpt"] = excerpt.text
                if item["kind"] == "session":
                    item |= _place_in_session(places.get(hit.document.project), hit, excerpt)
                items.append(item)
    items = sorted(items, key=lambda item: bool(item.get("suggested")))[: request.limit]
    items.sort(key=lambda item: (bool(item.get("suggested")), bool(item.get("stale"))))
    for item in (item for item in items if item["kind"] == "session"):
        item["text"] = _session_text(item)
    return json_items.Listing(items, found.matches - len(items))


def _scope(
    workspace: Workspace, index: Index, request: Request, others: list[str], window: tuple[int, int]
) -> ranking.Scope:
    projects = [place.project.id for place in workspace.with_user()] + others
    kind = (request.kind or "").lower()
    sorts = [SESSIONS, MEMORIES] if not kind else [SESSIONS if kind == "session" else MEMORIES]
    sorts += [BANK] if kind in ("", BANK) else []
    shelves = [shelf for sort in sorts for shelf in index.shelves(sort, projects)]
    known = told.items(workspace.journal, workspace.session)
    hidden = visibility.in_context(
        index, workspace.project.id, workspace.session, told.compacted_at(known)
    )
    scope = ranking.Scope(shelves, hidden=hidden)
    is_whole_shelf = kind in ("", "session", "memory")
    if not is_whole_shelf or request.thread or request.since or request.until:
        thread = threads.find(workspace, request.thread).id if request.thread else ""
        scope.only = {
            document.id
            for document in scope.keep_within(index, *window)
            if kind in ("", "memory", document.kind)
            or (kind == BANK and document.details.get("is_bank"))
            if not thread or thread in document.threads
        }
    return scope


def _item(place: Workspace | None, hit: ranking.Hit) -> Json | None:
    document = hit.document
    if document.kind == "session" or document.version:
        return json_items.document_item(place, document) | {"time": clock.stamp(hit.time)}
    memory = memories.get(place.journal, document.name) if place else None
    if place and memory and memory.details.get("in_file_only"):
        return json_items.memory_item(place, memory) | {"kind": BANK}
    return json_items.memory_item(place, memory) if place and memory else None


def _place_in_session(place: Workspace | None, hit: ranking.Hit, excerpt: excerpts.Excerpt) -> Json:
    return {
        "turn": excerpt.turn,
        "turn_count": excerpt.turns,
        "reply": excerpt.reply,
        "learned": session_memories.of_hit(place, hit) if place else [],
    }


def _session_text(item: Json) -> str:
    wording = " → ".join(filter(None, (item["asked"], item["ended"])))
    if item["excerpt"] and item["reply"]:
        return f"{item['excerpt']}\nThe user then said: {item['reply']}\n{wording}"
    return wording if item["excerpt"] in wording else f"{item['excerpt']}\n{wording}"
