"""Who is calling, and from where."""

from __future__ import annotations

import os

from hindmark.actions.opening import Caller
from hindmark.clients.claude import hooks as claude
from hindmark.errors import HindmarkError
from hindmark.memory import sessions
from hindmark.store import database
from hindmark.store import project as projects
from hindmark.store.journal import Journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindmark.jsontext import Json


def working_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise HindmarkError(
            "the current folder has been deleted", "change to one that exists"
        ) from None


def of_command() -> Caller:
    """A command run in an agent's shell is the agent's."""
    session = claude.current_session()
    return Caller(working_folder(), "agent" if session else "person", session)


def of_hooked_call(meta: Json) -> Caller | None:
    """A server's own folder and session id go stale, but the hook before each call has both."""
    launch_folder, call_id = claude.launch_folder() or working_folder(), claude.call_id(meta)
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
    return Caller(projects.of_session(launch_folder, found[1]).root, "agent", found[0])


def of_unhooked_call(root: str | None) -> Caller:
    """`root` is the folder that the client names, if it names one."""
    return Caller(root or claude.launch_folder() or working_folder(), "agent")
