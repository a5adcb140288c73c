"""Showing a long result through the user's pager."""

from __future__ import annotations

import contextlib
import io
import math
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator

from hindmark.cli import layout

# Quit if one screen is enough, show colours, and leave the text on the screen.
_LESS = "FRX"
_STYLE = re.compile(r"\x1b\[[\d;]*m")


class _Screen(io.StringIO):
    """Collects what is meant for a terminal, so that it is drawn as for one."""

    encoding = "utf-8"

    def isatty(self) -> bool:
        return True


@contextlib.contextmanager
def when_long() -> Iterator[None]:
    """Page a terminal's output if it is long, with asides such as "12 more" after the result."""
    pager = _command()
    if not (pager and sys.stdin.isatty()):
        yield
        return
    screen = _Screen()
    asides = screen if sys.stderr.isatty() else sys.stderr
    try:
        with contextlib.redirect_stdout(screen), contextlib.redirect_stderr(asides):
            yield
    finally:
        shown = screen.getvalue()
        if not (_is_long(shown) and _page(pager, shown)):
            sys.stdout.write(shown)


def _command() -> str:
    """Return the pager's command. As for git, an empty variable turns paging off."""
    default = "less" if shutil.which("less") else ""
    return os.environ.get("HINDMARK_PAGER", os.environ.get("PAGER", default)).strip()


def _is_long(shown: str) -> bool:
    columns, rows = shutil.get_terminal_size()
    lines = (_STYLE.sub("", line) for line in shown.split("\n", rows)[:-1])
    return sum(max(math.ceil(layout.width(line) / columns), 1) for line in lines) >= rows


def _page(pager: str, shown: str) -> bool:
    """Whether the pager could be run."""
    environment = {"LESS": _LESS} | dict(os.environ)
    # Ctrl-C is the pager's: it ends a search there.
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        done = subprocess.run(
            pager, shell=True, input=shown.encode(errors="replace"), env=environment
        )
    finally:
        signal.signal(signal.SIGINT, before)
    return done.returncode not in (126, 127)
