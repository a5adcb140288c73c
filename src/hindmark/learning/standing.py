"""Where learning stands in a project: what waits, what was sent, and the last error."""

from __future__ import annotations

from hindmark import clock
from hindmark.jsontext import Json
from hindmark.learning import calls, waiting
from hindmark.memory import memories
from hindmark.memory.memories import Filter
from hindmark.memory.workspace import Workspace
from hindmark.store import archive as archives


def of(workspace: Workspace) -> Json:
    """Return the figures that `status` and the page show. No conversation is read for them."""
    journal, settings = workspace.journal, workspace.settings
    with archives.without_creating() as archive:
        made, spent = calls.of_project(archive, workspace.project.id), calls.spent_today(archive)
        paused = calls.paused_until(archive, made[0].program) if made else 0
        unread = waiting.count(workspace, archive)
    failed = made[0] if made and made[0].error else None
    learned = Filter(statuses=["live"], suggested=True, learned=True)
    return {
        "enabled": settings["learn.enabled"],
        "waiting": unread,
        "unconfirmed": memories.count(journal, learned),
        "requests": len(made),
        "characters": sum(call.characters for call in made if not call.is_unavailable),
        "spent_today": spent,
        "daily_characters": settings["learn.daily_characters"],
        "last_call": clock.stamp(made[0].time) if made else None,
        "last_error": failed.error if failed else None,
        "paused_until": clock.stamp(paused) if paused > clock.now() else None,
    }
