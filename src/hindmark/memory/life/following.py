"""The way in: bring threads up to date with git before answering anything."""

from __future__ import annotations

from hindmark.memory import threads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindmark.memory.workspace import Workspace


def catch_up(workspace: Workspace, seconds: float = float("inf")) -> None:
    """When no ref has moved, this reads a few files' times and loads nothing more."""
    repository = workspace.project.repository
    threads.notice(workspace)
    threads.checked_out(workspace)
    is_pending = "SELECT 1 FROM branches WHERE pending AND thread IS NOT NULL"
    if repository and workspace.journal.value(is_pending):
        from hindmark.memory.life import examine

        examine.pending_branches(workspace, repository, seconds)
