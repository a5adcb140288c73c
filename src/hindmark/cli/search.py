"""`hindmark search`."""

from __future__ import annotations

from hindmark import clock, ids, paths, text
from hindmark.actions import callers
from hindmark.actions import search as searching
from hindmark.cli import output
from hindmark.cli.options import AsJson, Limit, Words
from hindmark.hints import lines
from hindmark.jsontext import Json
from hindmark.memory import threads
from hindmark.upkeep import opening


def search(
    *query: Words,
    kind: str | None = None,
    thread: str | None = None,
    since: str | None = None,
    until: str | None = None,
    all_projects: bool = False,
    limit: Limit = 10,
    json: AsJson = False,
) -> None:
    """Search past sessions and memories, on every thread.

    Parameters
    ----------
    query
        Any text. A phrase in double quotes must be there, and a date ranks its sessions first.
    kind
        Only `session`, `memory`, `bank`, or one kind of memory.
    thread
        Only this thread's.
    since
        From this date on: 2026-06-30, yesterday, last week, June, 7d.
    until
        Up to and including this date.
    all_projects
        Also other projects', unless they are private.
    """
    wording = " ".join(query)
    request = searching.Request(wording, kind, thread, since, until, all_projects, limit or 10)
    listing = opening.with_workspace(callers.of_command(), lambda w: searching.search(w, request))
    if json:
        output.as_json(listing.as_json())
        return
    for item in listing.items:
        _show_hit(item, all_projects)
    if listing.omitted:
        output.note(f"{listing.omitted:,} more; raise --limit to see them")
    elif not listing.items:
        output.note("Nothing matches" + ("." if all_projects else " here. Try --all-projects."))


def _show_hit(item: Json, names_project: bool) -> None:
    kind = f"suggested {item['kind']}" if item.get("suggested") else item["kind"]
    thread = threads.marked(item["thread"], item["thread_state"])
    where = [
        paths.abbreviate(item["project_folder"]) if names_project else None,  # names can repeat
        None if thread == threads.NO_GIT else thread or item.get("scope"),
    ]
    facts = [ids.short(item["id"]), kind, lines.when(clock.parse(item["time"]) or 0), *where]
    facts += [f"from {item['author'].partition(' <')[0]}"] if item.get("from_teammate") else []
    if item.get("turn_count", 0) > 1 and item["excerpt"]:
        facts.append(f"turn {item['turn']} of {item['turn_count']}")
    output.prose(text.one_line(" · ".join(filter(None, facts))), "bold")
    parts = _of_session(item) if item["kind"] == "session" else _of_memory(item)
    output.table([[(name, "dim"), wording] for name, wording in parts if wording])
    output.say()


def _of_session(item: Json) -> list[tuple[str, str]]:
    whole = [("Asked", item["asked"]), ("Ended", item["ended"])]
    learned = [("Learned", lines.learned_phrase(memory)) for memory in item["learned"]]
    matched = [("Match", item["excerpt"]), ("Reply", item["excerpt"] and item["reply"])]
    is_new = lines.adds_to(f"{item['asked']} {item['ended']}", item["excerpt"])
    return (matched if item["reply"] or is_new else []) + learned + whole


def _of_memory(item: Json) -> list[tuple[str, str]]:
    parts = [("Says", text.clip(item["text"], 400)), ("Why", item["why"])]
    parts += [("File", item.get("path", "")), ("May be stale", item.get("stale", ""))]
    shown = text.one_line(" ".join(part or "" for _, part in parts))
    return parts + ([] if item["excerpt"].strip("….") in shown else [("Match", item["excerpt"])])
