"""Replacing this process with a client, so that the terminal, signals and exit code are its own."""

from __future__ import annotations

import errno
import os
import signal
import subprocess
import sys
from typing import NoReturn

from hindmark.errors import HindmarkError


def programs(name: str, also_in: tuple[str, ...] = ()) -> list[str]:
    names = (f"{name}.exe", f"{name}.cmd") if sys.platform == "win32" else (name,)
    folders = [*os.get_exec_path(), *also_in]
    paths = (os.path.join(folder or os.curdir, name) for folder in folders for name in names)
    return [path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)]


def missing(title: str, name: str) -> HindmarkError:
    return HindmarkError(f"cannot find {title}", f"install it, or put `{name}` on PATH")


def is_uuid(word: str) -> bool:
    """Such an id can be taken for nothing else, such as an option."""
    lengths = [len(part) for part in word.split("-")]
    return lengths == [8, 4, 4, 4, 12] and not word.lower().strip("0123456789abcdef-")


def to(title: str, name: str, words: list[str]) -> NoReturn:
    found = programs(name)
    if not found:
        raise missing(title, name)
    become(found[0], words, dict(os.environ))


def become(program: str, words: list[str], environment: dict[str, str]) -> NoReturn:
    try:
        _execute(program, words, environment)
    except OSError as error:
        raise HindmarkError(f"cannot run {program}: {error.strerror}") from None


def _execute(program: str, words: list[str], environment: dict[str, str]) -> NoReturn:
    if sys.platform == "win32":  # where exec returns to the shell at once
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
