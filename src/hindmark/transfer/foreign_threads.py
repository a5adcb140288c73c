"""Matching the threads that an export brought from another clone to this one's branches."""

from __future__ import annotations

from hindmark import jsontext
from hindmark.branches import outcomes
from hindmark.memory import branches, relations, threads
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.transfer.thread_mapping import branch_refs


def bind(workspace: Workspace) -> None:
    """Give each imported thread that has no branch here to the branch with its name."""
    journal, repository = workspace.journal, workspace.project.repository
    bound = {branch.thread for branch in branches.select(journal)}
    bound |= {link.source for link in relations.select(journal, kind="link")}
    refs = branch_refs(repository)
    for thread in reversed(threads.select(journal, type="branch")):
        is_ours = not (thread.details.get("ended") or thread.details.get("pulled"))
        if thread.id in bound or not (repository and is_ours and thread.name in refs):
            continue
        with journal.transaction():
            if live := branches.select(journal, is_live=True, name=thread.name):
                _join(workspace, thread, live[0])
            elif tip := repository.resolve(refs[thread.name]):
                # Checking out the remote's branch then takes this thread up again.
                fields = {"thread": thread.id, "tip": tip, "made": jsontext.dumps({tip: None})}
                branches.add(journal, thread.name, thread.clock, is_live=False, **fields)


def _join(workspace: Workspace, stranger: Thread, branch: branches.Branch) -> None:
    """Make an imported thread a branch's own, or link it to one that is in use."""
    # Only a branch's own thread gives it a goal and a state, so an unused one makes way.
    journal, own = workspace.journal, threads.get(workspace.journal, branch.thread)
    if own and (own.is_trunk or threads.is_used(journal, own)):
        relations.add(workspace, "link", stranger.id, own.id, evidence="imported")
        return
    if own:
        outcomes.absorb(workspace, own, stranger.id, "imported")
    branches.update(journal, branch, thread=stranger.id, pending=branches.WORK)
