"""Writing memories. Every change is a new event."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from hindmark import clock, ids, jsontext, text
from hindmark.code.anchor import Anchor
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory import fold, kinds, memories, steps
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.store import events

MAX_STATEMENT, MAX_CHARACTERS, _MAX_PATH = 100_000, 10_000, 1_000
MAX_ABOUT = 50
_MAX_WHEN, _MAX_PHRASE = 10, 300
_MAX_BYTES = events.MAX_BYTES - 100_000  # the rest is for the event's other fields
_REVIVED = {"forgotten": False, "replaced_by": None}


@dataclass
class Statement:
    text: str
    kind: str | None = None  # None is a note
    why: str | None = None
    scope: str | None = None  # None takes the kind's default
    about: Sequence[str] = field(default_factory=list)
    pinned: bool = False
    detail: str | None = None
    planned: bool = False  # of a milestone: not reached yet
    check: Json | None = None  # of a rule, as `guards.rules.checks` has vetted it
    when: Sequence[str] = field(default_factory=list)  # requests at which it should come to mind


def redacted_text(words: str, what: str, limit: int = MAX_CHARACTERS) -> str:
    """Return a person's or agent's text, redacted and trimmed. Raise if it is too long."""
    if len(words) > limit:
        raise HindmarkError(
            f"the {what} has {len(words):,} characters, and the limit is {limit:,}",
            "keep the point, and name a file that holds the rest",
        )
    return redact.redact(words.replace("\r\n", "\n")).strip()


def _one_of(value: str, allowed: Sequence[str], what: str) -> str:
    if value.lower() not in allowed:
        raise HindmarkError(f"there is no {what} {value!r}", f"use one of: {', '.join(allowed)}")
    return value.lower()


def parse_kind(kind: str) -> str:
    return _one_of(kind, kinds.NAMES, "kind")


def fields_of(statement: Statement) -> Json:
    """Return a statement's redacted fields as they are stored. Raise if it is not fit for that."""
    kind = parse_kind(statement.kind or kinds.DEFAULT)
    words = redacted_text(statement.text, "memory", MAX_STATEMENT)
    if not text.one_line(words.replace(redact.MARK, "")):
        cause = "is all secret or private" if words else "is empty"
        cut = "".join(redact.describe_cuts(statement.text))
        raise HindmarkError(f"the memory {cause}, so nothing was stored", cut)
    if len(statement.about) > MAX_ABOUT:
        raise HindmarkError(f"a memory can be about at most {MAX_ABOUT} files or symbols")
    if len(statement.when) > _MAX_WHEN:
        raise HindmarkError(f"a memory can have at most {_MAX_WHEN} phrases in `when`")
    situations = (
        redacted_text(phrase, "phrase in `when`", _MAX_PHRASE) for phrase in statement.when
    )
    fields = {
        "kind": kind,
        "text": words,
        "scope": _one_of(statement.scope or kinds.get(kind).scope, memories.SCOPES, "scope"),
        "why": redacted_text(statement.why or "", "reason"),
        "detail": redacted_text(statement.detail or "", "detail"),
        "about": [redacted_text(path, "path", _MAX_PATH) for path in statement.about],
        "when": list(filter(None, situations)),
        "pinned": statement.pinned,
        "check": statement.check,
        "done": kind == "milestone" and not statement.planned,
    }
    return _within_limit({name: value for name, value in fields.items() if value})


def _within_limit(fields: Json) -> Json:
    if (size := len(jsontext.dumps(fields).encode())) > _MAX_BYTES:
        raise HindmarkError(f"the memory takes {size:,} bytes, and the limit is {_MAX_BYTES:,}")
    return fields


def anchor_fields(anchors: list[Anchor] | None) -> Json:
    """Return the fields that store a memory's anchors. None leaves them for catch-up to find."""
    return {} if anchors is None else {"anchors": [asdict(anchor) for anchor in anchors]}


def home_of(workspace: Workspace, scope: str) -> Workspace:
    return workspace.user() if scope == "user" else workspace


def remember(workspace: Workspace, thread: Thread, statement: Statement) -> tuple[Memory, bool]:
    """Store a statement without anchors. Return its memory, and whether that is new."""
    return store(workspace, thread, fields_of(statement))


def store(
    workspace: Workspace, thread: Thread, fields: Json, anchors: list[Anchor] | None = None
) -> tuple[Memory, bool]:
    """Store what `fields_of` gave. Return the memory, and whether it is new.

    A memory that is said again only takes on what was added.
    """
    fields = _within_limit(fields | anchor_fields(anchors))
    home = home_of(workspace, fields["scope"])
    with home.journal.transaction():
        twin = twin_of(workspace, thread, fields)
        if twin:
            return _restate(workspace, twin, fields), False
        return add(workspace, thread, fields), True


def add(workspace: Workspace, thread: Thread, fields: Json) -> Memory:
    """Store vetted fields as a new memory, even if another says the same."""
    home = home_of(workspace, fields["scope"])
    with home.journal.transaction():
        memory_id = _unused_id(home)
        event = home.event("memory", memory_id, thread.id if home is workspace else None, fields)
        if fields["kind"] == "milestone":
            event["parents"] = steps.thread_head(home.journal, thread.id)
        home.store(event)
        return _stored(home, memory_id)


def copy_evidence(workspace: Workspace, source: Memory, target: Memory) -> Memory:
    """Give a memory another's quotes, each as private as it was and tied to the same step."""
    quotes = {one.session: one for one in source.evidence}
    with workspace.journal.transaction():
        for event in workspace.journal.about(source.id, [events.TRACE]):
            if event["origin"] == "mined" and (one := quotes.pop(event["session"] or "", None)):
                is_first = one == source.learned
                name = "learned" if is_first else memories.EVIDENCE + ids.digest(one.session)
                copy = workspace.event(
                    "memory.change", target.id, target.thread, {name: asdict(one)}
                )
                copy.update(
                    {"origin": "mined", "session": one.session, "parents": event["parents"]}
                )
                workspace.store(copy, events.TRACE)
    return _stored(workspace, target.id)


