"""Following the state file into the user's knowledge log, after a tool call."""

from __future__ import annotations

from hindmark.bank import knowledge_log
from hindmark.hook.observe import Observed


def log_changes(observed: Observed) -> None:
    """Append to the user's knowledge log what a call has changed in the state file."""
    settings, tool = observed.workspace.settings, observed.activity.tool
    may_have_changed = tool is not None and tool.action in ("edit", "command")
    if may_have_changed and settings["bank.enabled"]:
        knowledge_log.follow(observed.workspace, is_hook=True)
