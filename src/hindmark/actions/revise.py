"""Editing a memory. The page, the command line and MCP all come through here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from hindmark.actions import remember
from hindmark.anchors import attach, marks
from hindmark.bank import upkeep, write_through
from hindmark.code.anchor import Anchor
from hindmark.errors import HindmarkError
from hindmark.guards.rules import switches
from hindmark.jsontext import Json, as_text
from hindmark.memory import changes, memories, relations, threads
from hindmark.memory.changes import Statement
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace

_WORDING = {"text", "why", "kind"}  # what a line of the lessons file holds
_BOOKKEEPING = {"scope", "pinned", "done"}  # changing these does not say that it still holds
_CARRIED = ("detail", "about", "done", "check", "when", "standing", "confirmed")


@dataclass(frozen=True)
class Edit:
    """The fields that a person has changed. None leaves one as it is."""

    text: str | None = None
    why: str | None = None
    kind: str | None = None
    scope: str | None = None
    about: Sequence[str] | None = None
    pinned: bool | None = None
    planned: bool | None = None  # of a milestone


def revise(workspace: Workspace, memory_id: str, edit: Edit) -> Memory:
    """Change exactly the given fields, or raise with nothing changed.

    That also confirms the memory, unless only its scope, pin or tick changes. It keeps its id,
    unless it moves to another store or thread.
    """
    memory = remember.find(workspace, memory_id)
    changes.require_live(memory)
    changed = _changed(workspace, memory, edit)
    _require_editable(workspace, memory, changed)
    confirms = memory.suggested or not changed or bool(changed.keys() - _BOOKKEEPING)
    scope = changed.get("scope", memory.scope)
    if ("about" in changed or memory.scope == "user") and attach.is_on(workspace, scope):
        changed |= changes.anchor_fields(_anchors(workspace, memory, changed))
    thread = branch_for(workspace, memory)
    moves = (scope == "user") != (memory.scope == "user") or (
        edit.scope is not None and scope == "branch" and thread.id != memory.thread
    )
    if memory.details.get("file") and changed.keys() & _WORDING:
        write_through.keep_wording(workspace, memory, memory.kind, memory.text, memory.why)
        changed = {name: getattr(memory, name) for name in _WORDING} | changed  # as it is published
    was_goal, touched = remember.is_live_goal(memory), [memory.id]
    if moves:
        memory = _move(workspace, memory, changed, thread)
    elif changed:
        memory = changes.change(workspace, memory, changed)
    memory = (remember.confirm if confirms else remember.prepared)(workspace, memory)
    if moves or not was_goal:
        remember.keep_one_goal(workspace, memory)
    with workspace.journal.transaction():
        wanted = Filter(ids=[*touched, memory.id])
        write_through.enqueue(workspace, memories.everywhere(workspace, wanted))
    upkeep.write(workspace)
    return remember.find(workspace, memory.id)


def branch_for(workspace: Workspace, memory: Memory) -> Thread:
    """Return the thread that `branch` scope means for a memory: its own while that is open."""
    current = threads.current(workspace)
    source = _former_self(workspace, memory) if memory.scope == "user" else memory
    own = threads.get(workspace.journal, source.thread) if source else None
    is_here = own and own.id in relations.linked(workspace.journal, current.id)
    return own if own and (is_here or own.state == "open") else current


def _changed(workspace: Workspace, memory: Memory, edit: Edit) -> Json:
    """Return the stored fields to which an edit gives another value."""
    kind, known = edit.kind or memory.kind, attach.about_of(memory)
    about = [
        name if name in known else remember.anchor_name(workspace, name, workspace.project.root)
        for name in edit.about or ()
    ]
    words = memory.text if edit.text is None else edit.text
    vetted = changes.fields_of(
        Statement(words, edit.kind, edit.why, edit.scope, about, pinned=bool(edit.pinned))
    )
    now = {name: getattr(memory, name) for name in ("text", "why", "kind", "scope", "pinned")}
    now["about"] = known
    wanted = {name: vetted.get(name) for name in now if getattr(edit, name) is not None}
    if kind.lower() != "milestone":
        if edit.planned:
            raise HindmarkError(f"only a milestone can be planned, and this is a {kind}")
        wanted["done"] = False  # anything else that is done is put away
    elif edit.planned is not None or memory.kind != "milestone":
        wanted["done"] = not edit.planned
    now["done"] = memory.is_done
    return {name: value for name, value in wanted.items() if (value or None) != (now[name] or None)}


def is_editable(workspace: Workspace, memory: Memory) -> bool:
    """Return whether a memory's words can be changed here, and not only in its file."""
    is_writable = workspace.settings["bank.write_lessons"] and not memory.details.get(
        "in_file_only"
    )
    return bool(is_writable or not memory.details.get("file"))


