"""Handing this process over to Claude Code."""

from __future__ import annotations

import os
from typing import NoReturn

from hindmark.clients import handover
from hindmark.clients.claude import arguments, locations, transcripts
from hindmark.errors import HindmarkError

# The session that the wrapper was called from, then each script that it has handed over to.
_TRIED = "_HINDMARK_CLAUDE_TRIED"
_SHIM_BYTES = 65_536


def resumable() -> dict[str, None]:
    """Return the sessions that the client can resume, which it does from any folder."""
    names = (os.path.basename(path).removesuffix(".jsonl") for path in transcripts.paths())
    return dict.fromkeys(filter(arguments.is_session_id, names))


def resume(session: str, words: list[str]) -> NoReturn:
    given = ["--continue", *words]  # rewritten with any that the person added, which would win
    if not arguments.continues(given):
        raise HindmarkError("those arguments do not go with resuming", "give them to `claude`")
    become(arguments.resuming(given, session))


def become(words: list[str]) -> NoReturn:
    """Replace this process, so that the terminal, signals and exit code are the client's own."""
    # A `claude` on PATH may lead back here, and is then passed over. The client's own children
    # inherit the variable too, but are in another session, and so start afresh.
    session = os.environ.get("CLAUDE_CODE_SESSION_ID", "")
    earlier_session, *tried = os.environ.get(_TRIED, "").split(os.pathsep)
    tried = tried if earlier_session == session else []
    # The client's older installer put it here, and reached it by the alias that ours replaces.
    found = handover.programs("claude", (os.path.join(locations.config_folder(), "local"),))
    untried = [path for path in found if os.path.realpath(path) not in tried]
    if not untried:
        raise handover.missing("Claude Code", "claude")
    program = min(untried, key=_calls_wrapper)
    environment = {name: value for name, value in os.environ.items() if name != _TRIED}
    if _script(program):
        environment[_TRIED] = os.pathsep.join([session, *tried, os.path.realpath(program)])
    handover.become(program, words, environment)


def _script(path: str) -> bytes:
    """Return the program's text if it is a short script, which may lead back here."""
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
