"""`hindmark brief`."""

from __future__ import annotations

from typing import Literal

from hindmark.actions import briefs, callers, commits, items
from hindmark.cli import output
from hindmark.cli.options import AsJson, Thread
from hindmark.jsontext import Json
from hindmark.memory.workspace import Workspace
from hindmark.upkeep import opening


def brief(
    *,
    depth: Literal[0, 1, 2, 3] | None = None,
    thread: Thread = None,
    at: str | None = None,
    json: AsJson = False,
) -> None:
    """Print what the next session will be told.

    Parameters
    ----------
    depth
        0: three lines. 1: an index. 2: a timeline. 3: the whole trace as well.
    at
        As it stood when this commit was made.
    """

    def compose(workspace: Workspace) -> Json:
        if at is not None:
            return commits.brief_at(workspace, at, depth, thread)
        chosen = items.thread_named(workspace, thread)
        is_here = chosen.id == items.thread_named(workspace, None).id
        return briefs.brief_item(workspace, chosen, depth, is_here)

    result = opening.with_workspace(callers.of_command(), compose)
    if json:
        output.as_json(result)
    elif result["text"]:
        output.told(result["text"])
    else:
        output.note(f"Nothing is recorded on {result['thread']} yet.")
