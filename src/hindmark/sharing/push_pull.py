"""Sharing memory through the project's remote: push, pull, both, and both unasked."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from hindmark import clock, text
from hindmark.branches import other_clones
from hindmark.briefing import situation as situations
from hindmark.briefing import three_lines
from hindmark.capture import summarise
from hindmark.dead_ends import cues
from hindmark.errors import HindmarkError
from hindmark.git import remotes
from hindmark.git.remotes import Manner
from hindmark.jsontext import Json
from hindmark.memory import arrivals, conflicts, handoffs, threads
from hindmark.memory.workspace import Workspace
from hindmark.purge import sweep
from hindmark.redaction import redact
from hindmark.sharing import admission, destination, event_lines, incoming, outgoing, snapshot_sync
from hindmark.sharing.exchange import Exchange, Plan
from hindmark.store import catch_up_lock, erasure, events, ledger, meta, sealing
from hindmark.store.archive import Archive
from hindmark.store.events import Event
from hindmark.store.project import Project

_SECONDS = 600
_SECONDS_TO_LOOK = 5
_MOMENTS = {"last_push": meta.SYNC_PUSHED, "last_pull": meta.SYNC_PULLED}

# Given the addresses that a first push is about to go to. It raises to prevent that.
Consent = Callable[[list[str]], object]


@dataclass(frozen=True)
class Request:
    pull: bool = False
    push: bool = False
    with_trace: bool = False
    handoff: bool = False
    thread: str | None = None
    is_dry: bool = False
    has_terminal: bool = False


@dataclass
class Report:
    remote: str
    prefix: str
    pulled: Json | None = None
    pushed: Json | None = None
    notes: list[str] = field(default_factory=list)


def run(workspace: Workspace, request: Request, consent: Consent = lambda _: None) -> Report:
    manner = Manner.within(_SECONDS, is_attended=True, has_terminal=request.has_terminal)
    try:
        report = _converse(workspace, request, manner, consent)
    finally:  # markers may have arrived before a push failed
        if erasure.is_pending(workspace.journal) and not request.is_dry:
            with catch_up_lock.lock(workspace.project, _SECONDS), Archive() as archive:
                sweep.finish(workspace, archive)
    if report.pulled and not request.is_dry and workspace.settings["background"]:
        catch_up_lock.launch(workspace.project)  # to index what came
    return report


def _converse(workspace: Workspace, request: Request, manner: Manner, consent: Consent) -> Report:
    journal, there = workspace.journal, destination.choose(workspace)
    report, wishes = Report(there.name, there.prefix), _wishes(workspace, request)
    with Exchange(workspace, there, manner) as exchange:
        exchange.fetch()
        if request.pull:
            report.pulled = _would_pull(workspace) if request.is_dry else _pull(exchange)
        if request.push:
            readers = [] if journal.get(meta.SYNC_PUSHED) else there.readers()
            if readers and not request.is_dry and exchange.plan(wishes, is_dry=True).changes:
                consent(readers)
            plan = exchange.plan(wishes, is_dry=True) if request.is_dry else exchange.push(wishes)
            report.pushed = _pushed(workspace, plan) | {"readers": readers}
            if plan.changes and not request.is_dry:
                journal.put(meta.SYNC_PUSHED, clock.now())
        if report.pulled is not None and request.push and not request.is_dry:
            _add(report.pulled, _pull(exchange))  # what others pushed while this one retried
        report.notes = _notes(exchange, request)
    if not request.is_dry:
        with journal.transaction():
            journal.put(meta.SYNC_TRIED, clock.now())
            journal.put(meta.SYNC_FAILURE, "")
    return report


def _wishes(workspace: Workspace, request: Request) -> outgoing.Wishes:
    thread = threads.find(workspace, request.thread) if request.thread is not None else None
    handoff = _handoff(workspace) if request.handoff else None
    return outgoing.Wishes(request.with_trace, thread.id if thread else None, handoff)


def _handoff(workspace: Workspace) -> Event:
    summarise.refresh_states(workspace.journal)
    thread = threads.current(workspace)
    situation = situations.survey(workspace, thread, None, True, None)
    lines = three_lines.compose(workspace, thread, situation).lines
    if len(lines) < 3:
        raise HindmarkError(
            f"there is no work on {thread.name} to hand off",
            "push without --handoff, or say what it is for with `hindmark goal`",
        )
    pairs = [[line.label, redact.head("; ".join(line.parts), 1_500)] for line in lines]
    return handoffs.draft(workspace, thread, pairs)


def _pull(exchange: Exchange) -> Json:
    workspace, journal = exchange.workspace, exchange.journal
    exchange.honour_markers()
    admitted = admission.admit_ready(workspace)
    taken = snapshot_sync.take(workspace, exchange.mirror, exchange.tips.get(ledger.SNAPSHOTS))
    if admitted:
        settle(workspace)
    counts = _counts(workspace, admitted) | {"snapshots": taken, "erased": exchange.erased}
    exchange.erased = 0  # now reported
    with journal.transaction():
        journal.put(meta.SYNC_SKIPPED, 0)
        journal.put(meta.SYNC_PULLED, clock.now())
    return counts | {"rivals": _new_rivals(workspace, admitted)}


def _new_rivals(workspace: Workspace, admitted: list[Event]) -> list[list[Json]]:
    """Where two clones have replaced one memory differently, the two versions."""
    replacing = {event["data"].get("replaced_by") for event in admitted}
    if not any(replacing):
        return []
    return [
        [{"id": m.id, "text": m.text, "why": m.why, "author": m.author} for m in pair]
        for pair in conflicts.pairs(workspace.journal)
        if not replacing.isdisjoint(memory.id for memory in pair)
    ]


def settle(workspace: Workspace) -> None:
    """Join and land threads, prepare cues and seal, after events have been let in."""
    other_clones.after_pull(workspace)
    cues.refresh(workspace.journal, cues.IN_A_COMMAND)
    sealing.seal(workspace.project, workspace.journal)


def _would_pull(workspace: Workspace) -> Json:
    found = [one.event for one in arrivals.waiting(workspace.journal, arrivals.READY)]
    listed = {
        "items": event_lines.items(workspace, found),
        "snapshots": 0,
        "erased": 0,
        "rivals": [],
    }
    return _counts(workspace, found) | listed


def _counts(workspace: Workspace, found: list[Event]) -> Json:
    journal = workspace.journal
    return admission.tally(found) | {
        "held": arrivals.count(journal, arrivals.HELD),
        "newer": arrivals.count(journal, arrivals.NEWER),
        "skipped": journal.get(meta.SYNC_SKIPPED) or 0,
    }


def _add(total: Json, more: Json) -> None:
    """Add one pull's counts to a total. `held` and `newer` count all that waits, so they replace."""
    for name, value in more.items():
        total[name] = value if name in ("held", "newer") else total[name] + value


