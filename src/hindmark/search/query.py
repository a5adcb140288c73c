"""Answering a search, which can afford more than a hint: second tries, and reading everything."""

from __future__ import annotations

from string import ascii_lowercase

from hindmark import clock
from hindmark.language.stems import stem
from hindmark.search import queries, ranking
from hindmark.search.candidates import Effort, Scope, Statistics
from hindmark.search.ranking import Hit, Ranking
from hindmark.store.index import Index, document_of, shelf_span

_CORRECTED_LENGTHS = range(6, 20)  # a shorter word is one slip from too many others
_MOST_CORRECTED = 3
_ALL_POSTINGS = 1_000_000


def find(index: Index, scope: Scope, asked: str, limit: int) -> tuple[Ranking, str]:
    """Return the documents, and the literal text that they were found by if their terms did not do."""
    query = queries.of_search(asked, clock.now())
    if query.terms:
        _correct_slips(index, scope, query)
        effort = _effort(scope, limit)
        found = ranking.rank(index, scope, query, effort)
        if not found.hits and query.quotes_in_passing:
            query.needs = []
            found = ranking.rank(index, scope, query, effort)
    elif query.period or not asked:
        found = ranking.latest(index, scope, query.period, limit)
    else:
        found = Ranking([], 0)
    if found.hits or not asked:
        return found, ""
    literal = asked.strip('"') or asked
    return _containing(index, scope, literal, limit), literal


def _effort(scope: Scope, limit: int) -> Effort:
    """Return the effort for a search: more for a filter, which passes over postings, or a long list."""
    usual = ranking.THOROUGH
    is_bounded = scope.only is None and limit * 10 <= usual.passages
    postings = usual.postings if is_bounded else _ALL_POSTINGS
    return Effort(postings, max(usual.passages, limit * 10), usual.terms)


def _correct_slips(index: Index, scope: Scope, query: queries.Query) -> None:
    """Add, for each unknown word among known ones, the commonest word that is one slip away."""
    known = Statistics(index, scope.shelves, list(query.terms), len(query.terms)).counts
    unknown = [
        word
        for term, word in query.terms.items()
        if term not in known and term not in query.extras
        if word.isascii() and word.isalpha() and len(word) in _CORRECTED_LENGTHS
    ]
    for word in unknown[:_MOST_CORRECTED] if known else ():
        near = {stem(other): other for other in _one_slip_from(word)}
        if counts := Statistics(index, scope.shelves, list(near), len(near)).counts:
            query.add([near[max(counts, key=counts.__getitem__)]])


def _one_slip_from(word: str) -> list[str]:
    """Return the spellings with one letter dropped, swapped or added, other than the first."""
    cuts = [(word[:place], word[place:]) for place in range(1, len(word))]
    dropped = [head + tail[1:] for head, tail in cuts]
    swapped = [head + tail[1::-1] + tail[2:] for head, tail in cuts]
    return dropped + swapped + [head + c + tail for head, tail in cuts for c in ascii_lowercase]


def _containing(index: Index, scope: Scope, literal: str, limit: int) -> Ranking:
    """Find a literal text that has no terms, such as `=>` or half a word, by reading every passage."""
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
