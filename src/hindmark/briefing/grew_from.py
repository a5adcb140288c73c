"""The work that a new branch grew from, for its first session. It is never the branch's own state."""

from __future__ import annotations

import os
from dataclasses import dataclass

from hindmark import clock, ids, text
from hindmark.briefing import three_lines
from hindmark.briefing.situation import FADES_AFTER
from hindmark.git import facts
from hindmark.memory import commits, lineage, relations, states, threads
from hindmark.memory.relations import Relation
from hindmark.memory.states import TALK, WORK, State
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace

_LINES, _LINE = 2, 380
_RECENT_SESSIONS = 12
_COMMITS = 3  # from the fork back
_JUST_BEFORE = clock.DAY
_SLACK = clock.MINUTE  # between a step and what it did to git or a file


@dataclass(frozen=True)
class Root:
    """A session that a branch grew from."""

    state: State
    thread: str
    evidence: str

    def render(self, workspace: Workspace) -> str:
        state, thread = self.state, threads.get(workspace.journal, self.thread)
        session = f"session {ids.short(state['sessions'][0])}"
        place = f"{session} on {text.clip(thread.name, 40)}" if thread else session
        parts = [state["plan"] and f"the plan {state['plan']}"]
        parts.append(three_lines.brief_exchange(state["request"], _LINE * 2 // 3))
        parts += [f"it left: {step}" for step in (state["tasks"] + state["remaining"])[:1]]
        about = f"{place}, {clock.ago(state['time'])}; {self.evidence}"
        return three_lines.Line("Grew from", parts, about).render(_LINE + len(about))


def find(workspace: Workspace, thread: Thread, is_here: bool, without: str | None) -> list[Root]:
    """Return the one or two sessions that a branch has the most to do with, and why it has."""
    edges = relations.into(workspace.journal, thread.id)
    cut = next((edge for edge in edges if edge.kind == "parent" and not edge.at), None)
    if cut is None or thread.is_trunk:
        return []
    moment = min(cut.until, threads.first_clock(workspace.journal, thread))
    found: dict[str, Root] = {}
    for root in (
        *(_uncommitted(workspace, thread) if is_here else ()),
        *_just_before(workspace, cut, moment),
        *_committed(workspace, cut, moment),
    ):
        if root.state["request"] and without not in root.state["sessions"]:
            found.setdefault(root.state["sessions"][0], root)
    carried_on = {session for root in found.values() for session in root.state["sessions"][1:]}
    return [root for session, root in found.items() if session not in carried_on][:_LINES]


def _uncommitted(workspace: Workspace, thread: Thread) -> list[Root]:
    """Return the sessions whose edits came along, uncommitted, when the branch was checked out."""
    project = workspace.project
    editors = [
        (on, state)
        for on, state in states.of_latest_sessions(workspace.journal, _RECENT_SESSIONS)
        if on != thread.id and state["worktree"] == project.worktree
        if state["edited_at"] > state["committed_at"]
    ]
    edited = list(dict.fromkeys(path for _, state in editors for path in state["edited"]))
    changed = set((project.repository and facts.uncommitted(project.repository, edited)) or ())
    roots = []
    for on, state in editors:
        # A file that was written again since may hold nothing of that session's.
        held = [
            path
            for path in state["edited"]
            if path in changed and _written_at(project.root, path) <= state["time"] + _SLACK
        ]
        changed -= set(held)
        if held:
            roots.append(Root(state, on, f"its edits of {text.some(held, 2)} are uncommitted here"))
    return roots


def _written_at(root: str, path: str) -> int:
    try:
        return os.stat(os.path.join(root, path)).st_mtime_ns // 1000
    except (OSError, ValueError):  # the edit was to delete it
        return 0


def _just_before(workspace: Workspace, cut: Relation, moment: int) -> list[Root]:
    """Return the parent's last real session before the cut, unless the branch lacks its commits."""
    journal = workspace.journal
    own = commits.of_thread(journal, cut.source, _RECENT_SESSIONS)
    fork = commits.get(journal, cut.commit)
    is_from_tip = not own or own[0].id == cut.commit or bool(fork and fork.second > own[0].second)
    for state in states.latest(journal, cut.source, _RECENT_SESSIONS, TALK):
        if moment - _JUST_BEFORE < state["time"] and state["clock"] <= moment:
            is_held = is_from_tip or not any(_made(state, r) for r in _after(own, cut.commit))
            return [Root(state, cut.source, "just before this branch was cut")] * is_held
    return []


def _after(newest_first: list[commits.Record], commit: str | None) -> list[commits.Record]:
    listed = [record.id for record in newest_first]
    return newest_first[: listed.index(commit)] if commit in listed else newest_first


def _made(state: State, record: commits.Record) -> bool:
    """Return whether a commit has files that a session edited, and came soon after its edits."""
    since = record.written * clock.SECOND - state["edited_at"]
    return -_SLACK < since < _JUST_BEFORE and not set(state["edited"]).isdisjoint(record.files)


def _committed(workspace: Workspace, cut: Relation, moment: int) -> list[Root]:
    """Return the sessions behind the last commits before the fork, through any squash or rebase."""
    journal, commit, roots = workspace.journal, cut.commit, []
    for _ in range(_COMMITS):
        for record in lineage.originals(journal, None, commit or "")[::-1][:_COMMITS]:
            recent = states.latest(journal, record.thread, _RECENT_SESSIONS, WORK)
            makers = (state for state in recent if _made(state, record))
            state = next((s for s in makers if moment - FADES_AFTER < s["time"] <= moment), None)
            if state:
                evidence = f"this branch holds its work, in {(commit or '')[:7]}"
                roots.append(Root(state, record.thread, evidence))
        known = commits.get(journal, commit)
        commit = known.parent if known else None
    return roots[:1]
