"""Choosing what leaves this clone. Only what a rule here names does."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from hindmark import jsontext
from hindmark.branches import other_clones
from hindmark.git import ancestry, remotes
from hindmark.jsontext import as_text
from hindmark.memory import arrivals, branches, commits, memories, purge_markers, relations, threads
from hindmark.memory.branches import Branch
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.sharing import retired_text
from hindmark.sharing.destination import Destination
from hindmark.store import events, receipts
from hindmark.store.events import Event
from hindmark.store.journal import Journal

_NOT_THERE = "NOT EXISTS (SELECT 1 FROM remote_events WHERE remote_events.id = {}.id)"
_WORK = ("tip", "own", "patches", "wholes", "size")


@dataclass(frozen=True)
class Wishes:
    """What was asked for beyond memories."""

    with_trace: bool = False
    thread: str | None = None  # to be sent whole
    handoff: Event | None = None


@dataclass(frozen=True)
class Parcel:
    event: Event
    ref: str
    line: str
    is_draft: bool = False  # made for this push, and not stored yet


def parcels(
    workspace: Workspace, destination: Destination, wishes: Wishes, is_fetched: bool = True
) -> list[Parcel]:
    """A remote that has never been fetched is taken to be empty."""
    return _Choice(workspace, destination, wishes).parcels(is_fetched)


def reworded(journal: Journal, parcel: Parcel) -> Parcel:
    is_known = events.is_understood(parcel.event)
    event = retired_text.current(journal, parcel.event) if is_known else parcel.event
    return parcel if event == parcel.event else Parcel(event, parcel.ref, jsontext.dumps(event))


class _Choice:
    def __init__(self, workspace: Workspace, destination: Destination, wishes: Wishes) -> None:
        self.workspace = workspace
        self.journal = workspace.journal
        self.wishes = wishes
        self.repository = destination.repository
        self.pushed = _pushed_branches(workspace, destination)
        self.shared = self._shared_threads()
        # Their records go, which says that they exist and what they are called.
        self.named = {*self.shared, *([wishes.handoff["thread"]] if wishes.handoff else [])}
        self.withheld = purge_markers.withheld(self.journal)
        self._verdicts: dict[str, bool] = {}

    def _shared_threads(self) -> dict[str, int]:
        """The threads whose memories and steps may go, each with the clock up to which they do."""
        roots = [threads.TRUNK, *self.pushed, *filter(None, [self.wishes.thread])]
        shared = dict.fromkeys(roots, relations.ALWAYS)
        for target in roots:  # which grows on the way
            for relation in relations.into(self.journal, target):
                # Another clone's word cannot publish anything of this one's.
                if relation.kind == "parent" or relation.details.get("pulled"):
                    continue
                if relation.source not in shared:
                    roots.append(relation.source)
                shared[relation.source] = max(relation.until, shared.get(relation.source, 0))
        return shared

    def parcels(self, is_fetched: bool) -> list[Parcel]:
        unsent = _NOT_THERE.format("publishable") if is_fetched else "1"
        lines = self.journal.column(
            "SELECT line FROM events WHERE seq IN (SELECT seq FROM events AS publishable"
            f" INDEXED BY events_publishable WHERE ref = 'memory' AND {unsent}) ORDER BY seq"
        )
        found = [p for p in _decoded(lines, events.MEMORY) if self._may_go(p.event)]
        drafts = [*self._work(), *filter(None, [self.wishes.handoff])]
        found += [Parcel(e, events.MEMORY, jsontext.dumps(e), is_draft=True) for e in drafts]
        found += self._steps() + self._relayed()
        return [p for p in found if self.withheld.isdisjoint((p.event["id"], p.event["subject"]))]

    def _may_go(self, event: Event) -> bool:
        kind, subject = event["kind"], event["subject"] or ""
        if receipts.covers(self.journal, event["id"]):  # and the remote has lost it
            return kind != "purge" or purge_markers.is_public(event)
        if kind == "purge":
            return purge_markers.is_public(event)
        if kind in ("memory", "memory.change"):
            return self._is_shared(subject) and not self._awaits(event["data"].get("replaced_by"))
        if kind in ("thread", "thread.change"):
            # Every clone has the trunk, under a name of its own.
            return subject != threads.TRUNK and self._is_known(subject)
        if kind in (*relations.KINDS, "retract"):
            related = relations.select(self.journal, id=subject)
            return any(self._is_known(r.source) and self._is_known(r.target) for r in related)
        return False

    def _is_known(self, thread_id: str) -> bool:
        return thread_id in self.named or receipts.covers(self.journal, thread_id)

    def _is_shared(self, memory_id: str) -> bool:
        if memory_id not in self._verdicts:
            self._verdicts[memory_id] = False  # for replacements that go round in a circle
            is_out = receipts.covers(self.journal, memory_id)
            self._verdicts[memory_id] = is_out or self._is_due(memory_id)
        return self._verdicts[memory_id]

    def _is_due(self, memory_id: str) -> bool:
        memory = memories.get(self.journal, memory_id)
        if memory is None or memory.suggested or memory.status == "forgotten":
            return False
        # One that has moved to `user` scope is replaced by another with the same words.
        successor = as_text(memory.details.get("replaced_by"))
        if successor and not self._is_shared(successor):
            return False
        is_in_reach = memory.clock <= self.shared.get(memory.thread or "", -1)
        # A suggestion's first event is private, and an entry of the bank's travels in its file.
        publishable = self.journal.about(memory_id, [events.MEMORY])
        return bool(
            (memory.scope == "project" or (memory.scope == "branch" and is_in_reach))
            and any(event["kind"] == "memory" for event in publishable)
        )

    def _awaits(self, successor: object) -> bool:
        """Return whether a memory's successor is yet to be shared."""
        # Others keep a memory until they can have what replaces it.
        if not isinstance(successor, str) or self.journal.is_purged(successor):
            return False
        memory = memories.get(self.journal, successor)
        return not (self._is_shared(successor) or (memory and memory.status == "forgotten"))

    def _work(self) -> list[Event]:
        """Draft the fingerprints from which other clones see a branch land, or know it as theirs."""
        drafts, handoff = [], self.wishes.handoff
        wanted = {*self.pushed, self.wishes.thread, handoff and handoff["thread"]}
        for branch in branches.with_work(self.journal):
            thread_id, work = branch.thread or "", branch.work()
            if not branch.is_live or thread_id not in wanted or work.spent:
                continue
            told = other_clones.published_work(self.journal, thread_id)
            if told.tip == work.tip and told.lines == work.lines:
                continue
            # A guess at a short line, such as one with a password, can be tested against its digest.
            lines = work.lines if work.tip in self._pushed_tips else []
            if told.tip != work.tip or lines:
                records = commits.of_thread(self.journal, thread_id)
                data = {name: getattr(work, name) for name in _WORK} | {
                    "lines": lines,
                    "files": [redact.redact(path) for path in work.files],
                    "since": min((min(r.second, r.written) for r in records), default=0),
                }
                subject = other_clones.work_subject(thread_id)
                drafts.append(self.workspace.event("work", subject, thread_id, data))
        return drafts

    @cached_property
    def _pushed_tips(self) -> set[str]:
        return set(remotes.tracking(self.repository).values())

    def _steps(self) -> list[Parcel]:
        """Return the steps to push. Never another clone's, which were changed on the way in."""
        wanted = {
            thread: until
            for thread, until in self.shared.items()
            if self.wishes.with_trace or thread == self.wishes.thread
        }
        query = (
            "SELECT line FROM events WHERE thread = ? AND kind = 'step' AND ref = 'trace'"
            f" AND clock <= ? AND {_NOT_THERE.format('events')} ORDER BY clock"
        )
        lines = [line for one in wanted.items() for line in self.journal.column(query, *one)]
        found = _decoded(lines, events.TRACE)
        # A mined step is the wording of a suggestion.
        return [p for p in found if not p.event["data"].keys() & {"pulled", "mined"}]

    def _relayed(self) -> list[Parcel]:
        """A newer version's events, if the remote has lost them."""
        query = (
            "SELECT line FROM arrivals WHERE state = ? AND ref = 'memory'"
            f" AND {_NOT_THERE.format('arrivals')}"
        )
        return _decoded(self.journal.column(query, arrivals.NEWER), events.MEMORY)


