"""The trunk, and long-lived branches such as develop: those that others are merged into.

That mostly happens on a forge, so each is also wherever its remote has got to.
"""

from __future__ import annotations

from hindmark import text
from hindmark.branches import outcomes
from hindmark.branches.read_refs import Sighting
from hindmark.git import branches as refs
from hindmark.git import facts
from hindmark.memory import branches, threads
from hindmark.memory.branches import WORK, Branch
from hindmark.memory.workspace import Workspace


def is_long_lived(workspace: Workspace, name: str) -> bool:
    patterns = workspace.settings["long_lived"]
    return any(name.startswith(p[:-1]) if p.endswith("*") else name == p for p in patterns)


def is_trunk_or_long_lived(workspace: Workspace, branch: Branch) -> bool:
    return branch.thread == threads.TRUNK or is_long_lived(workspace, branch.name)


def long_lived(workspace: Workspace) -> list[Branch]:
    """Return the long-lived branches that exist, other than the trunk."""
    live = branches.select(workspace.journal, is_live=True, worktree=None)
    return [b for b in live if b.thread != threads.TRUNK and is_long_lived(workspace, b.name)]


def stand_in(seen: Sighting, name: str) -> str | None:
    """Return a long-lived branch's tip at its remote, which serves where there is no local one."""
    return next(iter(refs.remote_tips(seen.repository, name)), None)


def follow_remotes(workspace: Workspace, seen: Sighting, now: int) -> None:
    journal = workspace.journal
    trunk = branches.of_thread(journal, threads.TRUNK)
    for branch in filter(None, [trunk, *long_lived(workspace)]):
        remote = refs.remote_tips(seen.repository, branch.name)
        if remote != branch.remote_tips:
            fields = {"remote_tips": " ".join(remote), "moved_at": now, "pending": WORK}
            branches.update(journal, branch, **fields)


def bind(workspace: Workspace, seen: Sighting, now: int) -> None:
    """Settle which branch is the trunk."""
    journal, chosen = workspace.journal, workspace.settings["trunk"]
    trunk = threads.existing(journal, threads.TRUNK)
    name = text.storable(chosen) or trunk.name
    bound = branches.of_thread(journal, trunk.id)
    if not (chosen or facts.tip(seen.repository, name)):
        guess = text.storable(facts.guess_trunk(seen.repository))
        was_real = name == threads.NO_GIT or bool(bound and bound.examined)
        name = guess if was_real or guess in facts.USUAL_TRUNKS else name
    if bound is None or bound.name != name:
        _make_trunk(workspace, seen, name, bound, now)
    threads.change(workspace, trunk, name=name)


def _make_trunk(
    workspace: Workspace, seen: Sighting, name: str, previous: Branch | None, now: int
) -> None:
    """Make a branch the trunk. What its own thread had stays visible there."""
    journal = workspace.journal
    live = branches.select(journal, is_live=True, name=name)
    heir = live[0] if live else branches.add(journal, name, now)
    if former := threads.get(journal, heir.thread):
        outcomes.absorb(workspace, former, threads.TRUNK, "became the trunk")
    if previous and previous.name in seen.tips:
        branches.update(journal, previous, thread=None, remote_tips=None, examined=None)
    elif previous:
        branches.delete(journal, previous)
        branches.note_former_name(journal, heir, previous.name)
    branches.update(journal, heir, thread=threads.TRUNK, pending=WORK)
