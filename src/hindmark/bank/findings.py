"""What an audit or a verification reports, and the files that it looks at."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from hindmark import text
from hindmark.bank import lessons
from hindmark.bank.outline import Outline
from hindmark.language import words
from hindmark.redaction import redact


@dataclass(frozen=True)
class Finding:
    file: str
    line: int  # from 1
    check: str
    problem: str
    remedy: str


@dataclass
class File:
    path: str
    role: str
    outline: Outline

    @cached_property
    def entries(self) -> list[lessons.Entry]:
        return lessons.entries(self.outline, self.role)


def quoted(said: str) -> str:
    return f'"{text.one_line(redact.head(said, 70))}"'


def terms(said: str) -> frozenset[str]:
    """The words that carry a statement. Text without spaces gives pairs of characters."""
    found: set[str] = set()
    for word in words.keywords(said):
        if word[-1] >= "\u3040":
            found.update(word[n : n + 2] for n in range(len(word) - 1))
        else:
            found.add(_stem(word))
    return frozenset(found)


def _stem(word: str) -> str:
    for ending in ("ing", "ed", "es", "s", "e"):
        if word.endswith(ending) and len(word) > len(ending) + 2:
            return word.removesuffix(ending)
    return word
