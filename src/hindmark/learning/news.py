"""Telling the user, in one line at the next start, what was learned."""

from __future__ import annotations

from hindmark import text
from hindmark.memory import memories
from hindmark.memory.memories import Filter
from hindmark.store import meta
from hindmark.store.journal import Journal

_MOST = 1_000


def add(journal: Journal, memory_ids: list[str]) -> None:
    """Note memories that the user has yet to hear of."""
    untold = [*(journal.get(meta.LEARNED_UNTOLD) or "").split(), *memory_ids]
    journal.put(meta.LEARNED_UNTOLD, " ".join(untold[-_MOST:]))


def line(journal: Journal) -> str:
    """Return the line, or nothing if the user has heard of, or judged, all that was learned."""
    untold = (journal.get(meta.LEARNED_UNTOLD) or "").split()
    found = untold and memories.select(
        journal, Filter(ids=untold, statuses=["live"], suggested=True)
    )
    if not found:
        return ""
    shown = f'"{text.clip(text.one_line(found[0].text), 100)}"'
    more = f" and {len(found) - 1:,} more" if found[1:] else ""
    return f"Learned: {shown}{more}. `hindmark review` confirms or forgets."


def clear(journal: Journal) -> None:
    journal.remove(meta.LEARNED_UNTOLD)
