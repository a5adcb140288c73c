"""Checking every project that has been seen."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from hindmark import ids, paths
from hindmark.actions import bank, projects
from hindmark.memory.workspace import Workspace
from hindmark.store import faults, registry, sealing
from hindmark.store.archive import Archive
from hindmark.store.project import Project
from hindmark.store.registry import Known
from hindmark.upkeep import opening


@dataclass(frozen=True)
class Finding:
    check: str
    problem: str
    remedy: str
    path: str | None = None
    line: int | None = None


def audit(caller: opening.Caller) -> list[tuple[Known, list[Finding]]]:
    """Return each project with its findings. One that has moved is followed from now on."""
    seen = sorted(projects.seen_by(caller), key=lambda known: (known.name, known.folder))
    return [(known, list(_findings(known))) for known in seen]


def _findings(known: Known) -> Iterator[Finding]:
    if known.project is None:
        yield _missing(known)
        return
    try:
        if known.moved_from:
            with Archive() as archive:
                archive.register(known.project)
            was = paths.abbreviate(known.moved_from)
            yield Finding("moved", f"it has moved here from {was}", "none; its memory came along")
        if known.project.settings()["enabled"]:
            yield from opening.retry_after_repair(partial(_opened_and_checked, known.project))
    except projects.UNREADABLE as error:
        yield Finding("unreadable", faults.describe(error), "run `hindmark doctor` there")


def _missing(known: Known) -> Finding:
    remedy = (
        "if it has moved, run `hindmark index` there; its conversations stay searchable"
        f" until `hindmark projects forget {ids.short(known.id)}`"
    )
    if known.state == registry.LOST:
        return Finding(known.state, "the folder is there, but its memory is not", remedy)
    return Finding(known.state, "the folder is gone, and was not found nearby", remedy)


def _opened_and_checked(project: Project) -> list[Finding]:
    with opening.workspace_of(project) as workspace:
        return _of_existing(workspace)


def _of_existing(workspace: Workspace) -> list[Finding]:
    """Return the findings of every check of a project that is still there."""
    return [
        *_of_settings(workspace),
        *_of_worktrees(workspace),
        *_of_ledger(workspace),
        *_of_bank(workspace),
    ]


def _of_settings(workspace: Workspace) -> Iterator[Finding]:
    for problem in workspace.settings.problems:
        if not problem.startswith(paths.user_settings()):  # which is no fault of each project
            yield Finding("settings", problem, "correct or remove it")


def _of_worktrees(workspace: Workspace) -> Iterator[Finding]:
    for folder, place in projects.worktrees_of(workspace.project).items():
        if place is None and os.path.isdir(folder):
            said = "this worktree no longer leads to the repository"
            yield Finding("worktree", said, "run `git worktree repair` in the project", folder)
        elif place is None:
            remedy = "run `git worktree repair` where it is now, or else `git worktree prune`"
            yield Finding("worktree", "this worktree has been moved or deleted", remedy, folder)


def _of_ledger(workspace: Workspace) -> Iterator[Finding]:
    if not sealing.is_sound(workspace.project, workspace.journal):
        yield Finding("ledger", "the ledger is damaged", "run `hindmark doctor --fix` there")


def _of_bank(workspace: Workspace) -> Iterator[Finding]:
    for found in bank.audit(workspace):
        path = os.path.join(workspace.project.root, found.file)
        yield Finding("bank", found.problem, found.remedy, path, found.line)
