"""A look at the end of a live transcript, for what a client leaves out of its hooks' payloads."""

from __future__ import annotations

import os
from collections.abc import Iterator

from hindmark.clients import payloads
from hindmark.jsontext import Json

# What is wanted is nearly always in the last few lines, but one line may hold a whole file.
_WINDOWS = (65_536, 4_000_000)


def records(path: str | None, mentioning: str, deep: bool = True) -> Iterator[Json]:
    """Yield the last records whose line holds these characters, newest first."""
    if not (path and mentioning and os.path.isfile(path)):
        return
    try:
        with open(path, "rb") as file:
            size = end = file.seek(0, os.SEEK_END)
            for window in _WINDOWS[: None if deep else 1]:
                start = file.seek(max(size - window, 0))
                lines = file.read(end - start).split(b"\n")
                end = start + len(lines.pop(0)) if start else 0  # a part, left for the next window
                for line in reversed(lines):
                    if mentioning.encode() in line:
                        yield payloads.object_in(line.decode(errors="replace"))
                if not start:
                    return
    except OSError:
        return
