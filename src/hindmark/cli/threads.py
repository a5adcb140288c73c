"""The `thread` commands, and `gc`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Annotated

from cyclopts import App, Parameter

from hindmark import text
from hindmark.actions import callers
from hindmark.actions import threads as actions
from hindmark.cli import output
from hindmark.cli.options import AsJson
from hindmark.jsontext import Json
from hindmark.memory import threads
from hindmark.memory.workspace import Workspace
from hindmark.upkeep import opening

app = App(name="thread", help="See the lines of work, and explore an idea without a branch.")

Name = Annotated[str, Parameter(help="The thread's name or id.")]
NameOrCurrent = Annotated[
    str | None, Parameter(help="The thread's name or id; the current one if left out.")
]
_STATE_STYLES = {"landed": "green", "rejected": "red", "gone": "dim"}


@app.command(name="list", sort_key=0)
def list_threads(*, all: bool = False, json: AsJson = False) -> None:
    """List the threads, the current one first.

    Parameters
    ----------
    all
        Also those that are hidden or forgotten.
    """
    listing = opening.with_workspace(callers.of_command(), lambda w: actions.listing(w, all))
    if json:
        output.as_json(listing.as_json())
        return
    names = Counter(item["name"] for item in listing.items)  # an id only tells namesakes apart
    output.table(
        [
            [
                "*" if item["current"] else "",
                (item["name"], "bold" if item["current"] else ""),
                (actions.describe(item), _STATE_STYLES.get(item["state"], "")),
                text.count(item["memories"], "memory", "memories"),
                (item["thread_id"][:8] if names[item["name"]] > 1 else "", "dim"),
                (output.age(item["time"]) + (", hidden" if item["hidden"] else ""), "dim"),
            ]
            for item in listing.items
        ]
    )
    if listing.omitted:
        output.note(f"{listing.omitted:,} hidden; add --all to see them")


def _act(action: Callable[[Workspace], actions.Outcome], json: bool) -> None:
    def run(workspace: Workspace) -> tuple[Json, str]:
        thread, wording = action(workspace)
        return actions.item(thread, threads.current(workspace)), wording

    item, wording = opening.with_workspace(callers.of_command(), run)
    if json:
        output.as_json(item)
    else:
        output.say(wording)


@app.command(sort_key=1)
def new(name: str, /, *, purpose: str | None = None, json: AsJson = False) -> None:
    """Start a side thread, and switch this worktree to it.

    Parameters
    ----------
    name
        What to call it.
    purpose
        The idea to explore, which becomes its goal.
    """
    _act(lambda w: actions.start(w, name, purpose), json)


@app.command(sort_key=2)
def switch(name: str | None = None, /, *, json: AsJson = False) -> None:
    """Switch this worktree to a side thread, or back to its branch's own.

    Parameters
    ----------
    name
        The thread's name or id; the branch's own if left out.
    """
    _act(lambda w: actions.switch(w, name), json)


@app.command(sort_key=3)
def merge(name: NameOrCurrent = None, /, *, into: str | None = None, json: AsJson = False) -> None:
    """Say that a thread has landed, so that its decisions are seen there. Git is left alone.

    Parameters
    ----------
    into
        Where it landed, if not in its parent.
    """
    _act(lambda w: actions.merge(w, name, into), json)


@app.command(sort_key=4)
def reject(name: NameOrCurrent = None, /, *, why: str, json: AsJson = False) -> None:
    """Drop a thread's idea, and leave a rejection that every branch sees.

    Parameters
    ----------
    why
        The reason.
    """
    _act(lambda w: actions.reject(w, name, why), json)


@app.command(sort_key=5)
def forget(name: Name, /, *, json: AsJson = False) -> None:
    """Hide a thread's memories, until `thread restore`."""
    _act(lambda w: actions.forget(w, name), json)


@app.command(sort_key=6)
def restore(name: Name, /, *, json: AsJson = False) -> None:
    """Undo a thread's forgetting, hiding, rejection or landing."""
    _act(lambda w: actions.restore(w, name), json)


def gc(*, dry_run: bool = False, undo: bool = False, json: AsJson = False) -> None:
    """Hide gone threads and long-idle detached ones from lists, and pack the ledger.

    Parameters
    ----------
    dry_run
        Only say what would change.
    undo
        Show again the threads that the last run hid.
    """

    def run(workspace: Workspace) -> list[Json]:
        changed = (actions.uncollect if undo else actions.collect)(workspace, dry_run)
        listed = [actions.item(thread, threads.current(workspace)) for thread in changed]
        return sorted(listed, key=lambda item: item["time"], reverse=True)

    items = opening.with_workspace(callers.of_command(), run)
    if json:
        output.as_json({"items": items, "omitted": 0})
        return
    verb = (("Hid", "Would hide"), ("Restored", "Would restore"))[undo][dry_run]
    output.table([[verb, item["name"], (output.age(item["time"]), "dim")] for item in items])
    if not items:
        output.say(f"No thread to {'restore' if undo else 'hide'}.")
    if not (dry_run or undo):
        output.say(
            "Packed the ledger." + (" `hindmark gc --undo` shows them again." if items else "")
        )
