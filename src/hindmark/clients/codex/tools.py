"""Codex CLI's tool calls. A hook reports less of one than the transcript's item does."""

from __future__ import annotations

import os
import shlex
from urllib.parse import unquote

from hindmark.clients import payloads
from hindmark.clients.activity import Action, Change, Tool
from hindmark.jsontext import Json, as_list, as_object, as_text

# Each tool's action, and the argument that says what it was about. Hooks call every shell `Bash`.
_TOOLS: dict[str, tuple[Action, str]] = {
    "Bash": ("command", "command"),
    "exec_command": ("command", "cmd"),
    "shell": ("command", "command"),
    "shell_command": ("command", "command"),
    "apply_patch": ("edit", "command"),
    "view_image": ("read", "path"),
    "update_plan": ("tasks", ""),
    "request_user_input": ("choice", ""),
    "spawn_agent": ("delegate", "message"),
}
WATCHED = "^(Bash|apply_patch|view_image|mcp__.*)$"
ADDING = "*** Add File: "
_HEADERS = (ADDING, "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def describe(call_id: str, name: str, arguments: Json, response: object = None) -> Tool:
    """Return a call as its arguments describe it, without a command's status or a patch's success."""
    tool = Tool(call_id, name)
    tool.action, subject = _TOOLS.get(name, ("own" if payloads.is_own(name) else "other", ""))
    about = arguments.get(subject)
    if tool.action == "command":
        tool.text, tool.output, tool.has_status = _line(about), as_text(response), False
    elif tool.action == "edit":
        lines = [line.strip() for line in as_text(about).split("\n") if "*** " in line]
        headers = [line for line in lines if line.startswith(_HEADERS)]
        tool.paths = [header.partition(": ")[2].strip() for header in headers]
        tool.created = all(header.startswith(ADDING) for header in headers)
    elif tool.action == "read":
        tool.paths = payloads.texts(about)
    elif tool.action == "tasks":
        tool.replaces_tasks, tool.tasks = True, payloads.task_list(arguments.get("plan"), "step")
    elif tool.action == "choice":
        tool.choices = _choices(arguments, payloads.object_in(response))
    else:
        tool.text = as_text(about)
        tool.failed = bool(as_object(response).get("isError"))
    return tool


def changes(patch: str) -> list[Change]:
    """Return the lines that a patch removes from each file, and those that it adds."""
    signed: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in patch.split("\n"):
        if line.strip().startswith(_HEADERS):
            lines = signed.setdefault(line.partition(": ")[2].strip(), [])
        else:
            lines.append(line)

    def joined(own: list[str], sign: str) -> str:
        return "\n".join(line[1:] for line in own if line.startswith(sign))

    return [Change(path, joined(own, "-"), joined(own, "+")) for path, own in signed.items()]


def of_item(item: Json) -> Tool | None:
    """Return the call that has ended, if any, from the transcript's `item_completed`."""
    kind, call_id, status = item.get("type"), as_text(item.get("id")), item.get("status")
    if kind == "CommandExecution":
        tool = describe(call_id, "Bash", item, item.get("aggregated_output"))
        tool.has_status, tool.by_user = True, item.get("source") == "user_shell"
    elif kind == "FileChange":
        tool, changes = describe(call_id, "apply_patch", {}), as_object(item.get("changes"))
        for path, change in changes.items():
            tool.paths += payloads.texts(path, as_object(change).get("move_path"))
        tool.created = all(as_object(change).get("type") == "add" for change in changes.values())
    elif kind == "McpToolCall":
        tool = describe(
            call_id, f"mcp__{as_text(item.get('server'))}__{as_text(item.get('tool'))}", {}
        )
    elif kind == "WebSearch":
        tool = Tool(call_id, "web_search")
        tool.action, tool.text = "search", as_text(item.get("query"))
    else:
        return None
    tool.failed = status in ("failed", "declined") or bool(item.get("exit_code"))
    tool.denial = "" if status == "declined" else None
    return tool


def folder_of(item: Json, otherwise: str) -> str:
    """Return where a call ran, by an item's `cwd` or the `workdir` among its arguments."""
    named = as_text(item.get("cwd")) or as_text(item.get("workdir"))
    if named.startswith("file://"):
        named = named[len("file:///" if os.name == "nt" else "file://") :]
        if "%" in named:
            named = unquote(named).replace("\0", "")
    return os.path.join(otherwise, named) if named else otherwise


def _line(command: object) -> str:
    """Return the command line in a string, or in a list of a program's arguments."""
    words = payloads.texts(command)
    if isinstance(command, str) or (len(words) > 2 and words[-2] in ("-lc", "-c", "-Command")):
        return "".join(words[-1:])
    if not words:
        return ""
    return shlex.join(words)


def _choices(arguments: Json, result: Json) -> list[Json]:
    answers, choices = as_object(result.get("answers")), []
    for asked in map(as_object, as_list(arguments.get("questions"))):
        given = as_object(answers.get(as_text(asked.get("id")))).get("answers")
        if answer := ", ".join(payloads.texts(given)):
            choices.append(payloads.choice(asked, answer))
    return choices
