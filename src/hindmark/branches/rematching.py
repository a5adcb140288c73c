"""A rebuilt journal has the threads, but must match them to the branches again."""

from __future__ import annotations

from hindmark.branches.read_refs import Sighting
from hindmark.memory import branches, threads
from hindmark.memory.branches import WORK, Branch
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace


def match_threads(workspace: Workspace, seen: Sighting) -> None:
    journal = workspace.journal
    for thread in reversed(threads.select(journal)):
        if thread.type not in ("branch", "detached") or thread.details.get("pulled"):
            continue
        if branches.of_thread(journal, thread.id):
            continue
        branch, details = _likely_branch(seen, thread), thread.details
        if branch and not branch.thread and not (branch.is_live and details.get("ended")):
            branches.update(journal, branch, thread=thread.id, pending=WORK)
            threads.change(workspace, thread, name=branch.name)
        else:
            branches.add(
                journal,
                thread.name,
                thread.clock,
                worktree="" if thread.type == "detached" else None,
                thread=thread.id,
                tip=details.get("tip"),
                pending=WORK,
                is_live=False,
            )


def _likely_branch(seen: Sighting, thread: Thread) -> Branch | None:
    journal, details = thread.journal, thread.details
    if thread.type == "detached":
        there = branches.live_detached(journal)
        return next(
            (b for b in there if b.name == thread.name or b.tip == details.get("tip")), None
        )
    is_sought = not details.get("ended") and thread.name not in seen.tips
    for name in seen.tips if is_sought else ():
        if any((entry.moved("renamed") or ("",))[0] == thread.name for entry in seen.log(name)):
            return branches.named(journal, name)
    return branches.named(journal, thread.name)
