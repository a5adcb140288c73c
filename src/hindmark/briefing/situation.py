"""Whose work a briefing is about, and how it stands against git and later sessions now."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import lru_cache

from hindmark import clock
from hindmark.briefing import git_cache
from hindmark.capture import test_runs
from hindmark.git import facts
from hindmark.git.repository import Repository
from hindmark.jsontext import Json
from hindmark.language import words
from hindmark.language.stems import stem
from hindmark.memory import sessions, states
from hindmark.memory.states import CHORES, IDLE, TALK, WORK, State
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace

FADES_AFTER = 7 * clock.DAY
_RECENT_SESSIONS = 12
_OTHERS = 3


class Standing:
    """One session's state, checked. `uncommitted` is None where git cannot tell."""

    def __init__(self, workspace: Workspace, state: State, later: list[State]) -> None:
        self.state = state
        session = sessions.get(workspace.journal, state["sessions"][0])
        self.is_running = bool(session and session.is_running and session.id != workspace.session)
        # A session that is briefed on its own work has stopped to hear it.
        is_own = state["sessions"][0] == workspace.session
        self.ending = state["ending"] if is_own else states.ending(workspace.journal, state)
        self.red = [_aged(workspace, state, run, later) for run in _still_red(state, later)]
        self.uncommitted: list[str] | None = None
        self.is_committed = False  # on evidence: a clean tree may also mean a stash or a revert
        self.is_pushed = False

    @property
    def question(self) -> str:
        """The last answer's question, unless git shows that its offer was taken up."""
        taken_up = {"commit": self.is_committed, "push": self.is_pushed and not self.uncommitted}
        return "" if taken_up.get(self.state["offer"]) else self.state["question"]

    @property
    def has_loose_ends(self) -> bool:
        state = self.state
        left = self.red or self.uncommitted or state["tasks"] or state["remaining"]
        return bool(left or self.question or state["ending"] not in ("answered", "done"))

    @property
    def is_finished(self) -> bool:
        """Return whether its edits are committed and nothing is left open."""
        return self.is_committed and not self.has_loose_ends


@dataclass
class Situation:
    lead: Standing | None
    others: list[Standing]  # unfinished
    plan: str


def survey(
    workspace: Workspace, thread: Thread, own: State | None, is_here: bool, without: str | None
) -> Situation:
    """Return whose work a briefing is about: `own` if given, and otherwise the latest real work.

    `is_here` says that the thread is checked out here.
    """
    recent = states.latest(workspace.journal, thread.id, _RECENT_SESSIONS)
    if any(state["weight"] == IDLE for state in recent):  # such as a script's, which may be many
        busy = states.latest(workspace.journal, thread.id, _RECENT_SESSIONS, CHORES)
        recent += [state for state in busy if state["clock"] < recent[-1]["clock"]]
    recent = [state for state in recent if state["sessions"][0] != without]
    carried_on = {session for state in recent for session in state["sessions"][1:]}
    current = [state for state in recent if state["sessions"][0] not in carried_on]
    current = current if own else _without_taken_over(workspace, current)
    lead = own or _latest_real(workspace, thread, current)
    if lead is None or lead["sessions"][0] == without:
        return Situation(None, [], "")
    rivals = [
        state
        for state in ([] if own else current)
        if state["sessions"][0] not in (*lead["sessions"], workspace.session)
        and state["weight"] >= TALK
        and clock.now() - state["time"] < FADES_AFTER
    ]
    standings = [
        Standing(workspace, state, [later for later in recent if later["clock"] > state["clock"]])
        for state in (lead, *rivals)
    ]
    if is_here:
        _check_with_git(workspace, standings)
    others = [other for other in standings[1:] if other.has_loose_ends][:_OTHERS]
    # A branch is one piece of work, so its plan outlives the session that approved it.
    plans = [state["plan"] for state in (lead, *([] if thread.is_trunk else recent))]
    return Situation(standings[0], others, next(filter(None, plans), ""))


def _without_taken_over(workspace: Workspace, current: list[State]) -> list[State]:
    """Work that a later session went on with is that one's, with its files and red runs."""
    kept: list[State] = []
    for state in current:
        place = next((i for i, later in enumerate(kept) if _goes_on_with(later, state)), None)
        session = place is not None and sessions.get(workspace.journal, state["sessions"][0])
        if place is None or (session and session.is_running):
            kept.append(state)
            continue
        later = kept[place] = kept[place].copy()
        rerun = {run.get("command") for run in later["red"]}
        red = [run for run in _still_red(state, [later]) if run.get("command") not in rerun]
        later["red"] = [run | {"outdated": True} for run in red] + later["red"]
        later["edited"] = list(dict.fromkeys(later["edited"] + state["edited"]))
    return kept


