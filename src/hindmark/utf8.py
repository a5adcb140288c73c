"""Make the process speak UTF-8, whatever the locale."""

from __future__ import annotations

import io
import os
import sys


def ensure() -> None:
    # Payloads name paths in UTF-8, and the file system encoding is fixed at start-up.
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
