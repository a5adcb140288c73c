"""Gemini CLI's hook payloads and replies.

They name neither turns nor calls. So that a step is the same one when its transcript is read,
a hook takes the ids from the end of that transcript.
"""

from __future__ import annotations

import os

from hindmark import clock, files, ids, jsontext
from hindmark.clients import payloads, tail
from hindmark.clients.activity import Action, Activity, Kind, Reply
from hindmark.clients.gemini import prompts, tools
from hindmark.jsontext import Json, as_list, as_object, as_text

NAME = "gemini"
HEARS_BEFORE_A_CALL = False

# PreCompress fires before every request, whether or not anything is compressed.
EVENTS: dict[str, tuple[Kind, str]] = {
    "SessionStart": ("start", "source"),
    "BeforeAgent": ("prompt", "prompt"),
    "BeforeTool": ("intent", ""),
    "AfterTool": ("tool", ""),
    "AfterAgent": ("answer", "prompt_response"),
    "SessionEnd": ("end", "reason"),
}
_SUBAGENTS = 4


def parse(payload: Json) -> Activity | None:
    activity = payloads.opened(payload, NAME, EVENTS, None)
    if activity is None:
        return None
    activity.is_attended = not os.environ.get("CI")  # nothing tells of `gemini -p`
    if activity.kind in ("intent", "tool"):
        _add_tool(activity, payload)
    elif activity.kind == "prompt":
        activity.text = prompts.human_part(activity.text)
        activity.kind = "prompt" if activity.text else "nothing"
        if os.path.isfile(activity.transcript or ""):
            activity.place = place(activity.session, _last_reply(activity).get("id"))
    elif activity.kind == "answer":
        # The payload runs together all that was said in the turn.
        reply = _last_reply(activity)
        last = as_text(reply.get("content")).strip()
        if last and activity.text.rstrip().endswith(last):
            activity.text, activity.place = last, place(activity.session, reply.get("id"))
        elif activity.text == "[no response text]":
            activity.text = ""
    if activity.kind in ("prompt", "tool") and not activity.agent:
        activity.compacted_at = _compressed_at(activity)
    return activity


def place(session: str, last_reply: object) -> str:
    return f"{session}:{as_text(last_reply) or 'first'}"


def is_reply(record: Json) -> bool:
    """Return whether a record is the model's own message, and not one that the client wrote or copied."""
    return record.get("type") == "gemini" and "model" in record


def _last_reply(activity: Activity) -> Json:
    return next(filter(is_reply, tail.records(activity.transcript, '"gemini"')), {})


def _compressed_at(activity: Activity) -> int:
    """Return the time of a compression at most one reply back, which no hook has seen yet."""
    replies = set()
    for record in tail.records(activity.transcript, '"timestamp":'):
        if is_reply(record):
            replies.add(as_text(record.get("id")))
        elif prompts.summary_of(prompts.said_in(record)):
            return min(clock.parse(as_text(record.get("timestamp"))) or 0, clock.now())
        if len(replies) > 1:
            break
    return 0


def _add_tool(activity: Activity, payload: Json) -> None:
    name, arguments = as_text(payload.get("tool_name")), as_object(payload.get("tool_input"))
    context = as_object(payload.get("mcp_context"))
    server = as_text(context.get("server_name"))
    activity.folder = tools.folder_of(name, arguments, activity.folder)
    if activity.kind == "intent":
        activity.tool = tools.intended("", name, arguments, server)
        if activity.tool.action == "own":
            activity.kind = "call"
            activity.tool.id = _signature(activity.tool.name.rpartition("__")[2], arguments)
        return
    response = as_object(payload.get("tool_response"))
    content = response.get("llmContent")
    shown = as_text(content) or "".join(as_text(as_object(p).get("text")) for p in as_list(content))
    error = as_text(as_object(response.get("error")).get("message"))
    call_id, activity.agent = _find_call(activity, name, arguments)
    activity.tool = tools.ended(call_id, name, arguments, shown, error, server)


def _find_call(activity: Activity, name: str, arguments: Json) -> tuple[str, str | None]:
    """Return a call's id, and any subagent that made it.

    Its calls are reported as the session's own.
    """
    path = activity.transcript
    if found := _scheduled(path, name, arguments):
        return f"{activity.session}:{found}", None
    theirs = files.entries(os.path.join(os.path.dirname(path), activity.session)) if path else []
    try:
        theirs.sort(key=lambda entry: -entry.stat().st_mtime_ns)
    except OSError:  # one has just been deleted
        return "", None
    for entry in theirs[:_SUBAGENTS]:
        if found := _scheduled(entry.path, name, arguments):
            agent = entry.name.removesuffix(".jsonl")
            return f"{agent}:{found}", agent
    return "", None


def _scheduled(path: str | None, name: str, arguments: Json) -> str:
    """Return the id of the likeliest scheduled call. The client lists calls before it makes any."""
    calls = as_list(next(tail.records(path, '"toolCalls":'), {}).get("toolCalls"))
    named = [
        c for c in map(as_object, calls) if (c.get("name"), c.get("status")) == (name, "scheduled")
    ]
    about = tools.subject(name, arguments)

    def likeness(call: Json) -> tuple[bool, bool, bool]:
        """Rank a call by its arguments, to which a tool may have added, or whose path it made absolute."""
        own = tools.subject(name, as_object(call.get("args")))
        return call.get("args") == arguments, own == about, "".join(about).endswith("".join(own))

    return as_text(max(named, key=likeness, default={}).get("id"))


def _signature(tool: str, arguments: Json) -> str:
    """Stands in for a call's id: all that the hook and the server both see."""
    given = sorted((key, value) for key, value in arguments.items() if key != "wait_for_previous")
    return f"{NAME}:{ids.digest(jsontext.dumps([tool, given]))}"


def render(activity: Activity, reply: Reply) -> str:
    """Told to ask, `gemini -p` waits for ever."""
    return payloads.rendered(activity, reply, denial="decision")


def reports_batches() -> bool:
    return False


def sample(action: Action, subject: str) -> Json:
    if action == "edit":
        return {"tool_name": "write_file", "tool_input": {"file_path": subject}}
    return {"tool_name": "run_shell_command", "tool_input": {"command": subject}}


def shell_session() -> str | None:
    return "" if os.environ.get("GEMINI_CLI") else None


def server_folder() -> str | None:
    return None  # it starts the server in its own folder


def call_id(call: Json) -> str | None:
    if not os.environ.get("GEMINI_CLI"):
        return None
    return _signature(as_text(call.get("name")), as_object(call.get("arguments")))
