"""The `related` command."""

from __future__ import annotations

from hindmark import ids, text
from hindmark.actions import callers
from hindmark.actions import related as actions
from hindmark.cli import output
from hindmark.cli.options import AsJson, Limit
from hindmark.cli.output import Cell
from hindmark.context import memory_lines
from hindmark.jsontext import Json
from hindmark.upkeep import opening


def related(path: str, /, *, limit: Limit = 30, json: AsJson = False) -> None:
    """List what a file uses, what uses it, what changes with it, its tests, and their memories.

    Parameters
    ----------
    path
        A file of the project.
    """
    caller = callers.of_command()
    found = opening.with_workspace(caller, lambda w: actions.related(w, path, caller.folder, limit))
    if json:
        output.as_json(found)
        return
    itself = [found | {"reason": "the file itself"}] if found["memories"] else []
    rows: list[list[Cell]] = []
    for item in itself + found["items"]:
        rows.append([(item["path"], "bold"), item["reason"]])
        rows += [["", (memory_line(memory), "yellow")] for memory in item["memories"]]
    output.table(rows)
    for remark in found["remarks"]:
        output.note(text.one_line(remark))
    if found["omitted"]:
        output.note(f"{found['omitted']:,} more; raise --limit to see them")
    elif not found["items"]:
        output.note(f"No import or shared commit relates another file to {found['path']}")


def memory_line(memory: Json) -> str:
    kind = f"suggested {memory['kind']}" if memory["suggested"] else memory["kind"]
    kind = kind if memory["status"] == "live" else f"{memory['status']} {kind}"
    wording = text.with_reason(text.clip(memory["text"], 200), text.clip(memory["why"] or "", 200))
    about = f"{ids.short(memory['id'])}, {output.age(memory['time'])}"
    about += f", from {memory['author'].partition(' <')[0]}" if memory["from_teammate"] else ""
    return f"{kind}: {wording} ({about}{memory_lines.mark(memory['stale'])})"
