"""Listing and reading what is stored."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from hindmark import clock, text
from hindmark.actions import bank_shelf, conversations, opening, remember
from hindmark.capture import summarise
from hindmark.context import briefing, trace
from hindmark.errors import HindmarkError
from hindmark.memory import changes, checking, checks, memories, sessions, steps, threads
from hindmark.memory.memories import Memory
from hindmark.memory.workspace import Workspace
from hindmark.recall import memory_files, reach
from hindmark.store import index as indexes
from hindmark.store.archive import Archive

if TYPE_CHECKING:
    from hindmark.jsontext import Json


@dataclass(frozen=True)
class Listing:
    items: list[Json]
    omitted: int = 0

    def as_json(self) -> Json:
        return {"items": self.items, "omitted": self.omitted}


class UnknownId(HindmarkError):
    pass


def thread_named(workspace: Workspace, name: str | None) -> threads.Thread:
    return threads.find(workspace, name) if name else threads.current(workspace)


def memory_item(workspace: Workspace, memory: Memory) -> Json:
    return memory_items(workspace, [memory])[0]


def memory_items(workspace: Workspace, found: list[Memory]) -> list[Json]:
    """Each is checked against the worktree as it is now."""
    found = checking.checked(workspace, found)
    stale = checks.reasons(workspace, found)
    places = checking.places(workspace, found)
    owners = {owner: threads.get(workspace.journal, owner) for owner in {m.thread for m in found}}
    return [
        _memory_item(workspace, memory, owners[memory.thread])
        | {"anchors": places.get(memory.id, []), "stale": stale.get(memory.id)}
        for memory in found
    ]


def _memory_item(workspace: Workspace, memory: Memory, thread: threads.Thread | None) -> Json:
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
        "done": memory.is_done,
        "detail": memory.details.get("detail"),
        "about": memory.details.get("about", []),
        "path": memory.details.get("file"),
        "replaced_by": memory.details.get("replaced_by"),
    }


def select_memories(
    workspace: Workspace,
    kind: str | None,
    thread: str | None,
    everything: bool,
    only_stale: bool = False,
) -> list[Memory]:
    """Best first. `everything` adds what is done, replaced or forgotten, and other threads'."""
    condition, values = _wanted(workspace, kind, thread, everything)
    found = checking.checked(workspace, memories.everywhere(workspace, condition, *values))
    stale = checks.reasons(workspace, found)
    found = [memory for memory in found if memory.id in stale or not only_stale]
    return sorted(
        found, key=lambda m: (m.status != "live", m.suggested, not m.pinned, m.id in stale)
    )


def _wanted(
    workspace: Workspace, kind: str | None, thread: str | None, everything: bool
) -> tuple[str, list[object]]:
    """A condition on the `memories` table, and its values."""
    condition, values = ("1" if everything else "status = 'live'"), list[object]()
    if kind:
        condition += " AND kind = ?"
        values.append(changes.checked_kind(kind))
    if thread or not everything:
        seen, seen_values = memories.seen_from(thread_named(workspace, thread))
        return f"{condition} AND {seen}", [*values, *seen_values]
    return condition, values


def list_memories(
    workspace: Workspace,
    kind: str | None,
    thread: str | None,
    everything: bool,
    limit: int | None,
    only_stale: bool = False,
) -> Listing:
    """Only the memories that are listed are checked, unless it is the stale ones that are wanted."""
    if only_stale:
        found = select_memories(workspace, kind, thread, everything, only_stale)
        return Listing(memory_items(workspace, found[:limit]), len(found[limit:]) if limit else 0)
    condition, values = _wanted(workspace, kind, thread, everything)
    total = sum(memories.count(p.journal, condition, *values) for p in workspace.with_user())
    items = memory_items(workspace, memories.foremost(workspace, condition, *values, limit=limit))
    items.sort(
        key=lambda m: (m["status"] != "live", m["suggested"], not m["pinned"], bool(m["stale"]))
    )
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
    reached = memories.select(
        journal, f"thread = ? AND {memories.LIVE} AND kind = 'milestone'", thread.id
    )
    entries = [(memory.clock, memory_item(workspace, memory)) for memory in reached]
    for step in steps.of_thread(journal, thread.id, -1 if limit is None else limit):
        entries.append((step.event["clock"], step_item(step, names)))
    items = [item for _, item in sorted(entries, key=lambda entry: -entry[0])][:limit]
    return Listing(items, steps.count(journal, thread.id) + len(reached) - len(items))


def document_item(place: Workspace | None, document: indexes.Document) -> Json:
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
        "stale": None,
    }


