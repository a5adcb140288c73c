"""Where Claude Code's skills are: the project's, the user's, and those of enabled plugins."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from hindmark import files, paths
from hindmark.clients.claude import locations
from hindmark.jsontext import Json, as_list, as_object, as_text

OWN_FOLDER = ".claude"  # in a project
_MAX_SETTINGS = 1_000_000


def folders(root: str, main_folder: str, launch_folder: str) -> list[tuple[str, str]]:
    """Return each folder of skills and the plugin that it belongs to, if any. The nearest is first."""
    nearest = os.path.realpath(launch_folder)
    projects = []
    while nearest != root and paths.is_within(nearest, root):
        projects.append(nearest)
        nearest = os.path.dirname(nearest)
    own = [os.path.join(folder, OWN_FOLDER) for folder in (*projects, root)]
    own.append(locations.config_folder())
    found = [(os.path.join(folder, "skills"), "") for folder in dict.fromkeys(own)]
    return found + list(_plugin_folders(root, main_folder))


def settings_in(root: str, names: tuple[str, ...]) -> list[Json]:
    """Return the user's settings, then these of the project's. Later ones win."""
    own = [os.path.join(root, OWN_FOLDER, name) for name in names]
    return [
        _read(path) for path in (os.path.join(locations.config_folder(), "settings.json"), *own)
    ]


def _plugin_folders(root: str, main_folder: str) -> Iterator[tuple[str, str]]:
    registry = os.path.join(locations.config_folder(), "plugins", "installed_plugins.json")
    installed = as_object(_read(registry).get("plugins"))
    enabled: Json = {}
    for settings in (
        settings_in(root, ("settings.json", "settings.local.json")) if installed else ()
    ):
        enabled |= as_object(settings.get("enabledPlugins"))
    for name, installs in installed.items():
        # The registry's first version has one install for each plugin, and its second a list.
        usable = [
            os.path.expanduser(as_text(install.get("installPath")))
            for install in map(as_object, as_list(installs) or [installs])
            if install.get("projectPath") in (None, root, main_folder)
        ]
        if enabled.get(name) and usable and os.path.isabs(usable[0]):
            listed = _read(os.path.join(usable[0], ".claude-plugin", "plugin.json")).get("skills")
            for folder in filter(None, map(as_text, ["skills", *(as_list(listed) or [listed])])):
                yield os.path.normpath(os.path.join(usable[0], folder)), name.partition("@")[0]


def _read(path: str) -> Json:
    """Return a file's object, or an empty one. The client reports its own broken files."""
    try:
        if os.path.isfile(path) and os.path.getsize(path) <= _MAX_SETTINGS:
            return as_object(json.loads(files.read(path) or b""))
    except (OSError, ValueError, RecursionError):
        pass
    return {}
