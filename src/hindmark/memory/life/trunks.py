"""Which branch is the trunk, and where its remote has got to."""

from __future__ import annotations

from hindmark import text
from hindmark.git import branches as refs
from hindmark.git import facts
from hindmark.memory import branches, relations, threads
from hindmark.memory.branches import WORK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindmark.memory.branches import Branch
    from hindmark.memory.life.sighting import Sighting
    from hindmark.memory.workspace import Workspace


def bind(workspace: Workspace, seen: Sighting, now: int) -> None:
    journal, chosen = workspace.journal, workspace.settings["trunk"]
    trunk = threads.existing(journal, threads.TRUNK)
    name = text.storable(chosen) or trunk.name
    bound = branches.of_thread(journal, trunk.id)
    if not (chosen or facts.tip(seen.repository, name)):
        guess = text.storable(facts.guess_trunk(seen.repository))
        was_real = name == threads.NO_GIT or bool(bound and bound.examined)
        name = guess if was_real or guess in facts.USUAL_TRUNKS else name
    if bound is None or bound.name != name:
        bound = _crown(workspace, seen, name, bound, now)
    threads.change(workspace, trunk, name=name)
    remote = refs.remote_tips(seen.repository, name)
    if remote != bound.remote_tips:
        branches.update(journal, bound, remote_tips=" ".join(remote), moved_at=now, pending=WORK)


def _crown(
    workspace: Workspace, seen: Sighting, name: str, previous: Branch | None, now: int
) -> Branch:
    """Make a branch the trunk. What its own thread had stays visible there."""
    journal = workspace.journal
    live = branches.select(journal, "is_live AND name = ?", name)
    heir = live[0] if live else branches.add(journal, name, now)
    if former := threads.get(journal, heir.thread):
        relations.add(workspace, "link", former.id, threads.TRUNK, evidence="became the trunk")
        threads.change(workspace, former, state="landed", hidden=True, ended=True)
    if previous and previous.name in seen.tips:
        branches.update(journal, previous, thread=None, remote_tips=None, examined=None)
    elif previous:
        journal.run("DELETE FROM branches WHERE key = ?", previous.key)
        branches.note_former_name(journal, heir, previous.name)
    return branches.update(journal, heir, thread=threads.TRUNK, pending=WORK)
