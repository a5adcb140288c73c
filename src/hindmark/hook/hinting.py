"""Hints, after a prompt or a tool call."""

from __future__ import annotations

from hindmark import text
from hindmark.hints import pipeline, skill_use
from hindmark.hints.hint import Occasion
from hindmark.hook.observe import Observed
from hindmark.store import meta


def add_hints(observed: Observed) -> None:
    """Add the hints for the event's step, and ask for catch-up if they found it behind."""
    workspace, activity, reply = observed.workspace, observed.activity, observed.reply
    assert observed.draft
    step, folder = observed.draft["data"], activity.launch_folder
    occasion = Occasion(workspace, step, folder, observed.known(), reply.context, activity.agent)
    pipeline.add_to(reply, occasion)
    if occasion.is_behind and occasion.is_prompt and workspace.settings["background"]:
        workspace.journal.put(meta.LAUNCH_FOLDER, text.storable(folder))
    # A memory was shown whose file has changed since it was last checked.
    has_doubt = bool(reply.context and workspace.journal.get(meta.CHECK_WANTED))
    observed.needs_catch_up |= occasion.is_behind or has_doubt


def note_skill_use(observed: Observed) -> None:
    """Record the skill that the event takes up, if it takes one up."""
    if observed.workspace.settings["hints.skills"]:
        skill_use.note(observed.workspace.journal, observed.activity)
