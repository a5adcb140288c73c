"""Reading what is new on the remote into the journal's waiting room. Nothing is let in yet."""

from __future__ import annotations

import re
from functools import cached_property

from hindmark import jsontext
from hindmark.memory import arrivals
from hindmark.memory.workspace import Workspace
from hindmark.sharing import event_schema, retired_text, vetting
from hindmark.store import events, ledger, meta, receipts
from hindmark.store.journal import Journal
from hindmark.store.mirror import Entry, Mirror, Unreadable

REFS = (*ledger.REFS, ledger.SNAPSHOTS)

DROPPED = "refusal"  # the kind of the private event that names what a review dropped

# Raised when a version understands more, so that it reads again what the last one could not.
_READER = 1
_MAX_BYTES_AT_ONCE = 256_000_000
_SEGMENT = re.compile(r"(?:\w[\w.-]{0,80}/){0,4}\w[\w.-]{0,100}\.jsonl", re.ASCII)
_SNAPSHOT = re.compile(r"log/[\d-]{7}/\d{16}-v-\w{1,40}\.json|files/\w\w/\w{1,62}", re.ASCII)


def is_ours(ref: str, path: str) -> bool:
    """Return whether a path on the remote is Hindmark's. No other is read, or named to git."""
    return bool((_SNAPSHOT if ref == ledger.SNAPSHOTS else _SEGMENT).fullmatch(path))


def turn_to(journal: Journal, key: str) -> bool:
    """Forget what was known of any other remote. True if there was one."""
    if is_turned_to(journal, key):
        return False
    had_another = journal.get(meta.SYNC_REMOTE) is not None
    with journal.transaction():
        for ref in REFS:
            _forget(journal, ref)
        arrivals.remove_pulled(journal)
        journal.remove_all(meta.SYNC)
        journal.put(meta.SYNC_REMOTE, f"{key} {_READER}")
    return had_another


def is_turned_to(journal: Journal, key: str) -> bool:
    return bool(journal.get(meta.SYNC_REMOTE) == f"{key} {_READER}")


def _forget(journal: Journal, ref: str) -> None:
    for table in ("remote_files", "remote_events"):
        journal.run(f"DELETE FROM {table} WHERE ref = ?", ref)
    journal.remove(meta.SYNC_TIP + ref)


def last_tip(journal: Journal, ref: str) -> str | None:
    return journal.get(meta.SYNC_TIP + ref) or None


def note_tip(journal: Journal, ref: str, tip: str | None) -> None:
    journal.put(meta.SYNC_TIP + ref, tip or "")


def count_skipped(journal: Journal, number: int) -> None:
    if number:
        journal.put(meta.SYNC_SKIPPED, (journal.get(meta.SYNC_SKIPPED) or 0) + number)


def dropped(journal: Journal) -> set[str]:
    refusals = journal.about(DROPPED)
    return {name for one in refusals for name in events.names(one, "events")}


class Intake:
    def __init__(self, workspace: Workspace, mirror: Mirror) -> None:
        self.workspace = workspace
        self.journal = workspace.journal
        self.mirror = mirror
        self.was_rewritten = False  # so the mirror holds objects that the remote has dropped
        self.saw_purged = False
        self.is_whole = True
        self._room = _MAX_BYTES_AT_ONCE

    @cached_property
    def _dropped(self) -> set[str]:
        return dropped(self.journal)

    def read(self, ref: str, tip: str | None) -> None:
        """Read what is new on one of the remote's refs into the waiting room. Raise `Unreadable`."""
        journal = self.journal
        if tip == last_tip(journal, ref):
            return
        listing = self.mirror.listing(tip)
        if listing and not any(is_ours(ref, path) for path in listing):
            raise Unreadable("holds other files than Hindmark's")
        query = "SELECT path, object FROM remote_files WHERE ref = ?"
        known = {row["path"]: row["object"] for row in journal.rows(query, ref)}
        # A file that this clone pushed is known with no object id.
        if any(
            p not in listing or name not in ("", listing[p].object) for p, name in known.items()
        ):
            self.was_rewritten, known = True, {}
            with journal.transaction():
                _forget(journal, ref)
        new = self._within_room({p: entry for p, entry in listing.items() if p not in known})
        ours = {path: entry for path, entry in new.items() if is_ours(ref, path)}
        for path, content in self.mirror.read(ours if ref in ledger.REFS else {}):
            self._take_segment(ref, path, ours[path], content)
        with journal.transaction():
            rows = [(ref, path, entry.object) for path, entry in new.items()]
            journal.run_many("INSERT OR REPLACE INTO remote_files VALUES (?, ?, ?)", rows)
            count_skipped(journal, len(new) - len(ours))
            if ref == ledger.SNAPSHOTS or self.saw_purged:
                journal.remove(meta.SYNC_SWEPT)
            if self.is_whole:
                note_tip(journal, ref, tip)

    def _within_room(self, entries: dict[str, Entry]) -> dict[str, Entry]:
        """Return the newest entries that fit in this reading. The rest wait for the next."""
        taken = {}
        for path in sorted(entries, reverse=True):
            if self._room <= 0:
                self.is_whole = False
                break
            taken[path] = entries[path]
            self._room -= entries[path].size
        return taken

    def _take_segment(self, ref: str, path: str, entry: Entry, content: bytes | None) -> None:
        journal, wanted, seen, skipped = self.journal, [], [], int(content is None)
        for line in filter(bytes.strip, (content or b"").split(b"\n")):
            try:
                text = line.decode().strip("\ufeff\r")
                event = events.decode(text) if len(line) <= events.MAX_BYTES else None
                if event is None:
                    raise event_schema.Malformed
                if self._is_wanted(event):
                    wanted.append(self._vetted(ref, event, text))
                seen.append((event["id"], ref))
            except (event_schema.Malformed, UnicodeDecodeError):
                skipped += 1
        with journal.transaction():  # not while vetting, which is too slow to keep hooks waiting
            for arrival, state, stored in wanted:
                arrivals.remove(journal, arrival.event["id"], only_imported=True)
                arrivals.add(journal, arrival, state, stored)
            journal.run_many("INSERT OR IGNORE INTO remote_events VALUES (?, ?)", seen)
            journal.run(
                "INSERT OR REPLACE INTO remote_files VALUES (?, ?, ?)", ref, path, entry.object
            )
            count_skipped(journal, skipped)
            if self.saw_purged:
                journal.remove(meta.SYNC_SWEPT)

    def _is_wanted(self, event: events.Event) -> bool:
        journal = self.journal
        if event["kind"] != "purge" and journal.is_purged(
            event["id"], event["subject"], event["session"]
        ):
            self.saw_purged = True
            return False
        if own := journal.event(event["id"]):
            if retired_text.is_same_event(own, event):  # a copy of this clone has published it
                receipts.write(journal, [event["id"], event["subject"]])
            return False
        return event["id"] not in self._dropped

    def _vetted(
        self, ref: str, event: events.Event, text: str
    ) -> tuple[arrivals.Arrival, str, str]:
        """Return an event's arrival, its state, and the line to keep for it."""
        vetted = vetting.vet(event, ref, self.workspace.author)
        # What cannot be read is relayed byte for byte, unless it holds a secret.
        is_verbatim = vetted.state == arrivals.NEWER and vetted.event == event
        line = text if is_verbatim else jsontext.dumps(vetted.event)
        return arrivals.Arrival(event, ref, vetted.reason, False), vetted.state, line
