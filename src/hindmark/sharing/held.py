"""Reviewing what a pull or an import held back because it reads like instructions to the agent."""

from __future__ import annotations

from hindmark import ids
from hindmark.actions import remember
from hindmark.actions.items import Listing
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json, as_text
from hindmark.memory import arrivals, threads
from hindmark.memory.arrivals import Arrival
from hindmark.memory.workspace import Workspace
from hindmark.sharing import admission, event_lines, push_pull, vetting
from hindmark.store import needle


def listing(workspace: Workspace, limit: int | None = None) -> Listing:
    """List what is held, oldest first. The text is not to be given to a model."""
    found = arrivals.waiting(workspace.journal, arrivals.HELD)
    found.sort(key=lambda arrival: arrival.event["clock"])
    names = threads.names(workspace.journal)
    items = [_item(arrival, names) for arrival in found[:limit]]
    return Listing(items, len(found) - len(items))


def accept(workspace: Workspace, prefix: str) -> Json:
    """Let it in, as if it had never been held."""
    arrival = find(workspace, prefix)
    if arrival.is_imported:
        admission.admit_import(workspace, arrival)
    else:
        admission.admit(workspace, [arrival])
    push_pull.settle(workspace)
    return _item(arrival, threads.names(workspace.journal))


def drop(workspace: Workspace, prefix: str) -> Json:
    """Keep it out of this clone for good. The remote and other clones still have it."""
    arrival = find(workspace, prefix)
    admission.drop(workspace, [arrival])
    push_pull.settle(workspace)
    return _item(arrival, threads.names(workspace.journal))


def find(workspace: Workspace, prefix: str) -> Arrival:
    found = arrivals.held_starting_with(workspace.journal, prefix)
    exact = [one for one in found if one.event["id"] == prefix]
    if not found:
        raise HindmarkError(
            f"nothing that is held has the id {prefix!r}", "`hindmark review` lists it"
        )
    if len(exact or found) > 1:
        raise remember.ambiguous(prefix, [one.event["id"] for one in found])
    return (exact or found)[0]


def _item(arrival: Arrival, names: dict[str | None, str]) -> Json:
    event, data = arrival.event, arrival.event["data"]
    text = event_lines.describe(event, names)
    # A verdict is on all of it, so the reader must see the part that had it held.
    unseen = [t for t in needle.texts(data) if t not in text and vetting.is_suspect(t)]
    kind = as_text(data.get("kind")) or event["kind"]
    return {
        "id": event["id"],
        "kind": f"change to {ids.short(event['subject'] or '')}" if "." in kind else kind,
        "text": " / ".join([text, *unseen]),
        "reason": arrival.reason,
        "author": event["author"],
        "time": event["time"],
        "memory": event["subject"] if event["kind"].startswith("memory") else None,
        "thread": names.get(event["thread"]),
        "thread_id": event["thread"],
    }
