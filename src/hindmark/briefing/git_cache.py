"""What a briefing asks git about commits. Those never change, so catch-up can ask ahead."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from hindmark import files, ids, jsontext, text
from hindmark.git import facts, process
from hindmark.git.repository import HEADS, Repository
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.store import meta

_SUBJECT = 200  # characters


def subjects_ahead(
    workspace: Workspace, repository: Repository, branch: str, base: str
) -> list[str] | None:
    """Return the subjects of the commits on `branch` that `base` lacks, newest first."""
    try:
        own, bases = repository.resolve(HEADS + branch), facts.tips(repository, base)
    except process.NoAnswer:
        return None
    if not own or not bases:
        return None
    if own in bases:
        return []
    subjects: list[str] | None = _kept(workspace, repository, _subjects, own, bases)
    return subjects


def _subjects(repository: Repository, own: str, bases: list[str]) -> list[str] | None:
    found = facts.subjects(repository, own, bases)
    return found and [redact.head(subject, _SUBJECT) for subject in found]


def has_commit_since(
    workspace: Workspace, repository: Repository, paths: list[str], second: int
) -> bool:
    head = workspace.head.commit
    return bool(
        head and paths and _kept(workspace, repository, facts.has_commit_since, head, paths, second)
    )


def _kept(
    workspace: Workspace, repository: Repository, ask: Callable[..., Any], *question: object
) -> Any:
    """Ask git a question, unless this worktree has kept the answer from the last time."""
    # A shallow clone that is deepened shows more history behind the same commits.
    cut = files.read(os.path.join(repository.common_dir, "shallow"))
    journal, asked = workspace.journal, ids.digest(ascii((question, cut)))
    key = f"{meta.GIT_ANSWER}{ask.__name__}:{text.storable(workspace.project.worktree)}"
    before, answer = jsontext.loads(journal.get(key) or "[0, 0]")
    if before != asked:
        answer = jsontext.storable(ask(repository, *question))
        if answer is not None and workspace.project.is_writable:
            with suppress(TimeoutError):  # it is only asked again
                journal.put(key, jsontext.dumps([asked, answer]))
    return answer
