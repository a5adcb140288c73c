"""The way in: bring threads up to date with git before answering anything."""

from __future__ import annotations

from hindmark import jsontext, text
from hindmark.git import branches as refs
from hindmark.git.repository import Head
from hindmark.memory import branches, threads
from hindmark.memory.workspace import Workspace
from hindmark.store import meta


def notice(workspace: Workspace) -> None:
    """Follow renames, deletions and new branches, if any ref has moved.

    Call it after opening a workspace, before asking which thread a branch has. It runs git only
    for a reftable, and changes nothing if that raises NoAnswer.
    """
    repository, journal = workspace.project.repository, workspace.journal
    if repository is None:
        return
    signature = refs.signature(repository) + workspace.settings["trunk"]
    if journal.get(meta.REFS) != signature:
        from hindmark.branches import track  # with `examine`, 20 modules that most hooks do without

        with journal.transaction():
            track.follow(workspace, repository)
            journal.put(meta.REFS, signature)


def last_seen_head(workspace: Workspace) -> Head | None:
    """Return the branch that this worktree was on when git last said, if it ever did."""
    seen = workspace.journal.get(meta.HEAD + text.storable(workspace.project.worktree))
    return Head(jsontext.loads(seen)[0], None) if seen else None


def examine_moved(workspace: Workspace, seconds: float = float("inf")) -> None:
    """Bring threads up to date with git. While no ref has moved, this runs no git."""
    repository = workspace.project.repository
    notice(workspace)
    threads.checked_out(workspace)
    if repository and branches.is_any_pending(workspace.journal):
        from hindmark.branches import examine

        examine.pending_branches(workspace, repository, seconds)
