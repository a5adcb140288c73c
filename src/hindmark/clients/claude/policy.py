"""An organisation's managed settings, which can keep Claude Code from running a user's hooks."""

from __future__ import annotations

import glob
import os
import sys

from hindmark.clients import hook_table
from hindmark.clients.claude import hooks, locations
from hindmark.clients.json_file import JsonFile
from hindmark.clients.payloads import SERVER
from hindmark.jsontext import as_object

FOLDER = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}.get(sys.platform, "/etc/claude-code")
_CURE = "ask your administrator to put Hindmark's hooks, or its plugin, in the managed settings"


def obstacles() -> list[tuple[str, str]]:
    """Return each managed setting that stops Hindmark's hooks, with the cure."""
    managed = [JsonFile(path, {}) for path in _files() if os.access(path, os.R_OK)]
    names = ["disableAllHooks"]
    if not any(map(_runs_hindmark, managed)):
        names.append("allowManagedHooksOnly")
    deciding = {name: file for file in managed for name in names if file.get(name) is not None}
    return [
        (f"{name} is set in {file.path}", _CURE)
        for name, file in deciding.items()
        if file.get(name) is True
    ]


def _files() -> list[str]:
    """Return the files in which a policy may stand. A later one overrides an earlier one."""
    parts = glob.glob(os.path.join(glob.escape(FOLDER), "managed-settings.d", "*.json"))
    from_server = os.path.join(locations.config_folder(), "remote-settings.json")
    return [os.path.join(FOLDER, "managed-settings.json"), *sorted(parts), from_server]


def _runs_hindmark(settings: JsonFile) -> bool:
    plugins = as_object(settings.get("enabledPlugins"))
    has_plugin = any(is_on and name.startswith(f"{SERVER}@") for name, is_on in plugins.items())
    return has_plugin or any(hook_table.ours(settings, event) for event in hooks.EVENTS)
