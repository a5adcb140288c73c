"""Ranking documents for a query.

The rarest terms' postings choose the candidates, which bounds the work however large the index
is. Each candidate passage then gets BM25 over all the terms, and a document gets its best
passage's score, part of a score for the whole of it, and more for being near a date asked about.
"""

from __future__ import annotations

from collections import Counter
from math import log

from hindmark.clock import DAY, HOUR
from hindmark.recall import terms as terming
from hindmark.store import database
from hindmark.store.index import POSITION_BITS, document_of, listed, shelf_span

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindmark.recall.dates import Period
    from hindmark.recall.queries import Query
    from hindmark.store.index import Document, Index

_K1, _B = 1.2, 0.75
_PAIR = 0.3  # two terms side by side, as in the query, count this much more
_CLOSE, _CLOSE_WITHIN = 0.5, 12  # and so do terms within about a sentence of each other
_WHOLE = 0.5
_COMMONPLACE = 0.25  # of a telling word, as evidence of a shared subject
_SMALL_SHELF = 50  # on a smaller one, a word's frequency says little
_PASSAGES_EACH = 3


class Effort:
    def __init__(self, postings: int, passages: int, terms: int) -> None:
        self.postings = postings
        self.passages = passages
        self.terms = terms


QUICK, THOROUGH = Effort(4_000, 60, 32), Effort(200_000, 600, 64)


class Scope:
    """Where to look. `only` holds ids of documents, and `hidden` ids of passages."""

    def __init__(
        self, shelves: list[int], only: set[int] | None = None, hidden: range = range(0)
    ) -> None:
        self.shelves = shelves
        self.only = only
        self.hidden = hidden

    def admits(self, passage: int) -> bool:
        is_listed = self.only is None or document_of(passage) in self.only
        return is_listed and passage not in self.hidden


class Hit:
    """A document, by its best passage."""

    def __init__(self, document: Document, passage: int, time: int) -> None:
        self.document = document
        self.passage = passage
        self.time = time
        self.score = 0.0
        self.terms: list[str] = []  # the query's that the passage holds, rarest first
        # For deciding whether to speak. Unlike the score, these mean the same on any shelf.
        self.evidence = 0.0  # about one for each rare word that is shared
        self.coverage = 0.0  # the share of the query's evidence


class Ranking:
    def __init__(self, hits: list[Hit], matches: int) -> None:
        self.hits = hits  # best first
        self.matches = matches  # how many documents match, ranked or not


class _Statistics:
    def __init__(self, index: Index, shelves: list[int], query: Query, effort: Effort) -> None:
        where = f"IN ({listed(shelves)})"
        totals = index.rows(f"SELECT total(passages), total(terms) FROM shelves WHERE id {where}")
        self.passages, self.length = totals[0][0], totals[0][1] / max(totals[0][0], 1)
        self.shelves: dict[str, list[int]] = {}
        counts: dict[str, int] = {}
        wanted = list(query.terms)
        for term, shelf, count in index.rows(
            f"SELECT * FROM frequencies WHERE term IN ({database.marks(wanted)}) AND +shelf {where}",
            *wanted,
        ):
            self.shelves.setdefault(term, []).append(shelf)
            counts[term] = counts.get(term, 0) + count
        self.counts = dict(sorted(counts.items(), key=lambda pair: pair[1])[: effort.terms])
        self.weights = {term: _idf(n, self.passages) for term, n in self.counts.items()}
        self.documents = index.value(f"SELECT count(*) FROM documents WHERE shelf {where}")
        size = self.passages + _SMALL_SHELF
        self.evidence = {
            term: log(size / min(counts.get(term, 1), size)) / log(size) * _worth(query, term)
            for term in query.terms
        }


def _idf(holding: int, among: float) -> float:
    return log(1 + (max(among - holding, 0) + 0.5) / (holding + 0.5))


def _worth(query: Query, term: str) -> float:
    if not query.is_telling(term):
        return _COMMONPLACE
    # Pairs of characters overlap, and an extra repeats its parts.
    return 0.5 if terming.is_unspaced(term[0]) or term in query.extras else 1


