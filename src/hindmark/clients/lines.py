"""Reading a transcript's lines, which may be huge, growing or cut short."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Iterator
from typing import BinaryIO

import zstandard

from hindmark import jsontext
from hindmark.jsontext import Json

MAX_LINE = 32 * 1024 * 1024


def records(path: str, offset: int = 0) -> Iterator[tuple[Json | None, int]]:
    """Yield each line's object (None for a bad line) and the offset after it.

    A last line that is still being written is left for the next reading. A packed file is read
    from its start, and only an empty object at its end has an offset.
    """
    with open(path, "rb") as file:
        if is_packed(path):
            unpacked = _decompressed(file) if path.endswith(".zst") else [_document(file)]
            yield from ((record, 0) for record in unpacked)
            yield {}, os.fstat(file.fileno()).st_size
        else:
            file.seek(offset)
            yield from read(file)


def is_packed(path: str) -> bool:
    """Return whether a transcript is written whole: compressed, or as one JSON document."""
    return path.endswith((".zst", ".json"))


def _decompressed(file: BinaryIO) -> Iterator[Json | None]:
    stream = zstandard.ZstdDecompressor().stream_reader(
        file, read_across_frames=True, closefd=False
    )
    try:
        for record, _ in read(io.BufferedReader(stream)):
            yield record
    except zstandard.ZstdError:
        yield None


def _document(file: BinaryIO) -> Json | None:
    return _parse(file.read(MAX_LINE).decode("utf-8-sig", errors="replace"))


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
