"""The lines that the MCP tools give about code, and about memories that need a review."""

from __future__ import annotations

from collections.abc import Callable

from hindmark import clock, ids, text
from hindmark.actions import items as json_items
from hindmark.actions import related, remember, review, why
from hindmark.context import memory_lines
from hindmark.jsontext import Json
from hindmark.memory import threads
from hindmark.memory.workspace import Workspace

_FILES, _MEMORIES_A_FILE = 25, 5
_COMMITS, _MEMORIES, _TURNS, _SAID = 5, 10, 3, 400


def _line(workspace: Workspace, item: Json) -> str:
    memory, reader = remember.find(workspace, item["id"]), threads.current(workspace)
    return memory_lines.describe(memory, workspace.author, item["stale"], thread=reader)


def _related(workspace: Workspace, path: str) -> list[str]:
    found = related.related(workspace, path, workspace.project.root, _FILES)
    itself = [found | {"reason": "the file itself"}] if found["memories"] else []
    lines = []
    for item in itself + found["items"]:
        lines.append(f"{item['path']}: {item['reason']}")
        lines += [f"- {_line(workspace, m)}" for m in item["memories"][:_MEMORIES_A_FILE]]
        if rest := item["memories"][_MEMORIES_A_FILE:]:
            lines.append(f"- and {len(rest)} more")
    if found["omitted"]:
        lines.append(f"{found['omitted']:,} more: see `hindmark related`.")
    lines = lines or [f"No import, shared commit or memory is known for {found['path']}"]
    return [*found["remarks"], *lines]


def _why(workspace: Workspace, place: str) -> list[str]:
    found = why.why(workspace, place, workspace.project.root, _COMMITS, _MEMORIES)
    lines = [why.heading(found), *found["remarks"]]
    for item in found["items"]:
        status = "" if item["status"] == "live" else f", since {item['status']}"
        lines.append(f"{_line(workspace, item)} [{item['reason']}{status}]")
    if found["omitted"]:
        lines.append(f"{found['omitted']:,} more: see `hindmark why`.")
    for change in found["changes"]:
        lines.append(why.title(change, clock.ago(clock.parse(change["time"]) or 0)))
        story, left_out = why.story(change, _TURNS)
        lines += [f"- {label}: {text.clip(words, _SAID)}" for label, words in story]
        lines += [f"- {text.count(left_out, 'more turn')} left out"] if left_out else []
    if older := found["changes_omitted"]:
        lines.append(f"{text.count(older, 'older commit')} left out: ask about one line.")
    return lines


ACTIONS: dict[str, Callable[[Workspace, str], list[str]]] = {"why": _why, "related": _related}


def review_lines(workspace: Workspace) -> list[str]:
    lines = []
    for item in review.queue(workspace).items:
        other = item["resembles"]
        twin = f" Resembles {ids.short(other['id'])}: {other['text'][:200]}" if other else ""
        lines.append(_line(workspace, item) + twin)
    return lines


def remarks(workspace: Workspace, result: remember.Remembered) -> list[str]:
    """Return what the agent should know about a memory that it has just saved."""
    lines = [f"Not anchored yet: {cause}" for cause in result.unanchored]
    if result.similar:
        lines.append("It resembles what follows. If it supersedes one, repeat it with `replaces`.")
        items = json_items.memory_items(workspace, result.similar)
        lines += [_line(workspace, item) for item in items]
    return lines
