"""Briefing a session that starts, a subagent, or a session whose branch has changed."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from hindmark import jsontext
from hindmark.bank import summary
from hindmark.branches import follow
from hindmark.briefing import compose, news
from hindmark.capture import record, summarise
from hindmark.context import told
from hindmark.git.process import NoAnswer
from hindmark.hook.observe import Observed
from hindmark.learning import news as learning_news
from hindmark.memory import sessions, states, threads
from hindmark.memory.states import State
from hindmark.memory.workspace import Workspace
from hindmark.store import faults, meta

# Catch-up leaves states ready, except for sessions that are mid-turn or were killed.
_SUMMARISED_ON_THE_SPOT = 6
_SPOOLED_AT_START = 200
# Branches that git has not been asked about by then are left to catch-up.
_GIT_SECONDS = 1.0
_UNCONFIRMED = "Git did not answer in time, so this is about the branch that was last seen here."


def at_start(observed: Observed) -> None:
    """Brief a session that starts, resumes, or has been cleared or compacted."""
    workspace, bank = observed.workspace, summary.Summary(observed.workspace)
    _brief(observed, observed.activity.text or "startup", bank)
    if learned := learning_news.line(workspace.journal):
        observed.reply.notice = f"{observed.reply.notice or 'Hindmark'}\n{learned}"
        if observed.activity.is_attended:
            observed.reply.once_delivered.append(partial(learning_news.clear, workspace.journal))
    if workspace.settings["bank.enabled"]:
        with faults.logged("the bank"):
            _note_loaded(workspace, bank, observed.activity.session)


def after_a_change(observed: Observed) -> None:
    """Brief a session again if it has changed branch, or was compacted with no event to say so."""
    compacted_at = observed.activity.compacted_at
    if compacted_at and compacted_at > told.compacted_at(observed.known()):
        _brief(observed, "compact", None)
    elif observed.previous_thread and observed.workspace.settings["briefing.enabled"]:
        _brief_on_new_branch(observed)


def for_subagent(observed: Observed) -> None:
    """Give a subagent the pins, lessons and rejections."""
    workspace = observed.workspace
    if workspace.settings["briefing.enabled"] and workspace.settings["briefing.subagents"]:
        _examine(workspace)
        message = compose.for_subagent(workspace, threads.current(workspace))
        message.told.clear()  # the parent has not heard it
        told.tell(observed.reply, workspace, "briefing of a subagent", message)


def _brief(observed: Observed, reason: str, bank: summary.Summary | None) -> None:
    workspace, activity = observed.workspace, observed.activity
    journal = workspace.journal
    if reason == "compact":
        told.reset(journal, activity.session)  # for hints, even with briefings off
    if not workspace.settings["briefing.enabled"]:
        return
    if observed.knows_refs:
        with suppress(NoAnswer):
            record.take_from_spool(workspace, _SPOOLED_AT_START)
    _examine(workspace)
    thread = threads.current(workspace)
    summarise.refresh_states(journal, _SUMMARISED_ON_THE_SPOT)
    whose = activity.session if reason in ("resume", "compact") else None
    if reason == "clear":
        worktree = workspace.project.worktree
        cleared = sessions.last_cleared(journal, activity.session, activity.process, worktree)
        whose = cleared.id if cleared else None
    own, depth = _own_state(workspace, whose, thread.id), workspace.settings["briefing.depth"]
    opening = "" if observed.knows_refs else _UNCONFIRMED
    brief = compose.compose(
        workspace, thread, depth, own=own, told=observed.known(), opening=opening, bank=bank
    )
    if brief.lead and activity.session not in brief.lead["sessions"]:
        is_certain = own is not None or reason == "fork"
        follow_lead = partial(_follow, workspace, brief.lead["sessions"][0], is_certain)
        observed.reply.once_delivered.append(follow_lead)
    observed.reply.once_delivered.append(partial(news.note_asked, journal))
    _give(observed, f"briefing at {reason[:20]}", brief)


def _examine(workspace: Workspace) -> None:
    """Ask git what has happened to the branches. If it does not answer, what is stored must do."""
    with suppress(NoAnswer):
        follow.examine_moved(workspace, _GIT_SECONDS)


def _own_state(workspace: Workspace, session_id: str | None, thread: str) -> State | None:
    """Return a session's state, or its predecessor's if it has done nothing real yet."""
    state = states.get(workspace.journal, session_id, thread)
    if state and state["weight"] > states.CHORES:
        return state
    known = sessions.get(workspace.journal, session_id)
    return states.get(workspace.journal, known.predecessor if known else None, thread) or state


def _follow(workspace: Workspace, lead: str, is_certain: bool) -> None:
    """Note whose work "carry on" would mean. A session that is still running keeps its own."""
    other = sessions.get(workspace.journal, lead)
    if is_certain or not (other and other.is_running):
        sessions.update(workspace.journal, workspace.session or "", predecessor=lead)


def _brief_on_new_branch(observed: Observed) -> None:
    workspace = observed.workspace
    _examine(workspace)
    journal, thread = workspace.journal, threads.current(workspace)
    summarise.refresh_states(journal, _SUMMARISED_ON_THE_SPOT)
    previous = threads.get(journal, observed.previous_thread)
    what = "thread" if "side" in (thread.type, previous and previous.type) else "branch"
    opening = f"The {what} is now {thread.name}" + (f", not {previous.name}." if previous else ".")
    brief = compose.compose(
        workspace,
        thread,
        workspace.settings["briefing.depth"],
        told=observed.known(),
        opening=opening,
        without=observed.activity.session,
    )
    _give(observed, "briefing at a change of branch", brief)


def _give(observed: Observed, reason: str, brief: compose.Briefing) -> None:
    told.tell(observed.reply, observed.workspace, reason, brief.message)
    if observed.workspace.settings["briefing.show"] and (shown := brief.three_lines + brief.asked):
        observed.reply.notice = "\n".join(["Hindmark", *shown])


def _note_loaded(workspace: Workspace, bank: summary.Summary, session: str) -> None:
    """Count what the client loads by itself as told, so that no hint repeats it."""
    journal = workspace.journal
    if bank.client_loads_files and (bank.presumed_loaded or not bank.is_current):
        with journal.transaction():
            # The first prompt may come before catch-up, which then corrects what was presumed.
            if not bank.is_current:
                waiting = summary.waiting(workspace)
                new = sorted(bank.presumed_loaded - told.items(journal, session))
                waiting[session] = waiting.get(session, []) + new
                journal.put(summary.key(meta.BANK_WAITING, workspace), jsontext.dumps(waiting))
            told.mark(journal, session, sorted(bank.presumed_loaded))
