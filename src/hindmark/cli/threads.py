"""The `thread` commands."""

from __future__ import annotations

from cyclopts import App

from hindmark import text
from hindmark.actions import browse, callers, opening
from hindmark.cli import output
from hindmark.cli.output import AsJson

app = App(name="thread", help="See the lines of work.")


@app.command(name="list")
def list_threads(*, json: AsJson = False) -> None:
    """List the threads, the current one first."""
    listing = opening.use(callers.of_command(), browse.list_threads)
    if json:
        output.as_json(listing.as_json())
        return
    output.table(
        [
            [
                "*" if item["current"] else "",
                (item["name"], "bold" if item["current"] else ""),
                item["state"],
                text.count(item["memories"], "memory", "memories"),
                (output.age(item["time"]), "dim"),
            ]
            for item in listing.items
        ]
    )
