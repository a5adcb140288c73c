"""How a memory reads, in a briefing, a hint or a tool's result."""

from __future__ import annotations

from hindmark import clock, text
from hindmark.context import budget
from hindmark.memory import kinds, threads
from hindmark.memory.memories import Memory
from hindmark.memory.threads import Thread


def describe(
    memory: Memory,
    author: str = "",
    stale: str | None = None,
    limit: int = 0,
    label: str = "",
    *,
    thread: Thread | None = None,
) -> str:
    """Return a memory's line, with `stale` as the reason that it may be.

    `author` and `thread` are the reader's, and so are left out.
    """
    limit = limit or (700 if memory.pinned else 320)
    wording = text.clip(budget.inert(memory.text), limit)
    wording = text.with_reason(wording, text.clip(budget.inert(memory.why or ""), limit * 2 // 3))
    if memory.kind == "milestone":
        wording = f"[{'x' if memory.is_done else ' '}] {wording}"
    is_marked = not label
    if not label and (memory.pinned or memory.suggested):
        label = f"Pinned {memory.kind}" if memory.pinned else f"Unconfirmed {memory.kind}"
    label = label or kinds.get(memory.kind).label
    about = [memory.short_id, clock.ago(memory.time), *_inherited_from(memory, thread)]
    if memory.suggested and not is_marked:
        about.append("unconfirmed")
    if memory.details.get("in_file_only"):
        about.append(f"in {memory.details.get('file')}")
    elif memory.origin in ("agent", "imported"):
        about.append("by the agent" if memory.origin == "agent" else "imported")
    if author and memory.author != author and memory.scope != "user":
        about.append(f"from {text.clip(memory.author.partition(' <')[0], 40)}")
    return budget.inert(f"{label}: {wording} ({', '.join(about)}{mark(stale, limit)})")


def _inherited_from(memory: Memory, reader: Thread | None) -> list[str]:
    if reader is None or memory.scope != "branch" or memory.thread == reader.id:
        return []
    source = threads.get(reader.journal, memory.thread)
    place = "left open on" if kinds.get(memory.kind).inherited == "once landed" else "on"
    return [f"{place} {text.clip(source.name, 40)}"] if source else []


def mark(stale: str | None, limit: int = 160) -> str:
    return f"; may be stale: {text.clip(stale, min(limit, 160))}" if stale else ""
