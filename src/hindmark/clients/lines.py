"""Reading a transcript's lines, which may be huge, growing or cut short."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import BinaryIO

from hindmark import jsontext
from hindmark.jsontext import Json

MAX_LINE = 32 * 1024 * 1024


def records(path: str, offset: int = 0) -> Iterator[tuple[Json | None, int]]:
    """Yield each line's object (None for a bad line) and the offset after it.

    A last line that is still being written is left for the next reading.
    """
    with open(path, "rb") as file:
        file.seek(offset)
        yield from read(file)


def read(file: BinaryIO) -> Iterator[tuple[Json | None, int]]:
    """Yield what `records` does, from an open file of UTF-8."""
    while line := file.readline(MAX_LINE + 1):
        if len(line) > MAX_LINE:
            while line and not line.endswith(b"\n"):
                line = file.readline(MAX_LINE)
            yield None, file.tell()
        elif text := line.decode(errors="replace").strip("\0 \t\r\n\ufeff"):
            record = _parse(text)
            if record is None and not line.endswith(b"\n"):
                return
            yield record, file.tell()


def _parse(text: str) -> Json | None:
    try:
        value = json.loads(text)
        if "\\u" in text:
            value = jsontext.storable(value)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
