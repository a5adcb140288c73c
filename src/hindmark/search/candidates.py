"""Which passages are worth scoring for a query.

The rarest terms' postings choose them, which bounds the work however large the index is.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import log

from hindmark.search.queries import Query
from hindmark.store import database
from hindmark.store.index import POSITION_BITS, Document, Index, document_of, listed, shelf_span

_SMALL_SHELF = 50  # on a smaller one, a word's frequency says little
_PASSAGES_EACH = 3
_IN_PERIOD = 3


@dataclass(frozen=True)
class Effort:
    """How many postings are read, passages scored and terms weighed."""

    postings: int
    passages: int
    terms: int


class Scope:
    """Where to look. `only` holds ids of documents, and `hidden` ids of passages."""

    def __init__(
        self, shelves: list[int], only: set[int] | None = None, hidden: range = range(0)
    ) -> None:
        self.shelves = shelves
        self.only = only
        self.hidden = hidden
        self.window = 0, 2**62
        self._outside: set[int] = set()

    def keep_within(self, index: Index, start: int, end: int) -> list[Document]:
        """Admit only what was said in this time, and give the documents that have any of it."""
        self.window = start, end
        dated = index.documents(f"id IN ({listed(documents_in(index, self.shelves, start, end))})")
        outside = "SELECT id FROM passages WHERE id BETWEEN ? AND ? AND (time < ? OR time >= ?)"
        for document in dated:
            if document.start < start or document.end >= end:
                self._outside.update(index.column(outside, *document.span, start, end))
        return dated

    def admits(self, passage: int) -> bool:
        is_listed = self.only is None or document_of(passage) in self.only
        return is_listed and passage not in self.hidden and passage not in self._outside


class Statistics:
    """How rare a query's terms are on some shelves."""

    def __init__(self, index: Index, shelves: list[int], terms: list[str], most: int) -> None:
        where = f"IN ({listed(shelves)})"
        totals = index.rows(f"SELECT total(passages), total(terms) FROM shelves WHERE id {where}")
        self.passages, self.length = totals[0][0], totals[0][1] / max(totals[0][0], 1)
        self.shelves: dict[str, list[int]] = {}
        counts: dict[str, int] = {}
        for term, shelf, count in index.rows(
            f"SELECT * FROM frequencies WHERE term IN ({database.marks(terms)}) AND +shelf {where}",
            *terms,
        ):
            self.shelves.setdefault(term, []).append(shelf)
            counts[term] = counts.get(term, 0) + count
        self.counts = dict(sorted(counts.items(), key=lambda pair: pair[1])[:most])
        self.weights = {term: idf(n, self.passages) for term, n in self.counts.items()}
        size = self.passages + _SMALL_SHELF
        # From 0 to 1, whatever the size of the shelves.
        self.rarity = {t: log(size / min(counts.get(t, 1), size)) / log(size) for t in terms}


def idf(holding: int, among: float) -> float:
    return log(1 + (max(among - holding, 0) + 0.5) / (holding + 0.5))


class Tolerance:
    """A filter that admits a passage if the `values` of the terms it lacks add up to at most `spare`."""

    def __init__(self, spare: float, values: dict[str, float]) -> None:
        self._values = values
        self._least = -spare - 1e-9  # what a passage must hold of the terms met so far
        self._held: dict[int, float] = {}

    def narrow(self, term: str, passages: list[int]) -> bool:
        """Meet one more term, and say whether any passage may still do."""
        value, held = self._values[term], self._held
        for passage in passages if self._least <= 0 else held.keys() & passages:
            held[passage] = held.get(passage, 0) + value
        self._least += value
        return self._least <= max(held.values(), default=0)

    def admits(self, passage: int) -> bool:
        return self._least <= self._held.get(passage, 0)


class Candidates:
    def __init__(
        self,
        index: Index,
        scope: Scope,
        query: Query,
        statistics: Statistics,
        effort: Effort,
        tolerance: Tolerance | None = None,
    ) -> None:
        self.postings: dict[str, list[int]] = {}
        for term, passages in _postings(index, statistics, effort):
            self.postings[term] = passages
            if tolerance and not tolerance.narrow(term, passages):
                self.postings.clear()  # the commoner terms, which cost the most, are spared
                break
        rough: dict[int, float] = {}
        for term, passages in self.postings.items():
            weight = statistics.weights[term]
            for passage in passages:
                rough[passage] = rough.get(passage, 0) + weight
        if query.needs:
            rough = {p: rough.get(p, 0) for p in _holding(index, scope, query.needs, effort)}
        if query.period:
            dated = set(documents_in(index, scope.shelves, query.period.start, query.period.end))
            rough = {p: n * _IN_PERIOD if document_of(p) in dated else n for p, n in rough.items()}
        best = _best(rough, scope, effort.passages)
        self.passages = list(filter(tolerance.admits, best)) if tolerance else best
        self._rough, self._scope = rough, scope

    def count_documents(self) -> int:
        last = {p >> POSITION_BITS: p for p in self._rough}
        admitted = {key for key, passage in last.items() if self._scope.admits(passage)}
        if len(admitted) < len(last):  # another of their passages may be
            others = (p for p in self._rough if p >> POSITION_BITS not in admitted)
            admitted |= {p >> POSITION_BITS for p in others if self._scope.admits(p)}
        return len(admitted)


def documents_in(index: Index, shelves: list[int], start: int, end: int) -> list[int]:
    return index.column(
        f"SELECT id FROM documents WHERE shelf IN ({listed(shelves)}) AND end >= ? AND start < ?",
        start,
        end,
    )


def _postings(
    index: Index, statistics: Statistics, effort: Effort
) -> Iterator[tuple[str, list[int]]]:
    """Yield each term's passages, rarest first, until the effort is spent."""
    room = effort.postings
    for term, count in statistics.counts.items():
        if count > room and room < effort.postings:
            break
        found: list[int] = []
        for shelf in statistics.shelves[term]:
            # One row of text is several times quicker to fetch than a row each, and so is
            # reading forwards, which will do if they are all wanted.
            order = "DESC" if count > room else "ASC"
            ids = index.value(
                "SELECT group_concat(rowid) FROM (SELECT rowid FROM postings WHERE postings MATCH ?"
                f" AND rowid BETWEEN ? AND ? ORDER BY rowid {order} LIMIT ?)",
                *(f'"{term}"', *shelf_span(shelf), max(room - len(found), 0)),
            )
            found += sorted(map(int, ids.split(",")), reverse=True) if ids else ()
        yield term, found
        room -= count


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


def _best(rough: dict[int, float], scope: Scope, most: int) -> list[int]:
    chosen: list[int] = []
    taken: dict[int, int] = {}
    for passage in sorted(rough, key=rough.__getitem__, reverse=True):
        key = passage >> POSITION_BITS
        if taken.get(key, 0) < _PASSAGES_EACH and scope.admits(passage):
            taken[key] = taken.get(key, 0) + 1
            chosen.append(passage)
            if len(chosen) == most:
                break
    return chosen
