"""Finding all that a purge of a text, a memory, a step or a snapshot must take."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field

from hindmark import ids, paths, text
from hindmark.actions import remember
from hindmark.clients import replay
from hindmark.errors import HindmarkError
from hindmark.git.process import GitError, NoAnswer
from hindmark.jsontext import as_text
from hindmark.memory import arrivals, memories, readings, sessions, steps
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.workspace import Workspace
from hindmark.purge import places
from hindmark.purge.needles import wordings
from hindmark.store import database, events, ledger, mirror, snapshots
from hindmark.store.archive import Archive, Cursor
from hindmark.store.events import Event
from hindmark.store.journal import Journal
from hindmark.store.needle import Needle

_SHORTEST = 4
# These hold Hindmark's own words, such as "note" and "branch".
_STRUCTURE = frozenset("kind scope step action type state evidence".split())


@dataclass
class Deletions:
    """What goes from one journal."""

    subjects: set[str] = field(default_factory=set)
    events: set[str] = field(default_factory=set)
    fetched: set[str] = field(default_factory=set)  # those of their events that the remote has
    masked: list[Event] = field(default_factory=list)  # these come back, less the text


@dataclass
class Findings:
    needles: list[Needle] = field(default_factory=list)  # for the logs, which no marker names
    by_store: dict[str, Deletions] = field(default_factory=dict)
    sources: set[str] = field(default_factory=set)
    snapshots: set[str] = field(default_factory=set)
    transcripts: list[str] = field(default_factory=list)
    messages: int = 0
    memories: list[Memory] = field(default_factory=list)  # that go, as far as they are let in

    def deletions_in(self, place: Workspace) -> Deletions:
        return self.by_store.setdefault(place.project.store, Deletions())

    def counts(self) -> dict[str, int]:
        every = self.by_store.values()
        named = [name for deletions in every for name in deletions.events]
        taken = sum(name.startswith(steps.PREFIX) for name in named)
        return {
            "memories": sum(len(deletions.subjects) for deletions in every),
            "steps": taken,
            "messages": self.messages,
            "snapshots": len(self.snapshots),
            "others": len(named) - taken,
        }


def parse_needle(words: str) -> Needle:
    wording = text.storable(words).strip()
    if len(wording) < _SHORTEST:
        raise HindmarkError(
            f"the text to purge must have at least {_SHORTEST} characters",
            "a shorter one would match nearly everything",
        )
    return Needle(wording)


def matching(workspace: Workspace, needle: Needle) -> Findings:
    found = Findings([needle])
    for place in workspace.with_user():
        deletions = found.deletions_in(place)
        there = _on_remote(place, needle) if place is workspace else []
        deletions.fetched = {event["id"] for event in there}
        for event, is_let_in in _holding(place.journal, needle) + [(e, False) for e in there]:
            if event["kind"].startswith("memory") and event["subject"]:
                if _only_quotes(place.journal, event):
                    deletions.events.add(event["id"])
                else:
                    deletions.subjects.add(event["subject"])
                continue
            deletions.events.add(event["id"])
            # Without these, a thread would lose its memories, or a commit its thread.
            if is_let_in and event["subject"] and event["kind"] != "handoff":
                deletions.masked.append(event)
        _add_derived(place.journal, deletions)
    _add_conversations(workspace, needle, found)
    _add_snapshots(workspace, needle, found)
    return _with_memories(workspace, found)


def _only_quotes(journal: Journal, event: Event) -> bool:
    """Return whether an event is learning's evidence for a memory that stands without it."""
    memory = memories.get(journal, as_text(event["subject"]))
    is_confirmed = bool(event["data"].get("learned") and memory and not memory.suggested)
    return event["origin"] == "mined" and (event["kind"] == "memory.change" or is_confirmed)


def _with_memories(workspace: Workspace, found: Findings) -> Findings:
    named = [name for deletions in found.by_store.values() for name in deletions.subjects]
    found.memories = memories.everywhere(workspace, Filter(ids=named))
    return found


