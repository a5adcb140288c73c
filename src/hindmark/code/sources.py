"""Reading a project's files, and nothing else, as text."""

from __future__ import annotations

import os
import re
import stat

from hindmark import files
from hindmark.code import signatures

MAX_BYTES = 1_000_000
_OPEN = os.O_RDONLY | sum(getattr(os, f, 0) for f in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
_GENERATED_ENDINGS = (
    *(".min.js", ".min.mjs", ".min.css", ".js.map", ".css.map", "_pb2.py", ".pb.go"),
    *(".lock", "package-lock.json", "pnpm-lock.yaml", "go.sum"),
)
_GENERATED_HEADER = re.compile(
    r"(?im)^[ \t]*(?:#|//|/?\*|<!--|--|\"\"\").*(?:@generated\b|generated\b.*\bdo not (?:edit|modify))"
)
_CONTROL = re.compile("[\x01-\x08\x0e-\x19\ufffd]")


class Unreadable(Exception):
    """`reason` completes a sentence that starts with the file's path."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class Missing(Unreadable):
    def __init__(self) -> None:
        super().__init__("does not exist")


def read(root: str, path: str) -> bytes:
    """Read a regular file below `root`, a real path, through no symlink."""
    if not signatures.is_project_path(path):
        raise Unreadable("is outside the project")
    try:
        full = root
        for part in path.split("/"):
            full = os.path.join(full, part)
            mode = os.lstat(full).st_mode
            if stat.S_ISLNK(mode):
                raise Unreadable("is reached through a symlink")
        if not stat.S_ISREG(mode):
            raise Unreadable("is a folder" if stat.S_ISDIR(mode) else "is not a regular file")
        with open(os.open(full, _OPEN), "rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise Unreadable("is too large to check")
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        raise Missing from None
    except OSError as error:
        raise Unreadable(f"cannot be read ({error.strerror})") from None


def as_text(path: str, data: bytes) -> str:
    """Return what a person wrote, whatever its encoding, with line feeds for line ends."""
    text = files.decode(data)
    start = text[:2000]
    if "\0" in text or len(_CONTROL.findall(start)) > 2 + len(start) // 50:
        raise Unreadable("is binary")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if path.endswith(_GENERATED_ENDINGS) or _GENERATED_HEADER.search(text[:1000]):
        raise Unreadable("is generated")
    return text


def text(root: str, path: str) -> str:
    return as_text(path, read(root, path))


def text_or_nothing(root: str, path: str) -> str:
    try:
        return text(root, path)
    except Unreadable:
        return ""
