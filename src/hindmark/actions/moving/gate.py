"""Holding for review what an import brings that reads like instructions, as a pull does."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hindmark.actions.moving.report import Tally
from hindmark.sharing import admission, incoming, vetting
from hindmark.store.journal import Journal

if TYPE_CHECKING:
    from hindmark.store.events import Event

_HELD = "records that read like instructions to the agent (held for `hindmark review`)"
_DROPPED = "records that a review dropped"
_REFUSED = "archived messages that read like instructions to the agent (--trust brings them)"


class Gate:
    def __init__(self, journal: Journal, tally: Tally, is_trusted: bool) -> None:
        self.journal = journal
        self.tally = tally
        self.is_trusted = is_trusted
        self._dropped = incoming.dropped(journal)

    def stops(self, event_id: str, reason: str | None) -> bool:
        """For a record that is neither known nor purged. Counts it if so."""
        if event_id in self._dropped:
            self.tally.report.skipped[_DROPPED] += 1
        elif reason and not self.is_trusted:
            self.tally.report.skipped[_HELD] += 1
        else:
            if reason and not self.tally.is_dry:  # an earlier import may have held it
                admission.release_import(self.journal, event_id)
            return False
        return True

    def will_hold(self, event_id: str) -> bool:
        """Of one that it has stopped."""
        return not (self.tally.is_dry or event_id in self._dropped)

    def hold(self, event: Event, ref: str, reason: str | None) -> None:
        if self.will_hold(event["id"]):
            admission.hold_import(self.journal, event, ref, reason)

    def stops_message(self, said: list[str]) -> bool:
        """Hints quote past conversations, but only events can wait for a review."""
        is_refused = not self.is_trusted and any(map(vetting.is_suspect, said))
        if is_refused:
            self.tally.report.skipped[_REFUSED] += 1
        return is_refused
