"""What the recorded steps say about a required command."""

from __future__ import annotations

from collections.abc import Sequence

from hindmark.capture import turns
from hindmark.guards.rules import calls
from hindmark.memory.steps import Step


def has_passed(required: str, session: str | None, worktree: str, earlier: Sequence[Step]) -> bool:
    """Return whether a command has passed in a worktree since a session's last edit there.

    `earlier` holds steps of any session, newest first. If the session has edited nothing, the
    last edit of any session counts.
    """
    here = [step for step in earlier if step.data.get("worktree", "") == worktree]
    edits = [step for step in here if turns.edits(step)]
    last_edit = next((step for step in edits if step.event["session"] == session), None)
    last_edit = last_edit or next(iter(edits), None)
    for step in here:
        if step.action == "command" and calls.proves(required, step.text):
            if not (step.failed or step.data.get("unfinished")):
                return True
            if step.text.count("&&") == 0:  # it failed itself, and so has not passed since
                return False
        if step is last_edit:
            break
    return False
