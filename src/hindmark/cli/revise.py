"""The commands that change a memory's standing: done, confirm, forget, restore, pin and unpin."""

from __future__ import annotations

import os

from hindmark import ids
from hindmark import text as texts
from hindmark.actions import callers, concerns, items, review, write_out
from hindmark.actions import remember as actions
from hindmark.cli import output
from hindmark.cli.options import AsJson, Id, MoreIds
from hindmark.jsontext import Json
from hindmark.memory.memories import Memory
from hindmark.memory.workspace import Workspace
from hindmark.upkeep import opening


def done(id: Id, /, *, json: AsJson = False) -> None:
    """Close a todo or a goal, or tick a planned milestone."""
    _update(id, "done", json)


def confirm(id: Id, /, *more: MoreIds, to: str | None = None, json: AsJson = False) -> None:
    """Accept a suggestion, or say that a memory still holds for the code as it is now.

    Parameters
    ----------
    to
        Also append it to this file, such as CLAUDE.md or AGENTS.md, and stop saying it.
    """
    _update_all([id, *more], "confirm", json, to)


def forget(id: Id, /, *more: MoreIds, json: AsJson = False) -> None:
    """Hide a memory, until `restore` brings it back."""
    _update_all([id, *more], "forget", json)


def restore(id: Id, /, *, json: AsJson = False) -> None:
    """Bring back a memory that was forgotten, replaced or done."""
    _update(id, "restore", json)


def pin(id: Id, /, *, json: AsJson = False) -> None:
    """Put a memory first in every briefing."""
    _update(id, "pin", json)


def unpin(id: Id, /, *, json: AsJson = False) -> None:
    """Take the pin off a memory."""
    _update(id, "unpin", json)


def _update(prefix: str, action: str, json: bool) -> None:
    _update_all([prefix], action, json)


def _update_all(prefixes: list[str], action: str, json: bool, file: str | None = None) -> None:
    """Change memories and print them: as JSON, one is an object and several are a listing."""

    rivals: dict[str, Memory] = {}

    def update(workspace: Workspace) -> list[Json]:
        if action == "confirm":
            named = (actions.find(workspace, prefix) for prefix in prefixes)
            rivals.update(concerns.contradicted(workspace, [m for m in named if m.suggested]))
        if file is None:
            return items.memory_items(workspace, review.judge_all(workspace, prefixes, action))
        path = os.path.abspath(os.path.expanduser(file))
        found = dict.fromkeys(actions.find(workspace, prefix).id for prefix in prefixes)
        return items.memory_items(
            workspace, [write_out.confirm_to(workspace, m, path) for m in found]
        )

    changed = opening.with_workspace(callers.of_command(), update, needs_steps=False)
    for memory_id, rival in rivals.items():
        output.note(
            f"{ids.short(memory_id)} contradicts {rival.short_id}, and sessions are now told both."
            f" `hindmark forget {rival.short_id}` drops the older one."
        )
    if json:
        output.as_json({"items": changed, "omitted": 0} if prefixes[1:] else changed[0])
        return
    for item in changed:
        summary = texts.clip(texts.one_line(item["text"]), 80)
        output.say(f"{actions.PAST_TENSE[action]} {ids.short(item['id'])}: {summary}")
    if file:
        output.say(f"Written to {file}. Hindmark leaves it unsaid while that file says it.")
