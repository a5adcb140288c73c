"""Reading a JSON Lines export back. The file may be anyone's, so nothing in it is trusted."""

from __future__ import annotations

import codecs
import io
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from hindmark import files, jsontext, text
from hindmark.branches import follow
from hindmark.clients import lines as json_lines
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json, as_list, as_object, as_text
from hindmark.memory import fold, kinds, memories, projection, sessions
from hindmark.memory.memories import Filter
from hindmark.memory.workspace import Workspace
from hindmark.sharing import event_schema, vetting
from hindmark.sharing.admission import USER
from hindmark.store import events, needle, snapshots
from hindmark.store.archive import Archive, Message
from hindmark.store.events import Event
from hindmark.store.journal import Journal
from hindmark.transfer import foreign_threads, to_jsonl
from hindmark.transfer.hold import Gate
from hindmark.transfer.report import Report, Tally
from hindmark.transfer.snapshots import SnapshotImport
from hindmark.upkeep import transcripts

_MESSAGE = event_schema.each(
    "source client session role text agent branch", event_schema.is_string
) | {"time": event_schema.is_number}
_is_message = event_schema.record(_MESSAGE, "source", "client", "session", "role", "text", "time")
_ERASING = "purge markers that would erase something here (only `hindmark purge` does that)"


def run(workspace: Workspace, path: str | None, is_dry: bool, is_trusted: bool) -> Report:
    if not (path and os.path.isfile(path)):
        raise HindmarkError(f"{path} is not a file" if path else "name the file to import")
    records = _records(path)
    header = as_object(next(records, None))
    if "hindmark" not in header:
        raise HindmarkError(
            f"{path} does not start as a JSON Lines export does",
            "`hindmark export FILE.jsonl` writes one; Markdown cannot be read back",
        )
    if header["hindmark"] != to_jsonl.FORMAT:
        raise HindmarkError(f"{path} is in a format that this version lacks", "upgrade Hindmark")
    with Archive() as archive:
        is_own = header.get("project_id") == workspace.project.id
        tally = Tally("jsonl", path, is_dry)
        gate = Gate(workspace.journal, tally, is_trusted or is_own)
        importing = _Import(workspace, archive, gate, is_own)
        _add_all(importing, records, path)
        return importing.finish()


def _records(path: str) -> Iterator[Json | None]:
    """Yield each line's object, or None for a bad line."""
    with open(path, "rb") as file:
        # Windows PowerShell redirects output as UTF-16.
        is_wide = file.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        source = io.BytesIO(files.decode(file.read()).encode()) if is_wide else file
        yield from (record for record, _ in json_lines.read(source))


def _add_all(importing: _Import, records: Iterator[Json | None], path: str) -> None:
    """Import the records after the header. Exports may be joined end to end, each with its count."""
    problems, count, has_ended = importing.tally.report.problems, 0, False
    for number, record in enumerate(map(as_object, records), 2):
        has_ended = "end" in record
        if has_ended and type(record["end"]) is int and record["end"] > count:
            problems.append(f"{path} has lost {text.count(record['end'] - count, 'record')}")
        if has_ended or "hindmark" in record:
            count = 0
            continue
        count += 1
        if not (record and importing.add(record)):
            problems.append(f"record {number:,} of {path} is damaged")
    if not has_ended:
        problems.append(f"{path} is cut short")


