"""Checking that Hindmark works here, and mending what can be mended."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from hindmark import clock, ids, paths, text
from hindmark.bank import upkeep
from hindmark.catch_up import run as catch_up
from hindmark.clients import adapters
from hindmark.clients.edits import Installed
from hindmark.errors import HindmarkError
from hindmark.git import process
from hindmark.guards.rules import switches
from hindmark.hook import main as launcher
from hindmark.hook import server as hook_server
from hindmark.memory import sessions
from hindmark.setup import filing, install, probes
from hindmark.store import (
    archive,
    database,
    faults,
    journal,
    ledger,
    ownership,
    salvage,
    sealing,
    spool,
)
from hindmark.store import project as projects
from hindmark.upkeep import opening, transcripts

OK, WARNING, FAILED = "ok", "warning", "failed"
_SETUP = "run `hindmark setup`"
_FIX = "run `hindmark doctor --fix`"
_WAIT_LONGER = (
    "try again on an idle machine, or raise the client's time limit for starting a server"
)
SLOW_SERVER_SECONDS = 10  # the least that a client waits for one by default
_FAULTS_SHOWN = 5


@dataclass(frozen=True)
class Check:
    name: str
    status: str
    detail: str
    hint: str = ""
    client: str | None = None  # the one that it is about


def examine(project: projects.Project) -> Iterator[Check]:
    examinations: dict[str, Callable[[projects.Project], Iterator[Check]]] = {
        "git": _git,
        "sqlite": _sqlite,
        "owner": _owner,
        "settings": _settings,
        "client": _clients,
        "journal": _journal,
        "ledger": _ledger,
        "archive": _archive,
        "transcripts": _transcripts,
        "rules": _rules,
        "bank": _bank,
        "errors": _faults,
    }
    for name, examination in examinations.items():
        try:
            yield from examination(project)
        except HindmarkError as error:
            yield Check(name, FAILED, error.message, error.hint)
            if examination is _owner:  # each later check would only fail for the same reason
                return
        except (OSError, database.Error) as error:
            yield Check(name, FAILED, faults.describe(error), _FIX)


def _git(project: projects.Project) -> Iterator[Check]:
    yield Check("git", OK, process.run(os.sep, "version").decode().strip())


def _sqlite(_: projects.Project) -> Iterator[Check]:
    database.check_fts5()
    yield from ()


def _owner(project: projects.Project) -> Iterator[Check]:
    for folder in (project.store, paths.data()):
        if foreign := ownership.trouble(folder):
            raise foreign
    yield from ()


def _settings(project: projects.Project) -> Iterator[Check]:
    settings = project.settings()
    for problem in settings.problems:
        yield Check("settings", WARNING, problem)
    if not settings["enabled"]:
        detail = f"Hindmark is turned off here ({settings.sources['enabled']})"
        yield Check("settings", WARNING, detail, "see `hindmark config list`")
    elif not settings.problems:
        yield Check("settings", OK, "readable")


def _clients(project: projects.Project) -> Iterator[Check]:
    set_up = install.set_up_in(project)
    for client in dict.fromkeys([*set_up, *install.present()]) or [adapters.DEFAULT]:
        yield from about(client, _client(project, client, bool(set_up and client not in set_up)))


def about(client: str, checks: Iterable[Check]) -> Iterator[Check]:
    """Yield the same checks, each naming the client."""
    for check in checks:
        yield replace(check, client=client, detail=f"{install.title(client)}: {check.detail}")


def _client(project: projects.Project, client: str, is_left_out: bool) -> Iterator[Check]:
    """Check one client. One that is left out is worth a warning only, once another is set up."""
    try:
        found = install.installed(project, client)
    except HindmarkError as error:
        yield Check("client", FAILED, error.message, error.hint)
        return
    if is_left_out:
        hint = f"run `hindmark setup --client {client}`"
        yield Check("client", WARNING, "on this machine, but not set up", hint)
        return
    if client in adapters.HOOKED:
        yield from _hooks(client, found)
    yield _server(found)


def _hooks(client: str, found: Installed) -> Iterator[Check]:
    for detail, hint in found.obstacles:
        yield Check("hooks", FAILED, detail, hint)
    needed = (
        event for event, (kind, _) in adapters.hooks(client).EVENTS.items() if kind != "batch"
    )
    if missing := [event for event in needed if event not in found.hooks]:
        events = f" for {', '.join(missing)}" if found.hooks else ""
        yield Check("hooks", FAILED, f"not installed{events}", _SETUP)
    if found.outdated:
        yield Check("hooks", WARNING, "the guards do not see the client's newest tools", _SETUP)
    for command in dict.fromkeys(found.hooks.values()):
        try:
            probes.hook(client, command, found.shell)
            yield Check("hooks", OK, f"recorded a prompt and briefed the next session: {command}")
        except HindmarkError as error:
            yield Check("hooks", FAILED, error.message, _SETUP)


def _server(found: Installed) -> Check:
    if not found.server:
        return Check("server", FAILED, "not registered", _SETUP)
    if found.server_refusal:
        return Check("server", FAILED, *found.server_refusal)
    try:
        tools, seconds = probes.server(found.server)
    except probes.Slow as error:
        return Check("server", FAILED, error.message, _WAIT_LONGER)
    except HindmarkError as error:
        return Check("server", FAILED, error.message, _SETUP)
    detail = f"offered {tools} tools and stored a memory"
    if seconds > SLOW_SERVER_SECONDS:
        return Check("server", WARNING, f"{detail}, but took {seconds:.0f} s", _WAIT_LONGER)
    return Check("server", OK, detail)


def _is_sound(opened: database.Database) -> bool:
    return salvage.is_sound(opened.path, opened.run)


def _journal(project: projects.Project) -> Iterator[Check]:
    last = ran_warm = None
    if project.exists:
        with journal.Journal(project, timeout=5) as opened:
            if not _is_sound(opened):
                raise HindmarkError(f"{opened.path} is damaged", _FIX)
            last, ran_warm = sessions.last_heard(opened), sessions.last_ran_warm(opened)
            waiting = text.count(ledger.unsealed(opened), "event")
            yield Check("journal", OK, f"{paths.abbreviate(project.store)}, {waiting} to seal")
    if spooled := spool.waiting(project):
        detail = f"{text.count(len(spooled), 'step')} could not be stored yet"
        yield Check("journal", WARNING, detail, _FIX)
    yield _warmth(ran_warm)
    if last:
        yield Check("last capture", OK, f"{clock.ago(last)} ({clock.local(last)})")
    else:
        yield Check("last capture", WARNING, "none by a hook yet", "start a session here")


def _warmth(ran_warm: bool | None) -> Check:
    """Say whether hooks run warm. Cold ones do the same work, only more slowly."""
    if not launcher.CAN_FORK:
        return Check("warm hooks", OK, "hooks run cold, since this system cannot fork")
    running, outdated = hook_server.running()
    servers = f"{text.count(running, 'hook server')} running"
    if outdated:
        detail = f"hooks run cold in {text.count(outdated, 'session')} begun before an upgrade"
        return Check("warm hooks", WARNING, detail, "restart the client")
    if ran_warm is False:
        hint = "a session's MCP server keeps them warm: check that the client has it connected"
        return Check("warm hooks", WARNING, f"the last turn here ran cold; {servers}", hint)
    last = "the last turn here ran warm" if ran_warm else "no turn has ended here yet"
    return Check("warm hooks", OK, f"{last}; {servers}")


def _ledger(project: projects.Project) -> Iterator[Check]:
    for place in (project, projects.of_user()):
        if not place.exists:
            continue
        with journal.Journal(place, timeout=5) as opened:
            if not sealing.is_sound(place, opened):
                raise HindmarkError(f"{ledger.folder_of(place)} is damaged or incomplete", _FIX)
    if project.exists:
        yield Check("ledger", OK, "holds all that was sealed")


def _archive(_: projects.Project) -> Iterator[Check]:
    if os.path.exists(archive.path()):
        with archive.Archive(timeout=5) as opened:
            if not _is_sound(opened):
                raise HindmarkError(f"{opened.path} is damaged", _FIX)
            skipped = opened.skipped_lines()
            known = text.count(len(opened.versions()), "transcript")
        yield Check("archive", OK, f"{known} known, {text.count(skipped, 'bad line')} skipped")


def _transcripts(project: projects.Project) -> Iterator[Check]:
    if not os.path.exists(archive.path()):
        return
    with archive.Archive() as opened:
        unclear, misfiled = filing.unclear(opened, project), filing.misfiled(opened, project)
        unreadable = filing.unreadable(opened, project)
    if unreadable:
        detail = (
            f"{text.count(len(unreadable), 'transcript')} cannot be read, being damaged or naming"
            f" no known folder: {text.some(list(map(paths.abbreviate, unreadable)), 2)}"
        )
        yield Check("transcripts", WARNING, detail, "see Transcripts, in docs/clients.md")
    if unclear:
        detail = (
            f"{text.count(len(unclear), 'session')} left unread, since the project that was at"
            f" {text.some(sorted(set(map(paths.abbreviate, unclear.values()))), 3)} cannot be told"
        )
        yield Check("transcripts", WARNING, detail, "see Whose work it is, in docs/privacy.md")
    for session, reason in misfiled.items():
        detail = f"session {ids.short(session)} {reason}"
        yield Check("transcripts", WARNING, detail, f"`hindmark purge {session}` erases all of it")


def _rules(project: projects.Project) -> Iterator[Check]:
    for place in (project, projects.of_user()):
        switches.of(place)  # which raises if they are damaged
    yield from ()


def _bank(project: projects.Project) -> Iterator[Check]:
    for detail in upkeep.half_finished(project):
        yield Check("paired writes", WARNING, detail, _FIX)


def _faults(_: projects.Project) -> Iterator[Check]:
    recent = faults.recent(since=clock.now() - 7 * clock.DAY)
    causes: dict[str, list[int]] = {}
    for fault in reversed(recent):
        cause = f"{fault.get('during')}: {fault.get('error')}: {fault.get('cause')}"
        causes.setdefault(cause, []).append(fault["time"])
    for cause, times in list(causes.items())[:_FAULTS_SHOWN]:
        detail = f"{cause} ({text.count(len(times), 'time')}, last {clock.ago(times[0])})"
        yield Check("errors", WARNING, detail)
    if recent:
        detail = f"{len(recent)} swallowed in the last week; see {paths.abbreviate(faults.path())}"
        yield Check("errors", WARNING, detail, f"{_FIX} to clear them")
    else:
        yield Check("errors", OK, "none swallowed in the last week")


def fix(project: projects.Project) -> Iterator[str]:
    """Mend what can be, and say what was done. Hooks that were never installed stay so."""
    for client in adapters.NAMES:
        yield from _mend_client(project, client)
    for place in (project, projects.of_user()):
        if place.exists:
            yield from _mend(partial(journal.Journal, place))
            yield from _mend_ledger(place)
    if os.path.exists(archive.path()):
        yield from _mend(archive.Archive)
    if project.exists and project.settings()["enabled"]:
        report = catch_up.in_foreground(transcripts.backlogs(project)[0], lambda _: None)
        if report.sealed:
            yield f"sealed {text.count(report.sealed, 'event')}"
    faults.clear()


def _mend_client(project: projects.Project, client: str) -> Iterator[str]:
    scopes = install.targets(project, client)
    for scope, where in scopes.items():
        # In the home folder, the project's files are the user's.
        users = {scopes["user"].settings, scopes["user"].servers} - {""}
        if scope != "user" and (where.settings or where.servers) in users:
            continue
        try:
            if not install.is_set_up(client, adapters.install(client).installed(where)):
                continue
            done = install.install(project, [client], scope)
        except HindmarkError:  # the examination that follows names it; the stores come first
            continue
        for change in done.changes:
            yield f"restored {change.what} in {paths.abbreviate(change.path)}"
        yield from (f"all but this: {step}" for step in done.advice if done.changes)


def _mend_ledger(place: projects.Project) -> Iterator[str]:
    with journal.Journal(place) as opened:
        if not sealing.is_sound(place, opened):
            kept = sealing.mend(place, opened)
            old = f"; the damaged one is kept as {paths.abbreviate(kept)}" if kept else ""
            yield f"repaired the ledger{old}"


def _mend(open_database: Callable[[], database.Database]) -> Iterator[str]:
    try:
        with open_database() as opened:
            damaged = "" if _is_sound(opened) else opened.path
    except database.Error as error:
        if not database.is_damage(error):
            raise
        damaged = database.file_of(error)
    if damaged and (kept := opening.mend(damaged, f"{damaged} is damaged")):
        yield f"set the damaged {os.path.basename(damaged)} aside as {paths.abbreviate(kept)}"
