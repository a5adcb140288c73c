"""Activity as steps that are redacted and ready to store, with no need of a journal yet."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, NotRequired, TypedDict

from hindmark import ids, text
from hindmark.capture import caveats, commands
from hindmark.clients.activity import Activity, Tool
from hindmark.jsontext import Json
from hindmark.redaction import redact
from hindmark.store.project import Project


class Draft(TypedDict):
    keys: list[str]  # the first gives the step its id; under any of them it is already known
    session: str
    origin: str
    time: int
    branch: str | None
    commit: str | None
    data: Json
    unplaced_in: NotRequired[str]  # the worktree's top, if git did not say which branch it was on


PROSE_LIMIT = 8_000
_COMMAND_LIMIT = 500
_TAIL_LIMIT = 400
_DETAIL_LIMIT = 500
_MAX_ITEMS = 100

SPOKEN = {
    "prompt": ("PROMPT", ""),
    "answer": ("ANSWER", ""),
    "subagent_answer": ("NOTE", "subagent"),
    "summary": ("NOTE", "summary"),
    "recap": ("NOTE", "recap"),
}


def prose(words: str, limit: int = PROSE_LIMIT) -> str:
    """Return the text redacted, and without anything that Hindmark itself said.

    A long text keeps both its ends, since requests and next steps tend to come last.
    """
    words = text.without_element(words, "hindmark").strip()
    return redact.ends(words, limit)


def from_activity(activity: Activity, project: Project) -> Draft | None:
    if activity.tool and activity.kind == "tool":
        data = _tool(activity.tool, project, activity.folder or project.root)
        keys = [f"tool:{activity.tool.id or ids.random_id()}"]
    elif activity.kind in SPOKEN:
        step, action = SPOKEN[activity.kind]
        words = prose(activity.text)
        data = {"step": step, "action": action, "text": words} if words else None
        keys = _keys(activity, words)
    elif activity.kind in ("remark", "thought"):
        doubts = caveats.doubts(activity.text)
        data = (
            {"step": "THINK", "action": "doubt", "text": prose(" ".join(doubts))}
            if doubts
            else None
        )
        keys = [f"doubt:{activity.source}"]
    elif activity.kind == "interrupt":
        data = {"step": "NOTE", "action": "interrupt", "text": "Interrupted by the user"}
        keys = [f"interrupt:{activity.source}"]
    elif activity.kind == "rewind":
        data = {"step": "NOTE", "action": "rewind", "text": "Rewound by the user"}
        data["undone"], keys = activity.undone, [f"{activity.source}"]
    else:
        return None
    if data is None:
        return None
    data |= {"turn": activity.turn, "agent": activity.agent, "worktree": project.worktree}
    data["unattended"] = activity.kind == "prompt" and not activity.is_attended
    return {
        "keys": keys,
        "session": activity.session,
        "origin": "person" if activity.kind == "prompt" else "agent",
        "time": activity.time,
        "branch": activity.branch,
        "commit": None,
        "data": {name: value for name, value in data.items() if value},
    }


def _keys(activity: Activity, words: str) -> list[str]:
    """Return the keys by which a hook's and a transcript's copies of a message are known as one."""
    # Spacing differs between the two, and older clients' hooks name no turn.
    unspaced = "".join(words.split())
    if activity.kind == "summary":
        return [f"summary:{activity.session}:{unspaced[:200]}"]
    scopes = (
        [activity.agent] if activity.agent else [activity.turn or activity.place, activity.session]
    )
    return [f"{activity.kind}:{scope}:{unspaced}" for scope in scopes if scope]


def _tool(tool: Tool, project: Project, folder: str) -> Json | None:
    data = _meaning(tool, lambda named: not os.path.isabs(project.relative(named, folder)))
    if data is None:
        return None
    words, tail = data.pop("text", ""), data.pop("tail", "")
    for role in ("read", "edited", "created"):
        data[role] = list(dict.fromkeys(project.relative(p, folder) for p in data.get(role, ())))
    if data.get("tests"):
        data["tests"]["folder"] = project.relative(data["tests"]["folder"], folder)
    data = dict(_details(data))
    is_prose = data["action"] in ("plan", "denial")
    data["text"] = prose(words) if is_prose else redact.head(words, _COMMAND_LIMIT)
    if tail:
        data["tail"] = redact.tail(text.without_element(tail, "hindmark"), _TAIL_LIMIT)
    return data | {"failed": tool.failed and tool.denial is None}


def _details(value: object) -> Any:
    """Return a JSON value with every string redacted, and the whole of a bounded size."""
    if isinstance(value, str):
        return redact.head(value, _DETAIL_LIMIT)
    if isinstance(value, list):
        return [_details(item) for item in value[:_MAX_ITEMS]]
    if isinstance(value, dict):
        return {key: _details(item) for key, item in value.items()}
    return value


def _meaning(tool: Tool, is_here: Callable[[str], bool]) -> Json | None:
    if tool.denial is not None:
        about = " ".join([tool.name, *(path.rpartition("/")[2] for path in tool.paths)])
        if tool.action == "command":
            about = f"`{tool.text.strip().partition(chr(10))[0]}`"
        return {"step": "NOTE", "action": "denial", "text": tool.denial, "denied": about}
    if tool.action == "command":
        return commands.describe(tool, is_here)
    if tool.failed:  # a missing file or a mistyped edit changes nothing
        return None
    if tool.action == "read":
        return {"step": "OBSERVE", "action": "read", "read": tool.paths}
    if tool.action == "edit":
        return {
            "step": "ACT",
            "action": "edit",
            "created" if tool.created else "edited": tool.paths,
        }
    if tool.action == "search":
        return {"step": "OBSERVE", "action": "search", "text": tool.text}
    if tool.action == "delegate":
        return {"step": "ACT", "action": "delegate", "text": tool.text}
    if tool.action == "plan":
        return {"step": "THINK", "action": "plan", "text": tool.text}
    if tool.action == "tasks":
        return {
            "step": "NOTE",
            "action": "tasks",
            "tasks": tool.tasks,
            "whole": tool.replaces_tasks,
        }
    if tool.action == "choice" and tool.choices:
        return {"step": "THINK", "action": "choice", "choices": tool.choices}
    if tool.action == "other" and tool.name.startswith("mcp__"):
        return {"step": "ACT", "action": "tool", "text": tool.name}
    return None
