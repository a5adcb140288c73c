"""Briefing a session that starts, a subagent, or a session whose branch has changed."""

from __future__ import annotations

from hindmark.bank.summary import Prepared
from hindmark.branches import follow
from hindmark.briefing import compose, news
from hindmark.capture import summarise
from hindmark.clients.activity import Activity, Reply
from hindmark.context import told
from hindmark.memory import sessions, states, threads
from hindmark.memory.states import State
from hindmark.memory.workspace import Workspace

# Catch-up leaves states ready, except for sessions that are mid-turn or were killed.
_SUMMARISED_ON_THE_SPOT = 6
# Branches that git has not been asked about by then are left to catch-up.
_GIT_SECONDS = 1.0


def session(workspace: Workspace, activity: Activity, bank: Prepared | None) -> Reply:
    journal, reason = workspace.journal, activity.text or "startup"
    follow.examine_moved(workspace, _GIT_SECONDS)
    thread = threads.current(workspace)
    summarise.catch_up(journal, _SUMMARISED_ON_THE_SPOT)
    if reason == "compact":
        told.reset(journal, activity.session)
    whose = activity.session if reason in ("resume", "compact") else None
    if reason == "clear":
        worktree = workspace.project.worktree
        cleared = sessions.last_cleared(journal, activity.session, activity.process, worktree)
        whose = cleared.id if cleared else None
    own = own_state(workspace, whose, thread.id)
    depth, known = workspace.settings["briefing.depth"], told.items(journal, activity.session)
    brief = compose.compose(workspace, thread, depth, own=own, told=known, bank=bank)
    with journal.transaction():
        if brief.lead and activity.session not in brief.lead["sessions"]:
            _follow(workspace, activity, brief.lead["sessions"][0], is_certain=own is not None)
        news.note_asked(journal)
        told.note(journal, activity.session, f"briefing at {reason[:20]}", brief.message)
    return _reply(workspace, brief)


def own_state(workspace: Workspace, session_id: str | None, thread: str) -> State | None:
    """A session that has done nothing real yet stands where its predecessor stood."""
    state = states.get(workspace.journal, session_id, thread)
    if state and state["weight"] > states.CHORES:
        return state
    known = sessions.get(workspace.journal, session_id)
    return states.get(workspace.journal, known.predecessor if known else None, thread) or state


def _follow(workspace: Workspace, activity: Activity, lead: str, is_certain: bool) -> None:
    """Note whose work "carry on" would mean. A session that is still running keeps its own."""
    other = sessions.get(workspace.journal, lead)
    if is_certain or activity.text == "fork" or not (other and other.is_running):
        sessions.update(workspace.journal, activity.session, predecessor=lead)


def new_branch(workspace: Workspace, activity: Activity, previous_thread: str | None) -> Reply:
    follow.examine_moved(workspace, _GIT_SECONDS)
    journal, thread = workspace.journal, threads.current(workspace)
    summarise.catch_up(journal, _SUMMARISED_ON_THE_SPOT)
    previous = threads.get(journal, previous_thread)
    what = "thread" if "side" in (thread.type, previous and previous.type) else "branch"
    opening = f"The {what} is now {thread.name}" + (f", not {previous.name}." if previous else ".")
    brief = compose.compose(
        workspace,
        thread,
        workspace.settings["briefing.depth"],
        told=told.items(journal, activity.session),
        opening=opening,
        without=activity.session,
    )
    told.note(journal, activity.session, "briefing at a change of branch", brief.message)
    return _reply(workspace, brief)


def subagent(workspace: Workspace, activity: Activity) -> Reply:
    if not workspace.settings["briefing.subagents"]:
        return Reply()
    follow.examine_moved(workspace, _GIT_SECONDS)
    message = compose.for_subagent(workspace, threads.current(workspace))
    message.told.clear()  # the parent has not heard it
    told.note(workspace.journal, activity.session, "briefing of a subagent", message)
    return Reply(message.framed())


def _reply(workspace: Workspace, brief: compose.Briefing) -> Reply:
    shown = brief.three_lines + brief.asked if workspace.settings["briefing.show"] else []
    return Reply(brief.message.framed(), "\n".join(["Hindmark", *shown]) if shown else "")
