"""The turns and memories behind a commit, whoever made it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from hindmark import clock
from hindmark.capture import requests, turns
from hindmark.git import ancestry, patches
from hindmark.git.repository import Repository
from hindmark.memory import commits, lineage, memories, relations, steps, threads
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.steps import Step
from hindmark.memory.workspace import Workspace
from hindmark.store.journal import Journal

_LONGEST_UNCOMMITTED = 30 * clock.DAY
_SHORTEST_ID = 4  # as in git


@dataclass(frozen=True)
class Written:
    """A commit as it was made. `thread` is None for one from before Hindmark."""

    id: str
    thread: str | None
    heads: list[str]  # where HEAD stood just before: its parent, and any commit that it amended
    files: list[str]
    second: int
    noticed: int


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
    originals = _as_written(workspace, commit, lineage.originals(journal, commit, commit_id))
    found = Provenance(
        commit_id, described.subject, described.second, thread, described.files, originals
    )
    if path and any(path in written.files for written in originals):
        originals = [written for written in originals if path in written.files]
    else:
        path = None  # it had another name on the way
    behind = [step for written in originals for step in _steps(journal, repository, written, path)]
    found.turns = _turns_of(journal, behind)
    found.memories = _memories(journal, originals, found.turns)
    return found


def of_uncommitted(workspace: Workspace, path: str) -> dict[str, list[turns.Turn]]:
    """Return, by session, the turns that have edited a file since its last commit."""
    journal, repository, now = workspace.journal, workspace.project.repository, clock.now()
    if repository is None:
        edits = (s for s in steps.changing_between(journal, 0, now) if path in turns.edits(s))
        return _turns_of(journal, list(edits))
    heads = [*filter(None, [workspace.head.commit])]
    pending = Written("", threads.current(workspace).id, heads, [path], now // clock.SECOND, now)
    return _turns_of(journal, _steps(journal, repository, pending, path))


def _turns_of(journal: Journal, behind: list[Step]) -> dict[str, list[turns.Turn]]:
    in_order = (step.event["session"] for step in sorted(behind, key=lambda s: s.event["clock"]))
    wanted = {step.id for step in behind}
    return {
        session: _with_requests(turns.split(steps.of_session(journal, session)), wanted)
        for session in filter(None, dict.fromkeys(in_order))
    }


def _as_written(
    workspace: Workspace, commit: patches.Commit | None, records: list[commits.Record]
) -> list[Written]:
    patch_of = {record.id: record.patch for record in records}
    found = [
        Written(
            r.id, r.thread, [*filter(None, [r.parent]), *r.replaces], r.files, r.second, r.clock
        )
        for r in records
        if not (r.patch and any(patch_of.get(old) == r.patch for old in r.replaces))  # a mere copy
    ]
    if commit and not records and f"<{commit.email}>".lower() in workspace.author.lower():
        return [Written(commit.id, None, commit.parents[:1], commit.files, commit.written, 0)]
    return found


def _steps(
    journal: Journal, repository: Repository, written: Written, path: str | None
) -> list[Step]:
    """Return the edits of a commit's files since each was last committed, and its `git commit`."""
    chain = lineage.before(journal, repository, next(iter(written.heads), None))
    end = (written.second + 1) * clock.SECOND
    candidates = steps.changing_between(
        journal, end - _LONGEST_UNCOMMITTED, max(end + clock.MINUTE, written.noticed)
    )
    by_file: dict[str, list[Step]] = {}
    for step in candidates:
        for edited in turns.edits(step):
            by_file.setdefault(edited, []).append(step)
    found: list[Step] = []
    for file in by_file.keys() & ({path} if path else set(written.files)):
        reach = next((n for n, link in enumerate(chain) if file in link.files), len(chain))
        heads = {*written.heads, *(link.id for link in chain[: reach + 1])}
        start = chain[reach].second * clock.SECOND if reach < len(chain) else 0
        # A hook saw where HEAD stood. A transcript has only the time.
        in_time = [
            step
            for step in by_file[file]
            if (step.event["commit"] in heads if step.event["commit"] else start < step.time < end)
            and step.time < max(end, written.noticed)
        ]
        found += _on_its_thread(journal, written, in_time)
    made = [s for s in candidates if s.data.get("committed") is not None and _makes(s, written)]
    return found + ([] if path and found else made)


def _makes(step: Step, written: Written) -> bool:
    printed = step.data["committed"].get("id")
    return written.id.startswith(printed) if printed else step.event["commit"] == written.id


def _on_its_thread(journal: Journal, written: Written, edits: list[Step]) -> list[Step]:
    """Return the edits made on a commit's thread, or on its parent before the branch was cut."""
    thread = threads.get(journal, written.thread)
    if thread is None:
        return edits
    sides = [
        side.id
        for side in threads.select(journal, type="side", parent=thread.id)
        if side.state != "rejected"
    ]
    own = [step for step in edits if step.thread in (thread.id, *sides)]
    sessions = {step.event["session"] for step in own}
    begun = [
        step
        for step in edits
        if step.thread == thread.parent and step.event["clock"] < thread.clock
    ]
    return own + [step for step in begun if not own or step.event["session"] in sessions]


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