def twin_of(workspace: Workspace, thread: Thread, fields: Json) -> Memory | None:
    """Return the memory that storing these fields would only say again."""
    same = Filter(
        fingerprints=[fold.fingerprint(fields["text"])], kinds=[fields["kind"]], seen_from=thread
    )
    twins = memories.select(home_of(workspace, fields["scope"]).journal, same)
    return min(twins, key=lambda twin: twin.status != "live", default=None)


def _restate(workspace: Workspace, twin: Memory, fields: Json) -> Memory:
    if twin.suggested:
        twin = confirm(workspace, twin)
    known = {"why": twin.why, "pinned": twin.pinned, **twin.details}
    added: Json = {
        name: fields[name]
        for name in ("why", "pinned", "detail", "about", "when", "done", "check")
        if name in fields and fields[name] != known.get(name)
    }
    if "about" in added and "anchors" in fields:
        added["anchors"] = fields["anchors"]
    if twin.scope == "branch" and fields["scope"] == "project":
        added["scope"] = "project"
    if twin.status != "live":
        added |= _REVIVED | {"done": fields.get("done", False)}
    return change(workspace, twin, added) if added else twin


def _unused_id(home: Workspace) -> str:
    """Return an id whose short form is not yet taken, so that the short form always works here."""
    while True:
        memory_id = memories.PREFIX + ids.random_id()
        if not memories.starting_with(home, ids.short(memory_id)):
            return memory_id


def _stored(home: Workspace, memory_id: str) -> Memory:
    memory = memories.get(home.journal, memory_id)
    assert memory
    return memory


def change(
    workspace: Workspace, memory: Memory, fields: Json, kind: str = "memory.change"
) -> Memory:
    home = home_of(workspace, memory.scope)
    if fields.get("about", []) is None:  # a pull would skip the event
        fields = fields | {"about": []}
    is_private = memory.suggested and fields.get("suggested", True)
    with home.journal.transaction():
        event = home.event(kind, memory.id, memory.thread, fields)
        last = home.journal.about(memory.id)[-1]
        event["parents"] = [last["id"]]
        # The journal's clock ignores one that is over a year ahead, but this must still win.
        event["clock"] = max(event["clock"], min(last["clock"] + 1, events.MAX_CLOCK - 1))
        home.store(event, events.TRACE if is_private else events.MEMORY)
        return _stored(home, memory.id)


def confirm(workspace: Workspace, memory: Memory, anchors: list[Anchor] | None = None) -> Memory:
    require_live(memory)
    fields: Json = {"confirmed": clock.stamp(clock.now())} | anchor_fields(anchors)
    if not memory.suggested:
        return change(workspace, memory, fields)
    # A suggestion's own event is private, so its confirmation must stand alone.
    fields |= {"kind": memory.kind, "text": memory.text, "why": memory.why, "scope": memory.scope}
    fields |= {"about": memory.details.get("about", []), "suggested": False}
    fields |= {
        name: memory.details[name]
        for name in ("when", "standing", "check")
        if name in memory.details
    }
    return change(workspace, memory, fields, "memory")


def is_publishable(workspace: Workspace, memory: Memory, field: str) -> bool:
    """Return whether an event that may be published sets one of a memory's fields."""
    history = home_of(workspace, memory.scope).journal.about(memory.id, [events.MEMORY])
    return any(field in event["data"] for event in history)


def note_written(workspace: Workspace, memory: Memory, path: str) -> Memory:
    """Record, for this clone alone, that an instruction file says the memory."""
    home = home_of(workspace, memory.scope)
    with home.journal.transaction():
        event = home.event("memory.change", memory.id, memory.thread, {"written_to": path})
        home.store(event | {"session": None}, events.TRACE)
        return _stored(home, memory.id)


def finish(workspace: Workspace, memory: Memory) -> Memory:
    if not kinds.get(memory.kind).can_be_done:
        raise HindmarkError(
            f"{memory.short_id} is a {memory.kind}; only a todo, goal or milestone can be done",
            f"to drop it, run `hindmark forget {memory.short_id}`",
        )
    if memory.is_done:
        return memory
    require_live(memory)
    return change(workspace, memory, {"done": True})


def forget(workspace: Workspace, memory: Memory) -> Memory:
    return (
        memory if memory.status == "forgotten" else change(workspace, memory, {"forgotten": True})
    )


def restore(workspace: Workspace, memory: Memory) -> Memory:
    """Undo the last thing that took the memory out of sight."""
    undo: dict[str, Json] = {
        "forgotten": {"forgotten": False},
        "replaced": {"replaced_by": None},
        "done": {"done": False},
    }
    return change(workspace, memory, undo[memory.status]) if memory.status in undo else memory


def pin(workspace: Workspace, memory: Memory, pinned: bool = True) -> Memory:
    if memory.suggested and pinned:
        memory = confirm(workspace, memory)
    return memory if memory.pinned == pinned else change(workspace, memory, {"pinned": pinned})


def unpin(workspace: Workspace, memory: Memory) -> Memory:
    return pin(workspace, memory, False)


def replace(workspace: Workspace, old: Memory, new: Memory) -> None:
    if old.id != new.id:
        change(workspace, old, {"replaced_by": new.id})


def require_live(memory: Memory) -> None:
    if memory.status != "live":
        raise HindmarkError(
            f"{memory.short_id} is {memory.status}",
            f"run `hindmark restore {memory.short_id}` first",
        )
