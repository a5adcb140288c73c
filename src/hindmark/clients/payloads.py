"""What the clients' hooks have in common: the envelope, the reply, and other servers' tools."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping

from hindmark import clock, jsontext
from hindmark.clients.activity import Activity, Change, Kind, Reply, Tool
from hindmark.jsontext import Json, as_list, as_text

SERVER = "hindmark"

_EDITING_VERBS = "write edit create move rename delete remove replace patch insert append".split()
_RUNNING_WORDS = "run exec shell bash terminal command process".split()
_COMMAND_NAMES = ("command", "cmd", "commandLine", "command_line", "script")
_PATH_NAMES = ("path", "paths", "file", "filename", "source", "destination")
_OLD_NAMES = ("old_string", "oldText")
_NEW_NAMES = ("new_string", "newText", "content", "new_source")
_CANNOT_ASK = "Ask them to do it themselves."


def opened(
    payload: Json, client: str, events: Mapping[str, tuple[Kind, str]], launch_folder: str | None
) -> Activity | None:
    event, session = as_text(payload.get("hook_event_name")), as_text(payload.get("session_id"))
    if not event or not session or len(session) > 200 or not session.isprintable():
        raise ValueError(f"not a {client} hook payload: it lacks hook_event_name or session_id")
    if event not in events:
        return None
    kind, field = events[event]
    activity = Activity(kind, client, session, as_text(payload.get(field)))
    activity.event = event
    activity.time = clock.now()
    activity.agent = as_text(payload.get("agent_id")) or None
    activity.transcript = as_text(payload.get("transcript_path")) or None
    activity.is_resumed = bool(payload.get("stop_hook_active"))
    activity.folder = as_text(payload.get("cwd"))
    activity.launch_folder = launch_folder or activity.folder
    if not activity.launch_folder:
        raise ValueError(f"the {event} payload has no cwd")
    return activity


def rendered(
    activity: Activity, reply: Reply, denial: str = "permission", can_ask: bool = False
) -> str:
    """Return a reply as JSON.

    `denial` says where the client looks for one: `permission` or `decision`.
    """
    output: Json = {}
    specific: Json = {}
    context, verdict = reply.context, reply.verdict
    if verdict and verdict.ruling == "tell":
        context = f"{verdict.reason}\n{context}".rstrip()
    elif verdict:
        asks, reason = verdict.ruling == "confirm", verdict.reason
        if asks and not can_ask:
            asks, reason = False, f"{reason} {_CANNOT_ASK}"
        if verdict.ruling == "resume" or denial == "decision":
            output |= {"decision": "block", "reason": reason}
        else:
            specific["permissionDecision"] = "ask" if asks else "deny"
            specific["permissionDecisionReason"] = reason
    if context:
        specific["additionalContext"] = context
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": activity.event} | specific
    if reply.notice:
        output["systemMessage"] = reply.notice
    # PowerShell may pass the reply through the console's code page, which only ASCII survives.
    return (json.dumps if os.name == "nt" else jsontext.dumps)(output) if output else ""


def is_own(name: str) -> bool:
    """Return whether a tool is Hindmark's. Every adapter spells a server's tool `mcp__SERVER__TOOL`."""
    return name.startswith("mcp__") and f"_{SERVER}__" in name


def guess_effect(tool: Tool, arguments: Json) -> None:
    """Another server's tool is known only by its words."""
    if tool.action != "other" or not tool.name.startswith("mcp__"):
        return
    verb = tool.name.rpartition("__")[2].lower()
    command = texts(*(arguments.get(name) for name in _COMMAND_NAMES))
    if command and any(running in verb for running in _RUNNING_WORDS):
        tool.action, tool.text = "command", " ".join([*command, *texts(arguments.get("args"))])
    elif any(editing in verb for editing in _EDITING_VERBS):
        tool.action = "edit"
    elif "read" in verb:
        tool.action = "read"
    for key, value in arguments.items():
        if key.lower().endswith(_PATH_NAMES):
            tool.paths += texts(value)


def note_changes(tool: Tool, arguments: Json) -> None:
    """Add what a call would write, or which memory it would retire, by its arguments' usual names."""
    if tool.action == "own":
        is_retiring = arguments.get("action") in ("forget", "done")
        tool.retires = as_text(arguments.get("id" if is_retiring else "replaces"))
    if tool.action != "edit" or tool.changes:
        return
    for edit in map(jsontext.as_object, as_list(arguments.get("edits")) or [arguments]):
        old = next((as_text(edit[name]) for name in _OLD_NAMES if name in edit), None)
        new = next((as_text(edit[name]) for name in _NEW_NAMES if name in edit), "")
        tool.changes += [Change(path, old, new) for path in tool.paths[:1]]


def texts(*values: object) -> list[str]:
    """Return the strings among the values, and in those that are lists."""
    found = [item for value in values for item in (value, *as_list(value))]
    return [item for item in found if item and isinstance(item, str)]


def task_list(items: object, field: str) -> list[Json]:
    return [
        {"id": str(number), "text": as_text(item.get(field)), "status": _task_status(item)}
        for number, item in enumerate(map(jsontext.as_object, as_list(items)))
    ]


def task(number: str, title: str, arguments: Json, is_new: bool) -> Json:
    """Return what a call says of one task, which may be its title or its status alone."""
    found = {"id": number} | ({"text": title} if title else {})
    return found | ({"status": _task_status(arguments)} if is_new or "status" in arguments else {})


def _task_status(item: Json) -> str:
    known = {
        "in_progress": "doing",
        "completed": "done",
        "closed": "done",
        "deleted": "dropped",
        "cancelled": "dropped",
    }
    return known.get(as_text(item.get("status")), "open")


def choice(asked: Json, answer: str) -> Json:
    options = [
        [as_text(option.get("label")), as_text(option.get("description"))]
        for option in map(jsontext.as_object, as_list(asked.get("options")))
    ]
    return {"question": as_text(asked.get("question")), "answer": answer, "options": options}


def object_in(text: object) -> Json:
    """Arguments and results often come as JSON inside a string."""
    try:
        value = jsontext.loads(text) if isinstance(text, str) and text.lstrip()[:1] == "{" else None
    except ValueError:
        return {}
    return jsontext.as_object(jsontext.storable(value) if "\\u" in as_text(text) else value)
