"""Looking at the work from a commit: what is behind it, and how things stood then."""

from __future__ import annotations

import contextlib
import copy
import tempfile
from collections.abc import Iterator
from dataclasses import asdict

from hindmark import clock, text
from hindmark.actions import briefs, items
from hindmark.actions import show as showing
from hindmark.briefing import trace
from hindmark.capture import notes, provenance, summarise, turns
from hindmark.capture.provenance import Provenance
from hindmark.errors import HindmarkError
from hindmark.git import ancestry
from hindmark.jsontext import Json
from hindmark.memory import branches, commits, projection, relations, steps, threads
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.store import events
from hindmark.store.project import Project

_SESSIONS_THEN = 12
_RECENT_COMMITS = 500


def item(workspace: Workspace, found: Provenance) -> Json:
    names = threads.names(workspace.journal)
    thread = (found.originals[-1].thread if found.originals else None) or found.thread
    return {
        "id": found.id,
        "kind": "commit",
        "text": redact.redact(found.subject),
        "thread": names.get(thread),
        "thread_id": thread,
        "time": clock.stamp(found.second * clock.SECOND),
        "files": found.files,
        "made_from": [written.id for written in found.originals if written.id != found.id],
        "sessions": [session_item(workspace, *pair) for pair in found.turns.items()],
        "memories": [items.memory_item(workspace, memory) for memory in found.memories],
    }


def session_item(workspace: Workspace, session: str, own: list[turns.Turn]) -> Json:
    return {
        "id": session,
        "turns": [
            {
                "time": clock.stamp(turn.steps[0].time),
                "prompt": turn.prompt,
                "reasoning": [trace.describe(step) for step in turn.steps if step.kind == "THINK"],
                "answer": turn.answer,
            }
            for turn in own
        ],
        "notes": asdict(notes.from_steps(steps.of_session(workspace.journal, session))),
    }


def show(workspace: Workspace, name: str, may_cross: bool = False) -> Json:
    """Return the item that has an id, or else the commit that it names."""
    try:
        return showing.show(workspace, name, may_cross)
    except showing.UnknownId:
        commit = provenance.resolve(workspace, name)
        if commit is None:
            raise
        return item(workspace, provenance.of_commit(workspace, commit))


@contextlib.contextmanager
def _as_it_stood(
    workspace: Workspace, revision: str, thread_name: str | None
) -> Iterator[tuple[Workspace, Thread]]:
    """A scratch copy of the project's memory when a commit was made, with the clock stopped there."""
    commit = provenance.resolve(workspace, revision)
    if commit is None:
        raise HindmarkError(f"there is no commit {revision!r}", "`git log` shows them")
    found = provenance.of_commit(workspace, commit)
    thread = threads.find(workspace, thread_name) if thread_name else _thread_of(workspace, found)
    moment = _moment(workspace, found, thread)
    settings = copy.deepcopy(workspace.settings)
    settings.put("code.anchors", False, "default")  # today's code says nothing of the past
    with (
        tempfile.TemporaryDirectory(prefix="hindmark-") as folder,
        Workspace(Project(folder, folder), settings) as past,
    ):
        past.stand_in_for(workspace)
        _copy(workspace, past, found, thread, moment)
        clock.pretend(moment)
        try:
            summarise.refresh_states(past.journal)
            yield past, threads.existing(past.journal, thread.id)
        finally:
            clock.pretend(None)


def brief_at(
    workspace: Workspace, revision: str, depth: int | None, thread_name: str | None
) -> Json:
    with _as_it_stood(workspace, revision, thread_name) as (past, thread):
        opening = f"As it stood at {text.clip(revision, 40)}, on {clock.local(clock.now())}."
        return briefs.brief_item(past, thread, depth, is_here=False, opening=opening)


def _thread_of(workspace: Workspace, found: Provenance) -> Thread:
    journal, repository = workspace.journal, workspace.project.repository
    trunk = branches.of_thread(journal, threads.TRUNK)
    if thread := threads.get(journal, found.thread):
        return thread
    if repository and trunk and ancestry.contains(repository, trunk.tips, found.id):
        return threads.trunk(workspace)
    return threads.current(workspace)


def _moment(workspace: Workspace, found: Provenance, thread: Thread) -> int:
    """Return the clock at which a commit was made, as nearly as the events show it."""
    # A commit's own time is whole seconds, and may be any. Events say where HEAD stood.
    journal, moment = workspace.journal, (found.second + 1) * clock.SECOND
    # It is after all that happened while HEAD was at its parent,
    for written in found.originals:
        if written.id == found.id and written.heads:
            last_before = commits.last_event_at(
                journal, thread.id, written.heads[0], written.noticed
            )
            moment = max(moment, last_before or 0)
    # but before anything was said on top of it, and no later than it was noticed.
    if first_after := commits.first_words_at(journal, thread.id, found.id):
        moment = min(moment, first_after - 1)
    records = filter(None, [commits.get(journal, found.id)])
    landings = relations.select(journal, kind="landing", commit_id=found.id)
    return min([moment, *(r.clock for r in records), *(r.clock for r in landings)])


def _copy(
    workspace: Workspace, past: Workspace, found: Provenance, thread: Thread, moment: int
) -> None:
    journal, repository = workspace.journal, workspace.project.repository
    assert repository
    copied = [
        event for place in workspace.with_user() for event in place.journal.subjects_until(moment)
    ]
    # What its history holds counts, however late that was noticed.
    held = {None, *ancestry.between(repository, [found.id], [], limit=_RECENT_COMMITS)}
    for relation in relations.select(journal):
        is_late = relation.clock > moment and relation.kind != "link"
        if is_late and relation.commit in held and (relation.commit or relation.at == 0):
            copied += [event for event in journal.about(relation.id) if event["kind"] != "retract"]
    for session in steps.sessions_before(journal, thread.id, moment, _SESSIONS_THEN):
        copied += [
            s.event for s in steps.of_session(journal, session) if s.event["clock"] <= moment
        ]
    with past.journal.transaction():
        for event in copied:
            past.journal.add(event, events.TRACE)
        projection.refresh(past.journal)
