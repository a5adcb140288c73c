"""Which memories a briefing gives."""

from __future__ import annotations

from collections.abc import Iterator

from hindmark import clock
from hindmark.anchors import marks
from hindmark.context import budget, memory_lines
from hindmark.memory import memories
from hindmark.memory.memories import Memory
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
    kinds: tuple[str, ...],
    *,
    skip: set[str],
    topic: list[str],
    with_suggestions: bool = False,
) -> None:
    """Give as many memories as are worth the room, and count the others. `skip`: already known."""
    chosen: dict[str, tuple[Memory, str]] = {}
    stale: dict[str, str] = {}
    for group, room in _ranked(workspace, thread, kinds, topic, with_suggestions):
        new = [memory for memory in group if memory.id not in skip and memory.id not in chosen]
        stale |= marks.reasons(workspace, new)
        for memory in sorted(new, key=lambda memory: memory.id in stale):
            line = memory_lines.describe(
                memory, workspace.author, stale.get(memory.id), thread=thread
            )
            if len(line) <= room and message.spend(line, _COUNT_ROOM):
                chosen[memory.id] = memory, line
                room -= len(line)
    order = {kind: place for place, kind in enumerate(memory_lines.LABELS)}
    shown = sorted(
        chosen.values(),
        key=lambda pair: (
            not pair[0].pinned,
            pair[0].suggested,
            pair[0].id in stale,
            order.get(pair[0].kind, 9),
            pair[0].clock,
        ),
    )
    message.lines += [line for _, line in shown]
    message.told += chosen
    known = [item for item in {*chosen, *skip} if item.startswith(memories.PREFIX)]
    left_out = memories.count_live(workspace, thread) - _live(workspace, thread, known)
    if left_out > 0:
        message.add(f"{left_out:,} more: use the recall tool or `hindmark list`.")


def _live(workspace: Workspace, thread: Thread, known: list[str]) -> int:
    # The plus keeps SQLite on the ids instead of scanning every live memory.
    condition = f"id IN ({','.join('?' * len(known))}) AND +{memories.LIVE}"
    return memories.count_visible(workspace, thread, condition, *known) if known else 0


def _ranked(
    workspace: Workspace,
    thread: Thread,
    kinds: tuple[str, ...],
    topic: list[str],
    with_suggestions: bool,
) -> Iterator[tuple[list[Memory], int]]:
    """Groups of memories, the most deserving first, each with the most room that it may take."""
    live, everything = memories.LIVE, budget.BRIEFING[2]
    yield memories.visible(workspace, thread, f"pinned AND +{live}", limit=_PINNED), everything
    made_on, names = memories.made_on(thread)
    own, journal = f"{made_on} AND {live} AND kind = ?", workspace.journal
    by_kind = [memories.select(journal, own, *names, k, limit=_OWN_PER_KIND) for k in kinds]
    yield _in_turn(by_kind), everything
    heritable = [kind for kind in kinds if kind != "goal"]
    by_kind = memories.newest_inherited(workspace, thread, heritable, _INHERITED_PER_KIND)
    yield _in_turn(by_kind), _INHERITED_ROOM
    yield _relevant(workspace, thread, heritable, topic), everything
    if with_suggestions:
        since = clock.now() - _SUGGESTED_ON_TRUNK_FOR if thread.is_trunk else 0
        wanted = (
            "status = 'live' AND suggested = 1 AND (thread = ? AND time > ? OR kind = 'lesson')"
        )
        yield memories.select(journal, wanted, thread.id, since, limit=_SUGGESTIONS), everything


def _in_turn(by_kind: list[list[Memory]]) -> list[Memory]:
    """Each kind's newest, then each kind's second, so that no kind crowds out another."""
    longest = max(map(len, by_kind), default=0)
    return [found[rank] for rank in range(longest) for found in by_kind if rank < len(found)]


def _relevant(
    workspace: Workspace, thread: Thread, kinds: list[str], topic: list[str]
) -> list[Memory]:
    """Memories that name one of the work's files, or share two words with its goal."""
    if not topic:
        return []
    score = " + ".join(
        f"{2 if '.' in term else 1} * (instr(lower(text) || details, ?) > 0)" for term in topic
    )
    condition = (
        f"rowid > (SELECT max(rowid) FROM memories) - {_SEARCHED_FOR_RELEVANCE} AND +{memories.LIVE}"
        f" AND kind IN ({','.join('?' * len(kinds))}) AND {score} >= 2"
    )
    return memories.visible(workspace, thread, condition, *kinds, *topic, limit=_RELEVANT)
