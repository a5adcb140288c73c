"""Choosing the skills that fit a prompt.

The best of many skills always shares a word or two with a prompt. So in deciding whether to
speak, a word counts only as far as it is unusual in the project's own sessions.
"""

from __future__ import annotations

from collections.abc import Callable
from math import log

from hindmark.language import terms
from hindmark.search import queries, relevance
from hindmark.search.candidates import Scope, Statistics
from hindmark.search.queries import Query
from hindmark.search.skills import Shelved, Skill
from hindmark.store.index import SESSIONS, Index

OFFERED = 3
IN_DOMAIN, OTHER_DOMAIN = 1.2, 0.4
_NEEDED = 0.81
_BY_CHANCE = 0.5  # a task that calls for a skill is often told at length
_TASK_TERMS = 5  # fewer telling words than this are close in meaning to one skill or another
_NAMED = 0.5  # saying the whole of a skill's name adds this share to its words
_RUNNER_UP = 0.5  # of the best skill's score
_UNUSUAL = 1_000  # a word in one of this many passages counts in full
_NOTES = {IN_DOMAIN: "; in the prompt's domain", OTHER_DOMAIN: "; in another domain"}


def route(
    index: Index,
    shelved: Shelved,
    prompt: str,
    vocabulary: dict[str, list[str]],
    project: str,
    is_passed_over: Callable[[Skill], bool],
) -> list[Skill]:
    """Return the few skills that are worth offering for a prompt, best first."""
    if _is_command(prompt):
        return []
    query, clipped = queries.plain(prompt), queries.ends(prompt)
    domains = [_domain(name) for name, words in vocabulary.items() if _first_said(words, clipped)]
    scope, unusualness = (
        Scope(shelved.shelves, shelved.current),
        _unusualness(index, project, query),
    )
    order = {path: place for place, path in enumerate(shelved.found.versions)}
    matches = relevance.matches(index, scope, query, _BY_CHANCE)
    telling = sum(map(query.is_telling, query.terms))
    fitting: dict[str, Skill] = {}
    # Of two namesakes, the nearest is first.
    for match in sorted(matches, key=lambda match: order.get(match.document.name, 0)):
        skill = Skill(match.document, shelved.found)
        factor = _domain_factor(skill.domain, domains)
        said = _share_said(skill.name_terms, query)
        named, trust = 1 + _NAMED * said, 1 if said == 1 else min(telling / _TASK_TERMS, 1)
        unusual = sum(n * unusualness.get(term, 1) for term, n in match.shared.items())
        skill.score = factor * (match.closeness + named * sum(match.shared.values()))
        skill.strength = factor * (trust * match.closeness + named * unusual) * query.has_subject
        skill.reason = f"matches {query.words_for(list(match.shared))}"
        if trigger := _first_said(skill.triggers, clipped):
            skill.score, skill.strength = max(skill.score, _NEEDED), max(skill.strength, _NEEDED)
            skill.reason = f'has the trigger phrase "{trigger}"'
        skill.reason += _NOTES.get(factor, "")
        if skill.is_for_model:
            fitting.setdefault(skill.name, skill)
    best = sorted(fitting.values(), key=lambda skill: -skill.score)[:OFFERED]
    best = [skill for skill in best if skill.score >= best[0].score * _RUNNER_UP]
    if _calls_for_one(best):  # no lesser skill takes the place of one that is passed over
        best = [skill for skill in best if not is_passed_over(skill)]
    return best if _calls_for_one(best) else []


def _calls_for_one(best: list[Skill]) -> bool:
    return any(skill.strength >= _NEEDED for skill in best)


def _unusualness(index: Index, project: str, query: Query) -> dict[str, float]:
    """Return how unusual each of a query's terms is in the project's sessions, from 0 to 1."""
    shelves = index.shelves(SESSIONS, [project])
    statistics = Statistics(index, shelves, list(query.terms), len(query.terms))
    size = statistics.passages + _UNUSUAL  # a young project has shown little yet
    return {term: min(log(size / n, _UNUSUAL), 1) for term, n in statistics.counts.items()}


def _share_said(name_terms: list[str], query: Query) -> float:
    return len(query.terms.keys() & name_terms) / (len(name_terms) or 1)


def _is_command(prompt: str) -> bool:
    """Return whether a prompt is a slash command, whose author has chosen a skill already."""
    first = "".join(prompt[:200].split()[:1])
    return first.startswith("/") and "/" not in first[1:]


def _first_said(phrases: list[str], prompt: str) -> str:
    indexed = terms.indexed(prompt) if phrases else ""
    return next(
        (words for words in phrases if (p := terms.phrase(words)) and f" {p} " in indexed), ""
    )


def _domain(name: str) -> str:
    return "/".join(terms.phrase(part) for part in name.split("/"))


def _domain_factor(domain: str, active: list[str]) -> float:
    """Return a skill's boost for the prompt's domains. Its own may be a path: `backend/payments`."""
    domain = _domain(domain)
    if not active or domain in ("", _domain("general")):
        return 1
    return IN_DOMAIN if any(f"/{name}/" in f"/{domain}/" for name in active) else OTHER_DOMAIN
