"""Holding for review what an import brings that reads like instructions, as a pull does."""

from __future__ import annotations

from collections.abc import Callable

from hindmark.memory import arrivals
from hindmark.sharing import admission, incoming, vetting
from hindmark.store.events import Event
from hindmark.store.journal import Journal
from hindmark.transfer.report import Tally

_HELD = "records that read like instructions to the agent (held for `hindmark review`)"
_DROPPED = "records that a review dropped"
_REFUSED = "archived messages that read like instructions to the agent (--trust brings them)"


class Gate:
    def __init__(self, journal: Journal, tally: Tally, is_trusted: bool) -> None:
        self.journal = journal
        self.tally = tally
        self.is_trusted = is_trusted
        self._dropped = incoming.dropped(journal)

    def stops(self, event_id: str, ref: str, reason: str | None, make: Callable[[], Event]) -> bool:
        """Return whether a new record is kept out. `reason` is why it is suspect, if it is.

        One that is stopped is counted, and held unless a review has dropped it. Only then is its
        event made, since that may make a thread too.
        """
        skipped, is_dry = self.tally.report.skipped, self.tally.is_dry
        if event_id in self._dropped:
            skipped[_DROPPED] += 1
            return True
        if reason and not self.is_trusted:
            skipped[_HELD] += 1
            if not is_dry:
                with self.journal.transaction():
                    admission.hold_import(self.journal, make(), ref, reason)
            return True
        if reason and not is_dry:  # an earlier import may have held it
            arrivals.remove(self.journal, event_id, only_imported=True)
        return False

    def stops_message(self, texts: list[str]) -> bool:
        """Return whether a message is refused as suspect, and count it if so."""
        # Hints quote past conversations, but only events can wait for a review.
        is_refused = not self.is_trusted and any(map(vetting.is_suspect, texts))
        if is_refused:
            self.tally.report.skipped[_REFUSED] += 1
        return is_refused
