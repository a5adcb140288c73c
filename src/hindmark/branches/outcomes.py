"""What a landing, its retraction or a deletion does to a thread."""

from __future__ import annotations

from hindmark.jsontext import Json
from hindmark.memory import branches, memories, relations, threads
from hindmark.memory.branches import Work
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.relations import Relation
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.store import meta
from hindmark.store.journal import Journal

_BY_A_PERSON = ("undone", "rejected")  # reasons for a retraction


def has_landed(journal: Journal, thread: Thread) -> bool:
    """Return whether a landing has ended a thread, and it has had no new commits since."""
    landing, branch = relations.ending(journal, thread.id), branches.of_thread(journal, thread.id)
    work = branch.work() if branch else Work()
    return landing is not None and (not work or work.spent or _holds(landing, work))


def _holds(landing: Relation, work: Work) -> bool:
    details = landing.details
    return work.tip == details.get("tip") or set(work.own) <= set(details.get("commits", ()))


def restate(workspace: Workspace, thread: Thread) -> None:
    """Work out a thread's state again, from its landings and whether its branch is still there."""
    if thread.is_trunk:
        return
    journal = workspace.journal
    thread, branch = threads.existing(journal, thread.id), branches.of_thread(journal, thread.id)
    is_deleted = bool(branch and branch.is_deleted and thread.type == "branch")
    fields: Json = {"ended": is_deleted}
    if branch and is_deleted and thread.state != "rejected" and not has_landed(journal, thread):
        _end_where_it_went(workspace, thread, branch.work())
    if has_landed(journal, thread):
        fields |= {"state": "landed", "unclear": None}
        if is_deleted and not thread.details.get("ended"):
            _carry_late_memories(workspace, thread)
    elif thread.state != "rejected":
        fields["state"] = "gone" if is_deleted else "open"
    threads.change(workspace, thread, **fields)


def _end_where_it_went(workspace: Workspace, thread: Thread, work: Work) -> None:
    """End a deleted branch's thread in a landing that holds all its work."""
    # Merging into a sibling, or merging a long-lived branch, ends nothing until it is deleted.
    landings = relations.select(workspace.journal, source=thread.id, kind="landing")
    refused = {(r.target, r.commit) for r in landings if r.retracted in _BY_A_PERSON}
    whole = [
        landing
        for landing in landings
        if work and not landing.retracted and _holds(landing, work)
        if (landing.target, landing.commit) not in refused
    ]
    above = threads.ancestors(thread)
    if whole:
        _end_with(workspace, max(whole, key=lambda r: (r.target in above, r.clock)))


def absorb(workspace: Workspace, thread: Thread, heir: str, evidence: str) -> None:
    """Retire a thread that has turned out to be another one, which now sees what it held."""
    relations.add(workspace, "link", thread.id, heir, evidence=evidence)
    threads.change(workspace, thread, state="landed", hidden=True, ended=True)


def doubt(workspace: Workspace, thread: Thread, landing: Json) -> None:
    """Note that it may have landed. The next briefing asks, and no later one."""
    if not thread.details.get("unclear"):
        with workspace.journal.transaction():
            threads.change(workspace, thread, unclear=landing)
            workspace.journal.put(
                meta.UNCLEAR, f"{workspace.journal.get(meta.UNCLEAR) or ''} {thread.id}"
            )


def _carry_late_memories(workspace: Workspace, thread: Thread) -> None:
    """Land too what was noted on a branch between its landing and its deletion."""
    landing = relations.ending(workspace.journal, thread.id)
    if landing and memories.count(
        workspace.journal, Filter(threads=[thread.id], after=landing.until)
    ):
        _end_with(workspace, landing)


def _end_with(workspace: Workspace, landing: Relation) -> None:
    """Store a landing again, as the end of its thread and with all that the thread has now."""
    fields = landing.details | {"commit": landing.commit, "ends": True}
    ending = relations.add(workspace, "landing", landing.source, landing.target, **fields)
    _close_goals(workspace, ending)


def take_effect(workspace: Workspace, landing: Relation) -> None:
    """Close the source's goals and restate it, for a landing that has just been stored."""
    if landing.ends:
        _close_goals(workspace, landing)
    if source := threads.get(workspace.journal, landing.source):  # a pulled one may be missing
        restate(workspace, source)


def _close_goals(workspace: Workspace, landing: Relation) -> None:
    goals = Filter(threads=[landing.source], statuses=["live"], kinds=["goal"])
    for goal in memories.select(workspace.journal, goals):
        _change(workspace, goal, {"done": True, "closed_by": landing.id})


def retract(workspace: Workspace, relation: Relation, why: str, commit: str | None = None) -> None:
    journal = workspace.journal
    with journal.transaction():
        relations.retract(workspace, relation, why, commit)
        goals = Filter(threads=[relation.source], statuses=["done"], kinds=["goal"])
        for goal in memories.select(journal, goals):
            if goal.details.get("closed_by") == relation.id:
                _change(workspace, goal, {"done": False, "closed_by": None})
        if relation.kind == "landing" and (source := threads.get(journal, relation.source)):
            restate(workspace, source)


def _change(workspace: Workspace, goal: Memory, fields: Json) -> None:
    with workspace.journal.transaction():
        workspace.store(workspace.event("memory.change", goal.id, goal.thread, fields))
