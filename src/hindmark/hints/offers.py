"""Which sessions and memories are worth offering at a prompt. Usually none."""

from __future__ import annotations

from dataclasses import dataclass, field

from hindmark.dead_ends import proposals
from hindmark.memory import memories, threads
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.search import memory_matches, ranking, visibility
from hindmark.search.queries import Query
from hindmark.search.ranking import Hit
from hindmark.store.index import SESSIONS, Document, Index

_OFFERED, _LISTED = 3, 8
_RUNNER_UP = 0.6  # of the best one's score
_UNASKED_RUNNER_UP = 0.8  # among memories, where a lesser match is seldom right
# The evidence and coverage that a match needs. Asking for the past lowers the bar.
_ASKED_FOR = 0.4, 0.3
_UNASKED_SESSION = 2.0, 0.7
_UNASKED_IN_OTHER_LANGUAGES = 1.4, 0.2  # of a memory, where its meaning cannot be compared


class Offer:
    def __init__(self, hit: Hit, reason: str) -> None:
        self.hit = hit
        self.reason = reason
        self.project = ""  # its name, if it is another


@dataclass
class Remembered:
    document: Document
    score: float
    reason: str
    terms: list[str] = field(default_factory=list)  # that it shares with the prompt
    memory: Memory | None = None  # none for a file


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


def remembered(
    index: Index, workspace: Workspace, prompt: str, query: Query, known: set[str]
) -> list[Remembered]:
    """Return the memories and memory files that this thread sees, less those the session knows."""
    found, thread = _matching_documents(index, workspace, query), threads.current(workspace)
    wanted = Filter(offered=True, ids=[one.document.name for one in found], seen_from=thread)
    seen = {memory.id: memory for memory in memories.everywhere(workspace, wanted)} if found else {}
    is_asked = bool(query.signal or query.tickets or not workspace.settings["hints.dead_ends"])
    offers = []
    for one in found:
        one.memory = seen.get(one.document.name)
        # Sharing a rejection's words is not proposing it. One that says when it matters is
        # told then, unless the prompt turns the idea down too.
        if one.memory and one.memory.kind == "rejection" and not is_asked:
            is_due = one.memory.details.get("when")
            offers += (
                [one]
                if is_due and not proposals.turns_down(prompt, one.terms, one.memory.text)
                else []
            )
        elif one.memory or (one.document.version and _sees_file(workspace, thread, one.document)):
            offers.append(one)
    fresh = [offer for offer in offers if offer.document.name not in known]
    share = _UNASKED_RUNNER_UP if query.is_english and not query.signal else _RUNNER_UP
    return [one for one in fresh[:_OFFERED] if one.score >= offers[0].score * share]


def _matching_documents(index: Index, workspace: Workspace, query: Query) -> list[Remembered]:
    scope = memory_matches.scope_of(index, workspace)
    if named := _naming_tickets(index, scope, query):
        return [Remembered(offer.hit.document, 1, offer.reason) for offer in named]
    bar = memory_matches.ASKED_FOR if query.signal else memory_matches.UNASKED
    matches = memory_matches.reaching(index, workspace, query, bar) if query.is_english else []
    scored = [(match.document, match.score, list(match.shared)) for match in matches]
    if query.signal and not scored:  # one word may be all that is remembered of it
        scored = [(hit.document, hit.score, hit.terms) for hit in _asked_for(index, scope, query)]
    elif not query.is_english:
        hits = _reaching(index, scope, query, _UNASKED_IN_OTHER_LANGUAGES)
        scored = [(hit.document, hit.score, hit.terms) for hit in hits]
    return [
        Remembered(one, score, f"matches {query.words_for(terms)}", terms)
        for one, score, terms in scored
    ]


def _sees_file(workspace: Workspace, thread: Thread, file: Document) -> bool:
    """A file of the client's memory is judged as a note of the thread that wrote it would be."""
    details = file.details
    if details.get("is_loaded") or details.get("session") == workspace.session:
        return False
    return not file.threads or memories.would_see_note(thread, file.threads[-1], file.end)
