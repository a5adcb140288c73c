"""Writing a project's whole memory as JSON Lines. docs/format.md specifies the format."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict

from hindmark import clock, jsontext
from hindmark.jsontext import Json
from hindmark.memory.workspace import Workspace
from hindmark.sharing.admission import USER
from hindmark.store import events, snapshots
from hindmark.store.archive import Archive
from hindmark.store.journal import Journal

FORMAT = 1


def lines(workspace: Workspace, with_trace: bool, with_user: bool) -> Iterator[str]:
    project = workspace.project
    header = {"hindmark": FORMAT, "project": project.name, "project_id": project.id}
    yield jsontext.dumps(header | {"time": clock.stamp(clock.now())})
    count = 0
    for line in _records(workspace, with_trace, with_user):
        count += 1
        yield line
    yield jsontext.dumps({"end": count})


def _records(workspace: Workspace, with_trace: bool, with_user: bool) -> Iterator[str]:
    yield from _events(workspace.journal, events.MEMORY, events.MEMORY)
    for place in workspace.with_user()[1:] if with_user else ():
        yield from _events(place.journal, events.MEMORY, USER)
    if with_trace:
        yield from _events(workspace.journal, events.TRACE, events.TRACE)
        yield from map(jsontext.dumps, _snapshots(workspace))
        yield from map(jsontext.dumps, _messages(workspace.project.id))


def _events(journal: Journal, ref: str, label: str) -> Iterator[str]:
    for line in journal.lines(ref):
        yield f'{{"ref":"{label}","event":{line.strip()}}}'


def _snapshots(workspace: Workspace) -> Iterator[Json]:
    """Yield each snapshot's record. A content goes with the first snapshot that has it."""
    shelf, written = snapshots.Shelf(workspace.project), set[str]()
    for snapshot in reversed(list(shelf)):
        texts = {snapshot.files[path].content: text for path, text in shelf.texts(snapshot).items()}
        new = {name: text for name, text in texts.items() if name not in written}
        written |= new.keys()
        yield {"snapshot": {"v": snapshots.FORMAT} | asdict(snapshot), "contents": new}


def _messages(project: str) -> Iterator[Json]:
    with Archive() as archive:
        for session in archive.changes(project, None)[0]:
            for message in archive.conversation(session):
                if message.project == project:
                    yield {"message": {k: v for k, v in asdict(message).items() if k != "project"}}
