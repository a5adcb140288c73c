"""What people and agents do to threads: list, start, switch, merge, reject, hide."""

from __future__ import annotations

from hindmark import clock, text
from hindmark.actions.items import Listing, thread_named
from hindmark.branches import outcomes, parents
from hindmark.briefing import news
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory import branches, changes, memories, relations, threads
from hindmark.memory.branches import Work
from hindmark.memory.changes import Statement
from hindmark.memory.memories import Filter
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.store import ledger, sealing

Outcome = tuple[Thread, str]  # the thread as it is now, and what to say

_WITH_ITS_THREAD = "with its thread"  # why a memory was forgotten
_MAX_NAME = 100
_DETACHED_IDLE = 30 * clock.DAY


def item(thread: Thread, current: Thread) -> Json:
    journal, details = thread.journal, thread.details
    landing = relations.ending(journal, thread.id) if thread.state == "landed" else None
    parent = threads.get(journal, thread.parent)
    target = threads.get(journal, landing.target) if landing else None
    held = memories.count(journal, Filter(live=True, made_on=thread))
    return {
        "name": thread.name,
        "thread_id": thread.id,
        "type": thread.type,
        "state": thread.state,
        "current": thread.id == current.id,
        "memories": held,
        "time": clock.stamp(threads.last_active(journal, thread)),
        "parent": parent.name if parent else None,
        "parent_id": thread.parent,
        "landed_in": target.name if target else None,
        "landed_in_id": target.id if target else None,
        "evidence": landing.details.get("evidence") if landing else None,
        "unclear": thread.state == "gone" and bool(details.get("unclear")),
        "hidden": bool(details.get("hidden") or (details.get("forgotten") and not held)),
    }


def describe(listed: Json) -> str:
    if listed["landed_in"]:
        return f"landed in {listed['landed_in']} ({listed['evidence']})"
    if listed["unclear"]:
        return "gone, but may have landed"
    is_side = listed["type"] == "side" and listed["state"] == "open"
    return f"open, a side thread of {listed['parent']}" if is_side else str(listed["state"])


def listing(workspace: Workspace, everything: bool = False) -> Listing:
    current = threads.current(workspace)
    items = [item(thread, current) for thread in threads.select(workspace.journal)]
    shown = [one for one in items if everything or one["current"] or not one["hidden"]]
    shown = [one for one in shown if everything or not _has_own_twin(workspace, one["thread_id"])]
    shown.sort(key=lambda one: (one["current"], one["state"] == "open", one["time"]), reverse=True)
    return Listing(shown, len(items) - len(shown))


def _has_own_twin(workspace: Workspace, thread_id: str) -> bool:
    """Return whether a thread is another clone's, and linked to a branch of this one."""
    names = relations.linked(workspace.journal, thread_id)
    own, *twins = (branches.of_thread(workspace.journal, name) for name in names)
    return own is None and any(twins)


def start(workspace: Workspace, name: str, purpose: str | None) -> Outcome:
    """Start a side thread of the current one, and switch this worktree to it."""
    journal, name = workspace.journal, text.one_line(changes.redacted_text(name, "name"))
    if not 0 < len(name) <= _MAX_NAME or name.startswith("-"):
        raise HindmarkError(
            f"a thread's name has 1 to {_MAX_NAME} characters, and starts with no dash"
        )
    with journal.transaction():
        parent = threads.current(workspace)
        is_branch = branches.select(journal, name=name, is_live=True)
        if is_branch or threads.select(journal, name=name, state="open"):
            raise HindmarkError(
                f"there is already a thread {name!r}", "switch to it, or choose another name"
            )
        side = parents.start_beside(workspace, parent.id, name)
        if purpose:
            changes.remember(workspace, side, Statement(purpose, "goal"))
        threads.set_side(workspace, side)
    wording = f"Started {side.name}, a side thread of {parent.name}. Merge or reject it when done."
    return side, wording


