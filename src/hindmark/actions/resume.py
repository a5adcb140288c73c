"""Which of the clients' sessions each thread would go on with."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Sequence

from hindmark import clock, files, ids, paths
from hindmark.capture import summarise, transcripts
from hindmark.capture.owners import Owners
from hindmark.clients import adapters
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory import states, threads
from hindmark.memory.workspace import Workspace
from hindmark.store import catch_up_lock, faults
from hindmark.store import project as projects
from hindmark.store.archive import Archive, Cursor
from hindmark.upkeep import opening
from hindmark.upkeep import transcripts as upkeep_transcripts

# How long unread transcripts may hold up the client's start.
_WRAPPER_SECONDS = 1.0
_COMMAND_SECONDS = 20.0


def for_wrapper(client: str, folder: str) -> str | None:
    """The id of the session that `--continue` should mean here."""
    project = projects.locate(folder)
    if not (project.repository and project.settings()["enabled"]):
        return None

    def attempt() -> Json | None:
        with opening.workspace_of(project) as workspace:
            _bring_up_to_date(workspace, _WRAPPER_SECONDS)
            return _latest(workspace, _thread_here(workspace), _resumable([client], project.root))

    found = opening.retry_after_repair(attempt)
    return found["id"] if found else None


def latest(workspace: Workspace, client: str | None = None) -> Json:
    _bring_up_to_date(workspace, _COMMAND_SECONDS)
    thread = _thread_here(workspace)
    on_disk = _resumable([client] if client else adapters.HOOKED, workspace.project.root)
    if found := _latest(workspace, thread, on_disk):
        return found
    raise HindmarkError(
        f"there is no {client + ' ' if client else ''}session to resume on {thread.name}",
        f"start {f'`{client}`' if client else 'a client'}, and it is told where the work stands;"
        " `hindmark resume --list` shows other branches' sessions",
    )


def listing(workspace: Workspace, client: str | None = None) -> list[Json]:
    """Each thread that has a session to resume: the current one, then the latest first."""
    _bring_up_to_date(workspace, _COMMAND_SECONDS)
    current, clients = _thread_here(workspace), [client] if client else adapters.HOOKED
    here, anywhere = _resumable(clients, workspace.project.root), _resumable(clients, None)
    items = [
        found | {"current": thread.id == current.id}
        for thread in threads.select(workspace.journal)
        if (found := _latest(workspace, thread, here if thread.id == current.id else anywhere))
    ]
    return sorted(items, key=lambda item: (item["current"], item["time"]), reverse=True)


def clear(workspace: Workspace) -> str:
    """Offer none of the current thread's sessions until one does more. Return the thread's name."""
    thread = _thread_here(workspace)
    files.write(_clearing_file(workspace, thread), str(clock.now()).encode())
    return thread.name


def _resumable(clients: Sequence[str], root: str | None) -> dict[str, str]:
    """Each session and its client. One that is bound to a folder outside `root` would work there."""
    return {
        session: client
        for client in clients
        for session, folder in adapters.launch(client).resumable().items()
        if not (root and folder) or paths.is_within(os.path.realpath(folder), root)
    }


def _thread_here(workspace: Workspace) -> threads.Thread:
    """Return the thread whose sessions "this branch's" means."""
    return threads.current(workspace)


def _clearing_file(workspace: Workspace, thread: threads.Thread) -> str:
    """Return the path of the file that says when a thread's sessions were cleared."""
    # Not in the journal, which may be rebuilt, nor an event, which may reach another clone.
    return os.path.join(workspace.project.file("resume-cleared"), ids.digest(thread.id))


def _latest(workspace: Workspace, thread: threads.Thread, on_disk: dict[str, str]) -> Json | None:
    cleared = files.read(_clearing_file(workspace, thread)) or b""
    since = int(cleared) if cleared.isdigit() else 0
    usable = [
        state
        for state in states.latest(workspace.journal, thread.id, limit=-1)
        if state["sessions"][0] in on_disk and state["time"] > since
    ]
    if not usable:
        return None
    # A "hello" in a second terminal must not displace the work.
    state = next((state for state in usable if state["weight"] > states.IDLE), usable[0])
    return {
        "id": state["sessions"][0],
        "client": on_disk[state["sessions"][0]],
        "thread": thread.name,
        "thread_id": thread.id,
        "time": clock.stamp(state["time"]),
        "text": (state["request"]["asked"] if state["request"] else "") or state["topic"],
    }


def _bring_up_to_date(workspace: Workspace, seconds: float) -> None:
    """Read the project's new transcripts, for at most so long."""
    # A session may have run without hooks, or ended a moment ago.
    settings, lock = workspace.settings, catch_up_lock.lock(workspace.project)
    # A catch-up that holds the lock is reading the same transcripts.
    if settings["capture.enabled"] and settings["capture.transcripts"] and lock.acquire():
        try:
            _read_transcripts(workspace, time.monotonic() + seconds)
        finally:
            lock.release()
        if settings["background"] and os.path.exists(catch_up_lock.flag(workspace.project)):
            catch_up_lock.launch(workspace.project)  # a hook asked for one while we held the lock
    summarise.refresh_states(workspace.journal)


class _OutOfTime(Exception):
    pass


def _newest_first(cursors: list[Cursor]) -> list[Cursor]:
    """Return transcripts newest first, but with each fork after its parent."""
    # Running out of time then costs the old sessions.
    changed: dict[str, float] = {}
    for cursor in cursors:
        with contextlib.suppress(OSError):
            changed.setdefault(cursor.session, os.path.getmtime(cursor.path))
    return sorted(cursors, key=lambda cursor: (cursor.is_fork, -changed.get(cursor.session, 0)))


def _read_transcripts(workspace: Workspace, deadline: float) -> None:
    def keep_time(_: int) -> None:
        if time.monotonic() > deadline:
            raise _OutOfTime

    cursors = _newest_first(upkeep_transcripts.backlogs(workspace.project)[0].cursors)
    with Archive() as archive:
        archive.register(workspace.project)
        owners = Owners(archive, workspace.project)
        for cursor in cursors:
            try:
                transcripts.read(workspace, archive, owners, cursor, keep_time)
            except _OutOfTime:  # the cursor keeps its place for catch-up
                return
            except FileNotFoundError:
                continue
            except (OSError, ValueError, HindmarkError) as error:
                faults.log("looking for a session to resume", error)