def rank(index: Index, scope: Scope, query: Query, effort: Effort = QUICK) -> Ranking:
    statistics = _Statistics(index, scope.shelves, query, effort)
    postings = _postings(index, statistics, effort)
    rough: dict[int, float] = {}
    for term, passages in postings.items():
        weight = statistics.weights[term]
        for passage in passages:
            rough[passage] = rough.get(passage, 0) + weight
    if query.needs:
        rough = {p: rough.get(p, 0) for p in _holding(index, scope, query.needs, effort)}
    if query.period:
        dated = set(documents_in(index, scope.shelves, query.period.start, query.period.end))
        rough = {p: score * (3 if document_of(p) in dated else 1) for p, score in rough.items()}
    chosen, matches = _candidates(rough, scope, effort)
    hits = _best_passages(index, chosen, query, statistics)
    _add_whole_scores(hits, postings, statistics)
    for hit in hits:
        hit.score *= _nearness(query.period, hit.time)
    return Ranking(sorted(hits, key=lambda hit: (-hit.score, -hit.time)), matches)


def documents_in(index: Index, shelves: list[int], start: int, end: int) -> list[int]:
    return index.column(
        f"SELECT id FROM documents WHERE shelf IN ({listed(shelves)}) AND end >= ? AND start < ?",
        start,
        end,
    )


def _postings(index: Index, statistics: _Statistics, effort: Effort) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    room = effort.postings
    for term, count in statistics.counts.items():
        if count > room and found:
            break
        found[term] = []
        for shelf in statistics.shelves[term]:
            # One row of text is several times quicker to fetch than a row each.
            ids = index.value(
                "SELECT group_concat(rowid) FROM (SELECT rowid FROM postings WHERE postings MATCH ?"
                " AND rowid BETWEEN ? AND ? ORDER BY rowid DESC LIMIT ?)",
                *(f'"{term}"', *shelf_span(shelf), max(room - len(found[term]), 0)),
            )
            found[term] += map(int, ids.split(",")) if ids else ()
        room -= count
    return found


def _holding(index: Index, scope: Scope, needs: list[list[str]], effort: Effort) -> list[int]:
    def all_of(phrase: str) -> str:
        return "(" + " AND ".join(f'"{term}"' for term in phrase.split()[:20]) + ")"

    needs = needs[:20]
    match = " AND ".join(f"({' OR '.join(map(all_of, phrases))})" for phrases in needs)
    in_order = " AND ".join(
        f"({' OR '.join(['instr(passages.terms, ?)'] * len(phrases))})" for phrases in needs
    )
    found: list[int] = []
    for shelf in scope.shelves:
        found += index.column(
            "SELECT id FROM postings CROSS JOIN passages ON id = postings.rowid"
            f" WHERE postings MATCH ? AND postings.rowid BETWEEN ? AND ? AND {in_order}"
            " ORDER BY postings.rowid DESC LIMIT ?",
            *(match, *shelf_span(shelf)),
            *(f" {phrase} " for phrases in needs for phrase in phrases),
            effort.postings // 10,
        )
    return found


def _candidates(rough: dict[int, float], scope: Scope, effort: Effort) -> tuple[list[int], int]:
    chosen: list[int] = []
    taken: dict[int, int] = {}
    for passage in sorted(rough, key=rough.__getitem__, reverse=True):
        if scope.admits(passage):
            key = passage >> POSITION_BITS
            taken[key] = taken.get(key, 0) + 1
            if taken[key] <= _PASSAGES_EACH and len(chosen) < effort.passages:
                chosen.append(passage)
            elif effort is QUICK and len(chosen) == effort.passages:
                break  # a hint has no use for the count
    return chosen, len(taken)


