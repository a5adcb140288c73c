"""Reading and changing the user's own Markdown files, which someone else may be editing."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from contextlib import suppress

from hindmark import files
from hindmark.bank import layout
from hindmark.errors import HindmarkError
from hindmark.store.project import Project

MAX_BYTES = 20_000_000
_ATTEMPTS = 20
TIMEOUT = 10
_CONTROL = re.compile(r"[\x01-\x06]")  # in binary files, and not even in pasted terminal output


def read(path: str) -> str:
    """Return a file's text, or "" if it does not exist. Stray NULs, as a crash leaves, are dropped."""
    text = files.decode(_bytes(path))
    if "\0" in text and _CONTROL.search(text):
        raise HindmarkError(f"{path} is not text", "save it as UTF-8")
    return text.replace("\0", "")


def _bytes(path: str) -> bytes:
    if not os.path.exists(path):
        return b""
    if not os.path.isfile(path):
        raise HindmarkError(f"{path} is not a file")
    if os.path.getsize(path) > MAX_BYTES:
        raise HindmarkError(f"{path} is over {MAX_BYTES // 10**6} MB", "split it")
    return files.read(path) or b""


def lines(text: str) -> list[str]:
    """Return a text's lines with their endings, numbered as an outline numbers them."""
    return [line.decode() for line in text.encode().splitlines(keepends=True)]


def in_style(addition: str, text: str) -> str:
    """Return the addition with the line ends that most of `text` has."""
    pairs = text.count("\r\n")
    counts = {"\n": text.count("\n") - pairs, "\r\n": pairs, "\r": text.count("\r") - pairs}
    return addition.replace("\n", max(counts, key=counts.__getitem__))


def appended(text: str, addition: str, gap: bool = True) -> str:
    """Return the text with an addition on a new line, after an empty one if `gap` is set."""
    tail = text[-4:].replace("\r\n", "\n").replace("\r", "\n")
    wanted, present = 2 if gap else 1, len(tail) - len(tail.rstrip("\n"))
    missing = max(wanted - present, 0) if text else 0
    return text + in_style("\n" * missing + addition, text)


def inside(root: str, path: str) -> str:
    """Return the file to write for a path in the project."""
    if not layout.is_inside(root, path):
        raise HindmarkError(
            f"{path} leads out of the project, so it is left untouched",
            "replace the link by a file",
        )
    return os.path.realpath(os.path.join(root, path))


def create(path: str, text: str) -> bool:
    """Write a new file. Return False, and write nothing, if something is there already."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    try:
        with open(path, "xb") as file:
            file.write(text.encode())
    except FileExistsError:
        return False
    return True


def change(
    project: Project, path: str, revise: Callable[[str], str], timeout: float = TIMEOUT
) -> bool:
    """Revise a file, in its own encoding. If it changes meanwhile, `revise` is asked again."""
    with files.Lock(project.file("bank.lock"), timeout):
        for _ in range(_ATTEMPTS):
            old = _bytes(path)
            new = _revised(path, old, revise)
            if new == old:
                return False
            if os.path.exists(path) and not os.access(path, os.W_OK):
                raise HindmarkError(f"{path} is read-only")
            if new.startswith(old):
                with open(path, "ab", buffering=0) as file:  # one write, which displaces nothing
                    _write_all(file.fileno(), new[len(old) :])
                return True
            if _replace(path, old, new):
                return True
    raise HindmarkError(f"{path} keeps changing, so it is left untouched", "try again")


def _write_all(descriptor: int, data: bytes) -> None:
    """Append the data whole, or take it back and raise if the disk is full."""
    written = os.write(descriptor, data)
    if written < len(data):
        os.ftruncate(descriptor, os.fstat(descriptor).st_size - written)
        raise HindmarkError("the disk is full")
    os.fsync(descriptor)


def _revised(path: str, old: bytes, revise: Callable[[str], str]) -> bytes:
    encoding = files.Encoding(old)
    text = encoding.decode(old)
    if "\0" in text:
        line = len(lines(text[: text.index("\0") + 1]))
        raise HindmarkError(f"{path} has a NUL byte on line {line}", "remove it")
    if encoding.encode(text) != old:
        raise HindmarkError(f"{path} is not valid {encoding.name}", "save it as UTF-8")
    # What a legacy encoding lacks becomes a character reference, which Markdown reads back.
    return encoding.mark + revise(text).encode(encoding.name, "xmlcharrefreplace")


def _replace(path: str, old: bytes, new: bytes) -> bool:
    """Replace a file if it still holds `old`, and return whether it did."""
    # Editors take no lock, so the file is checked both before and after it is replaced.
    staged, displaced = (f"{path}.{os.urandom(4).hex()}.tmp" for _ in range(2))
    try:
        files.write(staged, new, os.stat(path).st_mode & 0o777)
        if files.read(path) != old:
            return False
        with suppress(OSError):  # a file system without hard links has only the check above
            os.link(path, displaced)
        os.replace(staged, path)
        late = files.read(displaced)
        if late is None or late == old:
            return True
        if late.startswith(old):
            with open(path, "ab") as file:
                file.write(late[len(old) :])
            return True
        os.replace(displaced, path)
        return False
    finally:
        files.remove(staged)
        files.remove(displaced)
