"""Which sessions and memories are worth offering at a prompt. Usually none."""

from __future__ import annotations

from hindmark.memory import memories, threads
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.search import ranking, visibility
from hindmark.search.queries import Query
from hindmark.search.ranking import Hit
from hindmark.store.index import MEMORIES, SESSIONS, Document, Index

_OFFERED, _LISTED = 3, 8
_RUNNER_UP = 0.6  # of the best one's score
# The evidence and coverage that a match needs. Asking for the past lowers the bar.
_ASKED_FOR = 0.4, 0.3
_UNASKED_SESSION = 2.0, 0.7
_UNASKED_MEMORY = 1.4, 0.2


class Offer:
    def __init__(self, hit: Hit, reason: str) -> None:
        self.hit = hit
        self.reason = reason
        self.project = ""  # its name, if it is another
        self.memory: Memory | None = None  # none for a session or a file


def _passes(hit: Hit, bar: ranking.Bar) -> bool:
    return hit.evidence >= bar[0] and hit.coverage >= bar[1]


def _reaching(index: Index, scope: ranking.Scope, query: Query, bar: ranking.Bar) -> list[Hit]:
    return [hit for hit in ranking.rank(index, scope, query, bar=bar).hits if _passes(hit, bar)]


def _leading(offers: list[Offer]) -> list[Offer]:
    return [o for o in offers[:_OFFERED] if o.hit.score >= offers[0].hit.score * _RUNNER_UP]


def sessions(
    index: Index, workspace: Workspace, query: Query, compacted_at: int
) -> tuple[list[Offer], int]:
    """The offers, and how many more of a period's sessions there are."""
    if not (query.signal or query.tickets or query.has_subject):
        return [], 0
    here, period = workspace.project.id, query.period
    hidden = visibility.in_context(index, workspace.project.id, workspace.session, compacted_at)
    near = wide = ranking.Scope(index.shelves(SESSIONS, [here]), hidden=hidden)
    if workspace.settings["across_projects"] and (query.signal or query.tickets):
        wide = ranking.Scope(
            index.shelves(SESSIONS, [here, *visibility.others(index, here)]), hidden=hidden
        )
    if query.tickets:
        # Every repository has its own #12.
        scope = near if any(name[0] == "#" for name in query.tickets) else wide
        if named := _labelled(index, here, _naming_tickets(index, scope, query)):
            return named[:_OFFERED], 0
    scope, asked = wide if query.signal else near, f'looks back ("{query.signal}")'
    if not query.signal:
        hits = _reaching(index, near, query, _UNASKED_SESSION)[:1]
        return [Offer(hit, f"strongly matches {query.words_for(hit.terms)}") for hit in hits], 0
    hits = _asked_for(index, scope, query) if query.has_subject or len(query.terms) > 1 else []
    on_the_date = [hit for hit in hits if period and period.holds(hit.time, hit.time)]
    if query.is_open and not on_the_date:
        # With no date either, "where were we" is about this project.
        listed = ranking.latest(index, scope if period else near, period, _LISTED if period else 2)
        offers = _labelled(index, here, [Offer(hit, asked) for hit in listed.hits])
        return offers, listed.matches - len(listed.hits) if period else 0
    offers = [
        Offer(hit, f"{asked} and matches {query.words_for(hit.terms)}")
        for hit in (on_the_date or hits)[:_LISTED]
    ]
    return _leading(_labelled(index, here, offers)), 0


def _asked_for(index: Index, scope: ranking.Scope, query: Query) -> list[Hit]:
    ranked = ranking.rank(index, scope, query).hits
    hits = [hit for hit in ranked if _passes(hit, _ASKED_FOR) or hit.coverage > 0.99]
    return hits if hits or not query.narrower else _asked_for(index, scope, query.narrower)


def _naming_tickets(index: Index, scope: ranking.Scope, query: Query) -> list[Offer]:
    hits = ranking.rank(index, scope, query.for_tickets()).hits if query.tickets else []
    return [Offer(hit, f"names {' or '.join(query.tickets)}") for hit in hits[:_LISTED]]


def _labelled(index: Index, here: str, offers: list[Offer]) -> list[Offer]:
    """Other projects' are named, or dropped if they have become private."""
    elsewhere = {offer.hit.document.project for offer in offers} - {here}
    names = {p: found.name for p in elsewhere if (found := visibility.neighbour(index, p))} | {
        here: ""
    }
    for offer in offers:
        offer.project = names.get(offer.hit.document.project, "")
    return [offer for offer in offers if offer.hit.document.project in names]


def remembered(index: Index, workspace: Workspace, query: Query, known: set[str]) -> list[Offer]:
    """Confirmed memories that this thread sees, less those that the session already knows."""
    shelves = index.shelves(MEMORIES, [place.project.id for place in workspace.with_user()])
    scope = ranking.Scope(shelves)
    hits = (
        _asked_for(index, scope, query)
        if query.signal
        else _reaching(index, scope, query, _UNASKED_MEMORY)
    )
    found = _naming_tickets(index, scope, query) or [
        Offer(hit, f"matches {query.words_for(hit.terms)}") for hit in hits
    ]
    offers = []
    for offer in found:
        hit, thread = offer.hit, threads.current(workspace)
        if not hit.document.version:
            wanted = Filter(offered=True, ids=[hit.document.name], seen_from=thread)
            seen = memories.everywhere(workspace, wanted)
            if workspace.settings["hints.dead_ends"] and not (query.signal or query.tickets):
                # Sharing a rejection's words is not proposing it.
                seen = [memory for memory in seen if memory.kind != "rejection"]
            offer.memory = next(iter(seen), None)
        if offer.memory or (hit.document.version and _sees_file(workspace, thread, hit.document)):
            offers.append(offer)
    fresh = [offer for offer in offers if offer.hit.document.name not in known]
    return [o for o in fresh[:_OFFERED] if o.hit.score >= offers[0].hit.score * _RUNNER_UP]


def _sees_file(workspace: Workspace, thread: Thread, file: Document) -> bool:
    """A file of the client's memory is judged as a note of the thread that wrote it would be."""
    details = file.details
    if details.get("is_loaded") or details.get("session") == workspace.session:
        return False
    return not file.threads or memories.would_see_note(thread, file.threads[-1], file.end)
