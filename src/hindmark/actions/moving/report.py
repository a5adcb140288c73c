"""What an import brought, and what it left."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

KNOWN = "records that are here already"
PURGED = "records that were purged"


@dataclass
class Report:
    source: str
    place: str
    imported: Counter[str] = field(default_factory=Counter)  # by a noun in the singular
    skipped: Counter[str] = field(default_factory=Counter)  # by a description in the plural
    redacted: int = 0  # records that had a secret
    problems: list[str] = field(default_factory=list)  # the parts of the source that are damaged
