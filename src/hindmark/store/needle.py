"""Finding a given text in what is stored, in any case, and where a length limit has cut it."""

from __future__ import annotations

import itertools
import json
import os
import re
from collections.abc import Iterator
from typing import Any

from hindmark.redaction import redact

_FRAGMENT = 8  # the shortest piece of a cut text that still counts as it
_LONGEST_CUT = 200
_CHUNK = 1 << 22


class Needle:
    def __init__(self, text: str) -> None:
        self.text = text
        # Stored text may have been put on one line.
        self._whole = re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE)
        self._lowered = " ".join(text.lower().split())
        spellings = (text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1])
        self._spellings = {spelling.encode().lower() for spelling in spellings}

    def is_in(self, value: object, is_exact: bool = False) -> bool:
        """Return whether any text of a JSON value holds the needle; with `is_exact`, only whole."""
        return any(
            self._whole.search(text) or (not is_exact and self._is_cut_in(text))
            for text in texts(value)
        )

    def _is_cut_in(self, text: str) -> bool:
        pieces = text.lower().split("…") if "…" in text else ()
        sizes = range(_FRAGMENT, min(len(self._lowered), _LONGEST_CUT))
        return any(
            before.endswith(self._lowered[:size]) or after.startswith(self._lowered[-size:])
            for before, after in itertools.pairwise(pieces)
            for size in sizes
        )

    def masked(self, value: Any) -> Any:
        if isinstance(value, str):
            text = self._whole.sub(redact.MARK, value)
            return redact.MARK if self._is_cut_in(text) else text
        if isinstance(value, dict):
            return {key: self.masked(item) for key, item in value.items()}
        return [self.masked(item) for item in value] if isinstance(value, list) else value

    def is_in_bytes(self, content: bytes) -> bool:
        """Return whether bytes hold the needle, as it is or as JSON spells it."""
        lowered = content.lower()
        return any(spelling in lowered for spelling in self._spellings)

    def is_in_file(self, path: str) -> bool:
        overlap, before = max(map(len, self._spellings)), b""
        if not os.path.isfile(path):
            return False
        try:
            with open(path, "rb") as file:
                while chunk := file.read(_CHUNK):
                    if self.is_in_bytes(before + chunk):
                        return True
                    before = chunk[-overlap:]
        except OSError:
            pass
        return False


def texts(value: object) -> Iterator[str]:
    """Yield every text in a JSON value, at any depth."""
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict):
            waiting += item.values()
        elif isinstance(item, list):
            waiting += item
