"""Finding which threads have landed in a branch."""

from __future__ import annotations

from dataclasses import replace

from hindmark import clock
from hindmark.branches import evidence, outcomes, parents, trunks
from hindmark.branches.evidence import FAINT, QUOTED, SIMILAR, Sign
from hindmark.git import ancestry, patches
from hindmark.git.patches import Commit
from hindmark.git.repository import Repository
from hindmark.memory import branches, relations, threads
from hindmark.memory.branches import Branch, Likeness, Work
from hindmark.memory.workspace import Workspace

# Of a long run of new commits, this many at each end are compared by their diffs.
_COMPARED = 300
_CANDIDATES = 2_000


class Source:
    """A thread with work that could land."""

    def __init__(self, workspace: Workspace, branch: Branch) -> None:
        self.branch = branch
        self.work = branch.work()
        self._journal = workspace.journal

    @property
    def thread(self) -> threads.Thread:
        return threads.existing(self._journal, self.branch.thread)


def sources(workspace: Workspace) -> list[Source]:
    return [Source(workspace, b) for b in branches.with_work(workspace.journal, _CANDIDATES)]


def read(repository: Repository, ids: list[str]) -> list[Commit]:
    return patches.commits(
        repository, ids if len(ids) <= 2 * _COMPARED else ids[:_COMPARED] + ids[-_COMPARED:]
    )


class Search:
    """Looks in one target's commits, and records what it finds in the order of their history."""

    def __init__(self, workspace: Workspace, repository: Repository, target: Branch) -> None:
        self.workspace = workspace
        self.repository = repository
        self.target = target
        self._signs: dict[int, tuple[Source, Sign]] = {}
        self._likenesses: list[tuple[Source, Likeness]] = []

    def among_arrivals(
        self, candidates: list[Source], ids: list[str], arrived: list[Commit]
    ) -> None:
        """Look for every candidate's work in the commits that have just arrived."""
        new, files = set(ids), {path for commit in arrived for path in commit.files}
        inherited = self._inherited(new)
        candidates = [
            s
            for s in candidates
            if s.branch.key != self.target.key and s.branch.thread not in inherited
        ]
        near = [source for source in candidates if not files.isdisjoint(source.work.files)]
        wanted = {path for source in near for path in source.work.files}
        patches.read_patches(
            self.repository, [c for c in arrived if not wanted.isdisjoint(c.files)]
        )
        for source in candidates:
            if not new.isdisjoint(source.work.own):
                self._by_ancestry(source)
        for source in near:
            touching = evidence.touching(source.work, arrived)
            is_found = source.branch.key in self._signs or self._by_diff(source, touching)
            if not is_found and any(evidence.copies(source.work, touching)):
                self.since_fork(source)  # the other commits may have been picked earlier
        if any(not commit.parents for commit in arrived) and ancestry.is_shallow(self.repository):
            for source in near:  # a shallow fetch hides the squash, but not what it left
                self.by_content(source)

    def since_fork(self, source: Source) -> None:
        """Look for one thread's work in all that the target has and the thread lacks."""
        if not self._by_ancestry(source):
            ids = ancestry.between(
                self.repository, self.target.tips, source.work.own[-1:], "--no-merges"
            )
            touching = evidence.touching(source.work, read(self.repository, ids))
            patches.read_patches(self.repository, touching)
            self._by_diff(source, touching)

    def by_content(self, source: Source) -> None:
        """Note a landing if the target's files are just as the branch left them, however that came about."""
        work = source.work
        if source.branch.key in self._signs or work.spent or not work.wholes:
            return
        if not self._is_above(source):
            return
        for tip in self.target.tips:
            if patches.agree_on(self.repository, work.tip, tip, list(work.files)):
                sign = Sign("same files", tip, [tip], work.tip, [])
                self._signs[source.branch.key] = source, sign

    def conclude(self, order: list[str]) -> None:
        """Act on the signs found. `order` is the target's new commits, newest first."""
        places = {commit: place for place, commit in enumerate(order)}
        found = sorted(
            self._signs.values(), key=lambda pair: -places.get(pair[1].commit, len(order))
        )
        for source, sign in found:
            if self._is_contested(source, sign):
                self._suspect(source, Likeness(sign.commit, FAINT, 1))
            else:
                _land(self.workspace, self.repository, source, self.target, sign)
        claimed = {commit for _, sign in found for commit in sign.carriers}
        for source, likeness in self._likenesses:
            if likeness.commit not in claimed and source.branch.key not in self._signs:
                self._suspect(source, likeness)

    def _inherited(self, new: set[str]) -> set[str]:
        """Return the threads that came with a merge of the parent or trunk, and are seen through it."""
        journal = self.workspace.journal
        above = threads.ancestors(threads.existing(journal, self.target.thread))
        landed = [r for a in above for r in relations.select(journal, target=a, kind="landing")]
        return {*above, *(relation.source for relation in landed if relation.commit in new)}

    def _is_above(self, source: Source) -> bool:
        return self.target.thread in threads.ancestors(source.thread)

    def _by_ancestry(self, source: Source) -> bool:
        sign = evidence.by_ancestry(self.repository, source.work, self.target.tips)
        if sign:
            self._signs[source.branch.key] = source, sign
        return bool(sign and not sign.left)

    def _by_diff(self, source: Source, touching: list[Commit]) -> bool:
        work, name = source.work, source.branch.name
        sign = evidence.by_patches(self.repository, work, name, touching) if touching else None
        if sign and (evidence.is_distinct(work, sign) or self._is_above(source)):
            self._signs[source.branch.key] = source, sign
            return True
        likeness = evidence.by_likeness(work, name, touching)
        if likeness and self._is_above(source):
            self._likenesses.append((source, likeness))
        return False

    def _is_contested(self, source: Source, sign: Sign) -> bool:
        """Return whether another branch made the same change, so that either may be the squashed one."""
        rivals = [
            other
            for rival, other in self._signs.values()
            if rival.branch.key != source.branch.key
            and other.commit == sign.commit
            and other.evidence == "squash"
        ]
        return sign.evidence == "squash" and bool(rivals) and not sign.is_named

    def _suspect(self, source: Source, likeness: Likeness) -> None:
        journal = self.workspace.journal
        if not source.work.maybe or likeness.strength >= source.work.maybe.strength:
            maybe = replace(likeness, target=self.target.thread, at=journal.tick(clock.now()))
            source.work = replace(source.work, maybe=maybe)
            source.branch = branches.update(journal, source.branch, work=source.work.stored())
            settle(self.workspace, self.repository, source.branch)


