"""Which known branch a name stands for now, and which branch a new one was cut from."""

from __future__ import annotations

from hindmark import text
from hindmark.branches.read_refs import Sighting
from hindmark.git import branches as refs
from hindmark.git import facts
from hindmark.git.repository import Repository
from hindmark.memory import branches, relations, threads
from hindmark.memory.branches import Branch
from hindmark.store.journal import Journal


def continued(seen: Sighting, touched: list[str], known: dict[str, Branch]) -> dict[str, Branch]:
    """Return, for each name, the known branch that it still is. Renames have the first claim."""
    free, found = dict(known), {}
    for name in touched:
        if former := _renamed_from(seen, name, free):
            found[name] = free.pop(former)
    for name in touched:
        if name not in found and name in free and _is_same(seen, free[name]):
            found[name] = free.pop(name)
    return found


def _renamed_from(seen: Sighting, name: str, free: dict[str, Branch]) -> str | None:
    log = seen.log(name)
    marks = [entry.mark for entry in log]
    for index in reversed(range(len(log))):
        if name in free and free[name].mark == marks[index]:
            return None
        former = text.storable((log[index].moved("renamed") or ("",))[0])
        if former in free and (not free[former].mark or free[former].mark in marks[:index]):
            return former
    if log or name in free:
        return None
    # With no reflog, a branch that appears where another vanished is that one.
    tip = seen.tips[name]
    vanished = [b.name for b in free.values() if b.name not in seen.tips and b.tip == tip]
    return vanished[0] if len(vanished) == 1 and (tip or name in facts.USUAL_TRUNKS) else None


def _is_same(seen: Sighting, branch: Branch) -> bool:
    """Return whether a name is still the same branch's, and was not deleted and used again."""
    log = seen.log(branch.name)
    if branch.thread == threads.TRUNK or not (log and branch.mark) or log[0].old:
        return True  # an expired log has lost its beginning, and proves nothing
    if all(entry.mark != branch.mark for entry in log):
        return False
    if log[0].mark != branch.mark:
        return True
    # It was last seen just after its creation, and a second creation can read the same.
    logged = {entry.new for entry in log}
    if any(stay.made and stay.end not in logged for stay in seen.ended_stays(branch.name)):
        return False
    before, after = (branch.stamps or " ").split(" "), seen.stamps(branch.name).split(" ")
    is_rewritten = all(old and new and old != new for old, new in zip(before, after, strict=True))
    return not (len(log) == 1 and seen.trusts_stamps and is_rewritten)


def reassign_stays(seen: Sighting, deleted: list[Branch]) -> None:
    """Give back its stays to a branch that took a deleted one's name and was then deleted too.

    It leaves no log. The sign is a checkout of that name which arrives where the branch was left.
    """
    tips = {branch.name: branch.tip for branch in deleted}
    really: dict[str, str] = {}
    for stay in seen.all_stays:
        name = really.get(stay.branch or "", stay.branch)
        if name is None or name not in tips:
            continue
        others = [other for other, tip in tips.items() if tip == stay.start]
        is_jump = stay.before and stay.before.end != stay.start and name not in others
        if is_jump and len(others) == 1:
            name = really[stay.branch or ""] = others[0]
        stay.branch, tips[name] = name, stay.end or tips[name]


def resumed(
    journal: Journal, seen: Sighting, name: str, start: str | None, now: int
) -> Branch | None:
    """Return the detached work that a new branch adopts, or its namesake's unlanded work, restored."""
    log = seen.log(name)
    created_from = log[0].created_from if log else None
    if refs.local_name(seen.repository, created_from or "") in seen.tips.keys() - {name}:
        return None
    named = branches.named(journal, name)
    if named and is_checkout_of(journal, seen.repository, named, start):
        return named
    # After a fast-forward that is not yet examined, another branch's HEAD is at the old tip too.
    is_from_branch = created_from == "HEAD" and not any(
        stay.branch is None and stay.end == start for stay in seen.all_stays
    )
    there = [b for b in branches.select(journal, is_live=False, tip=start or "") if b.thread]
    for earlier in sorted(there, key=lambda branch: -branch.moved_at):
        has_commits = earlier.tip != earlier.start and (earlier.made or earlier.work())
        was_just_left = earlier.moved_at == now and created_from == "HEAD"
        if earlier.worktree is not None and (was_just_left or has_commits):
            return earlier
        has_landed = relations.ending(journal, earlier.thread or "")
        if earlier.name == name and has_commits and not (has_landed or is_from_branch):
            return earlier
    for earlier in branches.live_detached(journal):
        if earlier.tip == seen.heads.get(earlier.worktree or "") == start:
            return earlier  # `git branch x` while still detached
    return None


def is_checkout_of(
    journal: Journal, repository: Repository, earlier: Branch, start: str | None
) -> bool:
    """Return whether a branch that starts at a commit is the remote one that past sessions were on."""
    if not (earlier.was_never_here and earlier.thread):
        return False
    # Once it has landed, a remote branch that has moved on may be another of the same name.
    has_landed = relations.ending(journal, earlier.thread)
    tips = earlier.remote_tips if has_landed else refs.remote_tips(repository, earlier.name)
    return start in tips


def cut_from(seen: Sighting, branch: Branch, trunk_name: str) -> str | None:
    """Return the name of the branch that a new one started from, where the logs say."""
    log = seen.log(branch.name) if branch.is_live else []
    if branch.origin or (log and log[0].old and not log[0].moved("copied")):
        return None
    named = (log[0].moved("copied") or (log[0].created_from,))[0] if log else "HEAD"
    if named != "HEAD":
        is_local = not named or named in seen.tips
        return named if is_local else text.storable(refs.local_name(seen.repository, named or ""))
    for stay in seen.stays_of(branch.name, branch.is_live):
        if stay.before and stay.start == stay.before.end == branch.start:
            return stay.before.branch
    # `git worktree add -b` logs no checkout: it started from some worktree's branch.
    there = [s[-1].branch for s in seen.stays.values() if s[-1].end == branch.start]
    there += [s[-1].branch for name, s in seen.stays.items() if seen.heads[name] == branch.start]
    others = [name for name in there if name and name != branch.name]
    return trunk_name if trunk_name in others else next(iter(others), None)
