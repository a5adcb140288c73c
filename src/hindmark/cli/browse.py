"""The commands that list what a thread holds: list and log."""

from __future__ import annotations

from hindmark import ids, text
from hindmark.actions import callers, items
from hindmark.actions import thread_graph as graphs
from hindmark.cli import output
from hindmark.cli.graph import draw
from hindmark.cli.options import AsJson, Limit, Thread
from hindmark.cli.output import Cell
from hindmark.jsontext import Json
from hindmark.memory import threads
from hindmark.upkeep import opening

_LISTED = 100
_KIND_STYLES = {"rejection": "red", "decision": "green", "lesson": "yellow", "goal": "cyan"}


def list_memories(
    *,
    kind: str | None = None,
    thread: Thread = None,
    all: bool = False,
    stale: bool = False,
    limit: Limit = None,
    json: AsJson = False,
) -> None:
    """List the memories that this thread sees.

    Parameters
    ----------
    kind
        Only this kind.
    all
        Also other threads' memories, and those that are done, replaced or forgotten.
    stale
        Only those whose code has changed since.
    limit
        Show at most this many. The default is 100, but with --json or --all there is none.
    """
    limit = limit or (None if json or all else _LISTED)
    listing = opening.with_workspace(
        callers.of_command(),
        lambda w: items.list_memories(w, kind, thread, all, limit, stale),
        needs_steps=False,
    )
    if json:
        output.as_json(listing.as_json())
        return
    output.table([memory_row(item) for item in listing.items])
    none = "No memories here yet. Add one with `hindmark remember`."
    _close(listing, "No memory here is stale." if stale else none)


def memory_row(item: Json) -> list[Cell]:
    words = text.with_reason(item["text"], item["why"])
    if item["kind"] == "milestone":
        words = f"[{'x' if item['done'] else ' '}] {words}"
    marks = [mark for mark in ("pinned", "suggested") if item[mark]]
    marks += [item["status"]] if item["status"] != "live" else []
    marks += [f"from {item['author'].partition(' <')[0]}"] if item["from_teammate"] else []
    marks += [f"may be stale: {item['stale']}"] if item["stale"] else []
    is_faint = item["suggested"] or item["status"] != "live"
    thread = threads.marked(text.clip(item["thread"] or "", 24), item["thread_state"])
    return [
        (ids.short(item["id"]), "dim"),
        (item["kind"], _KIND_STYLES.get(item["kind"], "")),
        (thread if item["scope"] == "branch" else item["scope"], "dim"),
        (output.age(item["time"]), "dim"),
        (
            "".join(f"({mark}) " for mark in marks) + text.clip(words, 400),
            "dim" if is_faint else "",
        ),
    ]


def _close(listing: items.Listing, when_empty: str) -> None:
    if listing.omitted:
        output.note(f"{listing.omitted:,} more; raise --limit to see them")
    elif not listing.items:
        output.note(when_empty)


def log(
    *, graph: bool = False, thread: Thread = None, limit: Limit = 50, json: AsJson = False
) -> None:
    """List this thread's steps and milestones, newest first.

    Parameters
    ----------
    graph
        Draw all threads instead, with their prompts, milestones, commits, forks and landings.
    """
    source = graphs.rows if graph else items.log
    listing = opening.with_workspace(callers.of_command(), lambda w: source(w, thread, limit or 50))
    if json:
        output.as_json(listing.as_json())
        return
    if graph:
        draw(listing.items)
        if listing.omitted or not listing.items:
            output.note(
                "There is more; raise --limit to see it"
                if listing.items
                else "Nothing is recorded yet."
            )
        return
    rows: list[list[Cell]] = []
    for item in listing.items:
        stands_out = item["kind"] in ("PROMPT", "milestone") or item["checkpoint"]
        rows.append(
            [
                (ids.short(item["id"]), "dim"),
                (output.age(item["time"]), "dim"),
                ((item["session"] or "")[:8], "dim"),
                item["kind"],
                (text.clip(text.one_line(item["text"]), 200), "bold" if stands_out else ""),
            ]
        )
    output.table(rows)
    _close(listing, "No steps on this thread yet.")
