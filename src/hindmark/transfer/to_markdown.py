"""A project's memory as a Markdown document, for people to read."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hindmark import clock, text
from hindmark.actions import threads as thread_actions
from hindmark.anchors import check
from hindmark.anchors import marks as stale_marks
from hindmark.briefing import trace
from hindmark.memory import kinds, memories, steps, threads
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace

_CODE_OR_MARKUP = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)|([\\`*\[\]<&~]|\b_|_\b)")
_BLOCK_MARK = re.compile(r"^(\d+(?=[.)])|(?=[-+#>=|:]))")


def document(
    workspace: Workspace, everything: bool, with_trace: bool, with_user: bool
) -> Iterator[str]:
    """Yield the export's lines. `everything` adds suggestions, and memories that are not live."""
    wanted = Filter(live=not everything, scopes=None if with_user else ["branch", "project"])
    found, anchored = check.check_anchors(workspace, memories.everywhere(workspace, wanted)[::-1])
    stale, current = stale_marks.reasons(workspace, found, anchored), threads.current(workspace)
    yield f"# Memory of {_plain(workspace.project.name)}"
    yield f"\nExported on {clock.day_of(clock.now())}: {text.count(len(found), 'memory', 'memories')}."
    for scope, title in (("user", "All your projects"), ("project", "The whole project")):
        if shared := [memory for memory in found if memory.scope == scope]:
            yield f"\n## {title}"
            yield from _memories(shared, stale)
    by_thread: dict[str | None, list[Memory]] = {}
    for memory in found:
        if memory.scope not in ("user", "project"):
            by_thread.setdefault(memory.thread, []).append(memory)
    known = threads.select(workspace.journal)
    for thread in sorted(known, key=lambda thread: (not thread.is_trunk, thread.state != "open")):
        own = by_thread.pop(thread.id, [])
        taken = steps.of_thread(workspace.journal, thread.id) if with_trace else []
        if own or taken:
            yield _heading(thread, current)
            yield from _memories(own, stale)
        if taken:
            yield "\n### Trace\n"
            for step in reversed(taken):
                yield f"- {clock.local(step.time)} **{_plain(step.kind)}** {_plain(trace.describe(step))}"
    if by_thread:
        yield "\n## Threads that this clone does not have"
        yield from _memories([memory for own in by_thread.values() for memory in own], stale)


def _heading(thread: Thread, current: Thread) -> str:
    state = thread_actions.describe(thread_actions.item(thread, current))
    return f"\n## {_plain(thread.name if state == 'open' else f'{thread.name}: {state}')}"


def _memories(found: list[Memory], stale: dict[str, str]) -> Iterator[str]:
    for kind in dict.fromkeys([*kinds.NAMES, *(memory.kind for memory in found)]):
        if own := [memory for memory in found if memory.kind == kind]:
            plural = kinds.BY_NAME[kind].plural if kind in kinds.NAMES else f"{kind}s"
            yield f"\n### {_plain(plural.capitalize())}\n"
            for memory in own:
                yield from _memory(memory, stale.get(memory.id))


def _memory(memory: Memory, stale: str | None) -> Iterator[str]:
    box = f"[{'x' if memory.is_done else ' '}] " if memory.kind in ("todo", "milestone") else ""
    who = memory.author.partition(" <")[0]
    marks = [
        memory.short_id,
        clock.day_of(memory.time),
        who if memory.origin == "person" else f"{memory.origin}, {who}",
        "pinned" if memory.pinned else "",
        "unconfirmed" if memory.suggested else "",
        memory.status if memory.status != "live" else "",
        stale and f"may be stale: {stale}",
    ]
    yield f"- {box}{_plain(memory.text)} *({_plain(', '.join(filter(None, marks)))})*"
    about = ", ".join(map(str, memory.details.get("about") or []))
    for label, wording in (
        ("Why", memory.why),
        ("Detail", memory.details.get("detail")),
        ("About", about),
    ):
        if wording:
            yield f"  - {label}: {_plain(str(wording))}"


def _plain(stored: str) -> str:
    """Escape stored text so that it renders as itself, code spans apart, within its list item."""
    lines = filter(None, map(text.one_line, stored.splitlines()))
    escaped = (_CODE_OR_MARKUP.sub(lambda m: f"\\{m[2]}" if m[2] else m[0], line) for line in lines)
    unblocked = (_BLOCK_MARK.sub(r"\1\\", line) for line in escaped)
    return "  \n    ".join(unblocked)
