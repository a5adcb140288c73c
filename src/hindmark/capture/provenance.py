"""The turns and memories behind a commit, whoever made it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from hindmark import clock
from hindmark.capture import attribution, requests, turns
from hindmark.capture.attribution import Written
from hindmark.git import ancestry, patches
from hindmark.git.repository import Repository
from hindmark.memory import commits, lineage, memories, relations, steps, threads
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.steps import Step
from hindmark.memory.workspace import Workspace
from hindmark.store.journal import Journal

_SHORTEST_ID = 4  # as in git


@dataclass
class Provenance:
    id: str
    subject: str
    second: int
    thread: str | None  # that it was made on, or landed in
    files: list[str]
    originals: list[Written]
    turns: dict[str, list[turns.Turn]] = field(default_factory=dict)  # by session
    memories: list[Memory] = field(default_factory=list)


def resolve(workspace: Workspace, revision: str) -> str | None:
    """Return the commit that a revision names, also a recorded one that git has since dropped."""
    repository = workspace.project.repository
    found = ancestry.resolve(repository, revision) if repository else None
    start = revision.lower()
    if found or len(start) < _SHORTEST_ID:
        return found
    recorded = commits.starting_with(workspace.journal, start, limit=2)
    return recorded[0].id if len(recorded) == 1 else None


def of_commit(workspace: Workspace, commit_id: str, path: str | None = None) -> Provenance:
    """Return the turns and memories behind a commit, or with a `path` behind that file's part of it."""
    journal, repository = workspace.journal, workspace.project.repository
    assert repository
    known = patches.commits(repository, [commit_id])
    patches.read_patches(repository, known)
    commit, record = next(iter(known), None), commits.get(journal, commit_id)
    described = commit or record
    assert described
    landings = relations.select(journal, kind="landing", commit_id=commit_id)
    thread = record.thread if record else landings[0].target if landings else None
    originals = _as_written(workspace, repository, lineage.made_from(journal, commit, commit_id))
    found = Provenance(
        commit_id, described.subject, described.second, thread, described.files, originals
    )
    if path and any(path in written.files for written in originals):
        originals = [written for written in originals if path in written.files]
    else:
        path = None  # it had another name on the way
    finder = attribution.Finder(workspace, repository)
    behind = [step for written in originals for step in finder.steps(written, path)]
    if commit and all(written.id == commit_id and not written.noticed for written in originals):
        behind = finder.squashed_into(commit, path) or behind
    found.turns = _turns_of(journal, behind, with_commits=not path)
    found.memories = _memories(journal, originals, found.turns)
    return found


def of_uncommitted(workspace: Workspace, path: str) -> dict[str, list[turns.Turn]]:
    """Return, by session, the turns that have edited a file since its last commit."""
    journal, repository, now = workspace.journal, workspace.project.repository, clock.now()
    if repository is None:
        edits = (s for s in steps.changing_between(journal, 0, now) if path in turns.edits(s))
        return _turns_of(journal, list(edits))
    heads = [*filter(None, [workspace.head.commit])]
    second = now // clock.SECOND
    pending = Written("", threads.current(workspace).id, heads, [path], "", second, second, now)
    return _turns_of(journal, attribution.Finder(workspace, repository).steps(pending, path))


def _turns_of(
    journal: Journal, behind: list[Step], with_commits: bool = True
) -> dict[str, list[turns.Turn]]:
    """Return the turns with some steps by session: first those that committed, then by their files."""
    editors = {step.event["session"] for step in behind if turns.edits(step)}
    # For one file, a session's edits say more than its "commit it".
    told = (
        s for s in behind if with_commits or turns.edits(s) or s.event["session"] not in editors
    )
    wanted, found = {step.id for step in told}, {}
    for step in sorted(behind, key=lambda step: step.event["clock"]):
        if (session := step.event["session"]) and session not in found:
            found[session] = _with_requests(turns.split(steps.of_session(journal, session)), wanted)

    def evidence(session: str) -> tuple[bool, int]:
        own = [step for step in behind if step.event["session"] == session]
        files = {path for step in own for path in turns.edits(step)}
        return not any("committed" in step.data for step in own), -len(files)

    return {session: found[session] for session in sorted(found, key=evidence) if found[session]}


def _as_written(workspace: Workspace, repository: Repository, lineal: list[str]) -> list[Written]:
    """Return a commit's originals, oldest first: as recorded, or else as git has them."""
    journal = workspace.journal
    records = [record for name in lineal if (record := commits.get(journal, name))]
    patch_of = {record.id: record.patch for record in records}
    found = [
        Written.of_record(r)
        for r in sorted(records, key=lambda record: record.clock)
        if not (r.patch and any(patch_of.get(old) == r.patch for old in r.replaces))  # a mere copy
    ]
    others = [name for name in lineal[bool(records) :] if name not in patch_of]
    unrecorded = sorted(patches.commits(repository, others), key=lambda commit: commit.written)
    return [Written.of_commit(journal, commit) for commit in unrecorded] + found


def _with_requests(whole: list[turns.Turn], wanted: set[str]) -> list[turns.Turn]:
    """Return the turns with those steps, and before one such as "yes, do that", the turn that it answers."""
    chosen = {n for n, turn in enumerate(whole) if any(step.id in wanted for step in turn.steps)}
    chosen |= {n - 1 for n in chosen if n and whole[n].kind == requests.BARE}
    return [whole[n] for n in sorted(chosen)]


def _memories(
    journal: Journal, originals: list[Written], by_session: dict[str, list[turns.Turn]]
) -> list[Memory]:
    """Return the memories written in a commit's turns, or on its thread while it was being prepared."""
    found: dict[str, Memory] = {}
    shown = Filter(statuses=memories.UNFORGOTTEN, suggested=False)
    for session, own in by_session.items():
        spans = [(turn.steps[0].event["clock"], turn.steps[-1].event["clock"]) for turn in own]
        for memory in memories.select(journal, replace(shown, sessions=[session])):
            if any(start <= memory.clock <= end for start, end in spans):
                found[memory.id] = memory
    for written in originals:
        there = replace(shown, threads=[written.thread], commits=written.heads)
        for memory in memories.select(journal, there):
            # On the trunk, other sessions work on other things at the same commit.
            is_own = memory.session is None or memory.session in by_session
            if memory.clock < written.noticed and (is_own or written.thread != threads.TRUNK):
                found[memory.id] = memory
    return sorted(found.values(), key=lambda memory: memory.clock)
