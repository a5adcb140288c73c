"""One conversation with the remote: fetch, let in, and replay what it lacks on top of its tip.

No commit that leaves has a second parent, so nothing conflicts, and no stale clone can bring a
purged history back.
"""

from __future__ import annotations

import os
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

from hindmark import files, text
from hindmark.errors import HindmarkError
from hindmark.git import remotes, trees
from hindmark.git.process import GitError, TimeLimit
from hindmark.git.remotes import Manner
from hindmark.memory import purge_markers
from hindmark.memory.workspace import Workspace
from hindmark.sharing import admission, incoming, outgoing, snapshot_sync
from hindmark.sharing.destination import Destination, without_credentials
from hindmark.sharing.outgoing import Parcel, Wishes
from hindmark.store import erasure, events, ledger, meta, mirror, receipts, sealing, snapshots
from hindmark.store.mirror import Mirror, Unreadable
from hindmark.store.snapshots import Snapshot

_SEGMENT_BYTES = 1_000_000
_REFUSALS = 3  # a server may turn one of two pushes away before either has moved the ref
_CONTENTION = ("lock", "failed to update ref", "stale info", "incorrect old value")
_KEPT = "nothing is lost here"


@dataclass
class Change:
    """To one ref."""

    added: dict[str, bytes] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)


@dataclass
class Plan:
    parcels: list[Parcel]
    snapshots: list[Snapshot]
    changes: dict[str, Change]
    erased: int  # records that it takes off the remote