class _Import:
    def __init__(self, workspace: Workspace, archive: Archive, gate: Gate, is_own: bool) -> None:
        self.workspace = workspace
        self.archive = archive
        self.gate = gate
        self.tally = gate.tally
        self.is_own = is_own  # whether this very clone wrote the file
        self.snapshot_import = SnapshotImport(workspace, gate.tally)
        self.contents: Json = {}
        self.brought: set[str | None] = set()  # the events and subjects that were not here before

    @cached_property
    def recorded_here(self) -> set[str]:
        """Return the sessions that this clone has recorded itself."""
        # A step's id is keyed to its clone, so these sessions' steps would be here twice.
        hooked = sessions.hooked_ids(self.workspace.journal)
        cursors = transcripts.backlogs(self.workspace.project, remember=False)[0].cursors
        return set() if self.is_own else {*hooked, *(cursor.session for cursor in cursors)}

    def add(self, record: Json) -> bool:
        """Import a record. Return False if it is damaged."""
        try:
            if "event" in record:
                return self._add_event(as_text(record.get("ref")), record["event"])
            if "snapshot" in record:
                return self._add_snapshot(record["snapshot"], as_object(record.get("contents")))
            if "message" in record:
                return self._add_message(record["message"])
        except ValueError:  # nested too deeply, or holding what JSON cannot spell
            return False
        self.tally.report.skipped["records of a kind that this version lacks"] += 1
        return True

    def _add_event(self, ref: str, given: object) -> bool:
        clean = event_schema.redacted(given)
        line = jsontext.dumps(clean)
        event = events.decode(line) if len(line.encode()) <= events.MAX_BYTES else None
        if not (event and event_schema.is_sound_in_export(event)):
            return False
        if ref not in (events.MEMORY, events.TRACE, USER):
            return False
        journal = self._journal_for(ref)
        names = (event["id"], event["subject"], event["session"])
        is_known = journal.has(event["id"]) or self.tally.is_repeat(event["id"])
        if event["kind"] == "purge" and not is_known and self._would_erase(event):
            self.tally.report.skipped[_ERASING] += 1
            return True
        is_known = is_known or self._has_twin(event)
        is_purged = any(
            store.is_purged(*names) for store in (journal, self.workspace.journal, self.archive)
        )
        # Whatever the file says, these are never published unasked.
        is_private = event["kind"] == "step" or bool(event["data"].get("suggested"))
        stored_in = events.TRACE if is_private or ref == events.TRACE else events.MEMORY
        is_new, held_for = not (is_known or is_purged), USER if ref == USER else stored_in
        if is_new and self.gate.stops(event["id"], held_for, _suspicion(event), lambda: event):
            return True
        noun = f"user-scope {_noun(event)}" if ref == USER else _noun(event)
        if self.tally.admit(noun, is_known, is_purged, clean != given):
            if event["kind"] == "receipt":  # the file cannot declare what is here to be published
                listed = map(as_text, as_list(event["data"].get("names")))
                event["data"] = {"names": [name for name in listed if name in self.brought]}
            self.brought.add(event["id"])
            if not journal.has_subject(event["subject"]):
                self.brought.add(event["subject"])
            with journal.transaction():
                journal.add(event, stored_in)
                journal.keep_up_with(event["clock"])
        return True

    def _journal_for(self, ref: str) -> Journal:
        if ref != USER:
            return self.workspace.journal
        # A dry run must not make the store of `user` scope.
        place = self.workspace.with_user()[-1] if self.tally.is_dry else self.workspace.user()
        return place.journal

    def _has_twin(self, event: Event) -> bool:
        if event["kind"] == "memory" and event["data"].get("suggested"):
            fingerprint = fold.fingerprint(as_text(event["data"].get("text")))
            return bool(memories.count(self.workspace.journal, Filter(fingerprints=[fingerprint])))
        return event["kind"] == "step" and event["session"] in self.recorded_here

    def _would_erase(self, marker: Event) -> bool:
        names = (as_text(name) for listed in marker["data"].values() for name in as_list(listed))
        return any(
            name in self.snapshot_import.known
            or self.archive.session_holding(name)
            or self.archive.sources(name)
            or any(place.journal.holds(name) for place in self.workspace.with_user())
            for name in names
        )

    def _add_snapshot(self, manifest: object, contents: Json) -> bool:
        self.contents |= {
            name: wording for name, wording in contents.items() if isinstance(wording, str)
        }
        found = snapshots.decode(jsontext.dumps(manifest).encode())
        if not (found and found.id.removeprefix(snapshots.PREFIX).isalnum() and found.id.isascii()):
            return False
        if event_schema.is_far_ahead(found.clock):
            return False
        texts = {
            p: self.contents[f.content]
            for p, f in found.files.items()
            if f.content in self.contents
        }
        told = {
            name: event_schema.redacted(getattr(found, name))
            for name in ("commit", "thread", "author", "reason", "time", "skipped")
        }
        self.snapshot_import.add(replace(found, **told), texts)
        return True

    def _add_message(self, given: Json) -> bool:
        if not _is_message(given):
            return False
        fields = {key: given.get(key) for key in _MESSAGE}
        clean = event_schema.redacted(fields)
        message, archive = Message(project=self.workspace.project.id, **clean), self.archive
        names = (message.source, message.session)
        is_purged = archive.is_purged(*names) or self.workspace.journal.is_purged(*names)
        is_known = bool(archive.session_holding(message.source))
        if not (is_known or is_purged) and self.gate.stops_message([*needle.texts(clean)]):
            return True
        if self.tally.admit("message", is_known, is_purged, clean != fields):
            with archive.transaction():
                archive.add(message)
        return True

    def finish(self) -> Report:
        if not self.tally.is_dry:
            for place in self.workspace.with_user():
                with place.journal.transaction():
                    projection.refresh(place.journal)
            foreign_threads.bind(self.workspace)
            follow.examine_moved(self.workspace)
        return self.tally.report


def _suspicion(event: Event) -> str | None:
    is_shown = events.is_understood(event) and event["kind"] not in ("purge", "receipt")
    return vetting.suspicion(event["data"], event["author"], event["session"]) if is_shown else None


def _noun(event: Event) -> str:
    kind = as_text(event["data"].get("kind")) if event["kind"] == "memory" else ""
    if kind in kinds.NAMES and events.is_understood(event):
        return kind
    return event["kind"] if event["kind"] in ("step", "thread") else "other event"
