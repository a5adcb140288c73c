"""The commands that read: brief, list, show and log."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter, validators

from hindmark import clock, ids, text
from hindmark.actions import browse, callers, opening
from hindmark.cli import output
from hindmark.cli.output import AsJson, Cell
from hindmark.context import trace
from hindmark.memory import steps
from hindmark.memory.workspace import Workspace

if TYPE_CHECKING:
    from hindmark.jsontext import Json

Thread = Annotated[str | None, Parameter(help="Another thread than the current one, by name.")]
Limit = Annotated[
    int | None,
    Parameter(help="Show at most this many.", validator=validators.Number(gte=1, lte=10**9)),
]

_KIND_STYLES = {"rejection": "red", "decision": "green", "lesson": "yellow", "goal": "cyan"}


def brief(
    *, depth: Literal[0, 1, 2, 3] | None = None, thread: Thread = None, json: AsJson = False
) -> None:
    """Print what the next session will be told.

    Parameters
    ----------
    depth
        0: three lines. 1: an index. 2: a timeline. 3: the whole trace as well.
    """

    def compose(workspace: Workspace) -> Json:
        chosen = browse.thread_named(workspace, thread)
        briefing = browse.brief(workspace, 2 if depth == 3 else depth, thread)
        if depth == 3:
            whole = reversed(steps.of_thread(workspace.journal, chosen.id))
            briefing.message.lines += ["", *map(trace.line, whole)]
        return {
            "thread": chosen.name,
            "thread_id": chosen.id,
            "depth": workspace.settings["briefing.depth"] if depth is None else depth,
            "lines": briefing.three_lines,
            "text": briefing.message.framed(),
        }

    result = opening.use(callers.of_command(), compose)
    if json:
        output.as_json(result)
    elif result["text"]:
        output.say(result["text"])
    else:
        output.note(f"Nothing is recorded on {result['thread']} yet.")


def list_memories(
    *,
    kind: str | None = None,
    thread: Thread = None,
    all: bool = False,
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
    """
    listing = opening.use(
        callers.of_command(), lambda w: browse.list_memories(w, kind, thread, all, limit)
    )
    if json:
        output.as_json(listing.as_json())
        return
    output.table([_memory_row(item) for item in listing.items])
    _close(listing, "No memories here yet. Add one with `hindmark remember`.")


def _memory_row(item: Json) -> list[Cell]:
    words = item["text"] + (f", because {item['why']}" if item["why"] else "")
    if item["kind"] == "milestone":
        words = f"[{'x' if item['done'] else ' '}] {words}"
    marks = [mark for mark in ("pinned", "suggested") if item[mark]]
    marks += [item["status"]] if item["status"] != "live" else []
    is_faint = item["suggested"] or item["status"] != "live"
    return [
        (ids.short(item["id"]), "dim"),
        (item["kind"], _KIND_STYLES.get(item["kind"], "")),
        (
            text.clip(item["thread"] or "", 24) if item["scope"] == "branch" else item["scope"],
            "dim",
        ),
        (output.age(item["time"]), "dim"),
        (
            "".join(f"({mark}) " for mark in marks) + text.clip(words, 400),
            "dim" if is_faint else "",
        ),
    ]


def _close(listing: browse.Listing, when_empty: str) -> None:
    if listing.omitted:
        output.note(f"{listing.omitted:,} more; raise --limit to see them")
    elif not listing.items:
        output.note(when_empty)


def log(*, thread: Thread = None, limit: Limit = 50, json: AsJson = False) -> None:
    """List this thread's steps and milestones, newest first."""
    listing = opening.use(callers.of_command(), lambda w: browse.log(w, thread, limit))
    if json:
        output.as_json(listing.as_json())
        return
    rows: list[list[Cell]] = []
    for item in listing.items:
        stands_out = item["kind"] in ("PROMPT", "milestone") or item["checkpoint"]
        rows.append(
            [
                (ids.short(item["id"]), "dim"),
                (clock.local(clock.parse(item["time"]) or 0), "dim"),
                ((item["session"] or "")[:8], "dim"),
                item["kind"],
                (text.clip(text.one_line(item["text"]), 200), "bold" if stands_out else ""),
            ]
        )
    output.table(rows)
    _close(listing, "No steps on this thread yet.")


def show(id: str, /, *, json: AsJson = False) -> None:
    """Print a memory, a step, or a session with its notes.

    Parameters
    ----------
    id
        Its id, or any unique start of it.
    """
    item = opening.use(callers.of_command(), lambda w: browse.show(w, id, may_cross=True))
    if json:
        output.as_json(item)
    elif item["kind"] == "session":
        _show_session(item)
    else:
        _show_record(item)


def _when(stamp: str | None) -> str:
    moment = clock.parse(stamp or "")
    return f"{clock.local(moment)} ({clock.ago(moment)})" if moment else ""


def _show_record(item: Json) -> None:
    output.say(f"{item['kind']} {item['id']}", "bold")
    for part, label in (("text", ""), ("why", "Why: "), ("detail", ""), ("tail", "")):
        if item.get(part):
            output.say(f"\n{label}{item[part]}")
    output.say()
    marks = [mark for mark in ("pinned", "suggested", "done", "failed") if item.get(mark)]
    facts = {
        "Status": ", ".join(dict.fromkeys(filter(None, [item.get("status"), *marks]))),
        "Replaced by": item.get("replaced_by"),
        "About": ", ".join(item.get("about", [])),
        "Scope": item.get("scope"),
        "Thread": item["thread"],
        "Time": _when(item["time"]),
        "Origin": ", ".join(filter(None, (item["origin"], item.get("author")))),
        "Session": item["session"],
        "Commit": item.get("commit"),
        "File": item.get("path"),
    }
    output.table([[(name, "dim"), value] for name, value in facts.items() if value])


def _show_session(item: Json) -> None:
    output.say(f"session {item['id']}", "bold")
    if not item["time"]:
        output.say("It recorded nothing.")
        return
    where = f"{item['thread'] or 'no branch'} in {item['project']}"
    output.say(f"{text.count(item['steps'], 'step')} on {where}, until {_when(item['time'])}\n")
    notes = item["notes"]
    facts = {
        "Read": ", ".join(notes["read"]) or "nothing",
        "Edited": ", ".join(notes["edited"]) or "nothing",
        "Edited without reading": ", ".join(notes["edited_unread"]) or "nothing",
    }
    rows = [*facts.items(), *(("Unsure", doubt) for doubt in notes["doubts"])]
    output.table([[(name, "dim"), value] for name, value in rows])
    for turn in item["turns"]:
        if turn["prompt"]:
            output.say("\n> " + turn["prompt"].replace("\n", "\n> "), "bold")
        for entry in turn["between"]:
            if entry["role"] == "action":
                output.say("  " + text.clip(text.one_line(entry["text"]), 200), "dim")
            else:
                label = "" if entry["role"] == "assistant" else f"({entry['role']}) "
                output.say(f"\n{label}{entry['text']}")
        if turn["answer"]:
            output.say(f"\n{turn['answer']}")
