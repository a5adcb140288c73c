"""`hindmark status --line`, which goes round the argument parser to be quick."""

from __future__ import annotations

import os
import select
import sys

from hindmark import text
from hindmark.clients.adapters import status_line as of_client
from hindmark.errors import HindmarkError
from hindmark.setup import status_line
from hindmark.store import database

_MAX_BYTES = 1_000_000
_WAIT_SECONDS = 0.2


def show() -> None:
    """A client hides the line of a command that fails, so a failure is said in the line."""
    session, launch_folder, folder = of_client.parse(_sent())
    try:
        folder = folder or os.getcwd()
        print(status_line.compose(session, launch_folder or folder, folder))
    except TimeoutError:
        print("Hindmark is busy")
    except (HindmarkError, OSError, database.Error) as error:
        print(f"Hindmark: {text.clip(text.one_line(str(error)), 80)} · run hindmark doctor")


def _sent() -> str:
    """A shell prompt sends nothing, and may leave its end of the pipe open."""
    sent = b""
    try:
        while not sys.stdin.isatty() and len(sent) < _MAX_BYTES:
            is_ready = os.name == "nt" or select.select([sys.stdin], [], [], _WAIT_SECONDS)[0]
            if not (is_ready and (more := os.read(sys.stdin.fileno(), _MAX_BYTES))):
                break
            sent += more
    except (AttributeError, OSError, ValueError):  # there is no standard input
        pass
    return sent.decode(errors="replace")
