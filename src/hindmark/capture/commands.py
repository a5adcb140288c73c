"""A shell command as a step: what it read and wrote, its tests, its commit, its checkout."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable

from hindmark import shell
from hindmark.capture import test_runs
from hindmark.clients.activity import Tool
from hindmark.git import forges
from hindmark.jsontext import Json
from hindmark.redaction import redact

_MAX_PATHS = 50
_OPENING_A_REQUEST = (["gh", "pr", "create"], ["glab", "mr", "create"])
_COMMIT_LINE = re.compile(r"(?m)^\[[^\n\]]{1,300} ([0-9a-f]{7,64})\] ([^\n]*)")
_SWITCHED = re.compile(r"(?m)^Switched to (?:and reset |a new )?branch '([^\n]+)'$")


def describe(tool: Tool, is_here: Callable[[str], bool]) -> Json:
    """Return a command's step data. `is_here` says whether a folder is in this worktree."""
    line, documents = shell.without_documents(tool.text)
    commands = shell.parse(line)
    looks = shell.only_looks(commands)
    data: Json = {"step": "OBSERVE" if looks else "ACT", "action": "command"}
    data["text"] = shell.without_echoed_files(line)
    data["typed"], data["unfinished"] = tool.by_user, not tool.finished
    output = redact.without_colour(tool.output)
    if not tool.failed:
        data["read"] = [path for c in commands for path in shell.files_read(c)][:_MAX_PATHS]
    if tool.finished and not looks:
        failed = tool.failed if tool.has_status and not tool.by_user else None
        data["tests"] = test_runs.judge(commands, output, failed)
    # In `edit && test`, the line fails but the edit was made.
    done = commands if not tool.failed else commands[:-1] if data.get("tests") else []
    data["edited"] = [path for c in done for path in shell.files_changed(c)][:_MAX_PATHS]
    data["created"] = [path for c in done for path in shell.files_written(c)][:_MAX_PATHS]
    _drop_redacted_paths(data, line)
    for command in commands:
        if is_here(command.git_folder):  # agents also make scratch repositories
            data |= _git(command.git_arguments, output, tool.failed, documents)
            if command.words[:3] in _OPENING_A_REQUEST:
                data["request"] = forges.request_in(output)
    # What a failed `cat` or `grep` printed is files' contents, and Hindmark's own output is known.
    is_quiet = looks or any(command.program == "hindmark" for command in commands)
    if not is_quiet and (tool.failed or not (data.get("tests") or {"passed": True})["passed"]):
        data["tail"] = output
    return data


def _drop_redacted_paths(data: Json, line: str) -> None:
    """Drop each path that redaction takes out of its line, since alone it looks harmless."""
    roles = [role for role in ("read", "edited", "created") if data.get(role)]
    shown = redact.redact(line) if roles else line
    for role in roles:
        named = ((path, path.rpartition("/")[2]) for path in data[role])
        data[role] = [path for path, name in named if name in shown or name not in line]


def _git(arguments: list[str], output: str, failed: bool, documents: list[str]) -> Json:
    if arguments[:1] == ["commit"] and "--dry-run" not in arguments:
        if made := _COMMIT_LINE.search(output):
            return {"committed": {"id": made[1], "subject": made[2]}}
        is_quiet = any(w == "--quiet" or (w[:1] == "-" and "q" in w[:4]) for w in arguments)
        if not failed and "nothing to commit" not in output and (is_quiet or not output.strip()):
            return {"committed": {"subject": _subject(arguments, documents)}}
    elif arguments[:1] in (["checkout"], ["switch"]):
        for option, name in itertools.pairwise(arguments):
            if option in ("-b", "-B", "-c", "-C") and (not failed or _SWITCHED.search(output)):
                return {"switched": name, "branched": True}
        if switched := _SWITCHED.search(output):
            return {"switched": switched[1]}
    return {}


def _subject(arguments: list[str], documents: list[str]) -> str:
    message = ""
    for option, value in zip(arguments, [*arguments[1:], ""], strict=True):
        if option.startswith("--message="):
            message = message or option.partition("=")[2]
        elif option == "--message" or (option[:1] == "-" != option[1:2] and option.endswith("m")):
            message = message or value
    if documents and (not message or "<<" in message):
        message = documents[-1]
    return message.strip().partition("\n")[0]