class Exchange:
    def __init__(self, workspace: Workspace, destination: Destination, manner: Manner) -> None:
        self.workspace = workspace
        self.project = workspace.project
        self.journal = workspace.journal
        self.destination = destination
        self.manner = manner
        self.tips: dict[str, str] = {}
        self.was_deleted = False  # the remote's ref, since it was last seen
        self.is_whole = True
        self.erased = 0  # memories and steps, by the remote's markers
        self._lock = mirror.lock(self.project, manner.left if manner.is_attended else 0)

    def __enter__(self) -> Self:
        self._lock.__enter__()
        try:
            if incoming.turn_to(self.journal, self.destination.key):
                mirror.discard(self.project)
            self.mirror = Mirror(self.project)
        except BaseException:
            self._lock.release()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if os.path.exists(self._taint):
                mirror.discard(self.project)
        finally:
            self._lock.release()

    @property
    def _taint(self) -> str:
        """Return the file that says, even after a kill, that the mirror holds something purged."""
        return os.path.join(self.mirror.folder, "tainted")

    def fetch(self) -> None:
        try:
            self._fetch()
        except (GitError, Unreadable) as error:
            if isinstance(error, TimeLimit) or trees.is_sound(self.mirror.folder):
                raise self._explained(error) from None
            mirror.discard(self.project)
            self.mirror = Mirror(self.project)
            try:
                self._fetch()
            except (GitError, Unreadable) as again:
                raise self._explained(again) from None

    def _fetch(self) -> None:
        there, folder = self.destination, self.mirror.folder
        refspec = f"+{there.prefix}*:{mirror.FETCHED}*"
        if purge_markers.is_any_unsent(self.journal):  # then the remote still has what it names
            files.touch(self._taint)
        remotes.fetch(there.repository, folder, there.remote, refspec, self.manner)
        self.tips = self.mirror.tips()
        had_memory = incoming.last_tip(self.journal, events.MEMORY)
        self.was_deleted |= bool(had_memory) and events.MEMORY not in self.tips
        intake = incoming.Intake(self.workspace, self.mirror)
        for ref in incoming.REFS:
            try:
                intake.read(ref, self.tips.get(ref))
            except Unreadable as error:
                raise Unreadable(f"{there.prefix}{ref} on {there.name} {error.message}") from None
        self.is_whole = intake.is_whole
        if intake.was_rewritten or intake.saw_purged:
            files.touch(self._taint)

    def _explained(self, error: HindmarkError) -> HindmarkError:
        if isinstance(error, Unreadable):
            hint = "it was left alone; delete that ref, or choose another sync.prefix"
            return HindmarkError(error.message, hint)
        return HindmarkError(
            f"cannot fetch from {self.destination.name}: {_said(error)}",
            f"{_KEPT}; try again when `git ls-remote {self.destination.name}` works",
        )

    def honour_markers(self) -> None:
        self.erased += admission.honour_markers(self.workspace)

    def plan(self, wishes: Wishes, is_dry: bool = False) -> Plan:
        changes = {ref: Change() for ref in incoming.REFS}
        swept = self._sweep(changes)
        if not is_dry:
            purge_markers.announce(self.workspace, swept)
        parcels = outgoing.parcels(self.workspace, self.destination, wishes)
        parcels = [outgoing.reworded(self.journal, parcel) for parcel in parcels]
        for ref in ledger.REFS:
            for content in _segments([parcel for parcel in parcels if parcel.ref == ref]):
                changes[ref].added[ledger.segment_path(self.project, content)] = content
        taken, shelved = snapshot_sync.unsent(self.workspace) if wishes.with_trace else ([], {})
        changes[ledger.SNAPSHOTS].added |= shelved
        needed = {ref: change for ref, change in changes.items() if change.added or change.removed}
        return Plan(parcels, taken, needed, sum(map(len, swept.values())))

    def _sweep(self, changes: dict[str, Change]) -> dict[str, list[str]]:
        """Take all that is purged out of the remote's files, and give its names."""
        found: dict[str, list[str]] = {"events": [], "snapshots": []}
        if self.journal.purged_count() == (self.journal.get(meta.SYNC_SWEPT) or 0):
            return found
        purged = erasure.names(self.journal)
        for ref in incoming.REFS:
            listing = self.mirror.listing(self.tips.get(ref))
            ours = {path: entry for path, entry in listing.items() if incoming.is_ours(ref, path)}
            for path, content in self.mirror.read(ours):
                left = erasure.remains(self.project, ref, path, content or b"", purged)
                if content is None or left == {path: content}:
                    continue
                changes[ref].removed.append(path)
                changes[ref].added |= left
                files.touch(self._taint)
                if ref == ledger.SNAPSHOTS:
                    found["snapshots"] += [] if left else [snapshots.name_of(path)]
                else:
                    named = (erasure.named_in(line, purged) for line in content.split(b"\n"))
                    found["events"] += [event["id"] for event in named if event]
        return found

    def push(self, wishes: Wishes) -> Plan:
        """Push, after a fetch. While others get there first, fetch again and replay."""
        refusals = attempts = 0
        while True:
            while not self.is_whole:  # a marker may be in the part that is still unread
                self.fetch()
            self.honour_markers()
            plan, before = self.plan(wishes), self.tips
            try:
                self._send(plan)
                return plan
            except GitError as error:
                if isinstance(error, TimeLimit) or not self.manner.left:
                    raise self._refusal(error) from None
                attempts += 1
                is_race = any(sign in error.message for sign in _CONTENTION)
                time.sleep(min(random.uniform(0, 0.05 * 2**attempts), 2, self.manner.left))
                self.fetch()
                refusals = refusals + 1 if self.tips == before else 0
                if refusals >= (_REFUSALS if is_race else 1):
                    raise self._refusal(error) from None

    def _send(self, plan: Plan) -> None:
        journal, there = self.journal, self.destination
        if plan.changes:
            self._note_leaving(plan)
            made = {
                ref: self.mirror.commit(self.tips.get(ref), change.added, change.removed)
                for ref, change in plan.changes.items()
            }
            moves = {there.prefix + ref: (self.tips.get(ref), made[ref]) for ref in made}
            remotes.push(there.repository, self.mirror.folder, there.remote, moves, self.manner)
            self._note_sent(plan, made)
        journal.put(meta.SYNC_SWEPT, self.journal.purged_count())

    def _note_leaving(self, plan: Plan) -> None:
        """Store a plan's receipts. That comes first, since a push that is killed may still arrive."""
        names = [name for p in plan.parcels for name in (p.event["id"], p.event["subject"])]
        for snapshot in plan.snapshots:
            names += [snapshot.id, *(file.content for file in snapshot.files.values())]
        with self.journal.transaction():
            for parcel in plan.parcels:
                if parcel.is_draft:
                    self.workspace.store(parcel.event)
            receipts.write(self.journal, names)
        sealing.seal(self.project, self.journal)

    def _note_sent(self, plan: Plan, made: dict[str, str]) -> None:
        journal = self.journal
        with journal.transaction():
            sent = [(parcel.event["id"], parcel.ref) for parcel in plan.parcels]
            journal.run_many("INSERT OR IGNORE INTO remote_events VALUES (?, ?)", sent)
            for ref, change in plan.changes.items():
                gone = [(ref, path) for path in change.removed]
                journal.run_many("DELETE FROM remote_files WHERE ref = ? AND path = ?", gone)
                new = [(ref, path) for path in change.added]
                journal.run_many("INSERT OR REPLACE INTO remote_files VALUES (?, ?, '')", new)
                incoming.note_tip(journal, ref, made[ref])
        for ref, commit in made.items():
            self.mirror.note_pushed(ref, commit)
        self.tips = self.tips | made
        trees.maintain(self.mirror.folder)

    def _refusal(self, error: GitError) -> HindmarkError:
        there = self.destination
        if isinstance(error, TimeLimit):
            hint = "push again"
        elif "non-fast-forward" in error.message or "force" in error.message.partition(";")[0]:
            hint = f"a purge rewrites history, so allow forced pushes to {there.prefix}*"
        elif "rejected" in error.message and not there.prefix.startswith("refs/heads/"):
            hint = (
                "if the host takes only branches, run"
                " `hindmark config set sync.prefix refs/heads/hindmark/`"
            )
        else:
            hint = "check that you may push there, or set sync.remote to another remote"
        return HindmarkError(f"cannot push to {there.name}: {_said(error)}", f"{_KEPT}; {hint}")


def _said(error: HindmarkError) -> str:
    return text.clip(text.one_line(without_credentials(error.message)), 500)


def _segments(parcels: list[Parcel]) -> Iterator[bytes]:
    lines: list[bytes] = []
    size = 0
    for parcel in parcels:
        lines.append(parcel.line.encode() + b"\n")
        size += len(lines[-1])
        if size > _SEGMENT_BYTES:
            yield b"".join(lines)
            lines, size = [], 0
    if lines:
        yield b"".join(lines)
