"""A hook's command line, in the language of the shell through which a client runs it."""

from __future__ import annotations

import ntpath
import os
import re
import shlex
import shutil
from typing import Literal

Shell = Literal["sh", "powershell"]

HOOK = "hindmark-hook"
IS_WINDOWS = os.name == "nt"
# PowerShell ends a string at a typographic quote too.
_QUOTE = "['\u2018\u2019\u201a\u201b]"
_CALL = re.compile(r"\s*&\s*'((?:[^']|'')*)'")


def native() -> Shell:
    return "powershell" if IS_WINDOWS else "sh"


def sh() -> str | None:
    """Return the path of `sh`. On Windows it comes with git, but not with every build of it."""
    if not IS_WINDOWS:
        return "/bin/sh"
    git_folder = os.path.dirname(os.path.dirname(shutil.which("git") or ""))
    return shutil.which("sh") or shutil.which("sh", path=os.path.join(git_folder, "bin"))


def hook_line(shell: Shell, executable: str, client: str) -> str:
    """Return a line that runs the hook and always succeeds.

    Exit status 2 would drop the user's prompt, and any other would show them an error.
    """
    if executable == HOOK:  # in a project's files, which teammates' shells must all understand
        return f"{HOOK} {client}; exit 0"
    if shell == "powershell":
        escaped = re.sub(_QUOTE, r"\g<0>\g<0>", executable)
        return f"& '{escaped}' {client}; exit 0"
    return f"{shlex.quote(executable)} {client} || true"


def hook_in(line: str) -> str:
    """Return the executable that a line of either shell runs, if that is Hindmark's hook."""
    if HOOK not in line.lower():
        return ""
    if call := _CALL.match(line):
        program = re.sub(f"({_QUOTE})\\1", r"\1", call[1])
    else:
        try:
            program = shlex.split(line)[0]
        except ValueError:
            return ""
    return program if ntpath.basename(program).lower().removesuffix(".exe") == HOOK else ""


def arguments(shell: Shell, line: str) -> list[str]:
    """Return the command with which a client runs a line."""
    if shell == "sh":
        return [sh() or "sh", "-c", line]
    return [shutil.which("pwsh") or "powershell", "-NoProfile", "-NonInteractive", "-Command", line]
