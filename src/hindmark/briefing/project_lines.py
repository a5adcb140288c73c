"""The listing of projects in words, for a person and for a model alike."""

from __future__ import annotations

from hindmark import clock, paths
from hindmark.config import Settings
from hindmark.jsontext import Json
from hindmark.memory.threads import NO_GIT

_STATES = {"deleted": "deleted or moved", "lost": "its memory is gone", "off": "turned off"}


def for_model(items: list[Json], settings: Settings) -> list[str]:
    lines = [line for item in items for line in (heading(item), *body(item))]
    if not settings["across_projects"]:
        lines.append("No other project is shown until the user sets `across_projects`.")
    return lines


def heading(item: Json) -> str:
    marks = (
        item["current"] and "current",
        item["private"] and "private",
        item["moved_from"] and f"moved from {paths.abbreviate(item['moved_from'])}",
        _STATES.get(item["state"]),
        item["time"] and _activity(item["time"]),
    )
    text = ", ".join(filter(None, marks))
    return f"{item['name']}: {paths.abbreviate(item['folder'])}" + (f" ({text})" if text else "")


def body(item: Json) -> list[str]:
    lines = [f"  Cannot be read: {item['problem']}"] if item["problem"] else []
    for worktree in item["worktrees"]:
        is_main = worktree["folder"] == item["folder"]
        place = "" if is_main else f" in {paths.abbreviate(worktree['folder'])}"
        thread = "Outside git" if worktree["thread"] == NO_GIT else f"On {worktree['thread']}"
        lines.append(f"  {thread}{place} ({_activity(worktree['time'])})")
        lines += [f"    {line}" for line in worktree["lines"]]
        question = worktree["question"]
        if question and not any(question in line for line in worktree["lines"]):
            lines.append(f"    Waiting on you: {question}")
    return lines


def _activity(stamp: str | None) -> str:
    moment = clock.parse(stamp or "")
    return f"last active {clock.ago(moment)}" if moment else "nothing recorded"
