"""A project's sessions: a page of them, and one in full with what it was told."""

from __future__ import annotations

from hindmark.actions import explain, items, search
from hindmark.actions import show as showing
from hindmark.capture import summarise
from hindmark.jsontext import Json
from hindmark.memory import sessions, threads
from hindmark.memory.workspace import Workspace
from hindmark.store import index as indexes
from hindmark.store.archive import Archive
from hindmark.upkeep import conversations
from hindmark.upkeep import index as indexing


def select(workspace: Workspace, words: str, thread: str, skip: int, limit: int) -> items.Listing:
    """Return the best matches, or without words the latest, each with its `warnings`."""
    found = _select(workspace, words, thread, skip, limit)
    for item in found.items:
        warnings = conversations.warnings_of(workspace.journal, item["id"])
        item |= {"warnings": warnings, "ended": item["ended"].removeprefix(f"[{warnings}] ")}
    return found


def _select(workspace: Workspace, words: str, thread: str, skip: int, limit: int) -> items.Listing:
    if not words.strip():
        return indexes.using(lambda index: _latest(workspace, index, thread, skip, limit))
    request = search.Request(words, "session", thread, limit=skip + limit)
    found = search.search(workspace, request, reads_transcripts=False)
    return items.Listing(found.items[skip:], found.omitted + len(found.items[:skip]))


def _latest(
    workspace: Workspace, index: indexes.Index, thread: str, skip: int, limit: int
) -> items.Listing:
    with Archive() as archive:
        indexing.refresh(workspace, archive, index)
    shelf = index.shelf(indexes.SESSIONS, workspace.project.id)
    page, total = index.latest(shelf, thread and threads.find(workspace, thread).id, skip, limit)
    return items.Listing([items.document_item(workspace, one) for one in page], total - len(page))


def show(workspace: Workspace, prefix: str) -> Json:
    """Return a session's item, with what it was `told`, its `warnings` and whether it is `running`."""
    item = showing.show(workspace, prefix)
    if item["kind"] != "session":
        raise showing.UnknownId(f"no session has the id {prefix!r}")
    summarise.refresh_states(workspace.journal)
    known = sessions.get(workspace.journal, item["id"])
    return item | {
        "told": explain.injections(workspace, item["id"])["items"] if known else [],
        "warnings": conversations.warnings_of(workspace.journal, item["id"]),
        "running": bool(known and known.is_running),
    }