def by_id(workspace: Workspace, prefix: str) -> tuple[str, Findings] | None:
    """Return the name of the memory, step or snapshot with an id, and what goes with it, if any."""
    prefix = text.storable(prefix).strip()
    if not prefix or prefix[1:] == "-":  # `m-` alone would be the start of every memory's id
        return None
    journal = workspace.journal
    known = {memory.id: "memory" for memory in memories.starting_with(workspace, prefix)}
    if prefix.startswith(steps.PREFIX):
        known |= {step.id: "step" for step in steps.starting_with(journal, prefix)}
    if prefix.startswith(snapshots.PREFIX):
        shelf = snapshots.Shelf(workspace.project)
        known |= {one.id: "snapshot" for one in shelf if one.id.startswith(prefix)}
    for arrival in arrivals.held_starting_with(journal, prefix):
        is_memory = arrival.event["kind"] == "memory"
        name = as_text(arrival.event["subject"]) if is_memory else arrival.event["id"]
        known[name] = "memory" if is_memory else "record"
    rivals = [session.id for session in sessions.starting_with(journal, prefix)] if known else []
    if len(known) + len(rivals) > 1:
        raise remember.ambiguous(prefix, [*known, *rivals])
    for name, kind in known.items():
        finder = {"memory": _of_memory, "snapshot": _of_snapshot}.get(kind, _of_event)
        return f"{kind} {ids.short(name)}", _with_memories(workspace, finder(workspace, name))
    return None


def _of_memory(workspace: Workspace, memory_id: str) -> Findings:
    """Find a memory and what quotes it whole, such as the call that stored it."""
    stores = workspace.with_user()
    home = next((place for place in stores if memories.get(place.journal, memory_id)), workspace)
    needles = wordings(home.journal, memory_id)
    found = Findings(needles)
    found.deletions_in(home).subjects.add(memory_id)
    deletions = found.deletions_in(workspace)
    for needle in needles:
        quoting = (event for event, _ in _holding(workspace.journal, needle, is_exact=True))
        deletions.events |= {
            event["id"] for event in quoting if event["kind"] in ("step", "handoff")
        }
        _add_conversations(workspace, needle, found, is_exact=True)
        _add_snapshots(workspace, needle, found, is_exact=True)
    _add_derived(workspace.journal, deletions)
    return found


def _of_event(workspace: Workspace, event_id: str) -> Findings:
    """Find an event, what was mined from it, and its full text in the archive."""
    found = Findings()
    deletions = found.deletions_in(workspace)
    deletions.events.add(event_id)
    _add_derived(workspace.journal, deletions)
    event = workspace.journal.event(event_id)
    if event and event["session"]:
        session, wording = event["session"], as_text(event["data"].get("text"))
        with Archive() as archive:
            for message in archive.conversation(session):
                if _is_cut_from(wording, message.text):
                    found.sources.add(message.source)
                    found.messages += 1
            found.transcripts = places.transcripts_of(archive, session)
    return found


def _is_cut_from(wording: str, message: str) -> bool:
    """Return whether a step's text is a message's words on one line, as far as any ellipsis."""
    opening, whole = "".join(wording.partition("…")[0].split()), "".join(message.split())
    return bool(opening) and (whole.startswith(opening) if "…" in wording else whole == opening)


def _of_snapshot(workspace: Workspace, snapshot_id: str) -> Findings:
    """Find a snapshot and the contents that no other snapshot has."""
    shelf = list(snapshots.Shelf(workspace.project))
    own = {f.content for one in shelf if one.id == snapshot_id for f in one.files.values()}
    shared = {f.content for one in shelf if one.id != snapshot_id for f in one.files.values()}
    return Findings(snapshots={snapshot_id, *(own - shared)})


def _holding(journal: Journal, needle: Needle, is_exact: bool = False) -> list[tuple[Event, bool]]:
    """Each event with the text, and whether it has been let in."""
    return [pair for pair in journal.contents() if _says(pair[0], needle, is_exact)]


