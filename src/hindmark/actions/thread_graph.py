"""The threads as a graph: what happened on each, where each was cut, and where it landed."""

from __future__ import annotations

from collections.abc import Iterator

from hindmark import clock, text
from hindmark.actions.items import Listing
from hindmark.briefing import trace
from hindmark.jsontext import Json
from hindmark.memory import commits, memories, relations, steps, threads
from hindmark.memory.memories import Filter
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.store.journal import Journal


def rows(
    workspace: Workspace, thread_name: str | None, limit: int, with_prompts: bool = True
) -> Listing:
    """List the graph's rows, newest first.

    Each is in a `lane`, may `join` another, and has the `lanes` that go on below it.
    """
    shown = _threads(workspace, thread_name)
    found = [*_forks(workspace.journal, shown), *_landings(workspace.journal, shown)]
    found += _happenings(workspace, shown, limit, with_prompts)
    found.sort(key=lambda row: -row["clock"])
    _lay_out(found[:limit])
    for row in found:
        row["thread"] = shown[row["thread_id"]].name
        del row["clock"]
    return Listing(found[:limit], max(len(found) - limit, 0))


def _threads(workspace: Workspace, name: str | None) -> dict[str, Thread]:
    """Return the threads that are not hidden, or one with its ancestors and children."""
    every = {thread.id: thread for thread in threads.select(workspace.journal)}
    if name is None:
        return {
            key: t
            for key, t in every.items()
            if not (t.details.get("hidden") or t.details.get("forgotten"))
        }
    chosen = threads.find(workspace, name)
    near = {*threads.ancestors(chosen), *(key for key, t in every.items() if t.parent == chosen.id)}
    return {key: thread for key, thread in every.items() if key in near} | {chosen.id: chosen}


def _row(id: str, kind: str, wording: str, thread: str | None, order: int, moment: int) -> Json:
    return {
        "id": id,
        "kind": kind,
        "text": text.clip(text.one_line(wording), 200),
        "thread_id": thread,
        "other_id": None,
        "time": clock.stamp(moment),
        "clock": order,
    }


def _forks(journal: Journal, shown: dict[str, Thread]) -> Iterator[Json]:
    for thread in shown.values():
        if parent := shown.get(thread.parent or ""):
            start = threads.first_clock(journal, thread)
            if records := commits.of_thread(journal, thread.id):
                start = min(start, _order(records[-1]))
            row = _row(thread.id, "fork", f"from {parent.name}", thread.id, start - 1, start)
            yield row | {"other_id": parent.id}


def _landings(journal: Journal, shown: dict[str, Thread]) -> Iterator[Json]:
    # A landing is stored again when its branch's deletion adds to it. The first is shown.
    landings = reversed(relations.select(journal, kind="landing", retracted=None))
    for landing in {(r.source, r.target, r.commit or r.id): r for r in landings}.values():
        if landing.source in shown and landing.target in shown:
            wording = f"{shown[landing.source].name} ({landing.details.get('evidence')})"
            row = _row(landing.id, "landing", wording, landing.target, landing.clock, landing.clock)
            yield row | {"other_id": landing.source}


def _happenings(
    workspace: Workspace, shown: dict[str, Thread], limit: int, with_prompts: bool
) -> list[Json]:
    journal, found = workspace.journal, []
    wanted = Filter(live=True, kinds=["milestone", "decision", "rejection"], threads=shown)
    for memory in memories.select(journal, wanted, limit=limit + 1):
        if memory.kind != "milestone" or memory.is_done:
            wording = text.with_reason(memory.text, memory.why)
            row = _row(memory.id, memory.kind, wording, memory.thread, memory.clock, memory.time)
            if memory.kind == "rejection":
                row["idea"] = text.clip(text.one_line(memory.text), 200)
                row["why"] = text.clip(text.one_line(memory.why or ""), 400)
                row["ends_thread"] = shown[row["thread_id"]].details.get("rejection") == memory.id
            found.append(row)
    records = commits.of_threads(journal, shown, limit=limit + 1)
    rewritten = {old for record in records for old in record.replaces}
    for record in records:
        if record.id not in rewritten:
            made = record.second * clock.SECOND
            found.append(
                _row(record.id, "commit", record.subject, record.thread, _order(record), made)
            )
    for thread in shown if with_prompts else ():
        # Nothing older than the first row that is cut off can be shown.
        beyond = sorted((row["clock"] for row in found), reverse=True)[limit:]
        for step in steps.spoken(journal, thread, limit + 1, since=beyond[0] if beyond else 0):
            wording = trace.describe(step)
            found.append(_row(step.id, step.kind, wording, thread, step.event["clock"], step.time))
    return found


def _order(record: commits.Record) -> int:
    """Return the clock to sort a commit by. One noticed long after goes where it was made."""
    made = record.second * clock.SECOND
    return made if record.clock - made > clock.MINUTE else record.clock


def _lay_out(found: list[Json]) -> None:
    """Give each row its lanes. A thread holds one down to its fork, and the trunk has the first."""
    lanes: list[str | None] = [None]

    def lane_of(thread: str) -> int:
        if thread == threads.TRUNK:
            lanes[0] = thread
        elif thread not in lanes:
            free = next((n for n, holder in enumerate(lanes) if n and holder is None), len(lanes))
            lanes[free : free + 1] = [thread]
        return lanes.index(thread)

    for row in found:
        row["lanes_above"] = [n for n, holder in enumerate(lanes) if holder]
        row["lane"] = lane_of(row["thread_id"])
        row["join"] = lane_of(row["other_id"]) if row["other_id"] else None
        if row["kind"] == "fork":
            lanes[row["lane"]] = None
        row["lanes"] = [n for n, holder in enumerate(lanes) if holder]
