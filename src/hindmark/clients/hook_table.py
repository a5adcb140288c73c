"""The `hooks` table of a settings file, which the clients lay out alike: events, groups, hooks."""

from __future__ import annotations

from hindmark.clients import shells
from hindmark.clients.edits import Installed
from hindmark.clients.json_file import JsonFile
from hindmark.jsontext import Json, as_list, as_object, as_text

SECONDS = 10
# The tests guard may wait for another run and then make its own, each for up to 300 s.
SECONDS_WITH_TESTS = 630


def group(command: str, matcher: str | None, **options: object) -> Json:
    hooks: Json = {"hooks": [{"type": "command", "command": command} | options]}
    return {"matcher": matcher} | hooks if matcher else hooks


def ours(settings: JsonFile, event: str) -> list[tuple[int, int]]:
    """Return each of Hindmark's hooks as the index of its group, and its index there."""
    return [
        (group_index, index)
        for group_index, group in enumerate(as_list(settings.get("hooks", event)))
        for index, hook in enumerate(as_list(as_object(group).get("hooks")))
        if shells.hook_in(as_text(as_object(hook).get("command")))
    ]


def add(settings: JsonFile, groups: dict[str, Json]) -> None:
    for event, wanted in groups.items():
        found = ours(settings, event)
        if len(found) == 1 and _is_alone(settings, event, found[0][0]):
            # In place, since Codex CLI knows the hooks that it may run by their position.
            settings.replace(("hooks", event, found[0][0]), wanted)
        else:
            remove_event(settings, event)
            settings.append(("hooks", event), wanted)


def remove(settings: JsonFile) -> None:
    for event in reversed(as_object(settings.get("hooks"))):
        remove_event(settings, event)


def remove_event(settings: JsonFile, event: str) -> None:
    for group, index in reversed(ours(settings, event)):
        path = ("hooks", event, group)
        settings.remove(path if _is_alone(settings, event, group) else (*path, "hooks", index))


def _is_alone(settings: JsonFile, event: str, group: int) -> bool:
    return len(settings.get("hooks", event, group, "hooks")) == 1


def installed(settings: JsonFile, groups: dict[str, Json], earlier: str = "") -> Installed:
    """Return the hooks that the settings hold. `earlier` is a matcher that `setup` once wrote."""
    found = Installed()
    for event, wanted in groups.items():
        for group, index in ours(settings, event):
            found.hooks[event] = settings.get("hooks", event, group, "hooks", index, "command")
            matcher = settings.get("hooks", event, group, "matcher")
            if earlier and matcher == earlier:
                found.outdated.append(event)
            elif matcher not in (None, "", "*", wanted.get("matcher")):
                found.narrowed.append(event)
    return found
