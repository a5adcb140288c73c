"""Other words for the same thing, as programmers use them. No hook reads this in the usual case."""

from __future__ import annotations

import os
from functools import cache

from hindmark.language import terms


@cache
def _lines() -> list[str]:
    with open(os.path.join(os.path.dirname(__file__), "thesaurus.txt"), encoding="utf-8") as file:
        return [f" {line.strip()}" for line in file if line.strip() and not line.startswith("#")]


@cache
def _stems(listed: str) -> list[str]:
    return [terms.phrase(entry) for entry in listed.split(",") if entry.strip()]


@cache
def others(term: str, spelling: str = "") -> tuple[list[str], list[str]]:
    """For a stem, or two with a space between: those that mean the same, and those that may."""
    start = " " + term[:3].rstrip("ie")  # as stemming has left it; to stem every line is slow
    found = [
        (group, looser)
        for groups, _, looser in (line.partition(">") for line in _lines() if start in line)
        for group in groups.split("|")
        if term in _stems(group)
    ]
    # "Custom" and "customer" have one stem.
    spelled = [pair for pair in found if spelling in map(str.strip, pair[0].split(","))]
    return (
        [other for group, _ in spelled or found for other in _stems(group) if other != term],
        [other for _, looser in spelled or found for other in _stems(looser)],
    )
