"""What a hook does: keep what happened, and say what the session needs to hear."""

from __future__ import annotations

import os

from hindmark import files, paths, text
from hindmark.bank.summary import Prepared
from hindmark.branches import follow
from hindmark.capture import drafts, record
from hindmark.clients.activity import Activity, Reply
from hindmark.config import Settings
from hindmark.context import told
from hindmark.hints import at_prompt, at_tool
from hindmark.hook import bank as hook_bank
from hindmark.hook import session_start
from hindmark.memory import sessions, threads
from hindmark.memory.workspace import Workspace
from hindmark.store import catch_up_lock, spool
from hindmark.store import project as projects

# How long a session may be kept waiting for a busy journal, or for one that is being rebuilt.
_PATIENCE = 0.5
_RESTORE_SECONDS = 1.5
_SPOOLED_AT_START = 200
_LAUNCHING = ("start", "answer", "end")
_CAN_HEAR = ("prompt", "tool", "nothing")


def observe(activity: Activity) -> Reply:
    project = projects.of_session(activity.launch_folder, activity.folder)
    settings = project.settings()
    _keep_unrecorded(activity, settings)
    if not settings["enabled"]:
        return Reply()
    draft = drafts.of(activity, project) if settings["capture.enabled"] else None
    if draft:
        head = project.head()
        draft["branch"], draft["commit"] = head.branch and text.storable(head.branch), head.commit
    is_stored = False
    try:
        with Workspace(project, settings, "agent", activity.session, _PATIENCE) as workspace:
            if not workspace.restored:
                workspace.restore(_RESTORE_SECONDS if activity.kind == "start" else 0)
            previous = _keep(workspace, activity, draft)
            is_stored = True
            bank = _bank(workspace) if activity.kind == "start" else None
            reply = _answer(workspace, activity, previous, bank)
            if settings["bank.enabled"] and (bank or settings["bank.log"]):
                hook_bank.after(workspace, activity, bank)
            spent = 0
            if activity.kind in ("prompt", "tool"):
                step = draft or drafts.of(activity, project)
                spent = at_tool.add_to(reply, workspace, activity, step["data"] if step else {})
            if activity.kind == "prompt":
                # What is matched is logged, so it is the redacted text that is matched.
                prompt = draft["data"]["text"] if draft else drafts.prose(activity.text)
                at_prompt.add_to(reply, workspace, prompt, activity.launch_folder, spent)
            if reply.context and activity.kind not in _LAUNCHING:
                at_tool.launch_if_behind(workspace)
            return reply
    finally:
        if draft and not is_stored:
            spool.keep(project, dict(draft))
        if activity.kind in _LAUNCHING and settings["background"]:
            catch_up_lock.launch(project)


def _keep_unrecorded(activity: Activity, settings: Settings) -> None:
    """A variable turns off one session; its transcript must not be read once it is gone."""
    switches = ("enabled", "capture.enabled", "capture.transcripts")
    is_for_now = any(
        settings.sources[key] == "environment" and not settings[key] for key in switches
    )
    if is_for_now and activity.kind in ("start", "prompt") and os.path.isdir(paths.data()):
        files.touch(paths.unrecorded(activity.session))


def _keep(workspace: Workspace, activity: Activity, draft: drafts.Draft | None) -> str | None:
    """Store the activity. If the session has changed thread since it was briefed, the old one."""
    journal = workspace.journal
    with journal.transaction():
        follow.notice(workspace)
        session = sessions.get(journal, activity.session)
        briefed_on = session.thread if session else None
        now_on = briefed_on
        if not activity.agent and (activity.kind in (*_CAN_HEAR, "start") or not briefed_on):
            now_on = threads.current(workspace).id
        sessions.update(
            journal,
            activity.session,
            client=activity.client,
            transcript=text.storable(activity.transcript or "")
            or (session.transcript if session else None),
            process=activity.process,
            worktree=text.storable(workspace.project.worktree),
            thread=now_on,
            ended=(text.storable(activity.text[:40]) or "other")
            if activity.kind == "end"
            else None,
            time=activity.time,
        )
        if activity.kind == "call" and activity.tool:
            folder = text.storable(activity.folder)
            sessions.note_call(journal, activity.tool.id, activity.session, folder)
        if draft:
            record.store(workspace, [draft], is_live=True)
    return briefed_on if briefed_on != now_on else None


def _bank(workspace: Workspace) -> Prepared:
    return Prepared(workspace)


def _answer(
    workspace: Workspace, activity: Activity, previous_thread: str | None, bank: Prepared | None
) -> Reply:
    if activity.compacted_at or (activity.kind, activity.text) == ("start", "compact"):
        last = told.compacted_at(told.items(workspace.journal, activity.session))
        if activity.compacted_at > last:  # the client has no event for it, so this one stands in
            activity = Activity("start", activity.client, activity.session, "compact")
        if activity.kind == "start":
            told.reset(workspace.journal, activity.session)  # for hints, even with briefings off
    is_wanted = activity.kind in ("start", "subagent_start") or previous_thread
    if not (is_wanted and workspace.settings["briefing.enabled"]):
        return Reply()
    if activity.kind == "start":
        record.take_from_spool(workspace, _SPOOLED_AT_START)
        return session_start.session(workspace, activity, bank)
    if activity.kind == "subagent_start":
        return session_start.subagent(workspace, activity)
    return session_start.new_branch(workspace, activity, previous_thread)
