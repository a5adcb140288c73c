"""Giving a project the sessions that ran in a folder which was gone before Hindmark ever saw it.

That may have been its worktree, or its earlier name. Only a commit that it holds can show so.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from hindmark import clock, paths
from hindmark.branches.traces import History, Trace
from hindmark.capture import commands
from hindmark.capture import owners as ownership
from hindmark.capture.owners import Owners
from hindmark.clients import replay
from hindmark.git.process import GitError
from hindmark.memory.made import Made
from hindmark.memory.workspace import Workspace
from hindmark.store import claims, meta
from hindmark.store.archive import Archive, Cursor
from hindmark.store.project import Project

_FAMILIAR = 0.8  # the share of a session's files that the project must have
_NEAR = 30 * clock.DAY // clock.SECOND


@dataclass
class _Stray:
    folder: str
    trace: Trace
    used: set[str] = field(default_factory=set)  # the files that it read or edited


def adopt(
    archive: Archive, owners: Owners, cursors: list[Cursor], heirs: Iterable[Project]
) -> list[Cursor]:
    """Claim each stray session for the first of some projects that can show it. Return their cursors."""
    wanted = [cursor for cursor in cursors if owners.is_stray(cursor)]
    known = {p.store: p for p in (*heirs, *owners.known()) if p.repository} if wanted else {}
    if not any(map(_reads_transcripts, known.values())) or not owners.can_rule_out_guarded:
        return []
    strays: dict[str, _Stray] = {}
    for cursor in wanted:
        _read(cursor, strays.setdefault(cursor.session, _Stray(cursor.folder, Trace("", "", 0, 0))))
    adopted = []
    # A private clone may hold the same commits, and then it has the first claim.
    for project in sorted(known.values(), key=lambda project: not ownership.is_guarded(project)):
        for session in _shown_by(project, strays):
            stray = strays.pop(session)
            if _reads_transcripts(project):
                archive.register(project)
                claims.note(session, [stray.folder], project, is_on=True)
                adopted += [cursor for cursor in wanted if cursor.session == session]
    return adopted


def adopt_filed(workspace: Workspace, archive: Archive) -> list[Cursor]:
    """Do the same, once for each project, for the strays that were filed as projects of their own."""
    if workspace.journal.get(meta.STRAYS_SOUGHT) or not workspace.project.repository:
        return []
    filed = [cursor for cursor in archive.cursors() if cursor.project and not cursor.sharer]
    owners = Owners(archive, workspace.project)
    moved = []
    for cursor in adopt(archive, owners, filed, [workspace.project]):
        heir = claims.of_session(cursor.session)[-1].project
        with archive.transaction():
            archive.refile(cursor.session, cursor.project or "", heir)
            moved.append(replace(cursor, project=heir, journal=None, version=None))
            archive.save_cursor(moved[-1])
    workspace.journal.put(meta.STRAYS_SOUGHT, 1)
    return [cursor for cursor in moved if cursor.project == workspace.project.id]


def _reads_transcripts(project: Project) -> bool:
    wanted = ("capture.enabled", "capture.transcripts")
    return ownership.is_on(project) and all(project.settings()[name] for name in wanted)


def _read(cursor: Cursor, stray: _Stray) -> None:
    trace = stray.trace
    for _, activity in replay.activities(cursor.client, cursor.session, cursor.path):
        second, tool = activity.time // clock.SECOND, activity.tool
        trace.first, trace.last = min(trace.first or second, second), max(trace.last, second)
        folder = os.path.join(stray.folder, activity.folder)
        if not (tool and _is_inside(stray.folder, folder, "")):
            continue
        named = (os.path.relpath(os.path.join(folder, path), stray.folder) for path in tool.paths)
        inside = {path for path in named if not (tool.failed or path.startswith(os.pardir))}
        stray.used |= inside
        trace.files |= inside if tool.action == "edit" else set()
        if tool.action == "command" and "commit" in tool.text:
            data = commands.describe(tool, partial(_is_inside, stray.folder, folder))
            if told := data.get("committed"):
                trace.made.append(Made(told.get("id", ""), told["subject"], second, second))


def _is_inside(top: str, folder: str, named: str) -> bool:
    return paths.is_within(os.path.normpath(os.path.join(folder, os.path.expanduser(named))), top)


def _shown_by(project: Project, strays: dict[str, _Stray]) -> list[str]:
    """Return the sessions whose commits a project holds, and those that evidently ran beside them."""
    committing = {name: stray for name, stray in strays.items() if stray.trace.made}
    if not (committing and project.repository):
        return []
    with suppress(GitError):
        since = min(stray.trace.first for stray in committing.values())
        history = History(project.repository, ["--all"], since)
        proven = {name: stray for name, stray in committing.items() if history.holds(stray.trace)}
        return [
            name
            for name, stray in strays.items()
            if name in proven or _is_beside(stray, list(proven.values()), project)
        ]
    return []


def _is_beside(stray: _Stray, proven: list[_Stray], project: Project) -> bool:
    """Return whether a session ran in the same tree as others. A path may have held several."""
    times = [other.trace.first for other in proven if other.folder == stray.folder]
    if stray.trace.made or not any(abs(time - stray.trace.first) < _NEAR for time in times):
        return False
    if not stray.used:
        return min(times) < stray.trace.first < max(times)
    present = [path for path in stray.used if os.path.exists(os.path.join(project.root, path))]
    # Every project has a README.md.
    return len(present) >= _FAMILIAR * len(stray.used) and any(os.sep in path for path in present)
