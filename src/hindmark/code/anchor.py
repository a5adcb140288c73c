"""An anchor as a value. anchors.py makes one from the code, and staleness.py checks it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from hindmark.code import signatures
from hindmark.jsontext import as_object, as_text

_COMMIT = re.compile("[0-9a-f]{40,64}")
_MAX_NAME = 500


@dataclass(frozen=True)
class Anchor:
    path: str  # from the project's root, with forward slashes
    symbol: str | None = None  # a qualified name, or None for the whole file
    fingerprint: str | None = None  # None for what cannot be checked
    commit: str | None = None  # HEAD when it was made, to tell a move from a copy that was there

    @classmethod
    def parse(cls, stored: object) -> Anchor:
        """Read any stored value, since it may be a teammate's. A malformed one cannot be checked."""
        fields = as_object(stored)
        symbol, commit = fields.get("symbol"), as_text(fields.get("commit"))
        is_name = isinstance(symbol, str) and 0 < len(symbol) <= _MAX_NAME and symbol.isprintable()
        fingerprint = as_text(fields.get("fingerprint")) if is_name or symbol is None else ""
        return cls(
            as_text(fields.get("path")),
            symbol if is_name else None,
            fingerprint or None,
            commit if _COMMIT.fullmatch(commit) else None,
        )

    @property
    def label(self) -> str:
        """Return `PATH[::SYMBOL]`, as `anchors.make` takes it."""
        return f"{self.path}::{self.symbol}" if self.symbol else self.path

    @property
    def is_in_project(self) -> bool:
        return signatures.is_project_path(self.path)
