"""The `resume` command."""

from __future__ import annotations

from typing import Annotated

from cyclopts import Parameter

from hindmark import text
from hindmark.actions import callers, opening
from hindmark.actions import resume as resuming
from hindmark.cli import output
from hindmark.cli.output import AsJson
from hindmark.clients.claude import arguments, launch
from hindmark.errors import HindmarkError


def resume(
    *words: Annotated[str, Parameter(name="ARGS", allow_leading_hyphen=True)],
    list_: Annotated[bool, Parameter(name="--list")] = False,
    clear: bool = False,
    json: AsJson = False,
) -> None:
    """Continue this branch's latest session in Claude Code.

    Parameters
    ----------
    words
        Passed on to the client.
    list_
        Show the session that each branch would continue.
    clear
        Stop offering this branch's sessions so far. Nothing is deleted.
    """
    if (list_ and clear) or (words and (list_ or clear or json)):
        raise HindmarkError("give only one of --list, --clear and arguments for the client")
    caller = callers.of_command()
    if list_:
        _list(caller, json)
    elif clear:
        thread = opening.use(caller, resuming.clear)
        if json:
            output.as_json({"cleared": thread})
        else:
            output.say(f"Cleared: {thread} has no session to resume until one does more work")
    elif json:
        output.as_json(opening.use(caller, resuming.latest))
    else:
        session = opening.use(caller, resuming.latest)["id"]
        given = ["--continue", *words]  # rewritten with any that the person added, which would win
        if not arguments.continues(given):
            raise HindmarkError("those arguments do not go with resuming", "give them to `claude`")
        launch.become(arguments.resuming(given, session))


def _list(caller: opening.Caller, json: bool) -> None:
    items = opening.use(caller, resuming.listing)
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
                (item["id"], "dim"),
                (output.age(item["time"]), "dim"),
                text.clip(item["text"], 80),
            ]
            for item in items
        ]
    )
