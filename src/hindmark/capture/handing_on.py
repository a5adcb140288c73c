"""Giving the turns of a session in a plain folder to the repositories under it that they edit.

The folder keeps its own record, so that the next session there is briefed as well.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import takewhile

from hindmark.branches import follow
from hindmark.capture import record, subprojects, turns
from hindmark.capture.drafts import Draft
from hindmark.capture.owners import is_guarded, is_on
from hindmark.git.checkouts import Checkouts
from hindmark.jsontext import Json
from hindmark.memory import steps
from hindmark.memory.workspace import Workspace
from hindmark.store import catch_up_lock, meta
from hindmark.store.project import Project

_ROLES = ("read", "edited", "created")


def hand_on_new(folder: Workspace) -> None:
    """Hand on the sessions that have new steps."""
    if folder.project.repository is None:
        journal, last = folder.journal, folder.journal.last_seq()
        for session in steps.sessions_since(journal, journal.get(meta.HANDED_ON) or 0):
            hand_on(folder, session)
        journal.put(meta.HANDED_ON, last)


def hand_on(folder: Workspace, session: str) -> None:
    """Store a session's finished turns in the repositories that they belong to."""
    given: dict[str, tuple[Project, list[steps.Step]]] = {}
    for turn, project in _recipients(folder, _recent_turns(folder, session)):
        own = (step for step in turn.steps if not step.data.get("mined"))
        given.setdefault(project.root, (project, []))[1].extend(own)
    for project, own_steps in given.values():
        assert project.repository
        settings, checkouts = project.settings(), Checkouts(project.repository)
        drafts = [_draft(step, session, folder.project, project, checkouts) for step in own_steps]
        with Workspace(project, settings, "agent", session, folder.timeout) as there:
            if not there.restored:
                there.restore(0)
            follow.notice(there)
            added = record.store(there, drafts, is_live=False)
        if added and settings["background"]:
            catch_up_lock.launch(project)


def _recent_turns(folder: Workspace, session: str) -> list[turns.Turn]:
    """Return a session's turns, from the last one with edits that catch-up has handed on."""
    journal = folder.journal
    own = turns.split(steps.made_here(journal, session))
    new = steps.ids_since(journal, session, journal.get(meta.HANDED_ON) or 0)
    seen = list(takewhile(lambda turn: new.isdisjoint(step.id for step in turn.steps), own))
    return own[max((at for at, turn in enumerate(seen) if turn.has_edits), default=0) :]


def _recipients(folder: Workspace, own: list[turns.Turn]) -> Iterator[tuple[turns.Turn, Project]]:
    """Yield each turn with each repository that may have it.

    A turn without edits goes where the one before it went, unless it looks at another repository.
    """
    edited: dict[str, Project] = {}
    # Until a turn has ended, it may yet go on to a project that is private.
    for turn in own if own and (own[-1].is_answered or own[-1].was_interrupted) else own[:-1]:
        touched = subprojects.holding(folder.project, _paths(turn, *_ROLES))
        if changed := _paths(turn, "edited", "created"):
            edited = subprojects.holding(folder.project, changed)
        elif touched.keys() - edited.keys():
            edited = {}
        for root, project in edited.items():
            others = (other for top, other in touched.items() if top != root)
            is_private_enough = is_guarded(project) or not folder.settings["private"]
            is_wanted = is_on(project) and project.settings()["capture.enabled"]
            if is_wanted and is_private_enough and not any(map(is_guarded, others)):
                yield turn, project.whole()


def _paths(turn: turns.Turn, *roles: str) -> list[str]:
    return [path for step in turn.steps for role in roles for path in step.paths(role)]


def _draft(
    step: steps.Step, session: str, folder: Project, project: Project, checkouts: Checkouts
) -> Draft:
    """Return a step as a session that was launched in the repository would have made it."""
    data: Json = {**step.data, "worktree": project.worktree}
    for role in _ROLES:
        data[role] = [project.relative(path, folder.root) for path in step.paths(role)]
    if tests := data.get("tests"):
        ran_in = project.relative(tests.get("folder", "."), folder.root)
        # A run elsewhere says nothing about this repository's tests.
        data["tests"] = tests | {"folder": ran_in} if not os.path.isabs(ran_in) else None
    branch = checkouts.branch_at(step.time) or project.head().branch
    return {
        "keys": [f"handed on:{step.id}"],
        "session": session,
        "origin": step.event["origin"],
        "time": step.time,
        "branch": None if branch == "HEAD" else branch,
        "commit": None,
        "data": {name: value for name, value in data.items() if value},
    }
