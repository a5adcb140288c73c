"""Which steps are behind a commit. Where that is in doubt, none are named."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from hindmark import clock
from hindmark.capture import turns
from hindmark.git import ancestry, forges, history, patches
from hindmark.git.repository import Repository
from hindmark.memory import branches, commits, lineage, made, relations, steps, threads
from hindmark.memory.steps import Step
from hindmark.memory.workspace import Workspace
from hindmark.store.journal import Journal

_LONGEST_UNCOMMITTED = 30 * clock.DAY
# A transcript does not show whether an edit was thrown away, so it counts for less long,
_LONGEST_UNSEEN = 7 * clock.DAY
_SUPERSEDED_AFTER = 3 * clock.DAY  # and still less once another session has worked on the file.


@dataclass(frozen=True)
class Written:
    """A commit as it was made. One from before Hindmark was never `noticed`, and may lack a thread."""

    id: str
    thread: str | None
    heads: list[str]  # where HEAD stood just before: its parent, and any commit that it amended
    files: list[str]
    subject: str
    second: int
    written: int  # which an amendment or a rebase keeps
    noticed: int

    @classmethod
    def of_record(cls, r: commits.Record) -> Written:
        heads = [*filter(None, [r.parent]), *r.replaces]
        return cls(r.id, r.thread, heads, r.files, r.subject, r.second, r.written, r.clock)

    @classmethod
    def of_commit(cls, journal: Journal, c: patches.Commit) -> Written:
        landing = relations.landing_of(journal, c.id)
        thread = landing.source if landing else None
        return cls(c.id, thread, c.parents[:1], c.files, c.subject, c.second, c.written, 0)


class Finder:
    def __init__(self, workspace: Workspace, repository: Repository) -> None:
        self._workspace, self._journal, self._repository = workspace, workspace.journal, repository

    def steps(self, written: Written, path: str | None) -> list[Step]:
        """Return the edits of a commit's files since each was last committed, and its `git commit`."""
        earliest = min(written.written, written.second) * clock.SECOND - _LONGEST_UNCOMMITTED
        latest = max((written.second + made.LONGEST_COMMAND) * clock.SECOND, written.noticed)
        candidates = steps.changing_between(self._journal, earliest, latest)
        makers = self._makers(written, candidates)
        edits = self._in_time(written, candidates, makers)
        if not (makers or written.noticed or (edits and self._is_users(written.id))):
            return []
        thread = written.thread or (makers[-1].thread if makers else self._likely(written, edits))
        found = []
        for file in edits.keys() & {path} if path else edits:
            carried = [step for step in edits[file] if _is_carried(step, makers, candidates)]
            found += _unsuperseded(self._on_thread(thread, edits[file]) + carried)
        return found + makers

    def squashed_into(self, commit: patches.Commit, path: str | None) -> list[Step]:
        """Return the steps behind a squash whose commits this clone has never had."""
        found, files = [], {path} if path else set(commit.files)
        for landing in relations.select(self._journal, kind="landing", commit_id=commit.id):
            earlier = relations.select(self._journal, kind="landing", source=landing.source)
            start = max((other.at for other in earlier if other.at < landing.at), default=0)
            found += [
                step
                for step in steps.changing_on(self._journal, landing.source)
                if landing.details.get("evidence") == "squash"
                if start < step.time < (commit.second + 1) * clock.SECOND
                if not files.isdisjoint(turns.edits(step)) or "committed" in step.data
            ]
        return found

    def _makers(self, written: Written, candidates: list[Step]) -> list[Step]:
        """Return the step that made a commit, and if that amended it, the one that first did."""
        told = [(step, one) for step in candidates if (one := made.of_step(step))]
        exact = [
            step
            for step, one in told
            if (written.id.startswith(one.id) if one.id else step.event["commit"] == written.id)
        ]
        if written.noticed and exact:
            return exact
        alike = [
            (one.second, step)
            for step, one in told
            if one.is_commit("", written.subject, written.written)
            if not (step.event["commit"] and written.noticed)  # a hook saw which commit it made
            if all(
                c.written == written.written for c in patches.commits(self._repository, [one.id])
            )
        ]
        first = [step for _, step in sorted(alike, key=lambda pair: pair[0])[:1]]
        is_amended = any("--amend" in step.text for step in exact)
        return (first if is_amended or not exact else []) + exact

    def _in_time(
        self, written: Written, candidates: list[Step], makers: list[Step]
    ) -> dict[str, list[Step]]:
        """Return each file's edits between its last commit and this one, on any thread."""
        by_file: dict[str, list[Step]] = {}
        files = set(written.files)
        for step in candidates:
            for file in files.intersection(turns.edits(step)):
                by_file.setdefault(file, []).append(step)
        parent = next(iter(written.heads), None) if by_file else None
        chain = lineage.before(self._journal, self._repository, parent)
        second = written.second if written.noticed else written.written
        end = max([(second + 1) * clock.SECOND, *(step.time + 1 for step in makers)])
        found = {}
        for file, edits in by_file.items():
            touching = [n for n, link in enumerate(chain) if file in link.files]
            reach = touching[0] if touching else len(chain)
            heads = {*written.heads, *(link.id for link in chain[: reach + 1])}
            # After a rebase, its parents may be younger than it is.
            times = (chain[n].second * clock.SECOND for n in touching if chain[n].second <= second)
            start = max(next(times, 0), end - _LONGEST_UNSEEN)
            # A hook saw where HEAD stood. A transcript has only the time.
            found[file] = [
                step
                for step in edits
                if (
                    step.event["commit"] in heads
                    if step.event["commit"]
                    else start < step.time < end
                )
                and step.time < max(end, written.noticed)
            ]
        return {file: edits for file, edits in found.items() if edits}

    def _is_users(self, commit: str) -> bool:
        """Return whether the user wrote a commit, under any name or address that is known as theirs."""
        return any(
            not self._aliases.isdisjoint(a) for a in history.authors(self._repository, [commit])
        )

    @cached_property
    def _aliases(self) -> set[str]:
        return made.aliases(self._workspace, self._repository)

    def _likely(self, written: Written, edits: dict[str, list[Step]]) -> str | None:
        """Return the thread on which a commit that no session made was most likely written."""
        on: dict[str | None, dict[str, int]] = {}
        for file, step in ((file, step) for file, own in edits.items() for step in own):
            on.setdefault(step.thread, {})[file] = step.time
        ranked = sorted(on, key=lambda thread: (len(on[thread]), max(on[thread].values())))
        return next((t for t in reversed(ranked) if self._may_hold(t, written, len(on[t]))), None)

    def _may_hold(self, thread: str | None, written: Written, edited: int) -> bool:
        branch = branches.of_thread(self._journal, thread)
        trunk = branches.of_thread(self._journal, threads.TRUNK)
        if not (branch and trunk) or thread == threads.TRUNK:
            return True
        line = ancestry.between(self._repository, trunk.tips, written.heads, "--first-parent")
        is_as_written = written.second == written.written and not forges.request_number(
            written.subject
        )
        if written.id in line and is_as_written:
            return False  # it was made on the trunk, for all that git shows
        if ancestry.contains(self._repository, branch.tips, written.id):
            return True
        merges = relations.select(self._journal, source=thread or "", kind="landing")
        if any(landing.details.get("evidence") == "merge" for landing in merges):
            return False  # the merge would have listed it
        return (branch.is_deleted or bool(merges)) and 2 * edited > len(written.files)

    def _on_thread(self, thread_id: str | None, edits: list[Step]) -> list[Step]:
        """Return the edits made on a thread, or on its parent before the branch was cut."""
        journal, thread = self._journal, threads.get(self._journal, thread_id)
        if thread is None:
            return []
        sides = threads.select(journal, type="side", parent=thread.id)
        names = {thread.id, *(side.id for side in sides if side.state != "rejected")}
        own = [step for step in edits if step.thread in names]
        sessions, cut = (
            {step.event["session"] for step in own},
            threads.first_clock(journal, thread),
        )
        begun = [s for s in edits if s.thread == thread.parent and s.event["clock"] < cut]
        return own + [step for step in begun if not own or step.event["session"] in sessions]


def _is_carried(edit: Step, makers: list[Step], candidates: list[Step]) -> bool:
    """Return whether a session took an edit along from another branch, and committed it next."""
    session = edit.event["session"]
    if edit.event["commit"] or all(maker.event["session"] != session for maker in makers):
        return False
    later = [
        step
        for step in candidates
        if "committed" in step.data and step.event["session"] == session and step.time >= edit.time
    ]
    following = min(later, key=lambda step: step.time, default=None)
    return following in makers and following.data.get("worktree") == edit.data.get("worktree")


def _unsuperseded(edits: list[Step]) -> list[Step]:
    """Return one file's edits, less those of past sessions that had left it long before the last."""
    last = {step.event["session"]: step.time for step in sorted(edits, key=lambda step: step.time)}
    newest = max(last.values(), default=0)
    return [
        s
        for s in edits
        if s.event["commit"] or newest - last[s.event["session"]] < _SUPERSEDED_AFTER
    ]
