"""Who is calling, and from where."""

from __future__ import annotations

import os

from hindmark.clients import adapters, any_client
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory import sessions
from hindmark.store import database
from hindmark.store import project as projects
from hindmark.store.journal import Journal
from hindmark.store.project import Project
from hindmark.upkeep.opening import Caller


def working_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise HindmarkError(
            "the current folder has been deleted", "change to one that exists"
        ) from None


def of_command() -> Caller:
    """Return who is running a command: the agent, if it is in an agent's shell."""
    for client in adapters.HOOKED:
        if (session := adapters.hooks(client).shell_session()) is not None:
            return Caller(working_folder(), "agent", session or None)
    return Caller(working_folder(), "person")


def server_project() -> Project | None:
    """Return the project in which the MCP server is starting, if it can be told."""
    try:
        return projects.locate(_named_folder())
    except HindmarkError:  # each call will say why
        return None


def of_hooked_call(call: Json, started_in: Project | None) -> Caller | None:
    """Return the caller as the hook before the call saw it, since a server's own facts go stale."""
    ids = (adapters.hooks(client).call_id(call) for client in adapters.HOOKED)
    launch_folder, call_id = _server_folder(started_in), next(filter(None, ids), None)
    launched = projects.locate(launch_folder)
    if not (call_id and launched.exists):
        return None
    try:
        with Journal(launched) as journal:
            found = sessions.caller(journal, call_id)
    except database.Error:  # the call itself will mend it
        return None
    if found is None:
        return None
    return Caller(projects.of_session(launch_folder, found[1]).entered_at, "agent", found[0])


def of_unhooked_call(root: str | None, started_in: Project | None) -> Caller:
    """Return an agent at the folder that the client names, or else at the server's own."""
    return Caller(root or _server_folder(started_in), "agent")


def _server_folder(started_in: Project | None) -> str:
    """Return the server's folder. If that was a worktree that is gone, return its project's."""
    if started_in and started_in.worktree and not os.path.isdir(started_in.root):
        main = projects.locate(started_in.main_folder)
        if main.store == started_in.store:
            return main.root
    return _named_folder()


def _named_folder() -> str:
    named = (adapters.hooks(client).server_folder() for client in adapters.HOOKED)
    chosen = any_client.server_folder()
    if chosen and not os.path.isdir(chosen):
        raise HindmarkError(f"{any_client.FOLDER} names {chosen}, which is not a folder")
    return chosen or next(filter(None, named), None) or working_folder()
