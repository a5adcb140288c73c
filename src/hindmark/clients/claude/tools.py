"""Claude Code's tool calls, which hooks and transcripts report in the same shape."""

from __future__ import annotations

from hindmark.clients import payloads
from hindmark.clients.activity import Action, Tool
from hindmark.jsontext import Json, as_list, as_object, as_text

# Each tool's action, and the argument that says what it was about.
_TOOLS: dict[str, tuple[Action, str]] = {
    "Read": ("read", "file_path"),
    "NotebookRead": ("read", "notebook_path"),
    "Edit": ("edit", "file_path"),
    "MultiEdit": ("edit", "file_path"),
    "Write": ("edit", "file_path"),
    "NotebookEdit": ("edit", "notebook_path"),
    "Grep": ("search", "pattern"),
    "Glob": ("search", "pattern"),
    "WebSearch": ("search", "query"),
    "WebFetch": ("search", "url"),
    "Bash": ("command", "command"),
    "PowerShell": ("command", "command"),
    "Monitor": ("command", "command"),
    "TodoWrite": ("tasks", ""),
    "TaskCreate": ("tasks", ""),
    "TaskUpdate": ("tasks", ""),
    "ExitPlanMode": ("plan", "plan"),
    "AskUserQuestion": ("choice", ""),
    "Agent": ("delegate", "description"),
    "Task": ("delegate", "description"),
    "Skill": ("other", "skill"),
}
# The calls that are worth a hook before they are made, as a pattern for the client.
WATCHED = "^({}|Grep|mcp__.*)$".format(
    "|".join(name for name, (action, _) in _TOOLS.items() if action in ("read", "edit", "command"))
)
# What earlier versions of `setup` wrote in its place. It lacks `Monitor`, and is otherwise as good.
WATCHED_EARLIER = (
    "^(Read|NotebookRead|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|Grep|mcp__.*)$"
)
_DENIED = "The user doesn't want to proceed with this tool use"
_REASON = "the user said:"


def describe(call_id: str, name: str, arguments: Json, response: object, error: str | None) -> Tool:
    """Return a call as a neutral `Tool`, with its outcome if it has a response or an error."""
    tool, result = Tool(call_id, name), as_object(response)
    tool.action, subject = _TOOLS.get(name, ("own" if payloads.is_own(name) else "other", ""))
    about = as_text(arguments.get(subject))
    if name == "Monitor" and not about:  # it listens to a socket instead
        tool.action = "other"
    if tool.action in ("read", "edit"):
        tool.paths = [about] if about else []
        tool.created = result.get("type") == "create" or arguments.get("old_string") == ""
    else:
        tool.text = about
    if error is not None:
        tool.failed, tool.output = True, error
        if error.startswith(_DENIED):
            tool.denial = error.partition(_REASON)[2].partition("\n\nNote: ")[0].strip()
    elif tool.action == "command":
        streams = (as_text(result.get("stdout")), as_text(result.get("stderr")))
        tool.output = "\n".join(streams) if result else as_text(response)
        in_background = arguments.get("run_in_background") or result.get("backgroundTaskId")
        tool.finished = not (name == "Monitor" or in_background or result.get("interrupted"))
    elif tool.action == "plan":
        tool.text = as_text(result.get("plan")) or tool.text
    elif tool.action == "tasks":
        tool.replaces_tasks = name == "TodoWrite"
        todos = payloads.task_list(arguments.get("todos"), "content")
        tool.tasks = todos if tool.replaces_tasks else _task(arguments, result)
    elif tool.action == "choice":
        tool.choices = _choices(arguments, result)
    return tool


def intended(call_id: str, name: str, arguments: Json) -> Tool:
    """Return a call that is yet to be made, with every file that it would show or change."""
    tool = describe(call_id, name, arguments, None, None)
    if name == "Grep":
        tool.action = "read"
        tool.paths = payloads.texts(arguments.get("path"), arguments.get("glob"))
    payloads.guess_effect(tool, arguments)
    payloads.note_changes(tool, arguments)
    return tool


def _task(arguments: Json, result: Json) -> list[Json]:
    created = as_object(result.get("task")).get("id")
    number, title = str(created or arguments.get("taskId") or ""), as_text(arguments.get("subject"))
    return [payloads.task(number, title, arguments, bool(created))] if number else []


def _choices(arguments: Json, result: Json) -> list[Json]:
    answers = as_object(result.get("answers") or arguments.get("answers"))
    return [
        payloads.choice(asked, answer)
        for asked in map(as_object, as_list(arguments.get("questions")))
        if (answer := as_text(answers.get(as_text(asked.get("question")))))
    ]
