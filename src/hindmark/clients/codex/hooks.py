"""Codex CLI's hook payloads and replies."""

from __future__ import annotations

import os

from hindmark.clients import payloads, tail, wrappers
from hindmark.clients.activity import Action, Activity, Kind, Reply
from hindmark.clients.codex import tools
from hindmark.jsontext import Json, as_object, as_text

NAME = "codex"
HEARS_BEFORE_A_CALL = True

# A compaction's summary is in no payload, but SessionStart follows it.
EVENTS: dict[str, tuple[Kind, str]] = {
    "SessionStart": ("start", "source"),
    "UserPromptSubmit": ("prompt", "prompt"),
    "PreToolUse": ("intent", ""),
    "PostToolUse": ("tool", ""),
    "Stop": ("answer", "last_assistant_message"),
    "SubagentStart": ("subagent_start", ""),
    "SubagentStop": ("subagent_answer", "last_assistant_message"),
    "SessionEnd": ("end", "reason"),
}
_INSTRUCTIONS = ("# AGENTS.md instructions", "<skill>")
_OPENING_BYTES = 4096


def parse(payload: Json) -> Activity | None:
    activity = payloads.opened(payload, NAME, EVENTS, None)
    if activity is None:
        return None
    activity.turn = as_text(payload.get("turn_id")) or None
    activity.is_attended = _is_attended(activity.transcript)
    call_id, name = as_text(payload.get("tool_use_id")), as_text(payload.get("tool_name"))
    arguments = as_object(payload.get("tool_input"))
    if activity.kind in ("intent", "tool"):
        tool = activity.tool = tools.describe(
            call_id, name, arguments, payload.get("tool_response")
        )
        activity.folder = as_text(payload.get("workspace_cwd")) or activity.folder
        if activity.kind == "tool":
            _add_outcome(activity, as_text(payload.get("parent_tool_use_id")))
        elif tool.action == "own":
            activity.kind = "call"
        elif tool.action == "command":
            activity.folder = tools.folder_of(_arguments(activity, call_id), activity.folder)
        else:
            payloads.guess_effect(tool, arguments)
        if activity.kind != "tool":
            tool.changes = (
                tools.changes(as_text(arguments.get("command"))) if name == "apply_patch" else []
            )
            payloads.note_changes(tool, arguments)
    elif activity.kind == "prompt":
        # A subagent's prompt is its parent's words.
        activity.text = "" if activity.agent else human_part(activity.text)
        activity.kind = "prompt" if activity.text else "nothing"
    if activity.agent:
        activity.transcript = None  # its own, not the session's
    return activity


def human_part(text: str) -> str:
    """Return what the person typed.

    The editor's extension puts open files and selected code before it.
    """
    return "" if text.lstrip().startswith(_INSTRUCTIONS) else wrappers.typed_part(text)


def _arguments(activity: Activity, call_id: str) -> Json:
    """Return a call's arguments from the transcript, since a command's payload lacks its folder."""
    for record in tail.records(activity.transcript, call_id, deep=False):
        if (call := as_object(record.get("payload"))).get("call_id") == call_id:
            return payloads.object_in(call.get("arguments"))
    return {}


def _add_outcome(activity: Activity, parent_id: str) -> None:
    """Set a call's outcome from the transcript, which alone has a command's exit status."""
    tool = activity.tool
    if not tool or tool.action not in ("command", "edit"):
        return
    # A patch that was given to the shell is recorded under the shell call's id.
    for call_id in (tool.id, parent_id if tool.action == "edit" else ""):
        for record in tail.records(activity.transcript, call_id):
            item = as_object(as_object(record.get("payload")).get("item"))
            if item.get("id") == call_id and (ended := tools.of_item(item)):
                activity.tool, activity.folder = ended, tools.folder_of(item, activity.folder)
                return


def _is_attended(transcript: str | None) -> bool:
    """Return whether a person attends. The transcript's first record says if this is `codex exec`."""
    if os.environ.get("CI"):
        return False
    if not (transcript and os.path.isfile(transcript)):
        return True
    try:
        with open(transcript, "rb") as file:
            return b'"source":"exec"' not in file.readline(_OPENING_BYTES)
    except OSError:
        return True


def render(activity: Activity, reply: Reply) -> str:
    """Return the reply's JSON. It never says "ask", which the client takes for a broken hook."""
    return payloads.rendered(activity, reply)


def reports_batches() -> bool:
    return False


def sample(action: Action, subject: str) -> Json:
    if action == "edit":
        return {"tool_name": "apply_patch", "tool_input": {"command": tools.ADDING + subject}}
    return {"tool_name": "Bash", "tool_input": {"command": subject}}


def shell_session() -> str | None:
    return os.environ.get("CODEX_SESSION_ID") or os.environ.get("CODEX_THREAD_ID") or None


def server_folder() -> str | None:
    return None  # it starts each session's server in that session's folder


def call_id(call: Json) -> str | None:
    return as_text(as_object(call.get("_meta")).get("callId")) or None
