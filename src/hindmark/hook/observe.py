"""Keeping what happened in a session, and letting the event's speakers answer."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pkgutil import resolve_name

from hindmark import files, paths, text
from hindmark.branches import follow
from hindmark.capture import drafts, record
from hindmark.clients.activity import Activity, Reply
from hindmark.config import Settings
from hindmark.context import told
from hindmark.errors import HindmarkError
from hindmark.git.process import NoAnswer
from hindmark.git.repository import Head
from hindmark.hook.handlers import HANDLERS, MAY_RECORD
from hindmark.memory import sessions, threads
from hindmark.memory.workspace import Workspace
from hindmark.store import catch_up_lock, claims, faults, spool
from hindmark.store.project import Project

# How long a session may be kept waiting for a busy journal, or for one that is being rebuilt.
_TIMEOUT = 0.5
_RESTORE_SECONDS = 1.5
# At these events a session can be briefed, so they are where it changes thread.
_CAN_HEAR = ("start", "prompt", "tool", "nothing")


@dataclass
class Observed:
    """An event that has been stored, and the reply to it so far."""

    workspace: Workspace
    activity: Activity
    draft: drafts.Draft | None  # its step, even where capture is off
    previous_thread: str | None  # the one that it was briefed on, if it has just left that
    reply: Reply
    knows_refs: bool  # false if git did not answer, and the branches are as last seen
    needs_catch_up: bool = False

    def known(self) -> set[str]:
        """Return the items that the session has been told, this reply included."""
        return told.items(self.workspace.journal, self.activity.session).union(self.reply.told)


@contextlib.contextmanager
def observe(
    activity: Activity,
    project: Project,
    settings: Settings,
    reply: Reply,
    is_warm: bool,
    stores: contextlib.ExitStack,
) -> Iterator[None]:
    """Store an event and fill its reply. Leaving without an error notes what the reply told.

    The journal is left to `stores` to close, which takes time that the session need not wait for.
    """
    if settings["enabled"] and project.must_ignore(activity.folder):
        yield  # the transcript gives such a turn to its owner
        return
    if activity.kind in ("start", "prompt", "nothing"):
        with contextlib.suppress(OSError, HindmarkError):  # storing the step will say why
            _claim(activity, project, settings)
    retells_others = activity.kind == "summary" and claims.is_mixed(activity.session)
    if retells_others or not settings["enabled"]:
        yield
        return
    handler, draft = HANDLERS[activity.kind], drafts.from_activity(activity, project)
    if not (project.repository or resolve_name(MAY_RECORD)(activity.session, project, draft)):
        yield
        return
    head = None
    with contextlib.suppress(NoAnswer):  # only a reftable takes git to read
        head = project.head()
    if draft and head:
        draft["branch"], draft["commit"] = head.branch and text.storable(head.branch), head.commit
    elif draft:
        draft["unplaced_in"] = project.root
    unstored = draft if settings["capture.enabled"] else None
    needs_catch_up = handler.launches_catch_up
    try:
        opened = Workspace(
            project, settings, "agent", activity.session, _TIMEOUT, head or Head(None, None)
        )
        workspace = stores.enter_context(opened)
        if not workspace.restored:
            workspace.restore(_RESTORE_SECONDS if activity.kind == "start" else 0)
        is_current = _follow_refs(workspace, head)
        # Without git's word on the branches, the step waits in the spool to be given its thread.
        previous_thread = _keep(workspace, activity, unstored if is_current else None, is_warm)
        if is_current:
            unstored = None
        elif unstored and not head:
            unstored["branch"] = workspace.head.branch
        observed = Observed(workspace, activity, draft, previous_thread, reply, is_current)
        for speaker in handler.speakers:
            if speaker.applies(observed):
                with faults.logged(f"{activity.event} hook"):
                    resolve_name(speaker.function)(observed)
        needs_catch_up |= observed.needs_catch_up
        yield
        if reply.once_delivered:
            with workspace.journal.transaction():
                for note in reply.once_delivered:
                    note()
    finally:
        if unstored:
            spool.keep(project, dict(unstored))
        if needs_catch_up and settings["background"]:
            catch_up_lock.launch(project)


def _follow_refs(workspace: Workspace, head: Head | None) -> bool:
    """Bring the branches up to date, or else go by the last seen. Return whether git answered."""
    if head:
        with contextlib.suppress(NoAnswer):
            follow.notice(workspace)
            return True
    seen = follow.last_seen_head(workspace)
    if not seen or (head and head.branch != seen.branch):
        raise NoAnswer(f"git did not say in time where {workspace.project.root} stands")
    workspace.head = head or seen
    return False


def _claim(activity: Activity, project: Project, settings: Settings) -> None:
    """Note whose the session's work is, for when its transcript is read.

    A variable turns off one session, whose transcript is then never read.
    """
    switches = ("enabled", "capture.enabled", "capture.transcripts")
    if not any(settings.sources[key] == "environment" and not settings[key] for key in switches):
        folders = [activity.launch_folder, activity.folder]
        claims.note(activity.session, folders, project, settings["enabled"])
    elif os.path.isdir(paths.data()):
        files.touch(paths.unrecorded(activity.session))


def _keep(
    workspace: Workspace, activity: Activity, draft: drafts.Draft | None, is_warm: bool
) -> str | None:
    """Store the activity. If the session has changed thread since it was briefed, return the old."""
    journal = workspace.journal
    with journal.transaction():
        session = sessions.get(journal, activity.session)
        briefed_on = session.thread if session else None
        now_on = briefed_on
        if not activity.agent and (activity.kind in _CAN_HEAR or not briefed_on):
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
        if activity.kind == "answer":  # by the end of a turn, a server has had time to start
            sessions.note_warmth(journal, is_warm)
        if activity.kind == "call" and activity.tool:
            folder = text.storable(activity.folder)
            sessions.note_call(journal, activity.tool.id, activity.session, folder)
        if draft:
            record.store(workspace, [draft], is_live=True)
    return briefed_on if briefed_on != now_on else None
