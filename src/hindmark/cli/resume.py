"""The `resume` command."""

from __future__ import annotations

from typing import Annotated

from cyclopts import Parameter

from hindmark import ids, text
from hindmark.actions import callers
from hindmark.actions import resume as resuming
from hindmark.cli import output
from hindmark.cli.options import AsJson
from hindmark.clients import adapters
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.setup import install
from hindmark.upkeep import opening


def resume(
    *words: Annotated[str, Parameter(name="ARGS", allow_leading_hyphen=True)],
    client: str | None = None,
    list_: Annotated[bool, Parameter(name="--list")] = False,
    clear: bool = False,
    json: AsJson = False,
) -> None:
    """Continue this branch's latest session, in the client that it ran in.

    Parameters
    ----------
    words
        Passed on to the client.
    client
        Consider only the sessions of this client.
    list_
        Show the session that each branch would continue.
    clear
        Stop offering this branch's sessions so far. Nothing is deleted.
    """
    if (list_ and clear) or (words and (list_ or clear or json)):
        raise HindmarkError("give only one of --list, --clear and arguments for the client")
    caller = callers.of_command()
    only = install.named(client, adapters.HOOKED) if client else None
    if list_:
        _list(
            opening.with_workspace(caller, lambda workspace: resuming.listing(workspace, only)),
            json,
        )
    elif clear:
        thread = opening.with_workspace(caller, resuming.clear)
        if json:
            output.as_json({"cleared": thread})
        else:
            output.say(f"Cleared: {thread} has no session to resume until one does more work")
    else:
        session = opening.with_workspace(caller, lambda workspace: resuming.latest(workspace, only))
        if json:
            output.as_json(session)
        else:
            adapters.launch(session["client"]).resume(session["id"], list(words))


def _list(items: list[Json], json: bool) -> None:
    if json:
        output.as_json({"items": items, "omitted": 0})
        return
    if not items:
        output.note("No branch has a session to resume.")
    output.table(
        [
            [
                "*" if item["current"] else "",
                (item["thread"], "bold" if item["current"] else ""),
                (item["client"], "dim"),
                (ids.short(item["id"]) if output.room() else item["id"], "dim"),
                (output.age(item["time"]), "dim"),
                text.clip(item["text"], 80),
            ]
            for item in items
        ]
    )
