"""Which memories a briefing gives."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from hindmark import clock
from hindmark.anchors import marks
from hindmark.bank import written_out
from hindmark.context import budget, memory_lines
from hindmark.memory import kinds, memories
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace

_PINNED = 200
_OWN_PER_KIND = 10
_INHERITED_PER_KIND = 5
_INHERITED_ROOM = 1_000
_RELEVANT = 5
_SEARCHED_FOR_RELEVANCE = 500
_SUGGESTIONS = 3
_SUGGESTED_ON_TRUNK_FOR = 30 * clock.DAY  # a branch ends, but the trunk would repeat them for ever
_COUNT_ROOM = 70  # for the closing line that counts what was left out


def add(
    message: budget.Message,
    workspace: Workspace,
    thread: Thread,
    kind_names: tuple[str, ...],
    *,
    skip: set[str],
    topic: list[str],
    with_suggestions: bool = False,
) -> None:
    """Give as many memories as are worth the room, and count the others. `skip`: already known."""
    chosen: dict[str, tuple[Memory, str]] = {}
    stale: dict[str, str] = {}
    skip = skip | written_out.ids(workspace)
    for group, room in _ranked(workspace, thread, kind_names, topic, with_suggestions):
        new = [memory for memory in group if memory.id not in skip and memory.id not in chosen]
        stale |= marks.reasons(workspace, new)
        for memory in sorted(new, key=lambda memory: memory.id in stale):
            line = memory_lines.describe(
                memory, workspace.author, stale.get(memory.id), thread=thread
            )
            if len(line) <= room and message.spend(line, _COUNT_ROOM):
                chosen[memory.id] = memory, line
                room -= len(line)
    shown = sorted(
        chosen.values(),
        key=lambda pair: (
            not pair[0].pinned,
            pair[0].suggested,
            pair[0].id in stale,
            kinds.get(pair[0].kind).place,
            pair[0].clock,
        ),
    )
    message.lines += [line for _, line in shown]
    message.told += chosen
    known = [item for item in {*chosen, *skip} if item.startswith(memories.PREFIX)]
    heard = memories.count_by_kind(workspace, Filter(live=True, ids=known, seen_from=thread))
    left_out = memories.count_live(workspace, thread) - heard.total()
    if left_out > 0:
        message.add(f"{left_out:,} more: use the recall tool or `hindmark list`.")


def _ranked(
    workspace: Workspace,
    thread: Thread,
    kind_names: tuple[str, ...],
    topic: list[str],
    with_suggestions: bool,
) -> Iterator[tuple[list[Memory], int]]:
    """Yield groups of memories, the most deserving first, each with the most room it may take."""
    journal, everything = workspace.journal, budget.BRIEFING[2]
    pinned = Filter(live=True, pinned=True, seen_from=thread)
    yield memories.everywhere(workspace, pinned, _PINNED), everything
    own = (Filter(live=True, made_on=thread, kinds=[kind]) for kind in kind_names)
    yield _in_turn([memories.select(journal, one, _OWN_PER_KIND) for one in own]), everything
    heritable = [kind for kind in kind_names if kinds.get(kind).inherited != "never"]
    by_kind = memories.newest_inherited(workspace, thread, heritable, _INHERITED_PER_KIND)
    yield _in_turn(by_kind), _INHERITED_ROOM
    if topic:
        seen = Filter(live=True, kinds=heritable, seen_from=thread)
        yield (
            memories.on_topic(workspace, seen, topic, _SEARCHED_FOR_RELEVANCE, _RELEVANT),
            everything,
        )
    if with_suggestions:
        yield _suggestions(thread), everything


def _suggestions(thread: Thread) -> list[Memory]:
    """Return the newest of the thread's own suggestions and of all suggested lessons."""
    since = clock.now() - _SUGGESTED_ON_TRUNK_FOR if thread.is_trunk else 0
    waiting = Filter(statuses=["live"], suggested=True)
    found = {
        memory.id: memory
        for wanted in (
            replace(waiting, threads=[thread.id], since=since),
            replace(waiting, kinds=["lesson"]),
        )
        for memory in memories.select(thread.journal, wanted, _SUGGESTIONS)
        if not memory.details.get("conflicts_with")
    }
    return sorted(found.values(), key=lambda memory: -memory.clock)[:_SUGGESTIONS]


def _in_turn(by_kind: list[list[Memory]]) -> list[Memory]:
    """Each kind's newest, then each kind's second, so that no kind crowds out another."""
    longest = max(map(len, by_kind), default=0)
    return [found[rank] for rank in range(longest) for found in by_kind if rank < len(found)]
