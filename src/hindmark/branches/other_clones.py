"""Other clones' threads: which are this clone's under another id, and which have landed."""

from __future__ import annotations

from hindmark import clock, ids
from hindmark.branches import evidence, landings, outcomes, trunks
from hindmark.git import ancestry, patches
from hindmark.git import branches as refs
from hindmark.git.repository import Repository
from hindmark.memory import branches, commits, relations, threads
from hindmark.memory.branches import Branch, Work
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.store import meta
from hindmark.store.journal import Journal

_CANDIDATES = 200
_COMMITS = 5_000
_CLOCK_SLACK = 86_400


def is_pulled(thread: Thread) -> bool:
    return bool(thread.details.get("pulled"))


def work_subject(thread_id: str) -> str:
    return "w-" + thread_id.removeprefix("t-")


def published_work(journal: Journal, thread_id: str) -> Work:
    """Return the fingerprints of a thread's commits as they were last published."""
    told = [event for event in journal.about(work_subject(thread_id)) if event["kind"] == "work"]
    return Work.parse(told[-1]["data"]) if told else Work()


def after_pull(workspace: Workspace) -> None:
    repository = workspace.project.repository
    if repository is None:
        return
    names = {thread.name for thread in threads.pulled(workspace.journal)}
    for branch in branches.select(workspace.journal, pending=branches.SETTLED):
        if branch.thread == threads.TRUNK or (branch.is_live and branch.name in names):
            follow(workspace, repository, branch)


def follow(workspace: Workspace, repository: Repository, branch: Branch) -> None:
    """Link or land other clones' threads, for a branch that has just been examined."""
    if branch.thread == threads.TRUNK:
        _land(workspace, repository, branch)
    elif branch.thread and branch.worktree is None:
        _link(workspace, repository, branch)


def _link(workspace: Workspace, repository: Repository, branch: Branch) -> None:
    journal, own = workspace.journal, branch.thread
    assert own
    for other in threads.pulled(journal, name=branch.name):
        was_linked = relations.select(journal, kind="link", source=other.id, target=own)
        if was_linked or other.id in relations.linked(journal, own):
            continue
        if sign := _sameness(journal, repository, branch, other):
            relations.add(workspace, "link", other.id, own, evidence=sign)


def _sameness(journal: Journal, repository: Repository, branch: Branch, other: Thread) -> str:
    theirs = published_work(journal, other.id)
    if not theirs:  # it was published before its first commit, so only the remote ties the two
        is_open = other.state == "open" and not other.details.get("ended")
        is_tracked = branch.tip in refs.remote_tips(repository, branch.name)
        return "the same remote branch" if is_open and is_tracked else ""
    recorded = commits.of_thread(journal, branch.thread)
    if not {*branch.work().own, *(r.id for r in recorded)}.isdisjoint(theirs.own):
        return "a shared commit"
    shared = {r.patch for r in recorded if r.patch} & {patch for patch, *_ in theirs.patches}
    return "a shared patch" if shared else ""


def _land(workspace: Workspace, repository: Repository, trunk: Branch) -> None:
    """Land other clones' threads whose work has reached the trunk."""
    # Their author may not be back to say so, and their commits may never have been fetched.
    journal = workspace.journal
    unlanded = [t for t in reversed(threads.pulled(journal)) if t.state in ("open", "gone")]
    waiting = [
        (thread, work)
        for thread in unlanded[:_CANDIDATES]
        if (work := published_work(journal, thread.id))
    ]
    # Each is compared with each commit of the trunk's once.
    groups: dict[str, list[tuple[Thread, Work]]] = {}
    for thread, work in waiting:
        version, _, floor = (journal.get(meta.SOUGHT + thread.id) or "").partition(" ")
        groups.setdefault(floor if version == _version(work) else "", []).append((thread, work))
    for floor, group in groups.items():
        oldest = max(min(work.since for _, work in group) - _CLOCK_SLACK, 0)
        arrived = ancestry.between(
            repository, trunk.tips, floor.split(), f"--max-age={oldest}", limit=_COMMITS
        )
        read = landings.read(repository, arrived)
        near = {thread.id: evidence.touching(work, read) for thread, work in group}
        distinct = {commit.id: commit for found in near.values() for commit in found}
        patches.read_patches(repository, list(distinct.values()))
        for thread, work in group:
            is_merged = not {*arrived}.isdisjoint(work.own)
            sign = evidence.by_ancestry(repository, work, trunk.tips) if is_merged else None
            sign = sign or evidence.by_patches(repository, work, thread.name, near[thread.id])
            if sign:
                _record(workspace, repository, thread, work, sign)
            journal.put(meta.SOUGHT + thread.id, " ".join([_version(work), *trunk.tips]))


def _version(work: Work) -> str:
    return ids.digest(repr(work))


def _record(
    workspace: Workspace, repository: Repository, thread: Thread, work: Work, sign: evidence.Sign
) -> None:
    journal = workspace.journal
    known = relations.select(journal, kind="landing", source=thread.id, target=threads.TRUNK)
    if sign.left or any(landing.commit == sign.commit for landing in known):
        return
    # A branch that was cut since that commit has the work too, however late this is noticed.
    made = [commit.second * clock.SECOND for commit in patches.commits(repository, [sign.commit])]
    with journal.transaction():
        landing = relations.add(
            workspace,
            "landing",
            thread.id,
            threads.TRUNK,
            commit=sign.commit,
            at=min([clock.now(), *made]),
            ends=not trunks.is_long_lived(workspace, thread.name),
            evidence=sign.evidence,
            tip=sign.tip,
            carriers=sign.carriers,
            commits=work.own,
            patch=evidence.patch_at(work, sign.tip),
        )
        outcomes.take_effect(workspace, landing)
