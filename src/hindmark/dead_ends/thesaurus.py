"""Other words for the same thing, as programmers use them."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from hindmark.language import terms


@cache
def _entries() -> dict[str, list[tuple[str, str]]]:
    """Return, for each term, the groups that hold it, each with the looser words of its line."""
    found: dict[str, list[tuple[str, str]]] = {}
    for line in Path(__file__).with_name("thesaurus.txt").read_text("utf-8").splitlines():
        groups, _, looser = line.partition(">")
        for group in () if line.startswith("#") else groups.split("|"):
            for term in dict.fromkeys(_stems(group)):
                found.setdefault(term, []).append((group, looser))
    return found


def _stems(listed: str) -> list[str]:
    return [terms.phrase(entry) for entry in listed.split(",") if entry.strip()]


def others(term: str, spelling: str = "") -> tuple[list[str], list[str]]:
    """Return the terms that mean the same as a stem or a pair of stems, and those that may."""
    found = _entries().get(term, [])
    # "Custom" and "customer" have one stem.
    spelled = [pair for pair in found if spelling in map(str.strip, pair[0].split(","))]
    return (
        [other for group, _ in spelled or found for other in _stems(group) if other != term],
        [other for _, looser in spelled or found for other in _stems(looser)],
    )
