"""Claude Code's hook payloads and replies."""

from __future__ import annotations

import os

from hindmark.clients import PROCESS_VARIABLE, payloads
from hindmark.clients.activity import Action, Activity, Kind, Reply
from hindmark.clients.claude import plugin, prompts, tools
from hindmark.jsontext import Json, as_object, as_text

NAME = "claude"
HEARS_BEFORE_A_CALL = True
AFTER_CALL, BATCH = "PostToolUse", "PostToolBatch"

# Each event that set-up subscribes to, its kind, and the field that holds its text.
EVENTS: dict[str, tuple[Kind, str]] = {
    "SessionStart": ("start", "source"),
    "UserPromptSubmit": ("prompt", "prompt"),
    "PreToolUse": ("intent", ""),
    "PostToolUse": ("tool", ""),
    "PostToolUseFailure": ("tool", ""),
    "PostToolBatch": ("batch", ""),
    "Stop": ("answer", "last_assistant_message"),
    "SubagentStart": ("subagent_start", ""),
    "SubagentStop": ("subagent_answer", "last_assistant_message"),
    "PostCompact": ("summary", "compact_summary"),
    "SessionEnd": ("end", "reason"),
}


def parse(payload: Json) -> Activity | None:
    """Return a payload's activity, or None if it is of no interest.

    Raise ValueError for a foreign one.
    """
    if "cursor_version" in payload:  # Cursor can run the hooks in Claude Code's settings
        return None
    activity = payloads.opened(payload, NAME, EVENTS, server_folder())
    if activity is None:
        return None
    kind, event = activity.kind, activity.event
    activity.turn = as_text(payload.get("prompt_id")) or None
    process = os.environ.get(PROCESS_VARIABLE, "")
    activity.process = int(process) if process.isdecimal() else None
    activity.is_attended = _is_attended()
    call_id, name = as_text(payload.get("tool_use_id")), as_text(payload.get("tool_name"))
    arguments = as_object(payload.get("tool_input"))
    if kind == "intent":
        activity.tool = tools.intended(call_id, name, arguments)
        activity.kind = "call" if activity.tool.action == "own" else "intent"
    elif kind == "tool":
        error = as_text(payload.get("error")) if event == "PostToolUseFailure" else None
        response = payload.get("tool_response")
        activity.tool = tools.describe(call_id, name, arguments, response, error)
        activity.tool.finished &= not payload.get("is_interrupt")
    elif kind == "prompt":
        activity.text = prompts.human_part(activity.text)
        activity.kind = "prompt" if activity.text else "nothing"
    elif kind == "summary":
        activity.text = prompts.summary_of(activity.text)
    elif kind == "subagent_answer" and not payload.get("agent_type", "unnamed"):
        return None  # compaction poses as a subagent with no type
    return activity


def _is_attended() -> bool:
    if said := os.environ.get("CLAUDE_CODE_SESSION_ATTENDED"):
        return said != "0"
    # Older versions only say how they were started.
    is_scripted = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
    return not (is_scripted or os.environ.get("CI"))


def render(activity: Activity, reply: Reply) -> str:
    return payloads.rendered(activity, reply, can_ask=True)


def reports_batches() -> bool:
    """Return False only where set-up has subscribed to calls, but not to the ends of batches."""
    return plugin.setup_has_hook(BATCH) or not plugin.setup_has_hook(AFTER_CALL)


def sample(action: Action, subject: str) -> Json:
    name, key = ("Write", "file_path") if action == "edit" else ("Bash", "command")
    return {"tool_name": name, "tool_input": {key: subject}}


def server_folder() -> str | None:
    return os.environ.get("CLAUDE_PROJECT_DIR")


def shell_session() -> str | None:
    """Return the session whose shell is running this process, if any."""
    return os.environ.get("CLAUDE_CODE_SESSION_ID") or None


def call_id(call: Json) -> str | None:
    return as_text(as_object(call.get("_meta")).get("claudecode/toolUseId")) or None