def _decoded(lines: list[str], ref: str) -> list[Parcel]:
    return [Parcel(event, ref, line) for line in lines if (event := events.decode(line))]


def _pushed_branches(workspace: Workspace, destination: Destination) -> set[str]:
    """The threads whose branch is on the remote, as far as git knows without asking it."""
    live = [
        b
        for b in branches.select(workspace.journal, is_live=True, worktree=None)
        if b.thread not in (None, threads.TRUNK)
    ]
    if not live:
        return set()
    tracked, known = remotes.tracking(destination.repository), remotes.names(destination.configured)
    # A remote that only holds memory has no branches of code, so there the code's remotes count.
    trunk = threads.trunk(workspace).name
    hosts = [destination.remote] if f"{destination.remote}/{trunk}" in tracked else known
    tips = [tip for name, tip in tracked.items() if name.startswith(tuple(f"{h}/" for h in hosts))]
    made_on = commits.owners(workspace.journal, tips)
    return {
        branch.thread
        for branch in live
        if branch.thread
        if any(_has_namesake(destination, branch, host, tracked, made_on) for host in hosts)
        or _has_upstream(destination, branch, hosts, tracked, made_on)
    }


def _has_namesake(
    destination: Destination,
    branch: Branch,
    host: str,
    tracked: dict[str, str],
    made_on: dict[str, str],
) -> bool:
    """Return whether a remote has this very branch under its name."""
    # Someone else's branch may happen to have the same name.
    tip = tracked.get(f"{host}/{branch.name}")
    if tip is None:
        return False
    if tip == branch.tip or made_on.get(tip) == branch.thread:
        return True
    oldest = branch.work().own[-1:]
    return any(ancestry.contains(destination.repository, [tip], commit) for commit in oldest)


def _has_upstream(
    destination: Destination,
    branch: Branch,
    hosts: list[str],
    tracked: dict[str, str],
    made_on: dict[str, str],
) -> bool:
    """Return whether a branch has been pushed to its upstream."""
    # A branch that was cut from `origin/main` has that as its upstream, and is not pushed.
    host = destination.configured.get(f"branch.{branch.name}.remote")
    name = destination.configured.get(f"branch.{branch.name}.merge", "").removeprefix("refs/heads/")
    tip = tracked.get(f"{host}/{name}")
    if host not in hosts:
        return False
    if name != branch.name:
        return bool(tip and made_on.get(tip) == branch.thread)
    # A clone of a single branch keeps no record of the others that it pushes.
    return bool(tip) or "*" not in destination.configured.get(f"remote.{host}.fetch", "*")