def show(workspace: Workspace, prefix: str, may_cross: bool = False) -> Json:
    """The memory, step or session whose id starts so. `may_cross` allows other projects' too."""
    journal, prefix = workspace.journal, text.storable(prefix).strip()
    is_whole_prefix = bool(prefix.removeprefix(memories.PREFIX))
    found_memories = memories.starting_with(workspace, prefix) if is_whole_prefix else []
    found_sessions = sessions.starting_with(journal, prefix) if is_whole_prefix else []
    found_steps = steps.starting_with(journal, prefix) if prefix.startswith(steps.PREFIX) else []
    candidates = [m.id for m in found_memories] + [s.id for s in found_sessions]
    candidates += [step.id for step in found_steps]
    if not candidates and is_whole_prefix and (item := _show_indexed(workspace, prefix, may_cross)):
        return item
    if not candidates:
        raise UnknownId(
            f"no memory, step, session or commit has the id {prefix!r}",
            "`hindmark search`, `hindmark list --all` and `hindmark log` show ids",
        )
    if len(candidates) > 1 and prefix not in candidates:
        raise remember.ambiguous(prefix, candidates)
    if found_memories:
        return memory_item(workspace, found_memories[0])
    if found_steps:
        return step_item(found_steps[0], threads.names(journal))
    session = min((session.id for session in found_sessions), key=len)
    return _session_item(workspace, session, workspace.project.name)


def _show_indexed(workspace: Workspace, prefix: str, may_cross: bool) -> Json | None:
    """What `search` finds but this journal lacks: a file, or something of another project."""
    here = workspace.project.id

    def look_up(index: indexes.Index) -> Json | None:
        memory_files.refresh(index, workspace)
        bank_shelf.refresh(index, workspace)
        found = [
            (document, other)
            for document in index.documents(
                "name >= ? AND name < ? AND kind != 'skill'", prefix, prefix + "~"
            )
            for other in [reach.neighbour(index, document.project) if may_cross else None]
            if other or document.project == here
        ]
        if len(found) > 1:
            raise remember.ambiguous(prefix, [document.name for document, _ in found])
        for document, other in found:
            if document.version:
                place = workspace if document.project == here else None
                return document_item(place, document) | {"text": "\n".join(index.texts(document))}
            if other and other.id != here and other.is_there:
                with opening.workspace_of(other.project) as there:
                    return show(there, document.name)
            if document.kind == "session":
                return _session_item(None, document.name, (other or workspace.project).name)
        return None

    return indexes.using(look_up)


def _session_item(workspace: Workspace | None, session: str, project: str) -> Json:
    from hindmark.capture import notes

    journal = workspace.journal if workspace else None
    own = steps.of_session(journal, session) if journal else []
    names = threads.names(journal) if journal else {}
    with Archive() as archive:
        conversation = conversations.read(journal, archive, session)
    entries = conversation.entries
    return {
        "id": session,
        "kind": "session",
        "text": next((entry.text for entry in entries if entry.role == "user"), ""),
        "project": project,
        "thread": names.get(own[-1].thread) if own else conversation.branch,
        "thread_id": own[-1].thread if own else None,
        "time": clock.stamp(entries[-1].time) if entries else None,
        "steps": len(own),
        "turns": _turns(entries),
        "notes": asdict(notes.of(own)),
    }


def _turns(entries: list[conversations.Entry]) -> list[Json]:
    """Each prompt, its answer, and `between` them what else was said and done."""
    turns: list[Json] = []
    for entry in entries:
        if entry.role == "user" or not turns:
            prompt = entry.text if entry.role == "user" else ""
            turns.append({"time": clock.stamp(entry.time), "prompt": prompt, "between": []})
        if entry.role != "user":
            turns[-1]["between"].append({"role": entry.role, "text": entry.text})
    for turn in turns:
        said = [n for n, entry in enumerate(turn["between"]) if entry["role"] == "assistant"]
        turn["answer"] = turn["between"].pop(said[-1])["text"] if said else ""
    return turns


def brief(workspace: Workspace, depth: int | None, thread_name: str | None) -> briefing.Briefing:
    """What a fresh session on the thread would be told, at depth 0 to 2."""
    thread = thread_named(workspace, thread_name)
    summarise.catch_up(workspace.journal)
    depth = workspace.settings["briefing.depth"] if depth is None else depth
    # Of the memories in the three lines, only todos carry a stale mark.
    checking.checked(workspace, checking.suspects(workspace, "" if depth else "todo"))
    is_here = thread.id == threads.current(workspace).id
    return briefing.compose(workspace, thread, depth, is_here=is_here)


def brief_item(
    workspace: Workspace,
    thread: threads.Thread,
    depth: int | None,
    is_here: bool,
    opening: str = "",
) -> Json:
    """At depth 3, with the whole trace."""
    summarise.catch_up(workspace.journal)
    checking.checked(workspace, checking.suspects(workspace))
    depth = workspace.settings["briefing.depth"] if depth is None else depth
    brief = briefing.compose(workspace, thread, min(depth, 2), is_here=is_here, opening=opening)
    if depth == 3:
        whole = reversed(steps.of_thread(workspace.journal, thread.id))
        brief.message.lines += ["", *map(trace.line, whole)]
    return {
        "thread": thread.name,
        "thread_id": thread.id,
        "depth": depth,
        "lines": brief.three_lines,
        "text": brief.message.framed(),
    }
