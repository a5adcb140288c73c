"""Which memories a briefing gives. The rest wait for the prompt or the file that needs them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from hindmark import clock, text
from hindmark.anchors import marks
from hindmark.bank import written_out
from hindmark.briefing import bearing
from hindmark.context import budget, memory_lines
from hindmark.memory import kinds, memories
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace

_USUAL_SIZE = 2_900  # of a whole briefing, which only pins take further
_LEAST_ROOM = 1_000  # for memories, however long the lines before them are
_FEW = 12  # a project with no more memories than this is told them all
_PINNED = 200
_OWN_PER_KIND = 10
_STANDING, _STANDING_ROOM = 4, 0.4  # how many, and their share of the room
_BEARING_ROOM = 0.4  # of what is left then, unless the thread's own leave more
_SUGGESTIONS = 3
_SUGGESTED_ON_TRUNK_FOR = 30 * clock.DAY  # a branch ends, but the trunk would repeat them for ever
_COUNT_ROOM = 70  # for the closing line that counts what was left out


@dataclass(frozen=True)
class Focus:
    """The work in hand."""

    goal: str = ""
    files: list[str] = field(default_factory=list)
    sessions: list[str] = field(default_factory=list)


def add(
    message: budget.Message,
    workspace: Workspace,
    thread: Thread,
    kind_names: tuple[str, ...],
    *,
    skip: set[str],
    focus: Focus,
    with_suggestions: bool = False,
) -> None:
    """Give as many memories as are worth the room, and count the others. `skip`: already known."""
    chosen: dict[str, tuple[Memory, str]] = {}
    stale: dict[str, str] = {}
    skip, live = skip | written_out.ids(workspace), memories.count_live(workspace, thread)
    left = max(_USUAL_SIZE - len(message.framed()) - _COUNT_ROOM, _LEAST_ROOM)
    for group, share in _ranked(workspace, thread, kind_names, focus, with_suggestions, live):
        new = [memory for memory in group if memory.id not in skip and memory.id not in chosen]
        stale |= marks.reasons(workspace, new)
        room = left * share if share else message.room
        for memory in sorted(new, key=lambda memory: memory.id in stale):
            line = memory_lines.describe(
                memory, workspace.author, stale.get(memory.id), thread=thread
            )
            if len(line) < room and memory.id not in chosen and message.spend(line, _COUNT_ROOM):
                chosen[memory.id] = memory, line
                room -= len(line) + 1
                left = left - len(line) - 1 if share else max(left - len(line), _LEAST_ROOM)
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
    if (left_out := live - heard.total()) > 0:
        is_alone = left_out == live and not any(message.lines)
        counted = text.count(live, "memory", "memories") if is_alone else f"{left_out:,} more"
        message.add(f"{counted}: use the recall tool or `hindmark list`.")


def _ranked(
    workspace: Workspace,
    thread: Thread,
    kind_names: tuple[str, ...],
    focus: Focus,
    with_suggestions: bool,
    live: int,
) -> Iterator[tuple[list[Memory], float | None]]:
    """Yield groups of memories, the most deserving first, each with its share of the room left.

    A group with no share may take all that the message has.
    """
    seen = Filter(offered=True, seen_from=thread)
    yield memories.everywhere(workspace, replace(seen, live=True, pinned=True), _PINNED), None
    own = _own(thread, kind_names, focus, is_whole=not thread.is_trunk or live <= _FEW)
    heritable = [kind for kind in kind_names if kinds.get(kind).inherited != "never"]
    if live <= _FEW:
        yield own + _in_turn(memories.newest_inherited(workspace, thread, heritable, _FEW)), None
    wanted = replace(seen, kinds=heritable)
    yield (
        memories.most_often_said(workspace, replace(wanted, standing=True), _STANDING),
        (_STANDING_ROOM),
    )
    related = bearing.on(workspace, wanted, focus.goal, focus.files)
    yield related, _BEARING_ROOM
    carried_over = [kind for kind in heritable if kinds.get(kind).inherited == "once landed"]
    yield own + _in_turn(memories.newest_inherited(workspace, thread, carried_over, 3)), 1
    yield related, 1
    if with_suggestions:
        yield _suggestions(thread, focus, live), 1


def _own(thread: Thread, kind_names: tuple[str, ...], focus: Focus, is_whole: bool) -> list[Memory]:
    """Return what was remembered on a thread: all of it, or only what is of the work in hand."""
    by_kind = []
    for kind in kind_names:
        wanted = Filter(live=True, made_on=thread, kinds=[kind])
        if not is_whole and kinds.get(kind).inherited == "always":  # goals and todos are open work
            wanted = replace(wanted, sessions=focus.sessions)
        by_kind.append(memories.select(thread.journal, wanted, _OWN_PER_KIND))
    return _in_turn(by_kind)


def _suggestions(thread: Thread, focus: Focus, live: int) -> list[Memory]:
    """Return the newest suggestions of the work in hand, and while there are few, of any lesson."""
    waiting = Filter(statuses=["live"], suggested=True)
    since = clock.now() - _SUGGESTED_ON_TRUNK_FOR if thread.is_trunk else 0
    searches = [replace(waiting, threads=[thread.id], since=since)]
    if live + len(memories.ids_of(thread.journal, waiting, _FEW + 1)) <= _FEW:
        searches.append(replace(waiting, kinds=["lesson"]))
    elif thread.is_trunk:
        searches = [replace(searches[0], sessions=focus.sessions)]
    found = {
        memory.id: memory
        for wanted in searches
        for memory in memories.select(thread.journal, wanted, _SUGGESTIONS)
        if not memory.details.get("conflicts_with")
    }
    return sorted(found.values(), key=lambda memory: -memory.clock)[:_SUGGESTIONS]


def _in_turn(by_kind: list[list[Memory]]) -> list[Memory]:
    """Each kind's newest, then each kind's second, so that no kind crowds out another."""
    longest = max(map(len, by_kind), default=0)
    return [found[rank] for rank in range(longest) for found in by_kind if rank < len(found)]
