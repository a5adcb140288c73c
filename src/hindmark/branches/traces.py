"""What a thread's steps show of its branch, and where a history shows the same.

A fresh clone has no reflog and few branches, so this is all that ties past sessions to its commits.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from hindmark import clock
from hindmark.branches.edit_times import EditTimes
from hindmark.branches.evidence import Sign
from hindmark.git import ancestry, forges, history, patches
from hindmark.git.history import Entry
from hindmark.git.repository import Repository
from hindmark.memory import steps
from hindmark.memory.made import Made
from hindmark.memory.made import of_steps as made_in
from hindmark.store.journal import Journal

_DAY = clock.DAY // clock.SECOND
_UNSEEN_WORK = 7 * _DAY  # how long after a branch's sessions its first commit may come
_MOST_BROUGHT = 200
_ID_START = 7
_AUTHORS_ASKED = 10
_TELLING_WORDS = 3  # "wip" is in any message


@dataclass
class Trace:
    """Times are in seconds, as git's are."""

    thread: str
    name: str
    first: int
    last: int
    files: set[str] = field(default_factory=set)
    made: list[Made] = field(default_factory=list)
    requests: set[int] = field(default_factory=set)  # the numbers of the pull requests it opened
    edited_at: dict[str, int] = field(default_factory=dict)  # each file's last edit

    @classmethod
    def of(cls, journal: Journal, thread: str, name: str) -> Trace:
        first, last = (moment // clock.SECOND for moment in steps.span(journal, thread))
        own = [step for step in steps.changing_on(journal, thread) if "pulled" not in step.data]
        edited_at = {
            path: step.time // clock.SECOND
            for step in own
            for path in step.paths("edited") + step.paths("created")
            if not path.startswith("/")
        }
        requests = {step.data["request"] for step in own if "request" in step.data}
        return cls(thread, name, first, last, set(edited_at), made_in(own), requests, edited_at)


class History:
    """One target's recent commits, indexed by all that a trace may know them by."""

    def __init__(self, repository: Repository, tips: list[str], second: int) -> None:
        self._repository, self._tips = repository, tips
        self.entries = history.since(repository, tips, second - _DAY)
        self._by: dict[tuple[str, object], list[Entry]] = {}
        for entry in reversed(self.entries.values()):
            keys: list[tuple[str, object]] = [
                ("id", entry.id[:_ID_START]),
                ("name", forges.merged_branch(entry.message)),
                ("request", forges.request_number(entry.message)),
            ]
            keys += [("quote", line) for line in forges.quoted_subjects(entry.message)]
            for key in keys:
                self._by.setdefault(key, []).append(entry)

    def signs(self, trace: Trace, remote_tip: str | None, times: EditTimes) -> list[Sign]:
        """Return each arrival of a thread's work, oldest first."""
        found = list(self._by_message(trace, times))
        landed = max((self.entries[sign.commit].second for sign in found), default=0)
        later = [made for made in trace.made if made.second > landed]
        sign = self._by_commits(trace, later) or self._by_quotes(trace, later, times.everyones)
        sign = sign or (None if found else self._by_remote(trace, remote_tip, times))
        return found + ([sign] if sign else [])

    def by_edits(self, trace: Trace, times: EditTimes, arrived_after: int) -> list[Sign]:
        """Find work that a person committed, by when its files were edited. This is the last resort."""
        if not trace.edited_at:
            return []
        recent = [entry for entry in self.entries.values() if entry.second > arrived_after]
        squashes = [
            entry
            for entry in recent
            if entry.id in self._line or forges.is_squash(entry.message)
            if not forges.merged_branch(entry.message)
        ]
        if squash := times.squash(trace.thread, trace.edited_at, squashes):
            return [_squash(self.entries[squash])]
        # What was made on the target itself came from no branch.
        moved = [e for e in recent if e.id not in self._line or e.second != e.written]
        found = times.carriers(trace.thread, trace.edited_at, moved)
        sign = self._arrival(found, is_copy=True) if found else None
        is_anothers = sign and forges.merged_branch(self.entries[sign.commit].message)
        return [sign] if sign and not is_anothers else []

    @cached_property
    def _line(self) -> set[str]:
        """Return the target's first parents."""
        found, waiting = set(), list(self._tips)
        while waiting:
            if (entry := self.entries.get(waiting.pop())) and entry.id not in found:
                found.add(entry.id)
                waiting += entry.parents[:1]
        return found

    def holds(self, trace: Trace) -> bool:
        """Return whether any of a trace's commits is here, beyond what chance could explain."""
        for made in trace.made:
            copy = self._copy_of(made, trace)
            is_itself = copy and made.id and copy.id.startswith(made.id)
            if copy and copy.subject == made.subject and (trace.files or is_itself):
                return True
        squash = self._by_quotes(trace, trace.made, [])
        found = patches.commits(self._repository, [squash.commit] if squash else [])
        is_soon = any(commit.second < trace.last + _UNSEEN_WORK for commit in found)
        return is_soon and len(trace.files) > 1 and trace.files <= set(found[0].files)

    def _by_message(self, trace: Trace, times: EditTimes) -> Iterator[Sign]:
        keys = [("name", trace.name), *(("request", number) for number in trace.requests)]
        naming = {entry.id: entry for key in keys for entry in self._by.get(key, ())}
        for entry in sorted(naming.values(), key=lambda entry: entry.second):
            sign = self._merge(entry) if entry.parents[1:] else _squash(entry)
            if entry.second >= trace.first and self._is_its_work(trace, sign, times):
                yield sign

    def _merge(self, merge: Entry, brought_in: str | None = None) -> Sign:
        ours, theirs, *others = merge.parents
        holders = (tip for tip in others if ancestry.contains(self._repository, [tip], brought_in))
        theirs = next(holders, theirs)  # an octopus has a parent for each branch
        brought = ancestry.between(
            self._repository, [theirs], [ours], "--no-merges", limit=_MOST_BROUGHT
        )
        return Sign("merge", merge.id, brought, theirs, [])

    def _is_its_work(self, trace: Trace, sign: Sign, times: EditTimes) -> bool:
        """Return whether commits fit a trace. Names are used again, and by other people."""
        found = patches.commits(self._repository, sign.carriers)
        if any(made.is_commit(c.id, c.subject, c.written) for made in trace.made for c in found):
            return True
        is_in_time = any(commit.written <= trace.last + _UNSEEN_WORK for commit in found)
        if not trace.files:
            return is_in_time
        fitting = [commit for commit in found if not trace.files.isdisjoint(commit.files)]
        if forges.request_number(self.entries[sign.commit].message) in trace.requests:
            return bool(fitting)
        shared = trace.files.intersection(path for commit in fitting for path in commit.files)
        # Without sessions' commits, the addresses that the user had then are not known.
        is_theirs = not times.everyones or any(map(times.is_users, fitting[:_AUTHORS_ASKED]))
        is_same_work = len(shared) > max(len(trace.files) / 2, 1) and not trace.made
        # A squash bears the time of its landing, which may be long after the work.
        return (
            bool(fitting)
            and (is_theirs or is_same_work)
            and (is_in_time or sign.evidence == "squash")
        )

    def _by_commits(self, trace: Trace, made: list[Made]) -> Sign | None:
        """Find the sessions' commits themselves, or rebased. One that was picked is not enough."""
        copies = [self._copy_of(one, trace) for one in made]
        found = [entry.id for entry in reversed(copies) if entry]
        if not (made and copies[-1] and 2 * len(found) > len(made)):
            return None
        is_copy = not (made[-1].id and found[0].startswith(made[-1].id))
        sign = self._arrival(found, is_copy)
        # What a person committed afterwards may have been left behind.
        goes_on = any(second > made[-1].second for second in trace.edited_at.values())
        return None if goes_on and sign.evidence == "rebase" else sign

    def _arrival(self, found: list[str], is_copy: bool) -> Sign:
        arrival = self.entries.get(ancestry.arrival(self._repository, found[0], self._tips))
        if arrival and arrival.id != found[0] and arrival.parents[1:] and not _is_pull(arrival):
            # A merge that brought other merges too, as of develop, is not this branch's alone.
            is_shared = ancestry.merges(self._repository, arrival.parents[1:], arrival.parents[:1])
            if not is_shared or arrival.parents[1] == found[0]:
                return self._merge(arrival, found[0])
        return Sign("rebase" if is_copy else "fast-forward", found[0], found, found[0], [])

    def _copy_of(self, made: Made, trace: Trace) -> Entry | None:
        same = [
            e for e in self._by.get(("id", made.id[:_ID_START]), ()) if e.id.startswith(made.id)
        ]
        alike = (
            entry
            for entry in self._by.get(("quote", made.subject), ())
            if made.is_commit(entry.id, entry.subject, entry.written)
            and self._shares_files(trace, entry)
        )
        return same[0] if same else next(alike, None)

    def _shares_files(self, trace: Trace, entry: Entry) -> bool:
        changed = (path for c in patches.commits(self._repository, [entry.id]) for path in c.files)
        return not (trace.files and trace.files.isdisjoint(changed))

    def _by_quotes(self, trace: Trace, made: list[Made], everyones: list[Made]) -> Sign | None:
        """Find a squash that lists the sessions' commits."""
        subjects = {one.subject for one in made}
        if sum(len(subject.split()) for subject in subjects) < _TELLING_WORDS:
            return None
        last = made[-1]
        for entry in self._by.get(("quote", last.subject), ()):
            quoted = subjects & forges.quoted_subjects(entry.message)
            is_squash = len(entry.parents) == 1 and entry.message.strip() != last.subject
            # Work that is given up is often done again on another branch, under the same words.
            is_redone = any(
                other.subject == last.subject and last.second < other.second <= entry.second
                for other in everyones
            )
            is_likely = (
                is_squash and entry.second >= last.second and 2 * len(quoted) > len(subjects)
            )
            if is_likely and not is_redone and self._shares_files(trace, entry):
                return _squash(entry)
        return None

    def _by_remote(self, trace: Trace, tip: str | None, times: EditTimes) -> Sign | None:
        """Find the remote branch's tip. One with no commit of its own is in the history too."""
        entry = self.entries.get(tip or "")
        if not (entry and trace.files and entry.written >= trace.first):
            return None
        sign = self._arrival([entry.id], is_copy=False)
        return sign if self._is_its_work(trace, sign, times) else None


def _squash(entry: Entry) -> Sign:
    return Sign("squash", entry.id, [entry.id], entry.id, [])


def _is_pull(merge: Entry) -> bool:
    """Return whether a merge's second parent is the target's own line, and so everybody's work."""
    return merge.subject.startswith("Merge branch ") and " of " in merge.subject
