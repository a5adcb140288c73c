"""Matching the threads that an export brought from another clone to this one's branches."""

from __future__ import annotations

from hindmark import jsontext
from hindmark.branches import outcomes
from hindmark.memory import branches, relations, threads
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.transfer.thread_mapping import branch_refs


def bind(workspace: Workspace) -> None:
    """By name."""
    journal, repository = workspace.journal, workspace.project.repository
    strangers = (
        "type = 'branch' AND id NOT IN (SELECT thread FROM branches WHERE thread NOTNULL)"
        " AND id NOT IN (SELECT source FROM relations WHERE kind = 'link') ORDER BY clock DESC"
    )
    refs = branch_refs(repository)
    for thread in threads.select(journal, strangers):
        is_ours = not (thread.details.get("ended") or thread.details.get("pulled"))
        if not (repository and is_ours and thread.name in refs):
            continue
        with journal.transaction():
            if live := branches.select(journal, "is_live AND name = ?", thread.name):
                _join(workspace, thread, live[0])
            elif tip := repository.resolve(refs[thread.name]):
                # Checking out the remote's branch then takes this thread up again.
                fields = {"thread": thread.id, "tip": tip, "made": jsontext.dumps({tip: None})}
                branches.add(journal, thread.name, thread.clock, is_live=False, **fields)


def _join(workspace: Workspace, stranger: Thread, branch: branches.Branch) -> None:
    """Only a branch's own thread gives it a goal and a state, so an unused one makes way."""
    journal, own = workspace.journal, threads.get(workspace.journal, branch.thread)
    used = "SELECT 1 FROM events WHERE thread = ? AND kind IN ('memory', 'step')"
    if own and (own.is_trunk or journal.value(used, own.id)):
        relations.add(workspace, "link", stranger.id, own.id, evidence="imported")
        return
    if own:
        outcomes.absorb(workspace, own, stranger.id, "imported")
    branches.update(journal, branch, thread=stranger.id, pending=branches.WORK)
