"""Listing memories, steps and indexed documents, as every door shows them."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from hindmark import clock
from hindmark.anchors import check, marks
from hindmark.briefing import trace
from hindmark.guards.rules import states
from hindmark.jsontext import Json
from hindmark.memory import changes, memories, steps, threads
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.workspace import Workspace
from hindmark.store.index import Document


@dataclass(frozen=True)
class Listing:
    items: list[Json]
    omitted: int = 0

    def as_json(self) -> Json:
        return {"items": self.items, "omitted": self.omitted}


def thread_named(workspace: Workspace, name: str | None) -> threads.Thread:
    return threads.find(workspace, name) if name else threads.current(workspace)


def memory_item(workspace: Workspace, memory: Memory) -> Json:
    return memory_items(workspace, [memory])[0]


def memory_items(workspace: Workspace, found: list[Memory]) -> list[Json]:
    """Return memories as items, each checked against the worktree as it is now."""
    found, anchored = check.check_anchors(workspace, found)
    stale = marks.reasons(workspace, found, anchored)
    places = check.places(workspace, found, anchored)
    rules = states.of(workspace, found)
    owners = {owner: threads.get(workspace.journal, owner) for owner in {m.thread for m in found}}
    return [
        _memory_item(workspace, memory, owners[memory.thread])
        | {
            "anchors": [asdict(place) for place in places.get(memory.id, [])],
            "stale": stale.get(memory.id),
            "rule": _rule_item(rules[memory.id]) if memory.id in rules else None,
        }
        for memory in found
    ]


def _rule_item(state: states.State) -> Json:
    enforced = state.enforced and state.enforced.stored()
    return {
        "state": state.name,
        "check": state.check.stored(),
        "covers": str(state.check),
        "enforced": enforced,
    }


def _memory_item(workspace: Workspace, memory: Memory, thread: threads.Thread | None) -> Json:
    learned = memory.learned
    return {
        "id": memory.id,
        "kind": memory.kind,
        "text": memory.text,
        "why": memory.why,
        "scope": memory.scope,
        "thread": thread.name if thread else None,
        "thread_id": memory.thread,
        "thread_state": thread.state if thread else None,
        "time": clock.stamp(memory.time),
        "origin": memory.origin,
        "author": memory.author,
        "from_teammate": bool(memory.details.get("pulled")) and memory.author != workspace.author,
        "session": memory.session,
        "commit": memory.details.get("commit"),
        "status": memory.status,
        "pinned": memory.pinned,
        "suggested": memory.suggested,
        "learned": learned
        and {"session": learned.session, "quote": learned.quote, "speaker": learned.speaker},
        "evidence": [asdict(one) | {"time": clock.stamp(one.time)} for one in memory.evidence],
        "when": memory.details.get("when") or [],
        "standing": bool(memory.details.get("standing")),
        "conflicts_with": memory.details.get("conflicts_with") if memory.suggested else None,
        "done": memory.is_done,
        "detail": memory.details.get("detail"),
        "about": memory.details.get("about", []),
        "path": memory.details.get("file"),
        "in_file_only": bool(memory.details.get("in_file_only")),
        "replaced_by": memory.details.get("replaced_by"),
    }


def document_item(place: Workspace | None, document: Document) -> Json:
    """A session or a file, as the index has it. `place` is its project, if that still exists."""
    details, thread_id = document.details, next(reversed(document.threads), None)
    thread = threads.get(place.journal, thread_id) if place else None
    item = {
        "id": document.name,
        "kind": document.kind,
        "thread": thread.name if thread else details.get("branch"),
        "thread_id": thread_id,
        "thread_state": thread.state if thread else None,
        "time": clock.stamp(document.end),
    }
    if document.kind == "session":
        return item | {"asked": details["asked"], "ended": details["ended"]}
    item |= {name: details.get(name) for name in ("text", "path", "session")}
    scope = "branch" if thread_id else "project"
    return item | {
        "why": None,
        "scope": scope,
        "origin": "imported" if document.kind == "bank" else "agent",
        "suggested": False,
        "learned": None,
        "stale": None,
    }


def select_memories(
    workspace: Workspace,
    kind: str | None,
    thread: str | None,
    everything: bool,
    only_stale: bool = False,
) -> list[Memory]:
    """Return memories, best first. `everything` adds those not live, and other threads'."""
    wanted = _wanted(workspace, kind, thread, everything)
    found, anchored = check.check_anchors(workspace, memories.everywhere(workspace, wanted))
    stale = marks.reasons(workspace, found, anchored)
    found = [memory for memory in found if memory.id in stale or not only_stale]
    return sorted(found, key=lambda m: (m.rank, m.id in stale))


def _wanted(workspace: Workspace, kind: str | None, thread: str | None, everything: bool) -> Filter:
    return Filter(
        statuses=None if everything else ["live"],
        kinds=[changes.parse_kind(kind)] if kind else None,
        seen_from=thread_named(workspace, thread) if thread or not everything else None,
    )


def list_memories(
    workspace: Workspace,
    kind: str | None,
    thread: str | None,
    everything: bool,
    limit: int | None,
    only_stale: bool = False,
) -> Listing:
    """List memories, best first. Only those listed are checked, unless the stale are wanted."""
    if only_stale:
        found = select_memories(workspace, kind, thread, everything, only_stale)
        items = memory_items(workspace, found[:limit])
        return Listing(items, len(found) - len(items))
    wanted = _wanted(workspace, kind, thread, everything)
    total = sum(memories.count(place.journal, wanted) for place in workspace.with_user())
    found = memories.foremost(workspace, wanted, limit=limit)
    ranks = {memory.id: memory.rank for memory in found}
    items = memory_items(workspace, found)
    items.sort(key=lambda item: (ranks[item["id"]], bool(item["stale"])))
    return Listing(items, total - len(items))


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
    reached = memories.select(journal, Filter(live=True, threads=[thread.id], kinds=["milestone"]))
    entries = [(memory.clock, memory_item(workspace, memory)) for memory in reached]
    for step in steps.of_thread(journal, thread.id, -1 if limit is None else limit):
        entries.append((step.event["clock"], step_item(step, names)))
    items = [item for _, item in sorted(entries, key=lambda entry: -entry[0])][:limit]
    return Listing(items, steps.count(journal, thread.id) + len(reached) - len(items))
