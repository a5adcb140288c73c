"""Handing this process over to Claude Code."""

from __future__ import annotations

import errno
import os
import signal
import sys

from hindmark.clients.claude import arguments, locations
from hindmark.errors import HindmarkError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

# The session that the wrapper was called from, then each script that it has handed over to.
_TRIED = "_HINDMARK_CLAUDE_TRIED"
_SHIM_BYTES = 65_536


def resumable() -> set[str]:
    """The sessions that the client can still find. It moves transcripts, so no path is kept."""
    names = (os.path.basename(path).removesuffix(".jsonl") for path in locations.transcripts())
    return set(filter(arguments.is_session_id, names))


def become(words: list[str]) -> NoReturn:
    """Replace this process, so that the terminal, signals and exit code are the client's own."""
    # A `claude` on PATH may lead back here, and is then passed over. The client's own children
    # inherit the variable too, but are in another session, and so start afresh.
    session = os.environ.get("CLAUDE_CODE_SESSION_ID", "")
    earlier_session, *tried = os.environ.get(_TRIED, "").split(os.pathsep)
    tried = tried if earlier_session == session else []
    untried = [path for path in _programs() if os.path.realpath(path) not in tried]
    if not untried:
        raise HindmarkError("cannot find Claude Code", "install it, or put `claude` on PATH")
    program = min(untried, key=_calls_wrapper)
    environment = {name: value for name, value in os.environ.items() if name != _TRIED}
    if _script(program):
        environment[_TRIED] = os.pathsep.join([session, *tried, os.path.realpath(program)])
    try:
        _execute(program, words, environment)
    except OSError as error:
        raise HindmarkError(f"cannot run {program}: {error.strerror}") from None


def _programs() -> list[str]:
    # The client's older installer put it here, and reached it by the alias that ours replaces.
    folders = [*os.get_exec_path(), os.path.join(locations.config_folder(), "local")]
    names = ("claude.exe", "claude.cmd") if sys.platform == "win32" else ("claude",)
    paths = (os.path.join(folder or os.curdir, name) for folder in folders for name in names)
    return [path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)]


def _script(path: str) -> bytes:
    """The program's text if it is a short script, which may lead back here."""
    try:
        with open(path, "rb") as file:
            start = file.read(_SHIM_BYTES)
    except OSError:
        return b""
    return start if len(start) < _SHIM_BYTES and b"\0" not in start else b""


def _calls_wrapper(path: str) -> bool:
    """Running such a script a second time would repeat any arguments that it adds."""
    words = _script(path).replace(b'"', b"").replace(b"'", b"").split()
    return b"hindmark claude " in b" ".join(words)


def _execute(program: str, words: list[str], environment: dict[str, str]) -> NoReturn:
    if sys.platform == "win32":  # where exec returns to the shell at once
        import subprocess

        signal.signal(signal.SIGINT, lambda *_: None)
        os._exit(subprocess.call([program, *words], env=environment))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execve(program, [program, *words], environment)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
    os.execve("/bin/sh", ["sh", program, *words], environment)  # no #! line, as shells allow
