"""Ranking documents for a query.

Each candidate passage gets BM25 over all the terms. A document gets its best passage's score, part
of its next best's, part of a score for the whole of it, and more for being near a date asked about.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from hindmark.clock import DAY, HOUR
from hindmark.language import terms as terming
from hindmark.language.date_ranges import Period
from hindmark.search.candidates import Candidates, Effort, Statistics, Tolerance, documents_in, idf
from hindmark.search.candidates import Scope as Scope
from hindmark.search.queries import Query
from hindmark.store.index import POSITION_BITS, Document, Index, document_of, listed

Bar = tuple[float, float]
QUICK, THOROUGH = Effort(4_000, 40, 24), Effort(30_000, 200, 64)

_K1 = 1.2
_B = 0.25  # passages are cut to about one size, so their length says little
_PAIR = 0.3  # two terms side by side, as in the query, count this much more
_CLOSE, _CLOSE_WITHIN = 0.5, 12  # and so do terms within about a sentence of each other
_NEXT_BEST = 0.15
_WHOLE = 0.5
_ON_THE_DATE = 4
_COMMONPLACE = 0.25  # of a telling word, as evidence of a shared subject
_RETELLING = 0.3  # a session that only asked about another has the question's very words
_YEARS_BACK = 5


@dataclass(eq=False)
class Hit:
    """A document, by its best passage."""

    document: Document
    passage: int
    time: int
    score: float = 0.0
    terms: list[str] = field(default_factory=list)  # the query's that it holds, rarest first
    # For deciding whether to speak. Unlike the score, these mean the same on any shelf.
    evidence: float = 0.0  # about one for each rare word that is shared
    coverage: float = 0.0  # the share of the query's evidence


@dataclass
class Ranking:
    hits: list[Hit]  # best first
    matches: int  # how many documents match; a quick ranking counts only its hits


def rank(
    index: Index, scope: Scope, query: Query, effort: Effort = QUICK, bar: Bar = (0, 0)
) -> Ranking:
    """Rank the documents for a query. What cannot reach the `bar` of evidence and coverage is unscored."""
    query.period = _settled(index, scope, query.period)
    statistics = Statistics(index, scope.shelves, list(query.terms), effort.terms)
    evidence = {term: rarity * worth(query, term) for term, rarity in statistics.rarity.items()}
    needed = max(bar[0], bar[1] * sum(evidence.values()))
    spare = sum(evidence[term] for term in statistics.counts) - needed
    if needed and spare < 0:  # most prompts end here, with no postings read
        return Ranking([], 0)
    tolerance = Tolerance(spare, evidence) if needed else None
    candidates = Candidates(index, scope, query, statistics, effort, tolerance)
    hits = _best_passages(index, candidates.passages, query, statistics, evidence)
    _add_whole_scores(index, scope, hits, candidates.postings)
    for hit in hits:
        hit.score *= _nearness(query.period, hit.time)
        hit.score *= _RETELLING if hit.document.details.get("only_recalls") else 1
    hits.sort(key=lambda hit: (-hit.score, -hit.time))
    return Ranking(hits, len(hits) if effort is QUICK else candidates.count_documents())


def _settled(index: Index, scope: Scope, period: Period | None) -> Period | None:
    """Give a period without a year the last year in which anything happened during it."""
    if period and period.lacks_year:
        for earlier in map(period.years_earlier, range(_YEARS_BACK)):
            if documents_in(index, scope.shelves, earlier.start, earlier.end):
                return earlier
    return period


def saturations(
    held: str, statistics: Statistics, k1: float = _K1, b: float = _B
) -> dict[str, float]:
    """Return BM25's factor for each term in a passage, rarest first: 1 for once in a usual length."""
    damping = k1 * (1 - b + b * held.count(" ") / (statistics.length or 1))
    counts = [(term, held.count(f" {term} ")) for term in statistics.weights]
    return {term: count * (k1 + 1) / (count + damping) for term, count in counts if count}


def worth(query: Query, term: str, commonplace: float = _COMMONPLACE) -> float:
    """Return how far sharing a term, if it is rare, shows a shared subject."""
    if len(term) < 3 and term.isdigit():  # the items of a list, mostly
        return 0
    if not query.is_telling(term):
        return commonplace
    # Pairs of characters overlap, and an extra repeats its parts.
    return 0.5 if terming.is_unspaced(term[0]) or term in query.extras else 1


