"""What an audit or a verification reports, and the files that it looks at."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from hindmark import text
from hindmark.bank import lessons
from hindmark.bank.outline import Outline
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


def quoted(statement: str) -> str:
    return f'"{text.one_line(redact.head(statement, 70))}"'
