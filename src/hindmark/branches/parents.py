"""What a branch was cut from, and how much of that its history holds."""

from __future__ import annotations

from hindmark.branches import trunks
from hindmark.git import ancestry
from hindmark.git.repository import Repository
from hindmark.memory import branches, commits, memories, relations, threads
from hindmark.memory.branches import Branch
from hindmark.memory.memories import Filter
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace

_CANDIDATES = 8
_NEAR = 2_000
_RECENT_MEMORIES = 1_000


def start_beside(workspace: Workspace, parent: str, name: str, kind: str = "side") -> Thread:
    """Start a thread with no branch.

    It works on its parent's files, so it has what lands there later too.
    """
    with workspace.journal.transaction():
        thread = threads.create(workspace, {"type": kind, "name": name, "parent": parent})
        fields = {"at": 0, "through": relations.ALWAYS, "evidence": "side thread"}
        relations.add(workspace, "parent", parent, thread.id, **fields)
    return thread


def choose(workspace: Workspace, repository: Repository, branch: Branch) -> Thread:
    """Return a branch's parent: the one in the reflog, or else the nearest branch in its history."""
    journal = workspace.journal
    named = branches.get(journal, branch.origin)
    for candidate in [named] if named else _nearest(workspace, repository, branch):
        parent = threads.made_for(workspace, candidate)
        if branch.thread not in (parent.id, *threads.ancestors(parent)):
            return parent
    return threads.trunk(workspace)


def _nearest(workspace: Workspace, repository: Repository, branch: Branch) -> list[Branch]:
    journal, at = workspace.journal, branch.start or branch.tip
    trunk = branches.of_thread(journal, threads.TRUNK)
    if not (at and trunk and trunk.tips):
        return []
    beyond = ancestry.between(repository, [at], trunk.tips, limit=_NEAR)
    if not beyond:
        return []
    owners = [
        branches.of_thread(journal, thread)
        for thread in {*commits.owners(journal, beyond).values()}
    ]
    within = [
        branches.named(journal, name)
        for name in ancestry.branches_within(repository, at, trunk.tips[0])
    ]
    lasting = trunks.long_lived(workspace)
    # Two branches on one commit say nothing about which came first.
    candidates = [
        *owners,
        *lasting,
        *(other for other in within if other and other.tip != branch.tip),
    ]
    distinct = {other.key: other for other in candidates if other and other.key != branch.key}
    distances = [
        (len(ancestry.between(repository, [at], other.tips + trunk.tips, limit=_NEAR)), key)
        for key, other in list(distinct.items())[:_CANDIDATES]
    ]
    return [distinct[key] for distance, key in sorted(distances) if distance < len(beyond)]


def inherit(
    workspace: Workspace, repository: Repository, branch: Branch, thread: Thread
) -> list[str]:
    """Bring a thread's inheritance up to date, and give the commits that are new on its branch."""
    journal = workspace.journal
    edges = [edge for edge in relations.into(journal, thread.id) if edge.kind == "parent"]
    parent = branches.of_thread(journal, thread.parent)
    floor = branch.examined
    if parent and not any(edge.source == parent.thread for edge in edges):
        fork = _fork(repository, branch, parent)
        is_orphan = not fork and parent.tips and not ancestry.is_shallow(repository)
        if not (is_orphan and (branch.tip or branch.is_live)):
            _add(workspace, repository, thread, parent, fork, branch.seen_at, at=0)
        floor = floor or ([fork] if fork else None)
    floor = floor or [edge.commit for edge in edges if edge.commit]
    arrived = ancestry.between(repository, branch.tips, floor) if floor else []
    own = set(branch.work().own)
    if thread.is_trunk or own.issuperset(arrived):
        return arrived
    for source in dict.fromkeys((thread.parent, threads.TRUNK)):
        if above := branches.of_thread(journal, source):
            bases = (ancestry.merge_base(repository, tip, above.tips) for tip in branch.tips)
            for shared in dict.fromkeys(bases):
                if shared and shared in arrived and shared not in own:
                    at = gained_at(workspace, repository, branch, shared)
                    _add(workspace, repository, thread, above, shared, branch.moved_at, at)
    return arrived


def _fork(repository: Repository, branch: Branch, parent: Branch) -> str | None:
    """Return where a branch left its parent.

    The merge base would be its own tip once it has been merged.
    """
    is_cut_there = branch.start and ancestry.contains(repository, branch.tips, branch.start)
    if is_cut_there and branch.origin == parent.key:
        return branch.start  # true even if the parent has been rewritten since
    return ancestry.merge_base(
        repository, branch.start if is_cut_there else branch.tip, parent.tips
    )


def _add(
    workspace: Workspace,
    repository: Repository,
    thread: Thread,
    parent: Branch,
    commit: str | None,
    moment: int,
    at: int | None,
) -> None:
    assert parent.thread
    beyond = set(ancestry.between(repository, parent.tips, [commit])) if commit else set()
    until, through = cut_off(workspace, parent.thread, beyond, moment)
    evidence = "cut from it" if at == 0 else "merged or rebased on it"
    relations.add(
        workspace,
        "parent",
        parent.thread,
        thread.id,
        commit=commit,
        until=until,
        through=through,
        at=at,
        evidence=evidence,
    )


def cut_off(
    workspace: Workspace, source: str, beyond: set[str], moment: int
) -> tuple[int, int | None]:
    """Return a relation's `until` and `through`: before whatever came with the commits `beyond` it.

    Every write of a memory first notices moved refs, so `moment`, when the move was noticed,
    comes after exactly the memories that were written before it.
    """
    if not beyond:
        return moment, None
    recent = memories.select(workspace.journal, Filter(threads=[source]), limit=_RECENT_MEMORIES)
    later = [memory.clock - 1 for memory in recent if memory.details.get("commit") in beyond]
    gained = [
        r.at - 1 for r in relations.into(workspace.journal, source) if r.commit in beyond and r.at
    ]
    return min([moment, *later]), min(gained, default=None)


def gained_at(
    workspace: Workspace, repository: Repository, branch: Branch, commit: str
) -> int | None:
    """Return a relation's `at`, if it must be earlier than now.

    Git's news is not read in order: what the branch passed on with this commit in it may have
    been recorded first. Whatever it passed on without the commit must still not see the gain.
    """
    passed_on = relations.select(workspace.journal, source=branch.thread or "", retracted=None)
    rows = [(r.through, r.details.get("tip") or r.commit) for r in passed_on if r.commit]
    if not rows:
        return None
    holders = {commit, *ancestry.between(repository, branch.tips, [commit], "--ancestry-path")}
    floor = max((through for through, tip in rows if tip not in holders), default=0)
    return min((through for through, _ in rows if through > floor), default=None)


def disown(workspace: Workspace, repository: Repository, thread: Thread) -> Thread:
    """Put a thread on the trunk if its parent's commits are all gone, as after `rebase --onto`."""
    journal = workspace.journal
    branch = branches.of_thread(journal, thread.id)
    parent = branches.of_thread(journal, thread.parent)
    trunk = branches.of_thread(journal, threads.TRUNK)
    if not (branch and parent and trunk) or parent.key == trunk.key:
        return thread
    shared = ancestry.merge_base(repository, branch.tip, parent.tips)
    if shared and not ancestry.contains(repository, trunk.tips, shared):
        return thread
    return threads.change(workspace, thread, parent=threads.TRUNK)
