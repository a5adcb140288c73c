"""Catch-up's part in tying memories to code: find anchors, check them, and prepare the cues."""

from __future__ import annotations

import os

from hindmark import text
from hindmark.anchors import attach, check
from hindmark.capture import turns
from hindmark.code import mentions
from hindmark.code.anchor import Anchor
from hindmark.code.checkout import Checkout
from hindmark.dead_ends import cues
from hindmark.memory import steps, turn_ends
from hindmark.memory.memories import Memory
from hindmark.memory.workspace import Workspace
from hindmark.store import meta
from hindmark.store import project as projects

_TURN_FILES = 4


def refresh(workspace: Workspace) -> None:
    journal = workspace.journal
    worktrees = _worktrees(workspace)
    if workspace.settings["code.anchors"]:
        attach.settle(workspace, attach.unsettled(journal))
        _find_anchors(workspace, worktrees)
        for worktree in worktrees.values():
            check.check_touched(journal, worktree)
    for place in workspace.with_user():
        while not cues.refresh(place.journal, cues.IN_A_COMMAND):  # hooks write in between
            pass


def _worktrees(workspace: Workspace) -> dict[str, projects.Project]:
    """Return this worktree and those in which memories have been shown, by name."""
    journal, found = workspace.journal, {}
    with journal.transaction():
        roots = {
            *check.worktrees(journal),
            journal.get(meta.CHECK_WANTED),
        }
        journal.remove(meta.CHECK_WANTED)
        for root in roots - {None, text.storable(workspace.project.root)}:
            other = projects.locate(root) if os.path.isdir(root) else None
            if other and (other.root, other.store) == (root, workspace.project.store):
                found[other.worktree] = other
            else:
                check.drop_worktree(journal, root)
    return found | {workspace.project.worktree: workspace.project}


def _find_anchors(workspace: Workspace, worktrees: dict[str, projects.Project]) -> None:
    journal = workspace.journal
    waiting = attach.unsought(journal)
    if not waiting:
        return
    checkouts = {name: Checkout(project.root) for name, project in worktrees.items()}
    for memory in waiting:
        own = _turn_of(workspace, memory)
        if own is None:
            continue
        worktree = own[-1].data.get("worktree", "") if own else workspace.project.worktree
        checkout = checkouts.get(worktree) or checkouts[workspace.project.worktree]
        named, _ = attach.named(checkout.root, attach.about_of(memory))
        mentioned = mentions.found_in(checkout, attach.words_of(memory))
        found = attach.joined(attach.joined(named, mentioned), _files_of(checkout.root, own))
        with journal.transaction():
            attach.save_found(journal, memory.id, found)
            cues.mark_outdated(journal, memory.id)


def _turn_of(workspace: Workspace, memory: Memory) -> list[steps.Step] | None:
    """Return the steps of any turn that a memory was mined from, or None until that turn has ended."""
    if memory.origin != "mined" or not memory.session:
        return []
    begun = [
        turn
        for turn in turns.split(steps.of_session(workspace.journal, memory.session))
        if turn.steps[0].event["clock"] <= memory.clock
    ]
    if not begun:
        return []
    start = begun[-1].steps[0].event["clock"]
    has_ended = turn_ends.after(workspace.journal, memory.session, start) is not None
    return [step for step in begun[-1].steps if "mined" not in step.data] if has_ended else None


def _files_of(root: str, own: list[steps.Step]) -> list[Anchor]:
    """Return anchors to the files that steps edited most, or if they edited none, read most."""
    paths = [path for step in own for path in turns.edits(step)]
    paths = paths or [path for step in own for path in step.paths("read")]
    ranked = sorted(dict.fromkeys(paths), key=lambda path: -paths.count(path))
    inside = [path for path in ranked if not os.path.isabs(path)][: 2 * _TURN_FILES]
    return [a for a in attach.named(root, inside)[0] if a.fingerprint][:_TURN_FILES]