def _require_editable(workspace: Workspace, memory: Memory, changed: Json) -> None:
    if memory.details.get("in_file_only"):
        needs_file = bool(changed.keys() - {"pinned"})
    else:
        needs_file = bool(changed.keys() & _WORDING) or changed.get("scope") == "user"
    if needs_file and not is_editable(workspace, memory):
        path = memory.details["file"]
        raise HindmarkError(f"{memory.short_id} is read from {path}", "edit that file instead")


def _anchors(workspace: Workspace, memory: Memory, changed: Json) -> list[Anchor] | None:
    """Return the anchors for a new `about`, or for a memory that comes from `user` scope.

    What it named here before stays anchored as it was. None leaves them for catch-up to find.
    """
    source = _former_self(workspace, memory) if memory.scope == "user" else memory
    root, known = workspace.project.root, attach.about_of(memory)
    before, after = attach.about_of(source) if source else [], changed.get("about", known) or []
    for problem in attach.named(root, [name for name in after if name not in known])[1]:
        raise problem
    anchors = marks.anchors_of(workspace.journal, [source]).get(source.id, []) if source else []
    if set(before) - set(after):  # confirming finds again those that its words mention
        anchors = [one for one in anchors if any(_names(name, one) for name in after)]
    added, _ = attach.named(root, [name for name in after if name not in before])
    return attach.joined(added, anchors) or ([] if "about" in changed else None)


def _names(name: str, anchor: Anchor) -> bool:
    path, _, symbol = name.partition("::")
    return path == anchor.path and (anchor.symbol or "").endswith(symbol)


def _former_self(workspace: Workspace, memory: Memory) -> Memory | None:
    """Return the memory of this project that became a `user` one, while it stands for it."""
    former = memories.get(workspace.journal, as_text(memory.details.get("moved_from")))
    is_same = former and former.status == "replaced" and former.details["replaced_by"] == memory.id
    return former if is_same else None


def _move(workspace: Workspace, memory: Memory, changed: Json, thread: Thread) -> Memory:
    """Replace a memory by one in another store or thread, with all its fields and its switch."""
    fields = {name: getattr(memory, name) for name in ("kind", "text", "why", "scope", "pinned")}
    fields |= {name: memory.details.get(name) for name in _CARRIED}
    anchors = marks.anchors_of(workspace.journal, [memory]).get(memory.id)
    fields |= changes.anchor_fields(None if changed.get("scope") == "user" else anchors) | changed
    old_home = changes.home_of(workspace, memory.scope)
    switch = switches.of(old_home.project).get(memory.id) if fields["check"] else None
    former = _former_self(workspace, memory) if memory.scope == "user" else None
    if (
        former
        and not former.suggested
        and (fields["scope"] != "branch" or former.thread == thread.id)
    ):
        # It comes home, to its own id, history and quotes.
        moved = changes.change(workspace, former, fields | {"replaced_by": None})
    else:
        fields["moved_from"] = memory.id if fields["scope"] == "user" else None
        moved = changes.add(workspace, thread, {k: v for k, v in fields.items() if v})
        if moved.scope != "user":  # whose store other projects read
            moved = changes.copy_evidence(workspace, former or memory, moved)
    if fields["check"]:
        switches.change(changes.home_of(workspace, moved.scope).project, {moved.id: switch})
    changes.replace(workspace, memory, moved)
    return moved
