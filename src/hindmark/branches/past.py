"""Landing the threads whose branches git can no longer, or could never, be asked about."""

from __future__ import annotations

from hindmark import clock, files, ids
from hindmark.branches import outcomes, retractions, revival, trunks
from hindmark.branches.edit_times import EditTimes
from hindmark.branches.evidence import Sign
from hindmark.branches.traces import History, Trace
from hindmark.git import branches as refs
from hindmark.git import patches
from hindmark.git.repository import Repository
from hindmark.memory import branches, relations, steps, threads
from hindmark.memory.branches import WORK, Branch
from hindmark.memory.workspace import Workspace
from hindmark.store import meta

_SEARCHED_AGAIN = 14 * clock.DAY  # for a thread that was searched for before, since files cost more


def follow(workspace: Workspace) -> None:
    """Look for their work in the trunk and the long-lived branches, if anything has changed."""
    repository, journal = workspace.project.repository, workspace.journal
    lock = files.Lock(workspace.project.file("examine.lock"), workspace.timeout)
    if repository is None or not lock.acquire():
        return
    try:
        revival.rejoin_namesakes(workspace, repository)
        waiting = _waiting(workspace)
        remote = {b.key: refs.remote_tips(repository, b.name)[:1] for b in waiting}
        targets = _targets(workspace, repository) if waiting else {}
        known = [(b.key, b.is_live, b.tip, steps.span(journal, b.thread or "")) for b in waiting]
        version = ids.digest(ascii((known, remote, targets)))
        if waiting and journal.get(meta.PAST_SOUGHT) != version:
            _seek(workspace, repository, waiting, remote, targets)
            journal.put(meta.PAST_SOUGHT, version)
    finally:
        lock.release()


def _waiting(workspace: Workspace) -> list[Branch]:
    """Return the unlanded branches that are deleted, or that show no commits of their own."""
    journal, here = workspace.journal, workspace.head.branch
    unlanded = {
        thread.id
        for thread in threads.select(journal, type="branch")
        if thread.state in ("open", "gone") and not thread.details.get("pulled")
    }
    return [
        branch
        for branch in branches.select(journal, worktree=None)
        if branch.thread in unlanded
        if not branch.is_live or not (branch.work() or branch.name == here)
    ]


def _targets(workspace: Workspace, repository: Repository) -> dict[str, list[str]]:
    """Return the tips of each branch that others land in, the trunk last."""
    trunk = branches.of_thread(workspace.journal, threads.TRUNK)
    found = {name: refs.remote_tips(repository, name) for name in workspace.settings["long_lived"]}
    for branch in filter(None, [*trunks.long_lived(workspace), trunk]):
        found.pop(branch.name, None)
        found[branch.name] = branch.tips
    return {name: tips for name, tips in found.items() if tips}


def _seek(
    workspace: Workspace,
    repository: Repository,
    waiting: list[Branch],
    remote: dict[int, list[str]],
    targets: dict[str, list[str]],
) -> None:
    journal = workspace.journal
    short_lived = [b for b in waiting if not trunks.is_long_lived(workspace, b.name)]
    traces = {b: Trace.of(journal, b.thread or "", b.name) for b in short_lived}
    traces = {branch: trace for branch, trace in traces.items() if trace.first}
    times = EditTimes(workspace, repository)
    for name, tips in targets.items() if traces else ():
        history = History(repository, tips, min(trace.first for trace in traces.values()))
        has_news = False
        for branch, trace in traces.items():
            remote_tips = remote[branch.key]
            signs = history.signs(trace, next(iter(remote_tips), None), times)
            if not (signs or branch.work() or remote_tips):  # those have their own fingerprints
                is_old = journal.get(meta.SOUGHT + trace.thread) == trace.last
                lately = (clock.now() - _SEARCHED_AGAIN) // clock.SECOND
                signs = history.by_edits(trace, times, lately if is_old else 0)
            if signs:
                has_news |= _land(
                    workspace, repository, branch, trace, name, history, signs, remote_tips
                )
        if has_news:
            reverts = [e.id for e in history.entries.values() if "revert" in e.message.lower()]
            target = threads.of_branch(workspace, name)
            retractions.after_reverts(
                workspace, repository, target, patches.commits(repository, reverts)
            )
    with journal.transaction():
        for trace in traces.values():
            journal.put(meta.SOUGHT + trace.thread, trace.last)
    for branch in waiting:
        _follow_remote(workspace, branch, remote[branch.key])


def _land(
    workspace: Workspace,
    repository: Repository,
    branch: Branch,
    trace: Trace,
    target_name: str,
    history: History,
    signs: list[Sign],
    remote_tips: list[str],
) -> bool:
    """Store the landings that are new, and return whether there were any."""
    work, last = branch.work(), history.entries[signs[-1].commit]
    if branch.is_live and branch.tip != signs[-1].tip:  # it may only have the name in common
        return False
    target = threads.of_branch(workspace, target_name)
    known = relations.select(
        workspace.journal, source=trace.thread, target=target.id, kind="landing"
    )
    if any(landing.retracted not in (None, "reverted", "rewritten") for landing in known):
        return False  # a person has said otherwise
    tips = patches.commits(repository, [*work.own[:1], *remote_tips])
    seconds = [
        one.first_made for one in trace.made[-1:] if signs[-1].evidence in ("merge", "squash")
    ]
    seconds += [tip.written for tip in tips if tip.id not in history.entries]
    is_whole = max(seconds, default=0) <= last.second + 1
    new = [sign for sign in signs if all(landing.commit != sign.commit for landing in known)]
    for sign in new:
        moment = min(history.entries[sign.commit].second * clock.SECOND, clock.now())
        ends = is_whole and sign is signs[-1]
        landing = relations.add(
            workspace,
            "landing",
            trace.thread,
            target.id,
            commit=sign.commit,
            at=moment,
            until=_until(workspace, trace, moment) if ends else moment,
            ends=ends,
            evidence=sign.evidence,
            tip=work.tip if ends and work else sign.tip,
            carriers=sign.carriers,
            commits=list(work.own if ends else ()) if sign.evidence == "squash" else sign.carriers,
        )
        outcomes.take_effect(workspace, landing)
    return bool(new)


def _until(workspace: Workspace, trace: Trace, landed: int) -> int | None:
    """Return the clock before which a thread's memories have landed, if its files changed later."""
    changes = steps.changing_on(workspace.journal, trace.thread)
    sessions = {step.event["session"] for step in changes if step.time <= landed}
    return landed if any(step.event["session"] not in sessions for step in changes) else None


def _follow_remote(workspace: Workspace, branch: Branch, tips: list[str]) -> None:
    """Let a branch that only a remote has be open, and be examined from its tip there."""
    if not branch.was_never_here or branch.remote_tips == tips:
        return
    thread = threads.existing(workspace.journal, branch.thread)
    fields: dict[str, object] = {"remote_tips": " ".join(tips), "pending": WORK}
    if tips and thread.state != "landed" and not trunks.is_long_lived(workspace, branch.name):
        fields["tip"] = tips[0]
    branches.update(workspace.journal, branch, **fields)