def _best_passages(
    index: Index,
    chosen: list[int],
    query: Query,
    statistics: Statistics,
    evidence: dict[str, float],
) -> list[Hit]:
    documents = {d.id: d for d in index.documents(f"id IN ({listed(map(document_of, chosen))})")}
    weights = statistics.weights
    pairs = [
        (f" {a} {b} ", _PAIR * (weights[a] + weights[b]) / 2)
        for a, b in query.pairs
        if a in weights and b in weights
    ]
    scored: dict[int, list[Hit]] = {}
    rows = index.rows(f"SELECT id, time, terms FROM passages WHERE id IN ({listed(chosen)})")
    for passage, time, held in rows:
        if document_of(passage) not in documents:  # replaced between the two queries
            continue
        hit, shared = (
            Hit(documents[document_of(passage)], passage, time),
            saturations(held, statistics),
        )
        hit.terms = list(shared)
        hit.score = sum([weights[term] * factor for term, factor in shared.items()])
        hit.score += sum([weight for pair, weight in pairs if pair in held])
        hit.score += _CLOSE * _closest(held, {term: weights[term] for term in shared})
        scored.setdefault(hit.document.id, []).append(hit)
    total, found = sum(evidence.values()) or 1, []
    for own in scored.values():
        best, *rest = sorted(own, key=lambda hit: -hit.score * _nearness(query.period, hit.time))
        best.score += _NEXT_BEST * sum(hit.score for hit in rest[:1])
        best.evidence = sum(evidence[term] for term in best.terms)
        best.coverage = best.evidence / total
        found.append(best)
    return found


def _closest(held: str, weights: dict[str, float]) -> float:
    """Return the greatest weight of different terms that one short stretch of a passage holds."""
    if len(weights) < 2:
        return sum(weights.values())
    found = [(place, term) for place, term in enumerate(held.split()) if term in weights]
    seen: dict[str, int] = {}
    most = 0.0
    for place, term in found:
        seen[term] = place
        most = max(most, sum([weights[t] for t, at in seen.items() if place - at < _CLOSE_WITHIN]))
    return most


def _nearness(period: Period | None, time: int) -> float:
    """Return a time's boost: greatest in the period, and falling slowly to 1, since people misremember."""
    if period is None:
        return 1
    distance = max(period.start - time, time - period.end, 0)
    near = 1 + _ON_THE_DATE / (1 + distance / DAY)
    return near + (_ON_THE_DATE / (1 + abs(time - period.focus) / HOUR) if period.focus else 0)


def _add_whole_scores(
    index: Index, scope: Scope, hits: list[Hit], postings: dict[str, list[int]]
) -> None:
    """Raise the score of documents that keep returning to the terms: one mention may be an aside."""
    if len(hits) < 2:
        return
    among = index.value(f"SELECT count(*) FROM documents WHERE shelf IN ({listed(scope.shelves)})")
    by_key = {hit.passage >> POSITION_BITS: hit for hit in hits}
    usual = sum(hit.document.passages for hit in hits) / len(hits)
    for passages in postings.values():
        keys = [passage >> POSITION_BITS for passage in passages]
        weight = _WHOLE * idf(len(set(keys)), among)
        counts: dict[int, int] = {}
        for key in filter(by_key.__contains__, keys):
            counts[key] = counts.get(key, 0) + 1
        for key, count in counts.items():
            hit = by_key[key]
            damping = _K1 * (1 - _B + _B * hit.document.passages / (usual or 1))
            hit.score += weight * count * (_K1 + 1) / (count + damping)


def latest(index: Index, scope: Scope, period: Period | None, limit: int) -> Ranking:
    """Return the newest documents, or those of a period, for a query with no words."""
    period = _settled(index, scope, period)
    start, end = (period.start, period.end) if period else scope.window
    start, end = max(start, scope.window[0]), min(end, scope.window[1])
    focus = period.focus if period else None
    order = f"max(start - {focus}, {focus} - end, 0)" if focus else "end DESC"
    numbers = index.column(
        f"SELECT id FROM documents WHERE shelf IN ({listed(scope.shelves)}) AND end >= ?"
        f" AND start < ? ORDER BY {order}",
        start,
        end,
    )
    numbers = [number for number in numbers if scope.only is None or number in scope.only]
    hits: list[Hit] = []
    passed_over = 0
    for number in numbers:
        if len(hits) == limit:
            break
        for document in index.documents("id = ?", number):
            # A session that was resumed after a week did nothing on the days between.
            row = index.row(
                "SELECT id, time FROM passages WHERE id BETWEEN ? AND ? AND time >= ? AND time < ?"
                " AND id NOT BETWEEN ? AND ? ORDER BY abs(time - ?), id LIMIT 1",
                *(*document.span, start, end, scope.hidden.start, scope.hidden.stop - 1),
                focus or start,
            )
            hits += [Hit(document, *row)] if row else []
            passed_over += not row
    return Ranking(hits, len(numbers) - passed_over)
