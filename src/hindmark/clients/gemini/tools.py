"""Gemini CLI's tool calls."""

from __future__ import annotations

import os
import re
from contextlib import suppress

from hindmark import files, text
from hindmark.clients import payloads
from hindmark.clients.activity import Action, Tool
from hindmark.jsontext import Json, as_list, as_object, as_text

# Each tool's action, and the argument that says what it was about.
_TOOLS: dict[str, tuple[Action, str]] = {
    "read_file": ("read", "file_path"),
    "read_many_files": ("read", "include"),
    "write_file": ("edit", "file_path"),
    "replace": ("edit", "file_path"),
    "run_shell_command": ("command", "command"),
    "grep_search": ("search", "pattern"),
    "glob": ("search", "pattern"),
    "google_web_search": ("search", "query"),
    "web_fetch": ("search", "prompt"),
    "write_todos": ("tasks", ""),
    "tracker_create_task": ("tasks", ""),
    "tracker_update_task": ("tasks", ""),
    "exit_plan_mode": ("plan", ""),
    "ask_user": ("choice", ""),
    "invoke_agent": ("delegate", "prompt"),
}
WATCHED = "^({}|grep_search|mcp_.*)$".format(
    "|".join(name for name, (action, _) in _TOOLS.items() if action in ("read", "edit", "command"))
)
_OLDER_RESULT = re.compile(
    r"Command: (?>.*?\nOutput: )(?P<output>.*)\nError: [^\n]*\nExit Code: (?P<status>\S+)",
    re.DOTALL,
)
_WRITTEN = re.compile(
    r"Successfully (?:created and wrote to new|overwrote) file: (.+?\.md)\.(?:\s|$)"
    r"|(?:Successfully modified|Created new) file: (.+?\.md) (?:\(\d+ repl|with provided)"
)
_TASK = re.compile(r"(?:Created|Updated) task (\w+)")
_APPROVED_PLAN = re.compile(r"^The approved implementation plan is stored at: (.+\.md)$", re.M)
_FEEDBACK = re.compile(r"Plan rejected\. User feedback: (.*)\n\nThe plan is stored at: ", re.DOTALL)
_TRAILERS = ("Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ")


def subject(name: str, arguments: Json) -> list[str]:
    return payloads.texts(arguments.get(_TOOLS[name][1])) if name in _TOOLS else []


def folder_of(name: str, arguments: Json, otherwise: str) -> str:
    named = as_text(arguments.get("dir_path")) if name == "run_shell_command" else ""
    return os.path.join(otherwise, named) if named else otherwise


def intended(call_id: str, name: str, arguments: Json, server: str = "") -> Tool:
    """Return a call that is yet to be made, with every file that it would show or change."""
    tool = _named(call_id, name, arguments, server)
    if name == "grep_search":
        tool.action = "read"
        tool.paths = payloads.texts(arguments.get("dir_path"), arguments.get("include_pattern"))
    payloads.guess_effect(tool, arguments)
    payloads.note_changes(tool, arguments)
    return tool


def ended(
    call_id: str, name: str, arguments: Json, shown: str, error: str, server: str = ""
) -> Tool:
    """Return a call that has ended. `shown` is the result as the model got it."""
    tool = _named(call_id, name, arguments, server)
    shown = text.without_element(shown, "hook_context").strip()
    shown = shown.removeprefix("<untrusted_context>").removesuffix("</untrusted_context>").strip()
    if error:
        tool.failed, tool.output = True, error
        tool.denial = "" if "User denied execution" in error[:100] else None
    elif tool.action == "command":
        _judge(tool, shown)
    elif tool.action == "edit":
        tool.created = shown.startswith(("Successfully created", "Created new file"))
        # In plan mode, a relative path is in the client's own folder of plans.
        if written := _WRITTEN.match(shown):
            tool.paths = [next(filter(None, written.groups()))]
    elif tool.action == "read":
        tool.paths = [path for path in tool.paths if "*" not in path]
    elif name == "write_todos":
        tool.replaces_tasks = True
        tool.tasks = payloads.task_list(arguments.get("todos"), "description")
    elif tool.action == "tasks" and (named := _TASK.match(shown)):
        is_new = name == "tracker_create_task"
        tool.tasks = [payloads.task(named[1], as_text(arguments.get("title")), arguments, is_new)]
    elif tool.action == "plan":
        _read_plan(tool, shown)
    elif tool.action == "choice":
        answers = as_object(payloads.object_in(shown).get("answers"))
        tool.choices = [
            payloads.choice(as_object(asked), answer)
            for number, asked in enumerate(as_list(arguments.get("questions")))
            if (answer := as_text(answers.get(str(number))))
        ]
    return tool


def _read_plan(tool: Tool, shown: str) -> None:
    """Set an approved plan's text, which is in a file, or what the user said on refusing it."""
    if approved := _APPROVED_PLAN.search(shown):
        with suppress(OSError):
            tool.text = files.decode(files.read(approved[1]) or b"")
        tool.failed = not tool.text
    else:
        feedback = _FEEDBACK.match(shown)
        tool.failed, tool.denial = True, feedback[1] if feedback else ""


def _named(call_id: str, name: str, arguments: Json, server: str) -> Tool:
    tool = Tool(call_id, name)
    if name.startswith("mcp_"):
        server = server if name.startswith(f"mcp_{server}_") else name.split("_")[1]
        tool.name = f"mcp__{server}__{name[len(f'mcp_{server}_') :]}"
    tool.action = _TOOLS.get(name, ("own" if payloads.is_own(tool.name) else "other",))[0]
    if tool.action in ("read", "edit"):
        tool.paths = subject(name, arguments)
    else:
        tool.text = "".join(subject(name, arguments))
    return tool


def _judge(tool: Tool, shown: str) -> None:
    """Set a command's output and status from its result, whose last lines say if it failed."""
    if older := _OLDER_RESULT.match(shown):
        tool.output, tool.failed = older["output"], older["status"] != "0"
        return
    tool.finished = shown.startswith("Output: ")  # not so in the background, or when cancelled
    output = shown.removeprefix("Output: ")
    for trailer in _TRAILERS:  # each at most once and in this order: the output may imitate them
        before, _, last = output.rpartition("\n")
        if last.startswith(trailer):
            tool.failed |= trailer in _TRAILERS[2:] and last != "Exit Code: 0"
            output = before
    tool.output = "" if output == "(empty)" else output
