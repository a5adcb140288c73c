"""Storing what is found in sessions as steps and as suggestions."""

from __future__ import annotations

from hindmark import clock, ids
from hindmark.capture import recoveries, signals, turns
from hindmark.capture.signals import Finding
from hindmark.language import words
from hindmark.memory import fold, kinds, memories, projection, sessions, steps
from hindmark.memory.memories import Filter
from hindmark.memory.workspace import Workspace
from hindmark.store import events

_SESSIONS_FOR_A_LESSON = 3
_NEGATIONS = frozenset(("don", "dont", "not", "never", "avoid", "stop", "no"))
_EMPHASIS = frozenset(("make", "sure", "remember", "avoid", "stop", "never", "dont"))


def mine_sessions(workspace: Workspace) -> None:
    for session in reversed(sessions.behind(workspace.journal, "mined")):
        own = turns.split(steps.made_here(workspace.journal, session.id))
        thread_of = {
            step.id: thread
            for thread, grouped in turns.by_thread(own).items()
            for turn in grouped
            for step in turn.steps
        }
        found = list(signals.find(own))
        with workspace.journal.transaction():
            for finding in [*found, *_repeated(workspace, session.id, own)]:
                thread = thread_of.get(finding.source.id, finding.source.thread)
                _store(workspace, session.id, thread, finding)
            recoveries.note(workspace.journal, session.id, [s for turn in own for s in turn.steps])
            projection.refresh(workspace.journal)
            sessions.update(workspace.journal, session.id, mined=session.changes)


def _repeated(workspace: Workspace, session: str, own: list[turns.Turn]) -> list[Finding]:
    journal, lessons = workspace.journal, []
    for prompt, sentence in signals.instructions(own):
        is_negative = not _NEGATIONS.isdisjoint(words.split(sentence))
        subject = sorted(set(words.keywords(sentence)) - _EMPHASIS)
        fingerprint = ids.digest(f"{is_negative}{subject}", journal.secret)
        journal.run("INSERT OR IGNORE INTO instructions VALUES (?, ?)", fingerprint, session)
        said_in = journal.value(
            "SELECT count(*) FROM instructions WHERE fingerprint = ?", fingerprint
        )
        if said_in >= _SESSIONS_FOR_A_LESSON:
            why = f"the user said so in {_SESSIONS_FOR_A_LESSON} sessions"
            lessons.append(Finding(prompt, "instruction", sentence, "lesson", why, fingerprint))
    return lessons


def _store(workspace: Workspace, session: str, thread: str | None, finding: Finding) -> None:
    """Store a finding under an id derived from it, so that mining a session again adds nothing."""
    source = finding.source
    key = finding.key or f"{finding.action}:{source.id}:{finding.text}"
    step_id = steps.id_for(workspace.journal, "mined:" + key)
    statement = f"{finding.text}, because {finding.why}" if finding.why else finding.text
    kind = "THINK" if finding.action in ("decision", "rejection") else "NOTE"
    data = {"step": kind, "action": finding.action, "text": statement, "mined": source.id}
    moment, commit = source.event["clock"] + 1, source.event["commit"]
    # A session from another clone comes with what was mined there, under that clone's ids.
    twins = steps.at(workspace.journal, session, moment)
    if any(twin.data == data for twin in twins):
        return
    is_new = steps.add(
        workspace,
        step_id,
        thread,
        session,
        data,
        origin="mined",
        moment=moment,
        commit=commit,
        is_live=False,
    )
    if is_new and finding.kind and workspace.settings["capture.suggestions"]:
        _suggest(workspace, session, thread, finding, step_id)


def _suggest(
    workspace: Workspace, session: str, thread: str | None, finding: Finding, step_id: str
) -> None:
    # Whether it was kept or forgotten, the user has seen it once.
    fingerprint = fold.fingerprint(finding.text)
    if memories.everywhere(workspace, Filter(fingerprints=[fingerprint]), limit=1):
        return
    derived, kind = step_id.removeprefix(steps.PREFIX), finding.kind or kinds.DEFAULT
    data = {"kind": kind, "text": finding.text, "why": finding.why or None, "suggested": True}
    event = workspace.event(
        "memory", memories.PREFIX + derived, thread, data | {"scope": kinds.get(kind).scope}
    )
    source = finding.source
    event.update(
        {
            "id": "e-" + derived,
            "parents": [step_id],
            "origin": "mined",
            "session": session,
            "commit": source.event["commit"],
            "time": clock.stamp(source.time),
            "clock": source.event["clock"] + 1,
        }
    )
    workspace.store(event, events.TRACE)
