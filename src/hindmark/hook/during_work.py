"""What follows a prompt or a tool call: hints, and the knowledge log."""

from __future__ import annotations

from hindmark import text
from hindmark.bank import knowledge_log
from hindmark.hints import pipeline
from hindmark.hints.hint import Occasion
from hindmark.hook.observe import Observed
from hindmark.store import meta


def add_hints(observed: Observed) -> None:
    """Add the hints for the event's step, and ask for catch-up if they found it behind."""
    workspace, activity, reply = observed.workspace, observed.activity, observed.reply
    if not observed.draft:
        return
    step, folder = observed.draft["data"], activity.launch_folder
    occasion = Occasion(workspace, step, folder, observed.known(), reply.context, activity.agent)
    pipeline.add_to(reply, occasion)
    if occasion.is_behind and occasion.is_prompt and workspace.settings["background"]:
        workspace.journal.put(meta.LAUNCH_FOLDER, text.storable(folder))
    # A memory was shown whose file has changed since it was last checked.
    has_doubt = bool(reply.context and workspace.journal.get(meta.CHECK_WANTED))
    observed.needs_catch_up |= occasion.is_behind or has_doubt


def log_bank_changes(observed: Observed) -> None:
    """Append to the user's knowledge log what a call has changed in the state file."""
    settings, tool = observed.workspace.settings, observed.activity.tool
    may_have_changed = tool is not None and tool.action in ("edit", "command")
    if may_have_changed and settings["bank.enabled"] and settings["bank.log"]:
        knowledge_log.follow(observed.workspace, is_hook=True)