def _on_remote(workspace: Workspace, needle: Needle) -> list[Event]:
    """Return the events with the text that the remote had at the last fetch."""
    # The remote may have what was redacted or dropped on the way in.
    project, journal, found = workspace.project, workspace.journal, []
    if not os.path.isdir(mirror.folder_of(project)):
        return []
    try:
        with mirror.lock(project, database.TIMEOUT):
            copy = mirror.Mirror(project)
            for tip in filter(None, map(copy.tips().get, ledger.REFS)):
                for _, segment in copy.read(copy.listing(tip)):
                    found += _in_segment(segment or b"", needle)
    except NoAnswer:
        raise
    except (mirror.Unreadable, GitError):  # the next fetch replaces a damaged mirror
        pass
    return [event for event in found if not journal.is_purged(event["id"], event["subject"])]


def _in_segment(segment: bytes, needle: Needle) -> list[Event]:
    if not needle.is_in_bytes(segment):
        return []
    decoded = map(events.decode, segment.decode(errors="replace").split("\n"))
    return [e for e in decoded if e and e["kind"] != "purge" and _says(e, needle)]


def _says(event: Event, needle: Needle, is_exact: bool = False) -> bool:
    return needle.is_in([v for k, v in event["data"].items() if k not in _STRUCTURE], is_exact)


def is_held_by(journal: Journal, needle: Needle) -> bool:
    return bool(_holding(journal, needle))


def _add_derived(journal: Journal, deletions: Deletions) -> None:
    """Add what was mined from the steps that go: more steps, suggestions, and quotes."""
    if not deletions.events:
        return
    for step in steps.mined(journal):
        if step.data.get("mined") in deletions.events:
            deletions.events.add(step.id)
    going = (step for name in deletions.events for step in steps.starting_with(journal, name))
    for session in {step.event["session"] or "" for step in going}:
        deletions.events.update(readings.event_ids(journal, session))  # they may reword the step
    for memory in memories.select(journal, Filter()):
        for event in journal.about(memory.id) if memory.suggested or memory.evidence else ():
            if event["origin"] != "mined" or deletions.events.isdisjoint(event["parents"]):
                continue
            if event["kind"] == "memory" and memory.suggested:
                deletions.subjects.add(memory.id)
            elif event["kind"] == "memory.change" or event["data"].get("learned"):
                deletions.events.add(event["id"])  # it quotes the step


def _add_conversations(
    workspace: Workspace, needle: Needle, found: Findings, is_exact: bool = False
) -> None:
    project = workspace.project
    with Archive() as archive:
        own = archive.ids_of(project)
        for source, holder, wording in archive.texts():
            if holder in own and source not in found.sources and needle.is_in(wording, is_exact):
                found.sources.add(source)
                found.messages += 1
        cursors = archive.cursors()
    # One that nothing has read yet names no project.
    unread = [c for c in cursors if not c.project and paths.is_within(c.folder, project.root)]
    for cursor in unread + [cursor for cursor in cursors if cursor.project in own]:
        if needle.is_in_file(cursor.path):
            found.transcripts.append(cursor.path)
            found.sources.update(_records_holding(cursor, needle))


def _records_holding(cursor: Cursor, needle: Needle) -> Iterator[str]:
    """Yield the ids of a transcript's records that hold the text."""
    # A clone that is made afresh has other ids for its steps, but meets the same records.
    for source, activity in replay.activities(cursor.client, cursor.session, cursor.path):
        if needle.is_in([activity.text, activity.tool and vars(activity.tool)], True):
            yield source


def _add_snapshots(
    workspace: Workspace, needle: Needle, found: Findings, is_exact: bool = False
) -> None:
    shelf = snapshots.Shelf(workspace.project)
    found.snapshots |= {
        name for name, wording in shelf.contents() if needle.is_in(wording, is_exact)
    }
    found.snapshots |= {one.id for one in shelf if needle.is_in([*one.files, *one.skipped], True)}
