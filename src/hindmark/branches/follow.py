"""The way in: bring threads up to date with git before answering anything."""

from __future__ import annotations

from hindmark.branches import examine, track
from hindmark.git import branches as refs
from hindmark.memory import branches, threads
from hindmark.memory.workspace import Workspace
from hindmark.store import meta


def notice(workspace: Workspace) -> None:
    """Follow renames, deletions and new branches, if any ref has moved. Runs no git.

    Call it after opening a workspace, before asking which thread a branch has.
    """
    repository, journal = workspace.project.repository, workspace.journal
    if repository is None:
        return
    signature = refs.signature(repository) + workspace.settings["trunk"]
    if journal.get(meta.REFS) != signature:
        with journal.transaction():
            track.follow(workspace, repository)
            journal.put(meta.REFS, signature)


def examine_moved(workspace: Workspace, seconds: float = float("inf")) -> None:
    """Bring threads up to date with git. While no ref has moved, this runs no git."""
    repository = workspace.project.repository
    notice(workspace)
    threads.checked_out(workspace)
    if repository and branches.is_any_pending(workspace.journal):
        examine.pending_branches(workspace, repository, seconds)
