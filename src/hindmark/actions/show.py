"""One thing by its id: a memory, a step, a session or an indexed file."""

from __future__ import annotations

from dataclasses import asdict

from hindmark import clock, text
from hindmark.actions import remember
from hindmark.actions.items import document_item, memory_item, step_item
from hindmark.capture import notes
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.learning import digest
from hindmark.memory import memories, sessions, steps, threads
from hindmark.memory.workspace import Workspace
from hindmark.search import memory_files, visibility
from hindmark.store import index as indexes
from hindmark.store.archive import Archive
from hindmark.upkeep import bank_index, conversations, opening


class UnknownId(HindmarkError):
    pass


def show(workspace: Workspace, prefix: str, may_cross: bool = False) -> Json:
    """The memory, step or session whose id starts so. `may_cross` allows other projects' too."""
    journal, prefix = workspace.journal, text.storable(prefix).strip()
    is_specific = bool(prefix.removeprefix(memories.PREFIX))
    found_memories = memories.starting_with(workspace, prefix) if is_specific else []
    found_sessions = sessions.starting_with(journal, prefix) if is_specific else []
    found_steps = steps.starting_with(journal, prefix) if prefix.startswith(steps.PREFIX) else []
    candidates = [m.id for m in found_memories] + [s.id for s in found_sessions]
    candidates += [step.id for step in found_steps]
    if not candidates and is_specific and (item := _show_indexed(workspace, prefix, may_cross)):
        return item
    if not candidates:
        raise UnknownId(
            f"no memory, step, session or commit has the id {prefix!r}",
            "`hindmark search`, `hindmark list --all` and `hindmark log` show ids",
        )
    if len(candidates) > 1 and prefix not in candidates:
        raise remember.ambiguous(prefix, candidates)
    if found_memories:
        return _with_context(workspace, memory_item(workspace, found_memories[0]))
    if found_steps:
        return step_item(found_steps[0], threads.names(journal))
    session = min((session.id for session in found_sessions), key=len)
    return _session_item(workspace, session, workspace.project.id, workspace.project.name)


def _with_context(workspace: Workspace, item: Json) -> Json:
    """Add to a memory's item the words around its first quote, while the session is still kept."""
    if evidence := next(iter(item["evidence"]), None):
        with Archive() as archive:
            said = digest.of_session(workspace, archive, evidence["session"])
        item["context"] = [
            {"speaker": one.speaker, "text": one.text}
            for one in digest.around(said, evidence["quote"])
        ]
    return item


def _show_indexed(workspace: Workspace, prefix: str, may_cross: bool) -> Json | None:
    """What `search` finds but this journal lacks: a file, or something of another project."""
    here = workspace.project.id

    def look_up(index: indexes.Index) -> Json | None:
        memory_files.refresh(index, workspace)
        bank_index.refresh(index, workspace)
        found = []
        for document in index.starting_with(prefix):
            other = visibility.neighbour(index, document.project) if may_cross else None
            if other or document.project == here:
                found.append((document, other))
        if len({document.name for document, _ in found}) > 1:
            raise remember.ambiguous(prefix, [document.name for document, _ in found])
        for document, other in found:
            if document.version:  # only a file has one
                place = workspace if document.project == here else None
                return document_item(place, document) | {"text": "\n".join(index.texts(document))}
            if other and other.id != here and other.is_there:
                with opening.workspace_of(other.project) as there:
                    return show(there, document.name)
            if document.kind == "session":
                name = (other or workspace.project).name
                return _session_item(None, document.name, document.project, name)
        return None

    return indexes.using(look_up)


def _session_item(workspace: Workspace | None, session: str, project_id: str, project: str) -> Json:
    journal = workspace.journal if workspace else None
    own = steps.of_session(journal, session) if journal else []
    names = threads.names(journal) if journal else {}
    with Archive() as archive:
        conversation = conversations.read(journal, archive, project_id, session)
    entries = conversation.entries
    turns = conversations.by_turn(entries)
    return {
        "id": session,
        "kind": "session",
        "text": next((entry.text for entry in entries if entry.role == "user"), ""),
        "project": project,
        "thread": names.get(own[-1].thread) if own else conversation.branch,
        "thread_id": own[-1].thread if own else None,
        "time": clock.stamp(entries[-1].time) if entries else None,
        "steps": len(own),
        "turn_count": len(turns),
        "turns": [_turn(number, turn) for number, turn in enumerate(turns, 1)],
        "notes": asdict(notes.from_steps(own)),
    }


def _turn(number: int, entries: list[conversations.Entry]) -> Json:
    """Return a prompt, its answer, and `between` them what else was said and done."""
    between = [
        {"role": entry.role, "text": entry.text} for entry in entries if entry.role != "user"
    ]
    replies = [place for place, entry in enumerate(between) if entry["role"] == "assistant"]
    return {
        "number": number,
        "time": clock.stamp(entries[0].time),
        "prompt": entries[0].text if entries[0].role == "user" else "",
        "between": between,
        "answer": between.pop(replies[-1])["text"] if replies else "",
    }
