"""Listing and reading what is stored."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from hindmark import clock
from hindmark.actions import remember
from hindmark.capture import summarise
from hindmark.context import briefing, trace
from hindmark.errors import HindmarkError
from hindmark.memory import changes, memories, sessions, steps, threads
from hindmark.memory.memories import Memory
from hindmark.memory.workspace import Workspace

if TYPE_CHECKING:
    from hindmark.jsontext import Json


@dataclass(frozen=True)
class Listing:
    items: list[Json]
    omitted: int = 0

    def as_json(self) -> Json:
        return {"items": self.items, "omitted": self.omitted}


def thread_named(workspace: Workspace, name: str | None) -> threads.Thread:
    return threads.find(workspace, name) if name else threads.current(workspace)


def memory_item(workspace: Workspace, memory: Memory) -> Json:
    thread = threads.get(workspace.journal, memory.thread)
    return {
        "id": memory.id,
        "kind": memory.kind,
        "text": memory.text,
        "why": memory.why,
        "scope": memory.scope,
        "thread": thread.name if thread else None,
        "thread_id": memory.thread,
        "time": clock.stamp(memory.time),
        "origin": memory.origin,
        "author": memory.author,
        "session": memory.session,
        "commit": memory.details.get("commit"),
        "status": memory.status,
        "pinned": memory.pinned,
        "suggested": memory.suggested,
        "done": memory.is_done,
        "detail": memory.details.get("detail"),
        "about": memory.details.get("about", []),
        "replaced_by": memory.details.get("replaced_by"),
        "stale": None,
    }


def select_memories(
    workspace: Workspace, kind: str | None, thread: str | None, everything: bool
) -> list[Memory]:
    """Best first. `everything` adds what is done, replaced or forgotten, and other threads'."""
    condition, values = ("1" if everything else "status = 'live'"), []
    if kind:
        condition += " AND kind = ?"
        values.append(changes.checked_kind(kind))
    if everything and not thread:
        found = memories.everywhere(workspace, condition, *values)
    else:
        found = memories.visible(workspace, thread_named(workspace, thread), condition, *values)
    return sorted(found, key=lambda m: (m.status != "live", m.suggested, not m.pinned))


def list_memories(
    workspace: Workspace, kind: str | None, thread: str | None, everything: bool, limit: int | None
) -> Listing:
    found = select_memories(workspace, kind, thread, everything)
    items = [memory_item(workspace, memory) for memory in found[:limit]]
    return Listing(items, len(found) - len(items))


def step_item(step: steps.Step, names: dict[str | None, str]) -> Json:
    return {
        "id": step.id,
        "kind": step.kind,
        "text": trace.describe(step),
        "thread": names.get(step.thread),
        "thread_id": step.thread,
        "time": clock.stamp(step.time),
        "origin": step.event["origin"],
        "session": step.event["session"],
        "commit": step.event["commit"],
        "parents": step.event["parents"],
        "subagent": step.data.get("agent"),
        "failed": step.failed,
        "tail": step.data.get("tail"),
        "checkpoint": "committed" in step.data or step.action == "checkpoint",
    }


def log(workspace: Workspace, thread_name: str | None, limit: int | None) -> Listing:
    """A thread's steps and milestones, newest first."""
    journal, thread = workspace.journal, thread_named(workspace, thread_name)
    names = threads.names(journal)
    reached = memories.select(
        journal, f"thread = ? AND {memories.LIVE} AND kind = 'milestone'", thread.id
    )
    entries = [(memory.clock, memory_item(workspace, memory)) for memory in reached]
    for step in steps.of_thread(journal, thread.id, -1 if limit is None else limit):
        entries.append((step.event["clock"], step_item(step, names)))
    items = [item for _, item in sorted(entries, key=lambda entry: -entry[0])][:limit]
    return Listing(items, steps.count(journal, thread.id) + len(reached) - len(items))


def show(workspace: Workspace, prefix: str) -> Json:
    """The memory, step or session whose id starts so."""
    journal, prefix = workspace.journal, prefix.strip()
    is_whole_prefix = bool(prefix.removeprefix(memories.PREFIX))
    found_memories = memories.starting_with(workspace, prefix) if is_whole_prefix else []
    found_sessions = sessions.starting_with(journal, prefix) if is_whole_prefix else []
    found_steps = steps.starting_with(journal, prefix) if prefix.startswith(steps.PREFIX) else []
    candidates = [m.id for m in found_memories] + [s.id for s in found_sessions]
    candidates += [step.id for step in found_steps]
    if not candidates:
        raise HindmarkError(
            f"no memory, step or session has the id {prefix!r}",
            "`hindmark list --all` and `hindmark log` show ids",
        )
    if len(candidates) > 1 and prefix not in candidates:
        raise remember.ambiguous(prefix, candidates)
    if found_memories:
        return memory_item(workspace, found_memories[0])
    if found_steps:
        return step_item(found_steps[0], threads.names(journal))
    return _session_item(workspace, min((session.id for session in found_sessions), key=len))


def _session_item(workspace: Workspace, session: str) -> Json:
    from hindmark.capture import notes, turns

    own, names = steps.of_session(workspace.journal, session), threads.names(workspace.journal)
    exchanges = [
        {"time": clock.stamp(turn.steps[0].time), "prompt": turn.prompt, "answer": turn.answer}
        for turn in turns.split(own)
        if turn.prompt or turn.answer
    ]
    return {
        "id": session,
        "kind": "session",
        "text": next((step.text for step in own if step.kind == "PROMPT"), ""),
        "project": workspace.project.name,
        "thread": names.get(own[-1].thread) if own else None,
        "thread_id": own[-1].thread if own else None,
        "time": clock.stamp(own[-1].time) if own else None,
        "steps": len(own),
        "turns": exchanges,
        "notes": asdict(notes.of(own)),
    }


def list_threads(workspace: Workspace) -> Listing:
    journal, current = workspace.journal, threads.current(workspace)
    items = [
        {
            "name": thread.name,
            "thread_id": thread.id,
            "type": thread.type,
            "state": thread.state,
            "current": thread.id == current.id,
            "memories": memories.count(journal, f"thread = ? AND {memories.LIVE}", thread.id),
            "time": clock.stamp(threads.last_active(journal, thread)),
        }
        for thread in threads.everything(journal)
    ]
    return Listing(sorted(items, key=lambda item: (item["current"], item["time"]), reverse=True))


def brief(workspace: Workspace, depth: int | None, thread_name: str | None) -> briefing.Briefing:
    """What a fresh session on the thread would be told, at depth 0 to 2."""
    thread = thread_named(workspace, thread_name)
    summarise.catch_up(workspace.journal)
    depth = workspace.settings["briefing.depth"] if depth is None else depth
    is_here = thread.id == threads.current(workspace).id
    return briefing.compose(workspace, thread, depth, is_here=is_here)
