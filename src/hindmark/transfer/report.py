"""What an import brought, and what it left."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

KNOWN = "records that are here already"
PURGED = "records that were purged"


@dataclass
class Report:
    source: str
    path: str
    imported: Counter[str] = field(default_factory=Counter)  # by a noun in the singular
    skipped: Counter[str] = field(default_factory=Counter)  # by a description in the plural
    redacted: int = 0  # records that had a secret
    problems: list[str] = field(default_factory=list)  # the parts of the source that are damaged


class Tally:
    def __init__(self, source: str, place: str, is_dry: bool) -> None:
        self.report = Report(source, place)
        self.is_dry = is_dry
        self._seen: set[object] = set()

    def admit(self, noun: str, is_known: bool, is_purged: bool, has_secret: bool = False) -> bool:
        """Count a record, and say whether to store it."""
        if is_purged or is_known:
            self.report.skipped[PURGED if is_purged else KNOWN] += 1
            return False
        self.report.imported[noun] += 1
        self.report.redacted += has_secret
        return not self.is_dry

    def is_repeat(self, identity: object) -> bool:
        """Return whether this import has met a thing before, which a dry run cannot ask the journal."""
        is_repeat = identity in self._seen
        self._seen.add(identity)
        return is_repeat
