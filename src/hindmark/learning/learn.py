"""Sending sessions to a model, one call at a time on the machine, and keeping what it finds.

No store is held open during a call, which can take minutes.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from hindmark import clock, files, paths
from hindmark.errors import HindmarkError
from hindmark.learning import calls, digest, model, news, reply, request, waiting
from hindmark.learning.digest import Said
from hindmark.learning.keeping import Keeper, Kept
from hindmark.learning.waiting import Waiting
from hindmark.memory import readings, steps
from hindmark.memory.memories import Memory
from hindmark.memory.workspace import Workspace
from hindmark.store.archive import Archive
from hindmark.store.project import Project
from hindmark.upkeep import opening

_WAIT_FOR_ANOTHER = 900


@dataclass
class Report:
    kept: Kept = field(default_factory=Kept)
    sessions: list[str] = field(default_factory=list)  # that were read to their end
    requests: int = 0
    characters: int = 0
    dropped: Counter[str] = field(default_factory=Counter)  # proposed memories, by reason
    failures: dict[str, HindmarkError] = field(default_factory=dict)  # by session


class _Stop(Exception):
    """This session may not be sent now, which is no failure."""


def refuse_if_forbidden(project: Project) -> None:
    """Raise if not even `hindmark learn` may call a model here."""
    settings = project.settings()
    if os.environ.get(model.INSIDE):
        raise HindmarkError("learning cannot be started by the program that it runs")
    if not settings["learn.enabled"] and settings.sources["learn.enabled"] == "project":
        hint = "`hindmark config set learn.enabled true --scope local` overrules it"
        raise HindmarkError("this project's .hindmark.toml turns learning off", hint)


def requests_for(workspace: Workspace, one: Waiting, listable: list[Memory]) -> list[str]:
    """Return the requests for a session, as they would be sent now."""
    return [
        request.compose(part, listable, _earlier_topic(workspace, one, part)).text
        for part in digest.parts(one.unread)
    ]


def _earlier_topic(workspace: Workspace, one: Waiting, part: list[Said]) -> str:
    is_start = one.is_whole and part[0] is one.unread[0]
    reading = None if is_start else readings.latest(workspace.journal, one.session)
    return reading.topic if reading else ""


def learn(
    project: Project,
    chosen: list[Waiting],
    report: Report,
    *,
    again: bool = False,
    is_automatic: bool = False,
    progress: Callable[[Waiting], object] = lambda _: None,
) -> None:
    """Learn from sessions, oldest first. One that fails stays unread, and holds up no other."""
    unavailable: dict[model.Program, HindmarkError] = {}
    for one in sorted(chosen, key=lambda one: one.time):
        program = model.program_for(project.settings(), one.client)
        try:
            if program in unavailable:
                raise unavailable[program]
            progress(one)
            for part in digest.parts(one.unread):
                with _lock():
                    _learn_part(project, one, part, program, report, again, is_automatic)
            report.sessions.append(one.session)
        except _Stop:
            continue
        except HindmarkError as error:
            report.failures[one.session] = error
            if isinstance(error, model.Unavailable):
                unavailable[program] = error


def _lock() -> files.Lock:
    files.make_folder(paths.data())
    return files.Lock(paths.data("learning.lock"), _WAIT_FOR_ANOTHER)


def _learn_part(
    project: Project,
    one: Waiting,
    part: list[Said],
    program: model.Program,
    report: Report,
    again: bool,
    is_automatic: bool,
) -> None:
    with opening.workspace_of(project, "mined") as workspace, Archive() as archive:
        topic = _earlier_topic(workspace, one, part)
        # While this waited, another process may have read it, or the user purged some of it.
        current = next(waiting.of_sessions(workspace, archive, [one.session], again), None)
        part = [
            s
            for s in (current.unread if current else ())
            if part[0].time <= s.time <= part[-1].time
        ]
        if not part:
            return
        asked = request.compose(part, request.knowledge(workspace), topic)
        settings = workspace.settings
        last_step = steps.made_here(workspace.journal, one.session)[-1].event["clock"]
        if is_automatic and not _may_call(workspace, archive, program, len(asked.text)):
            raise _Stop
    call = calls.Call(0, project.id, one.session, str(program), len(asked.text), is_automatic)
    try:
        answer = model.ask(program, asked.text, settings["learn.timeout_seconds"])
        with opening.workspace_of(project, "mined") as workspace, Archive() as archive:
            _keep(workspace, archive, one.session, part, last_step, asked, answer, report)
    except HindmarkError as error:
        is_unavailable = isinstance(error, model.Unavailable)
        # A bad reply is quoted to the user, but kept out of a log that no purge searches.
        cause = (
            "the reply could not be read" if isinstance(error, reply.BadReply) else error.message
        )
        call = replace(call, error=cause, is_unavailable=is_unavailable)
        raise
    finally:
        report.requests += not call.is_unavailable
        report.characters += 0 if call.is_unavailable else call.characters
        with Archive() as archive:
            calls.note(archive, replace(call, time=clock.now()))


def _may_call(workspace: Workspace, archive: Archive, program: model.Program, size: int) -> bool:
    settings = workspace.settings
    return bool(
        settings["learn.enabled"]
        and calls.spent_today(archive) + size <= settings["learn.daily_characters"]
        and calls.paused_until(archive, str(program)) <= clock.now()
    )


def _keep(
    workspace: Workspace,
    archive: Archive,
    session: str,
    part: list[Said],
    last_step: int,
    asked: request.Request,
    answer: str,
    report: Report,
) -> None:
    """Check a reply against the session as it is now, and store all of it or none."""
    journal, said = workspace.journal, digest.of_session(workspace, archive, session)
    found, kept = reply.parse(answer, said), report.kept
    if not said:  # it was purged during the call
        return
    before = len(kept.new)
    with journal.transaction():
        keeper = Keeper(workspace, session, asked.known, kept)
        for finding in found.findings:
            keeper.keep(finding)
        is_to_end = said[-1].time <= part[-1].time
        reading = readings.Reading(
            part[-1].time, last_step if is_to_end else 0, found.topic, found.outcome, found.next
        )
        readings.store(workspace, session, reading)
        news.add(journal, kept.new[before:])
    report.dropped += found.dropped
