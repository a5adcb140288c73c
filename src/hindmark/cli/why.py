"""The `why` command."""

from __future__ import annotations

from typing import Annotated

from cyclopts import Parameter

from hindmark import text
from hindmark.actions import callers
from hindmark.actions import why as actions
from hindmark.cli import output
from hindmark.cli.options import AsJson, Limit
from hindmark.cli.related import memory_line
from hindmark.jsontext import Json
from hindmark.upkeep import opening

_COMMITS, _MEMORIES, _TURNS, _SAID = 5, 20, 4, 500


def why(
    place: Annotated[str, Parameter(name="PATH[:LINE]")],
    /,
    *,
    limit: Limit = None,
    json: AsJson = False,
) -> None:
    """Show the commits, prompts, reasoning and memories behind a file or a line.

    Parameters
    ----------
    place
        A file of the project, and perhaps a line of it. PATH:10-20 and PATH::SYMBOL work too.
    """
    caller, most = callers.of_command(), (limit or _COMMITS, limit or _MEMORIES)
    found = opening.with_workspace(caller, lambda w: actions.why(w, place, caller.folder, *most))
    if json:
        output.as_json(found)
        return
    output.say(text.one_line(actions.heading(found)), "bold")
    for remark in found["remarks"]:
        output.prose(text.one_line(remark))
    if found["items"]:
        output.say()
        output.table([[(item["reason"], "dim"), memory_line(item)] for item in found["items"]])
    for change in found["changes"]:
        _show(change)
    left_out = [
        found["changes_omitted"] and text.count(found["changes_omitted"], "older commit"),
        found["omitted"] and text.count(found["omitted"], "more memory", "more memories"),
    ]
    if any(left_out):
        output.note(f"{' and '.join(filter(None, left_out))}; raise --limit to see them")


def _show(change: Json) -> None:
    output.prose("\n" + text.one_line(actions.title(change, output.age(change["time"]))), "bold")
    story, left_out = actions.story(change, _TURNS)
    output.table([[(label.ljust(9), "dim"), text.clip(words, _SAID)] for label, words in story])
    if left_out:
        output.say(f"{text.count(left_out, 'more turn')}; --json has them all", "dim")