def switch(workspace: Workspace, name: str | None) -> Outcome:
    """Put this worktree on a side thread, or without a name, back on its branch's own."""
    own = threads.checked_out(workspace)
    thread = threads.find(workspace, name) if name else own
    if thread.id != own.id and thread.type != "side":
        raise HindmarkError(
            f"{thread.name} is a git branch's thread", "check that branch out with git"
        )
    if thread.id != own.id and thread.state != "open":
        raise HindmarkError(
            f"{thread.name} is {thread.state}",
            f"`hindmark thread restore {news.handle(thread)}` reopens it",
        )
    threads.set_side(workspace, None if thread.id == own.id else thread)
    return thread, f"This worktree is now on {thread.name}."


def merge(workspace: Workspace, name: str | None, into: str | None) -> Outcome:
    """Declare that a thread has landed. Git is left alone."""
    journal, source = workspace.journal, thread_named(workspace, name)
    if source.is_trunk:
        raise HindmarkError(
            f"{source.name} is the trunk, which never lands", "name the thread to merge"
        )
    suspected = source.details.get("unclear") or {}
    likely = suspected.get("target") or source.parent
    target = threads.find(workspace, into) if into else _still_open(workspace, likely)
    if target.id == source.id:
        raise HindmarkError(f"{source.name} cannot be merged into itself")
    if _has_nothing_new(source, target):
        return source, f"{source.name} has already landed in {target.name}."
    branch = branches.of_thread(journal, source.id)
    work = branch.work() if branch else Work()
    with journal.transaction():
        was_here = threads.current(workspace).id == source.id
        landing = relations.add(
            workspace,
            "landing",
            source.id,
            target.id,
            commit=suspected.get("commit"),
            ends=True,
            evidence="declared",
            tip=work.tip or None,
            commits=work.own or None,
        )
        _withdraw_rejection(workspace, source)
        outcomes.take_effect(workspace, landing)
        if was_here:
            _leave(workspace, source)
    return threads.existing(journal, source.id), f"{source.name} has landed in {target.name}."


def _has_nothing_new(source: Thread, target: Thread) -> bool:
    journal = source.journal
    landing = relations.ending(journal, source.id)
    if not (landing and source.state == "landed" and landing.target == target.id):
        return False
    has_gained = any(r.at > landing.through for r in relations.into(journal, source.id))
    has_noted = memories.count(journal, Filter(threads=[source.id], after=landing.until))
    return not (has_gained or has_noted)


def _still_open(workspace: Workspace, thread_id: str | None) -> Thread:
    """The thread, or where its work has gone if it has landed and its branch is deleted."""
    journal = workspace.journal
    first = threads.get(journal, thread_id) or threads.trunk(workspace)
    upwards = (threads.get(journal, name) for name in (first.id, *threads.ancestors(first)))
    for thread in filter(None, upwards):
        has_no_branch = thread.type == "side" or thread.details.get("ended")
        if not (thread.state == "landed" and has_no_branch):
            return thread
    return threads.trunk(workspace)


def _leave(workspace: Workspace, thread: Thread) -> None:
    parent = threads.get(workspace.journal, thread.parent)
    threads.set_side(workspace, parent if parent and parent.type == "side" else None)


def reject(workspace: Workspace, name: str | None, why: str) -> Outcome:
    journal, thread = workspace.journal, thread_named(workspace, name)
    if thread.is_trunk:
        raise HindmarkError(
            f"{thread.name} is the trunk, which cannot be rejected", "name the thread to reject"
        )
    if not why.strip():
        raise HindmarkError("a rejection needs its reason", "that is what spares the next attempt")
    goals = memories.select(
        journal, Filter(threads=[thread.id], kinds=["goal"], statuses=["live", "done"])
    )
    idea = (
        f"{goals[0].text.rstrip('.')} (tried on {thread.name})"
        if goals
        else f"The approach tried on {thread.name}"
    )
    with journal.transaction():
        was_here = threads.current(workspace).id == thread.id
        rejection, _ = changes.remember(workspace, thread, Statement(idea, "rejection", why))
        _retract_landings(workspace, thread, "rejected")
        thread = threads.existing(journal, thread.id)
        thread = threads.change(
            workspace, thread, state="rejected", rejection=rejection.id, unclear=None
        )
        if was_here:
            _leave(workspace, thread)
    return thread, f"Rejected {thread.name}; the reason is kept as {rejection.short_id}."