def _best_passages(
    index: Index, chosen: list[int], query: Query, statistics: _Statistics
) -> list[Hit]:
    documents = {d.id: d for d in index.documents(f"id IN ({listed(map(document_of, chosen))})")}
    weights, evidence = statistics.weights, statistics.evidence
    spaced = [(term, f" {term} ") for term in weights]
    pairs = [
        (f" {a} {b} ", _PAIR * (weights[a] + weights[b]) / 2)
        for a, b in query.pairs
        if a in weights and b in weights
    ]
    best: dict[int, Hit] = {}
    rows = index.rows(f"SELECT id, time, terms FROM passages WHERE id IN ({listed(chosen)})")
    for passage, time, held in rows:
        if document_of(passage) not in documents:  # replaced between the two queries
            continue
        hit = Hit(documents[document_of(passage)], passage, time)
        damping = _K1 * (1 - _B + _B * held.count(" ") / (statistics.length or 1))
        for term, sought in spaced:
            if count := held.count(sought):
                hit.score += weights[term] * count * (_K1 + 1) / (count + damping)
                hit.terms.append(term)
        hit.score += sum(weight for pair, weight in pairs if pair in held)
        if len(hit.terms) > 1:
            hit.score += _CLOSE * _closest(held, weights)
        elif hit.terms:
            hit.score += _CLOSE * weights[hit.terms[0]]
        rival = best.setdefault(hit.document.id, hit)
        if hit.score * _nearness(query.period, time) > rival.score * _nearness(
            query.period, rival.time
        ):
            best[hit.document.id] = hit
    total = sum(evidence.values()) or 1
    for hit in best.values():
        hit.evidence = sum(evidence[term] for term in hit.terms)
        hit.coverage = hit.evidence / total
    return list(best.values())


def _closest(held: str, weights: dict[str, float]) -> float:
    """The greatest weight of different terms that one short stretch of a passage holds."""
    found = [(place, term) for place, term in enumerate(held.split()) if term in weights]
    seen: dict[str, int] = {}
    most = 0.0
    for place, term in found:
        seen[term] = place
        most = max(most, sum([weights[t] for t, at in seen.items() if place - at < _CLOSE_WITHIN]))
    return most


def _nearness(period: Period | None, time: int) -> float:
    """3 inside the period, and falling to 1 outside it, since people misremember by a little."""
    if period is None:
        return 1
    distance = max(period.start - time, time - period.end, 0)
    near = 1 + 2 / (1 + distance / DAY)
    return near + (2 / (1 + abs(time - period.focus) / HOUR) if period.focus else 0)


def _add_whole_scores(
    hits: list[Hit], postings: dict[str, list[int]], statistics: _Statistics
) -> None:
    """A session that keeps returning to the words is about them; one mention may be an aside."""
    by_key = {hit.passage >> POSITION_BITS: hit for hit in hits}
    usual = sum(hit.document.passages for hit in hits) / max(len(hits), 1)
    for passages in postings.values():
        counts = Counter([passage >> POSITION_BITS for passage in passages])
        weight = _WHOLE * _idf(len(counts), statistics.documents)
        for key in by_key.keys() & counts.keys():
            hit, count = by_key[key], counts[key]
            damping = _K1 * (1 - _B + _B * hit.document.passages / (usual or 1))
            hit.score += weight * count * (_K1 + 1) / (count + damping)


def latest(index: Index, scope: Scope, period: Period | None, limit: int) -> Ranking:
    """With no words to go by: the newest documents, or those of a period."""
    start, end = (period.start, period.end) if period else (0, 2**62)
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


def containing(index: Index, scope: Scope, literal: str, limit: int) -> Ranking:
    """For what has no terms, such as `=>` or half a word. It reads every passage."""
    found: dict[int, tuple[int, int]] = {}
    for shelf in scope.shelves:
        for passage, time in index.rows(
            "SELECT id, time FROM passages WHERE id BETWEEN ? AND ? AND instr(lower(text), lower(?))",
            *(*shelf_span(shelf), literal),
        ):
            if scope.admits(passage):
                found[document_of(passage)] = passage, time
    newest = sorted(found, key=lambda number: -found[number][1])[:limit]
    hits = [Hit(d, *found[d.id]) for n in newest for d in index.documents("id = ?", n)]
    return Ranking(hits, len(found))
