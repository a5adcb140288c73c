"""Hints about the work itself: dead ends, a file's memories, and an error's history."""

from __future__ import annotations

import contextlib

from hindmark import clock, ids, text
from hindmark.anchors import marks
from hindmark.capture import recoveries
from hindmark.context import memory_lines
from hindmark.dead_ends import cues, match
from hindmark.dead_ends.sentence_match import Proposal
from hindmark.hints.hint import Hint, Occasion
from hindmark.memory import kinds, memories, threads
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.workspace import Workspace
from hindmark.search import memory_matches, queries

_AT_A_FILE = kinds.where(lambda kind: kind.is_knowledge)  # best first
_FILES = 20
_CONSIDERED = 500
_DEAD_ENDS = 3
_LINE, _BRIEF = 200, 80
_PROPOSERS = {"plan": "plan", "tasks": "task list", "command": "command"}


def dead_ends(occasion: Occasion) -> list[Hint]:
    """Return the rejections that a prompt, plan, task list or command proposes again.

    That is news even to a session whose briefing listed the rejection.
    """
    workspace, step = occasion.workspace, occasion.step
    what = "prompt" if occasion.is_prompt else _PROPOSERS.get(step.get("action", ""))
    if not what or step.get("step") == "OBSERVE":
        return []
    places = workspace.with_user()
    _refresh_cues(occasion, places)
    journals = [p.journal for p in places if cues.has_dead_ends(p.journal)]
    matched = match.proposed_by(journals, step) if journals else {}
    found, order = _live(workspace, list(matched)), list(matched)
    if what != "command":
        found = [memory for memory in found if _is_borne_out(occasion, memory, matched[memory.id])]
    stale = marks.reasons(workspace, found)
    label = f"Dead end? This {what} may propose what was rejected"
    hints = []
    for memory in sorted(found, key=lambda m: (m.id in stale, order.index(m.id)))[:_DEAD_ENDS]:
        reason = f"the {what} proposes {matched[memory.id].shared}"
        hint = _of_memory(occasion, memory, stale.get(memory.id), label, reason)
        hint.item, hint.also = occasion.item(f"dead end:{memory.id}"), (hint.item,)
        hints.append(hint)
    return hints


def _is_borne_out(occasion: Occasion, rejection: Memory, proposal: Proposal) -> bool:
    """Return whether a proposal is on the subject of a rejection that says when it matters."""
    # A model writes those, in long sentences, some part of which many a prompt seems to propose.
    if not rejection.details.get("when"):
        return True
    occasion.index_new_memories()
    # A plan is about many things, so only the place that proposes is weighed.
    query = occasion.query if occasion.is_prompt else queries.plain(proposal.prose)
    bar = memory_matches.ASKED_FOR
    matches = memory_matches.reaching(occasion.index, occasion.workspace, query, bar)
    return any(found.document.name == rejection.id for found in matches)


def on_files(occasion: Occasion) -> list[Hint]:
    """Return the memories anchored to the files that a call used. Each file gives hints once."""
    workspace, root = occasion.workspace, text.storable(occasion.workspace.project.root)
    used = [path for role in ("edited", "created", "read") for path in occasion.step.get(role, ())]
    _refresh_cues(occasion, [workspace])
    paths: dict[str, str] = {}  # by memory
    for path in used[:_FILES]:
        if not path.startswith("/") and occasion.item(f"file:{path}") not in occasion.known:
            paths = dict.fromkeys(cues.on_file(workspace.journal, root, path), path) | paths
    unheard = [memory_id for memory_id in paths if occasion.item(memory_id) not in occasion.known]
    found = [memory for memory in _live(workspace, unheard) if memory.kind in _AT_A_FILE]
    stale = marks.reasons(workspace, found)
    found.sort(key=lambda m: (m.id in stale, not m.pinned, _AT_A_FILE.index(m.kind)))
    hints = []
    for memory in found:
        path = paths[memory.id]
        label = f"{kinds.get(memory.kind).label}, on {text.clip(path.rpartition('/')[2], 40)}"
        hint = _of_memory(occasion, memory, stale.get(memory.id), label, f"is on {path}")
        hint.also = (occasion.item(f"file:{path}"),)
        hints.append(hint)
    return hints


def earlier_errors(occasion: Occasion) -> list[Hint]:
    """Return what followed when an earlier session met the error that a call has just met."""
    workspace, output = occasion.workspace, occasion.step.get("tail")
    row = output and recoveries.latest(workspace.journal, output, workspace.session or "")
    if not row:
        return []
    session = ids.short(row["session"])
    line = (
        f"History, not a known fix: session {session} met this error {clock.ago(row['time'])};"
        f" {text.clip(row['sequel'], 330)}."
    )
    # One line for each story, however many of its error messages lead to it.
    item = occasion.item(f"history:{row['session']}:{row['time']}")
    return [Hint(item, line, f"session {session}: met the same error", text.clip(line, 220))]


def _refresh_cues(occasion: Occasion, places: list[Workspace]) -> None:
    """Take in a few new memories, and leave any more to catch-up."""
    with contextlib.suppress(TimeoutError):  # catch-up is writing, and what is there will do
        for place in places:
            occasion.is_behind |= not cues.refresh(place.journal, cues.IN_A_HOOK)


def _live(workspace: Workspace, memory_ids: list[str]) -> list[Memory]:
    """Return those of the memories that are live and that the current thread sees."""
    if not (wanted := memory_ids[:_CONSIDERED]):
        return []
    seen = Filter(offered=True, ids=wanted, seen_from=threads.current(workspace))
    return memories.everywhere(workspace, seen)


def _of_memory(
    occasion: Occasion, memory: Memory, stale: str | None, label: str, reason: str
) -> Hint:
    author, reader = occasion.workspace.author, threads.current(occasion.workspace)
    line, brief = (
        memory_lines.describe(memory, author, stale, limit, label, thread=reader)
        for limit in (_LINE, _BRIEF)
    )
    reason = f"{memory.kind} {memory.short_id}: {reason}"
    return Hint(occasion.item(memory.id), line, reason, brief, subject=memory.id)