def _retract_landings(workspace: Workspace, thread: Thread, why: str) -> None:
    for landing in relations.select(workspace.journal, source=thread.id, ends=True, retracted=None):
        outcomes.retract(workspace, landing, why)


def _withdraw_rejection(workspace: Workspace, thread: Thread) -> None:
    if thread.state == "rejected":
        if rejection := memories.get(workspace.journal, thread.details.get("rejection", "")):
            changes.forget(workspace, rejection)
        threads.change(workspace, thread, state="open", rejection=None)


def forget(workspace: Workspace, name: str) -> Outcome:
    thread = threads.find(workspace, name)
    with workspace.journal.transaction():
        held = memories.select(
            workspace.journal, Filter(threads=[thread.id], statuses=memories.UNFORGOTTEN)
        )
        for memory in held:
            changes.change(workspace, memory, {"forgotten": _WITH_ITS_THREAD})
        thread = threads.change(workspace, thread, forgotten=True)
    undo = f"`hindmark thread restore {news.handle(thread)}` undoes that"
    return thread, f"Forgot {text.count(len(held), 'memory', 'memories')} of {thread.name}; {undo}."


def restore(workspace: Workspace, name: str) -> Outcome:
    """Undo one thing that was done to a thread."""
    journal, thread = workspace.journal, threads.find(workspace, name)
    landing = relations.ending(journal, thread.id)
    with journal.transaction():
        if thread.details.get("forgotten"):
            for memory in memories.select(
                journal, Filter(threads=[thread.id], statuses=["forgotten"])
            ):
                if memory.details.get("forgotten") == _WITH_ITS_THREAD:
                    changes.restore(workspace, memory)
            threads.change(workspace, thread, forgotten=False)
            undone = "forgotten"
        elif thread.details.get("hidden"):
            threads.change(workspace, thread, hidden=False)
            undone = "hidden"
        elif thread.state == "rejected":
            _withdraw_rejection(workspace, thread)
            undone = "rejected"
        elif thread.state == "landed" and landing:
            _retract_landings(workspace, thread, "undone")
            undone = "landed"
        else:
            raise HindmarkError(f"{thread.name} is {thread.state}, so there is nothing to undo")
        outcomes.restate(workspace, thread)
    return threads.existing(journal, thread.id), f"{thread.name} is no longer {undone}."


def collect(workspace: Workspace, is_dry: bool) -> list[Thread]:
    """Hide gone threads and long-idle detached ones, and pack the ledger."""
    # `hidden` holds the moment, by which `uncollect` tells this run's threads from earlier ones'.
    journal, run = workspace.journal, clock.now()
    idle = [
        thread
        for thread in threads.select(journal)
        if (thread.state == "gone" or thread.type == "detached")
        and not thread.details.get("hidden")
        and not branches.select(journal, thread=thread.id, is_live=True)
        and (thread.state == "gone" or run - threads.last_active(journal, thread) > _DETACHED_IDLE)
    ]
    if not is_dry:
        with journal.transaction():
            idle = [threads.change(workspace, thread, hidden=run) for thread in idle]
        sealing.seal(workspace.project, journal)
        ledger.maintain(workspace.project, is_due=True)
    return idle


def uncollect(workspace: Workspace, is_dry: bool) -> list[Thread]:
    """Show again what the last `collect` hid."""
    hidden = [(t.details.get("hidden"), t) for t in threads.select(workspace.journal)]
    last = max((run for run, _ in hidden if type(run) is int), default=None)
    found = [thread for run, thread in hidden if last and run == last]
    if is_dry:
        return found
    return [threads.change(workspace, thread, hidden=False) for thread in found]
