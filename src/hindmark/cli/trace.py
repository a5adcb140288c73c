"""`hindmark trace`."""

from __future__ import annotations

from hindmark import ids
from hindmark.actions import callers, show
from hindmark.actions import remember as actions
from hindmark.cli import output
from hindmark.cli.options import AsJson, Said
from hindmark.cli.remember import read_words
from hindmark.upkeep import opening


def trace(kind: str, text: Said, /, *, json: AsJson = False) -> None:
    """Add a step to this thread's trace.

    Parameters
    ----------
    kind
        OBSERVE, THINK, ACT, NOTE, PROMPT or ANSWER.
    """
    words = read_words(text)
    item = opening.with_workspace(
        callers.of_command(), lambda w: show.show(w, actions.trace(w, kind, words))
    )
    if json:
        output.as_json(item)
    else:
        output.say(f"Traced {ids.short(item['id'])} on {item['thread']}")