def _pushed(workspace: Workspace, plan: Plan) -> Json:
    found = [parcel.event for parcel in plan.parcels]
    shelved = [
        {
            "id": one.id,
            "kind": "snapshot",
            "thread": None,
            "thread_id": None,
            "text": ", ".join(one.files),
        }
        for one in plan.snapshots
    ]
    counts = {"snapshots": len(shelved), "erased": plan.erased}
    return (
        admission.tally(found) | counts | {"items": event_lines.items(workspace, found) + shelved}
    )


def _notes(exchange: Exchange, request: Request) -> list[str]:
    there, notes = exchange.destination, []
    if exchange.was_deleted:
        remedy = "This push puts" if request.push and not request.is_dry else "`hindmark push` puts"
        notes.append(
            f"{there.prefix}{events.MEMORY} has been deleted on {there.name}."
            f" {remedy} back what this clone has."
        )
    elif not exchange.tips and not request.push:
        notes.append(f"Nobody has pushed memory to {there.name} yet.")
    if not exchange.is_whole:
        notes.append("There is more than one pull takes. Pull again for the rest.")
    if exchange.erased:
        erased = text.count(exchange.erased, "record")
        notes.append(f"A purge in another clone erased {erased} here too.")
    return notes


def sync_if_due(workspace: Workspace) -> bool:
    """Sync, if the user has opted in and it is due. Return whether it tried."""
    journal, settings = workspace.journal, workspace.settings
    if not settings["sync.auto"]:
        return False
    # A setting for all of the user's projects must not publish one that was never pushed by hand.
    may_push = settings.sources["sync.auto"] != "user" or bool(journal.get(meta.SYNC_PUSHED))
    try:
        is_due = (
            clock.now() - (journal.get(meta.SYNC_TRIED) or 0)
            >= settings["sync.interval_minutes"] * clock.MINUTE
        )
        if not (is_due or (may_push and not journal.get(meta.SYNC_FAILURE) and _unsent(workspace))):
            return False
        manner = Manner.within(settings["sync.timeout_seconds"], is_attended=False)
        _converse(workspace, Request(pull=True, push=may_push), manner, lambda _: None)
    except (destination.NoRemote, TimeoutError):  # the second: a sync by hand is under way
        return False
    except HindmarkError as error:
        with journal.transaction():
            journal.put(meta.SYNC_TRIED, clock.now())
            journal.put(meta.SYNC_FAILURE, text.storable(error.message))
    return True


def _unsent(workspace: Workspace) -> list[Event]:
    found = outgoing.parcels(workspace, destination.choose(workspace), outgoing.Wishes())
    return [parcel.event for parcel in found]


def standing_of(workspace: Workspace) -> Json | None:
    """Return how sharing stands, without asking the remote. None if there is no remote."""
    journal = workspace.journal
    try:
        there = destination.choose(workspace)
    except destination.NoRemote:
        return None
    except HindmarkError as error:
        return {"remote": None, "failure": error.message}
    is_known = incoming.is_turned_to(journal, there.key)
    found = outgoing.parcels(workspace, there, outgoing.Wishes(), is_known)
    moments = {name: is_known and journal.get(key) for name, key in _MOMENTS.items()}
    return {
        "remote": there.name,
        "prefix": there.prefix,
        "auto": workspace.settings["sync.auto"],
        "to_push": admission.tally([parcel.event for parcel in found]),
        "held": arrivals.count(journal, arrivals.HELD),
        "rivals": len(conflicts.pairs(journal)),
        "failure": (is_known and journal.get(meta.SYNC_FAILURE)) or None,
    } | {name: clock.stamp(moment) if moment else None for name, moment in moments.items()}


def has_remote(project: Project) -> bool:
    """Return whether a project has a remote, without opening its store, which would make one."""
    named = project.repository and remotes.names(remotes.settings(project.repository))
    return bool(named or project.settings()["sync.remote"])


def on_offer(workspace: Workspace) -> str | None:
    """The remote's name, if it has memory and this clone has never asked for it."""
    try:
        there = destination.choose(workspace)
        if workspace.journal.get(meta.SYNC_PULLED):
            return None
        ref, manner = there.prefix + events.MEMORY, Manner.within(_SECONDS_TO_LOOK, False)
        return there.name if remotes.has_ref(there.repository, there.remote, ref, manner) else None
    except HindmarkError:  # set-up works offline
        return None
