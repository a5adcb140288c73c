"""How far each memory or skill bears on a prompt, by meaning and by words.

The score is the cosine of the prompt with a document, plus a share for the
rare words that they have in common. Unlike a rank, it means the same for any prompt on any shelf,
so one bar decides whether to speak. Words alone speak for near misses, and meaning alone for any
prompt on the same broad subject.
"""

from __future__ import annotations

from dataclasses import dataclass

from hindmark.language import meaning
from hindmark.search import ranking
from hindmark.search.candidates import Candidates, Effort, Scope, Statistics
from hindmark.search.queries import Query
from hindmark.store.index import Document, Index, document_of, listed

_EFFORT = Effort(postings=2_000, passages=30, terms=64)
_K1, _B = 0.8, 0.5  # a text that repeats a word is little more about it
_COMMONPLACE = 0.5  # of a telling word
_WORD_WEIGHT = 0.3
_USUAL_TERMS = 12


@dataclass(frozen=True)
class Match:
    document: Document
    closeness: float  # in meaning, up to 1
    shared: dict[str, float]  # what each of the query's terms that it holds adds, rarest first

    @property
    def score(self) -> float:
        return self.closeness + sum(self.shared.values())


def matches(index: Index, scope: Scope, query: Query, by_chance: float) -> list[Match]:
    """Return the documents that have the most in common with a query, best first.

    A long prompt shares words with some document by chance, so what they add is divided by its
    length to the power `by_chance`.
    """
    statistics = Statistics(index, scope.shelves, list(query.terms), _EFFORT.terms)
    chosen = Candidates(index, scope, query, statistics, _EFFORT).passages
    worth = {t: n * ranking.worth(query, t, _COMMONPLACE) for t, n in statistics.rarity.items()}
    weight = _WORD_WEIGHT / max(len(query.terms) / _USUAL_TERMS, 1) ** by_chance
    documents = {document.id: document for document in index.numbered(map(document_of, chosen))}
    found = []
    for passage, held in index.rows(
        f"SELECT id, terms FROM passages WHERE id IN ({listed(chosen)})"
    ):
        factors = ranking.saturations(held, statistics, _K1, _B)
        if document := documents.get(document_of(passage)):  # or it has just been replaced
            if query.is_english and document.meanings and query.vector:
                closeness = meaning.closeness(query.vector, document.meanings)
            else:  # all that can be said is how much of the query it has
                closeness = sum(worth[term] for term in factors) / (sum(worth.values()) or 1)
            shared = {term: weight * worth[term] * factor for term, factor in factors.items()}
            found.append(Match(document, closeness, shared))
    best: dict[int, Match] = {}
    for match in sorted(found, key=lambda match: -match.score):
        best.setdefault(match.document.id, match)
    return list(best.values())