def _goes_on_with(later: State, state: State) -> bool:
    """Whether it asked for what the other had left to do. A shared file alone shows nothing."""
    if later["worktree"] != state["worktree"] or later["edited_at"] <= state["time"]:
        return False
    asked, left = _subject(later), [_stems(step) for step in state["tasks"] + state["remaining"]]
    if set(later["edited"]).isdisjoint(state["edited"]):
        return any(len(step & asked) > max(len(step) / 2, 1) for step in left)
    return any(step & asked for step in left) or len(_subject(state) & asked) > 1


def _subject(state: State) -> frozenset[str]:
    exchanges = filter(None, (state["request"], *state["earlier"]))
    return _stems(" ".join(exchange["asked"] for exchange in exchanges))


@lru_cache(256)  # each session is compared with every later one
def _stems(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in words.keywords(text) if word not in words.COMMONPLACE)


def _latest_real(workspace: Workspace, thread: Thread, current: list[State]) -> State | None:
    """A question or a chore since does not push the work aside, unless the work is long past."""
    here = [state for state in current if state["worktree"] == workspace.project.worktree]
    for candidates in (here, current):
        if work := [state for state in candidates if state["weight"] == WORK]:
            break
    else:
        work = states.latest(workspace.journal, thread.id, 1, WORK)
    talk = [state for state in current if state["weight"] >= TALK]
    if talk and (not work or talk[0]["time"] - work[0]["time"] > FADES_AFTER):
        return talk[0]
    chores = [state for state in current if state["weight"] == CHORES]
    # A script's run that changed no code is told of only for the tasks it left, and only alone.
    return next(iter(work + chores + [state for state in current if state["tasks"]]), None)


def _still_red(state: State, later: list[State]) -> list[Json]:
    reruns = [run for other in later for run in other["green"]]
    if not (state["red"] and reruns):
        return state["red"]
    return [
        run
        for run in state["red"]
        if not any(rerun["time"] > run["time"] and test_runs.covers(rerun, run) for rerun in reruns)
    ]


def _aged(workspace: Workspace, state: State, run: Json, later: list[State]) -> Json:
    """The run, marked outdated if anyone has edited since: another session, or a person."""
    edit_times = [other["edited_at"] for other in later]
    for path in state["edited"][:20] if run.get("seen_live") else ():
        try:
            edit_times.append(
                os.stat(os.path.join(workspace.project.root, path)).st_mtime_ns // 1000
            )
        except (OSError, ValueError):
            continue
    is_outdated = run.get("outdated") or max(edit_times, default=0) > run["time"] + clock.SECOND
    return run | {"outdated": is_outdated}


def _check_with_git(workspace: Workspace, standings: list[Standing]) -> None:
    repository, branch = workspace.project.repository, workspace.head.branch
    if repository is None:
        return
    edited = list(dict.fromkeys(path for one in standings for path in one.state["edited"]))
    changed = facts.uncommitted(repository, edited)
    offers_push = any(one.state["offer"] == "push" for one in standings)
    is_pushed = bool(offers_push and branch and facts.is_pushed(repository, branch))
    for one in standings:
        one.is_pushed = is_pushed
        if changed is not None:
            one.uncommitted = [path for path in one.state["edited"] if path in changed]
    # A file that one session committed and a later one changed again is the later one's.
    for one in standings:
        if one.uncommitted and one.state["committed_at"] >= one.state["edited_at"]:
            later = [s.state for s in standings if s.state["edited_at"] > one.state["committed_at"]]
            taken = {path for state in later for path in state["edited"]}
            one.uncommitted = [path for path in one.uncommitted if path not in taken]
        if one.uncommitted == [] and (one is standings[0] or one.state["offer"] == "commit"):
            one.is_committed = _was_committed(workspace, repository, one.state)


def _was_committed(workspace: Workspace, repository: Repository, state: State) -> bool:
    if state["committed_at"] > state["edited_at"]:
        return True
    second = state["edited_at"] // clock.SECOND
    return git_cache.has_commit_since(workspace, repository, state["edited"], second)
