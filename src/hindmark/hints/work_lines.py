"""How dead ends, a file's memories and an error's history read, and giving them."""

from __future__ import annotations

import sqlite3

from hindmark import clock, ids, text
from hindmark.anchors import marks
from hindmark.context import budget, memory_lines, told
from hindmark.hints import lines
from hindmark.hints.lines import Hint
from hindmark.memory import memories, threads
from hindmark.memory.memories import Memory
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.store import database

_AT_A_FILE = ("rejection", "lesson", "decision")  # best first
_CONSIDERED = 500
_DEAD_ENDS = 3
_LINE, _BRIEF = 200, 80
_PROPOSER = {"tasks": "task list"}


class _MemoryHint(Hint):
    """`also` names what else the session knows once it has heard this."""

    also: tuple[str, ...] = ()
    memory = ""


def _live(workspace: Workspace, reader: Thread, memory_ids: list[str]) -> list[Memory]:
    wanted = memory_ids[:_CONSIDERED]
    condition = f"id IN ({database.marks(wanted)}) AND +{memories.LIVE}"
    return memories.visible(workspace, reader, condition, *wanted)


def _of_memory(
    workspace: Workspace,
    reader: Thread,
    memory: Memory,
    stale: str | None,
    item: str,
    label: str,
    reason: str,
) -> _MemoryHint:
    line, brief = (
        memory_lines.describe(memory, workspace.author, stale, limit, label, thread=reader)
        for limit in (_LINE, _BRIEF)
    )
    hint = _MemoryHint(item, line, f"{memory.kind} {memory.short_id}: {reason}", brief)
    hint.memory = memory.id
    return hint


def of_dead_ends(
    workspace: Workspace, matched: dict[str, str], action: str, hearer: str
) -> list[Hint]:
    """`matched` has the words that each shares, best first.

    That something proposes a rejected idea is news even to a session whose briefing listed it.
    """
    reader = threads.current(workspace)
    found, order = _live(workspace, reader, list(matched)), list(matched)
    stale, what = marks.reasons(workspace, found), _PROPOSER.get(action, action)
    label = f"Dead end? This {what} may propose what was rejected"
    given: list[Hint] = []
    for memory in sorted(found, key=lambda m: (m.id in stale, order.index(m.id)))[:_DEAD_ENDS]:
        item, reason = f"{hearer}dead end:{memory.id}", f"the {what} proposes {matched[memory.id]}"
        hint = _of_memory(workspace, reader, memory, stale.get(memory.id), item, label, reason)
        hint.also = (hearer + memory.id,)
        given.append(hint)
    return given


def of_files(workspace: Workspace, paths: dict[str, str], hearer: str) -> list[Hint]:
    """`paths` has the file that each memory was found on."""
    known, reader = told.items(workspace.journal, workspace.session), threads.current(workspace)
    unheard = [memory_id for memory_id in paths if hearer + memory_id not in known]
    found = [memory for memory in _live(workspace, reader, unheard) if memory.kind in _AT_A_FILE]
    stale = marks.reasons(workspace, found)
    given: list[Hint] = []
    for memory in sorted(
        found, key=lambda m: (m.id in stale, not m.pinned, _AT_A_FILE.index(m.kind))
    ):
        path = paths[memory.id]
        name = text.clip(path.rpartition("/")[2], 40)
        label, item = f"{memory_lines.LABELS[memory.kind]}, on {name}", hearer + memory.id
        hint = _of_memory(
            workspace, reader, memory, stale.get(memory.id), item, label, f"is on {path}"
        )
        hint.also = (f"{hearer}file:{path}",)
        given.append(hint)
    return given


def of_recovery(row: sqlite3.Row, hearer: str) -> Hint:
    session = ids.short(row["session"])
    line = (
        f"History, not a known fix: session {session} met this error {clock.ago(row['time'])};"
        f" {text.clip(row['sequel'], 330)}."
    )
    # One line for each story, however many of its error messages lead to it.
    item = f"{hearer}history:{row['session']}:{row['time']}"
    return Hint(item, line, f"session {session}: met the same error", text.clip(line, 220))


def give(workspace: Workspace, groups: list[list[Hint]], is_prompt: bool, spent: int) -> str:
    journal, session = workspace.journal, workspace.session or ""
    limit = min(budget.PROMPT if is_prompt else budget.TOOL_CALL, budget.REPLY - spent)
    # A command can both propose a rejection and touch its file.
    first = {h.memory: h for group in groups[::-1] for h in group if isinstance(h, _MemoryHint)}
    groups = [
        [h for h in g if not isinstance(h, _MemoryHint) or first[h.memory] is h] for g in groups
    ]
    said = lines.give(journal, session, groups, limit)
    if said:
        known = told.items(journal, session)
        also = [name for hint in first.values() if hint.item in known for name in hint.also]
        with journal.transaction():
            told.mark(journal, session, also)
    return said
