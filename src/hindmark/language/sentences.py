"""Splitting prose into sentences."""

from __future__ import annotations

import re

_END = re.compile(
    r"(?<=[.!?。！？])"  # first, which spares the other tests at most places
    r"(?:(?<=[。！？])|(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<!\b\d\.)\s+)"
)
_SEMICOLON = re.compile(r"(?<=;) ")


def split(line: str) -> list[str]:
    """Return the sentences of one line or paragraph, each with its closing mark."""
    found: list[str] = []
    for part in filter(None, _END.split(line)):
        if found and found[-1].count("`") % 2:  # the stop was inside a piece of code
            found[-1] += " " + part
        else:
            found.append(part)
    return found


def statements(text: str) -> list[str]:
    """Return the sentences of a typed text, where a line's end or a semicolon also ends one."""
    whole = (sentence for line in text.splitlines() for sentence in split(line))
    return [part for sentence in whole for part in _SEMICOLON.split(sentence) if part.strip()]
