"""Letting vetted events in from the waiting room, and the review of those that were held."""

from __future__ import annotations

from hindmark import jsontext
from hindmark.branches import other_clones
from hindmark.memory import arrivals, branches, memories, projection, purge_markers, steps, threads
from hindmark.memory.arrivals import Arrival
from hindmark.memory.memories import Filter
from hindmark.memory.workspace import Workspace
from hindmark.sharing import incoming
from hindmark.store import events, receipts
from hindmark.store.events import Event
from hindmark.store.journal import Journal

USER = "user"  # in place of a ref, for imported events of `user` scope
_BATCH = 500  # keeps each hold on the journal short
# Of one of this clone's threads, git decides the rest.
_OTHERS_MAY_SAY = ("state", "rejection")
# What `tally` counts each kind of event as. Any other is about threads.
_SORTS = {
    "memory": "memories",
    "memory.change": "changes",
    "handoff": "handoffs",
    "step": "steps",
    "purge": "purges",
}


def honour_markers(workspace: Workspace) -> int:
    """Let in the markers that have arrived. Return how many memories and steps they erased."""
    journal, arrived = workspace.journal, arrivals.markers(workspace.journal)
    if not arrived:
        return 0
    narrowed = [purge_markers.narrowed(workspace, arrival.event) for arrival in arrived]
    with journal.transaction():
        before = memories.count(journal, Filter()) + steps.count(journal)
        for marker in narrowed:
            journal.add(marker, events.MEMORY)
            arrivals.remove(journal, marker["id"])
        projection.refresh(journal)
        _keep_threads(workspace)
        return before - memories.count(journal, Filter()) - steps.count(journal)


def _keep_threads(workspace: Workspace) -> None:
    """Make again the thread of each branch whose first event a marker has erased."""
    journal = workspace.journal
    for branch in branches.select(journal):
        kind = "branch" if branch.worktree is None else "detached"
        if branch.thread and not (
            threads.get(journal, branch.thread) or journal.is_purged(branch.thread)
        ):
            threads.create(workspace, {"type": kind, "name": branch.name}, branch.thread)


def admit_ready(workspace: Workspace) -> list[Event]:
    admitted: list[Event] = []
    while batch := arrivals.waiting(workspace.journal, arrivals.READY, _BATCH):
        admitted += admit(workspace, batch)
    return admitted


def admit(workspace: Workspace, arrived: list[Arrival]) -> list[Event]:
    """Let in events, with receipts. Return those that were new, steps without their data."""
    journal, admitted = workspace.journal, []
    names: list[str | None] = []
    with journal.transaction():
        for arrival in arrived:
            event = _fitted(journal, arrival.event)
            # Speaking of something private does not make it published.
            is_private = purge_markers.has_subject(journal, event["subject"])
            if journal.add(event, arrival.ref):
                names += [event["id"], None if is_private else event["subject"]]
                admitted.append({**event, "data": {}} if event["kind"] == "step" else event)
                journal.keep_up_with(event["clock"])
            arrivals.remove(journal, event["id"])
        receipts.write(journal, names)
        projection.refresh(journal)
    return admitted


def _fitted(journal: Journal, event: Event) -> Event:
    """Return an event less what another clone may not say of this one's own."""
    subject = event["subject"] or ""
    is_stated = memories.get(journal, subject) and purge_markers.has_subject(journal, subject)
    if is_stated and not receipts.covers(journal, subject):
        # A wider scope would publish it.
        return {**event, "data": {k: v for k, v in event["data"].items() if k != "scope"}}
    is_of_thread = event["kind"] in ("thread", "thread.change")
    thread = threads.get(journal, event["subject"]) if is_of_thread else None
    if thread is None or other_clones.is_pulled(thread):
        return event
    allowed = {name: value for name, value in event["data"].items() if name in _OTHERS_MAY_SAY}
    is_rejection = allowed.get("state") == "rejected" or "rejection" in allowed
    return {**event, "kind": "thread.change", "data": allowed if is_rejection else {}}


def hold_import(journal: Journal, event: Event, ref: str, reason: str | None) -> None:
    with journal.transaction():
        arrivals.add(
            journal, Arrival(event, ref, reason, True), arrivals.HELD, jsontext.dumps(event)
        )


def admit_import(workspace: Workspace, arrival: Arrival) -> None:
    """Let in an imported event. It gets no receipt, since it has not been published."""
    place = workspace.user() if arrival.ref == USER else workspace
    with place.journal.transaction():
        place.store(arrival.event, events.MEMORY if arrival.ref == USER else arrival.ref)
        place.journal.keep_up_with(arrival.event["clock"])
    arrivals.remove(workspace.journal, arrival.event["id"], only_imported=True)


def drop(workspace: Workspace, arrived: list[Arrival]) -> None:
    """Refuse held events, for this clone alone and for good."""
    journal, names = workspace.journal, [arrival.event["id"] for arrival in arrived]
    with journal.transaction():
        refusal = workspace.event(incoming.DROPPED, incoming.DROPPED, None, {"events": names})
        refusal["session"] = None
        workspace.store(refusal, events.TRACE)
        for name in names:
            arrivals.remove(journal, name)


def tally(found: list[Event]) -> dict[str, int]:
    """How many events of each sort a person would tell apart."""
    new = {event["subject"] for event in found if event["kind"] == "memory"}
    sorts: dict[str, set[str | None]] = {}
    for event in found:
        sort, name = _SORTS.get(event["kind"], "threads"), event["subject"] or event["id"]
        if sort != "changes" or name not in new:
            sorts.setdefault(sort, set()).add(event["thread"] if sort == "threads" else name)
    return {sort: len(sorts.get(sort, ())) for sort in (*_SORTS.values(), "threads")}
