"""Who is calling, and from where."""

from __future__ import annotations

from hindmark.actions.folders import server_folder
from hindmark.actions.folders import working_folder as working_folder
from hindmark.clients import adapters
from hindmark.jsontext import Json
from hindmark.memory import sessions
from hindmark.store import database
from hindmark.store import project as projects
from hindmark.store.journal import Journal
from hindmark.store.project import Project
from hindmark.upkeep.opening import Caller


def of_command() -> Caller:
    """Return who is running a command: the agent, if it is in an agent's shell."""
    for client in adapters.HOOKED:
        if (session := adapters.hooks(client).shell_session()) is not None:
            return Caller(working_folder(), "agent", session or None)
    return Caller(working_folder(), "person")


def of_hooked_call(call: Json, started_in: Project | None) -> Caller | None:
    """Return the caller as the hook before the call saw it, since a server's own facts go stale."""
    ids = (adapters.hooks(client).call_id(call) for client in adapters.HOOKED)
    launch_folder, call_id = server_folder(started_in), next(filter(None, ids), None)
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
    return Caller(root or server_folder(started_in), "agent")
