"""The indexed memories that bear on a prompt or a goal. Usually none."""

from __future__ import annotations

from hindmark.memory.workspace import Workspace
from hindmark.search import relevance
from hindmark.search.candidates import Scope
from hindmark.search.queries import Query
from hindmark.search.relevance import Match
from hindmark.store.index import MEMORIES, Index

# The score that a memory needs on that alone, and where there is another reason to think of it.
UNASKED, ASKED_FOR = 1.03, 0.75
_BY_CHANCE = 0.75


def scope_of(index: Index, workspace: Workspace) -> Scope:
    return Scope(index.shelves(MEMORIES, [place.project.id for place in workspace.with_user()]))


def reaching(index: Index, workspace: Workspace, query: Query, bar: float) -> list[Match]:
    """Return the matches that reach a bar, best first, whoever may see them."""
    found = relevance.matches(index, scope_of(index, workspace), query, _BY_CHANCE)
    found = [match for match in found if match.score >= bar]
    return found if found or not query.narrower else reaching(index, workspace, query.narrower, bar)
