"""Streaming a JSON Lines file that may be huge, growing, cut short or saved by an editor."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import BinaryIO

from hindmark import files, jsontext
from hindmark.jsontext import Json

MAX_LINE = 32 * 1024 * 1024


def records(path: str, offset: int = 0) -> Iterator[tuple[Json | None, int]]:
    """Each line's object (None for a bad line) and the offset after it.

    A last line that is still being written is left for the next reading.
    """
    with open(path, "rb") as file:
        encoding = files.Encoding(file.read(4))
        name = encoding.name if encoding.name.startswith("utf-16") else "utf-8"
        newline = "\n".encode(name)
        file.seek(max(offset, len(encoding.mark)))
        while line := _read_line(file, newline):
            complete = line.endswith(newline)
            if len(line) > MAX_LINE:
                while line and not line.endswith(newline):
                    line = _read_line(file, newline)
                yield None, file.tell()
            elif text := _decode(line, name).strip("\0 \t\r\n\ufeff"):
                record = _parse(text)
                if record is None and not complete:
                    return
                yield record, file.tell()


def _read_line(file: BinaryIO, newline: bytes) -> bytes:
    line = file.readline(MAX_LINE + 2)
    # In UTF-16 the line feed's byte also occurs inside other characters.
    while len(newline) == 2 and line and len(line) <= MAX_LINE:
        if len(line) % 2 == 0 and line.endswith(newline):
            break
        more = file.read(1) if len(line) % 2 else file.readline(MAX_LINE)
        if not more:
            break
        line += more
    return line


def _decode(line: bytes, encoding: str) -> str:
    try:
        return line.decode(encoding)
    except UnicodeDecodeError:
        return files.decode(line) if encoding == "utf-8" else line.decode(encoding, "replace")


def _parse(text: str) -> Json | None:
    try:
        value = json.loads(text)
        if "\\u" in text:
            value = jsontext.storable(value)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