def _land(
    workspace: Workspace,
    repository: Repository,
    source: Source,
    target: Branch,
    sign: Sign,
    at: int | None = None,
) -> None:
    journal, thread = workspace.journal, source.thread
    assert target.thread
    for known in relations.select(journal, source=thread.id, target=target.thread, kind="landing"):
        # One that a person or a revert has retracted is not found again in the same commit.
        is_same = known.details.get("tip") == sign.tip and not known.retracted
        if is_same or (known.commit == sign.commit and known.retracted != "rewritten"):
            return
        if known.retracted == "rewritten" and known.details.get("tip") == sign.tip:
            at = min(at or known.at, known.at)  # those cut from the target since then keep it
    until, through = parents.cut_off(
        workspace, thread.id, set(sign.left), journal.tick(clock.now())
    )
    ends = (
        not sign.left
        and target.thread in threads.ancestors(thread)
        and not _lasts(workspace, source)
    )
    landing = relations.add(
        workspace,
        "landing",
        thread.id,
        target.thread,
        commit=sign.commit,
        until=until,
        through=through,
        at=at or parents.gained_at(workspace, repository, target, sign.commit),
        ends=ends,
        evidence=sign.evidence,
        tip=sign.tip,
        carriers=sign.carriers,
        commits=[commit for commit in source.work.own if commit not in sign.left],
        patch=evidence.patch_at(source.work, sign.tip),
    )
    outcomes.take_effect(workspace, landing)
    if ends and sign.evidence == "squash":
        _land_those_beneath(workspace, repository, thread, target, sign)


def _lasts(workspace: Workspace, source: Source) -> bool:
    """Return whether a branch is one like develop, which is merged often and never finished."""
    gathered = relations.select(workspace.journal, target=source.thread.id, ends=True)
    is_hub = len({relation.source for relation in gathered}) > 2
    return source.branch.is_live and (is_hub or trunks.is_long_lived(workspace, source.branch.name))


def _land_those_beneath(
    workspace: Workspace, repository: Repository, thread: threads.Thread, target: Branch, sign: Sign
) -> None:
    """Land the branches under the top of a stack that was squashed."""
    journal = workspace.journal
    beneath = {relation.source for relation in relations.into(journal, thread.id)}
    for name in beneath - {target.thread}:
        branch = branches.of_thread(journal, name)
        work = branch.work() if branch else Work()
        is_open = work and not work.spent and not relations.ending(journal, name)
        if branch and is_open and _squashed_with(repository, work, sign):
            inner = Sign("squash", sign.commit, sign.carriers, work.tip, [])
            _land(workspace, repository, Source(workspace, branch), target, inner)


def _squashed_with(repository: Repository, work: Work, sign: Sign) -> bool:
    squash = patches.commits(repository, [sign.commit])
    has_files = bool(squash) and not set(work.files).isdisjoint(squash[0].files)
    return has_files and bool(ancestry.contains(repository, [sign.tip], work.tip))


def settle(workspace: Workspace, repository: Repository, branch: Branch) -> None:
    """Decide on an inexact sign. A deletion is the further evidence that a strong one needs."""
    source, journal = Source(workspace, branch), workspace.journal
    maybe = source.work.maybe
    target = branches.of_thread(journal, maybe.target) if maybe else None
    if maybe and target and not outcomes.has_landed(journal, source.thread):
        if maybe.strength >= (SIMILAR if branch.is_deleted else QUOTED):
            name = "quoted in a squash" if maybe.strength == QUOTED else "similar diff"
            sign = Sign(name, maybe.commit, [maybe.commit], source.work.tip, [])
            _land(workspace, repository, source, target, sign, maybe.at)
        elif branch.is_deleted:
            outcomes.doubt(
                workspace, source.thread, {"target": target.thread, "commit": maybe.commit}
            )
    outcomes.restate(workspace, source.thread)
