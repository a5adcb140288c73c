"""The several texts that one purge looks for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from hindmark.jsontext import as_text
from hindmark.store.journal import Journal
from hindmark.store.needle import Needle

_SHORTEST_QUOTE = 16  # a memory that says less may be said by chance


def wordings(journal: Journal, memory_id: str) -> list[Needle]:
    """Each text that a memory has had, if it is long enough to be known as a quotation."""
    texts = (as_text(event["data"].get("text")) for event in journal.about(memory_id))
    return [Needle(text) for text in dict.fromkeys(texts) if len(text) >= _SHORTEST_QUOTE]


def holds(value: object, needles: Sequence[Needle]) -> bool:
    return any(needle.is_in(value) for needle in needles)


def masked(value: Any, needles: Sequence[Needle]) -> Any:
    for needle in needles:
        value = needle.masked(value)
    return value
