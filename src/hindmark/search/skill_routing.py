"""Choosing the skills that fit a prompt.

Skills are ranked by BM25 and by how much of their name is said. Whether to speak at all is judged
apart from that, since the best of many skills always shares a word or two with a prompt.
"""

from __future__ import annotations

from hindmark.language import terms
from hindmark.search import queries, ranking
from hindmark.search.candidates import Candidates, Effort, Scope, Statistics
from hindmark.search.queries import Query
from hindmark.search.skills import Shelved, Skill
from hindmark.store.index import SESSIONS, Index, document_of, listed

OFFERED = 3
IN_DOMAIN, OTHER_DOMAIN = 1.2, 0.4
_EFFORT = Effort(1_000, 30, 100)
_CONSIDERED = 12
_NAMED = 0.5  # saying the whole of a skill's name adds this share
_K1, _B = 0.8, 0.5  # a description that repeats a word is little more about it
_USUAL_TERMS = 20  # a longer prompt shares words with some skill by chance, so it needs more
_NEEDED = 1.65  # about two rare words of a description, or one that is a skill's whole name
_RUNNER_UP = 1 / 3  # of the best skill's score, and of the strength that it needed
_ORDINARY = 0.5  # what a word counts for if it is commonplace, anywhere or in this project
_FAMILIAR, _FAMILIAR_AT_LEAST = 0.03, 20  # the share and number of the project's passages
_NOTES = {IN_DOMAIN: "; in the prompt's domain", OTHER_DOMAIN: "; in another domain"}


def route(
    index: Index, shelved: Shelved, prompt: str, vocabulary: dict[str, list[str]], project: str
) -> list[Skill]:
    """Return the few skills that are worth offering for a prompt, best first."""
    if _is_command(prompt):
        return []
    query, clipped = queries.plain(prompt), queries.ends(prompt)
    domains = [_domain(name) for name, words in vocabulary.items() if _first_said(words, clipped)]
    statistics, matches = _matches(index, shelved, query)
    familiar = _familiar(index, project, list(statistics.counts))
    evidence = {
        term: rarity * (_ORDINARY if term in familiar else ranking.worth(query, term, _ORDINARY))
        for term, rarity in statistics.rarity.items()
    }
    chance = max(len(query.terms) / _USUAL_TERMS, 1) ** 0.5
    fitting: dict[str, Skill] = {}
    for skill, shared in matches:
        factor = _domain_factor(skill.domain, domains)
        boost = factor * (1 + _NAMED * _share_said(skill.name_terms, query))
        skill.score = boost * sum(statistics.weights[t] * n for t, n in shared.items())
        skill.strength = boost * sum(evidence[t] * n for t, n in shared.items()) / chance
        skill.reason = f"matches {query.words_for(list(shared))}"
        if trigger := _first_said(skill.triggers, clipped):
            skill.strength = max(skill.strength, _NEEDED)
            skill.reason = f'has the trigger phrase "{trigger}"'
        skill.reason += _NOTES.get(factor, "")
        if skill.is_for_model and skill.strength >= _NEEDED * _RUNNER_UP:
            fitting.setdefault(skill.name, skill)
    best = sorted(fitting.values(), key=lambda skill: -skill.score)[:OFFERED]
    best = [skill for skill in best if skill.score >= best[0].score * _RUNNER_UP]
    return best if any(skill.strength >= _NEEDED for skill in best) else []


def _matches(
    index: Index, shelved: Shelved, query: Query
) -> tuple[Statistics, list[tuple[Skill, dict[str, float]]]]:
    """Return the likeliest skills with the terms that they share. Of two namesakes, the nearest is first."""
    statistics = Statistics(index, shelved.shelves, list(query.terms), _EFFORT.terms)
    candidates = Candidates(
        index, Scope(shelved.shelves, shelved.current), query, statistics, _EFFORT
    )
    rows = index.rows(f"SELECT id, terms FROM passages WHERE id IN ({listed(candidates.passages)})")
    shared = {
        document_of(passage): ranking.saturations(held, statistics, _K1, _B)
        for passage, held in rows
    }
    likeliest = sorted(
        shared, key=lambda id_: -sum(statistics.weights[t] * n for t, n in shared[id_].items())
    )
    order = {path: place for place, path in enumerate(shelved.found.versions)}
    documents = index.documents(f"id IN ({listed(likeliest[:_CONSIDERED])})")
    documents.sort(key=lambda document: order.get(document.name, 0))
    return statistics, [(Skill(d, shelved.found), shared[d.id]) for d in documents]


def _familiar(index: Index, project: str, wanted: list[str]) -> set[str]:
    """Return the terms that the project's sessions use so often that they call for no skill."""
    statistics = Statistics(index, index.shelves(SESSIONS, [project]), wanted, len(wanted))
    often = max(statistics.passages * _FAMILIAR, _FAMILIAR_AT_LEAST)
    return {term for term, count in statistics.counts.items() if count >= often}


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
