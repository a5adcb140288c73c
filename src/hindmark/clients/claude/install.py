"""What set-up adds to Claude Code: hooks, the MCP server, its permissions and a skill."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hindmark import files
from hindmark.clients.claude import hooks, locations
from hindmark.clients.claude.tools import SERVER, WATCHED
from hindmark.clients.json_file import JsonFile
from hindmark.jsontext import as_list, as_object, as_text

if TYPE_CHECKING:
    from hindmark.jsontext import Json

TITLE = "Claude Code"
HOOK = "hindmark-hook"

_TIMEOUT = 10
# The tests guard may wait for another run and then make its own, each for up to 300 s.
_LONGER_TIMEOUTS = {"PostToolBatch": 630}
_MATCHERS = {"PreToolUse": WATCHED}
# Some versions ignore `autoCompactEnabled` in a settings file.
_NO_COMPACTION = ("env", "DISABLE_AUTO_COMPACT")
_SKILL_MARK = b"Installed by `hindmark setup`"


@dataclass(frozen=True)
class Target:
    """The files of one scope."""

    settings: str
    servers: str
    servers_key: tuple[str, ...]
    skill: str


def is_present() -> bool:
    known = (locations.config_folder(), locations.state_file())
    is_named = bool(os.environ.get("CLAUDE_CONFIG_DIR"))
    return is_named or any(map(os.path.exists, known)) or bool(shutil.which("claude"))


def target(scope: str, root: str, main_folder: str) -> Target:
    folder = locations.config_folder() if scope == "user" else os.path.join(root, ".claude")
    settings = os.path.join(folder, "settings.local.json" if scope == "local" else "settings.json")
    # There are no local skills, and one in the project would be committed.
    skills = folder if scope == "project" else locations.config_folder()
    skill = os.path.join(skills, "skills", SERVER, "SKILL.md")
    if scope == "project":
        return Target(settings, os.path.join(root, ".mcp.json"), ("mcpServers",), skill)
    key = ("mcpServers",) if scope == "user" else ("projects", main_folder, "mcpServers")
    return Target(settings, locations.state_file(), key, skill)


def hook_command(executable: str) -> str:
    # Exit status 2 would drop the user's prompt, and any other would show them an error.
    return f"{shlex.quote(executable)} {hooks.NAME} || true"


def _is_our_hook(hook: object) -> bool:
    command = as_text(as_object(hook).get("command"))
    try:
        program = shlex.split(command)[:1] if HOOK in command else []
    except ValueError:
        return False
    return [os.path.basename(name).removesuffix(".exe") for name in program] == [HOOK]


def _our_hooks(settings: JsonFile, event: str) -> list[tuple[int, int]]:
    """Each as the index of its group, and its index there."""
    return [
        (group_index, index)
        for group_index, group in enumerate(as_list(settings.get("hooks", event)))
        for index, hook in enumerate(as_list(as_object(group).get("hooks")))
        if _is_our_hook(hook)
    ]


def _remove_hooks(settings: JsonFile, event: str) -> None:
    for group, index in reversed(_our_hooks(settings, event)):
        is_alone = len(settings.get("hooks", event, group, "hooks")) == 1
        path = ("hooks", event, group)
        settings.remove(path if is_alone else (*path, "hooks", index))


def _group(event: str, command: str) -> Json:
    hook = {"type": "command", "command": command, "timeout": _LONGER_TIMEOUTS.get(event, _TIMEOUT)}
    matcher: Json = {"matcher": _MATCHERS[event]} if event in _MATCHERS else {}
    return matcher | {"hooks": [hook]}


def add_to_settings(settings: JsonFile, executable: str, allowed: Sequence[str]) -> None:
    if not any(_our_hooks(settings, event) for event in hooks.EVENTS):
        settings.receipt.setdefault("rules", [])  # any that are here already are the user's
    for event in hooks.EVENTS:
        group = _group(event, hook_command(executable))
        present = [settings.get("hooks", event, index) for index, _ in _our_hooks(settings, event)]
        if present != [group]:
            _remove_hooks(settings, event)
            settings.append(("hooks", event), group)
    for rule in (f"mcp__{SERVER}__{tool}" for tool in allowed):
        permissions = as_object(settings.get("permissions"))
        if not any(rule in as_list(permissions.get(kind)) for kind in ("allow", "ask", "deny")):
            settings.append(("permissions", "allow"), rule)
            settings.receipt.setdefault("rules", []).append(rule)


def remove_from_settings(settings: JsonFile) -> None:
    added = settings.receipt.pop("rules", None)  # a rule that the user had before stays

    def is_ours(rule: object) -> bool:
        return as_text(rule).startswith(f"mcp__{SERVER}__") if added is None else rule in added

    settings.remove_items(("permissions", "allow"), is_ours)
    for event in reversed(as_object(settings.get("hooks"))):
        _remove_hooks(settings, event)


def stop_compaction(settings: JsonFile) -> None:
    before = settings.get(*_NO_COMPACTION)
    if str(before).lower() not in ("1", "true"):  # otherwise it is the user's own, and stays
        settings.put(_NO_COMPACTION, "1")
        settings.receipt["compaction"] = before


def restore_compaction(settings: JsonFile) -> None:
    if "compaction" not in settings.receipt:
        return
    before = settings.receipt.pop("compaction")
    if settings.get(*_NO_COMPACTION) != "1":  # the user has changed it since
        return
    if before is None:
        settings.remove(_NO_COMPACTION)
    else:
        settings.replace(_NO_COMPACTION, before)


def add_server(servers: JsonFile, where: Target, executable: str) -> None:
    path = (*where.servers_key, SERVER)
    entry = {"type": "stdio", "command": executable, "args": ["mcp"], "alwaysLoad": True}
    servers.put(path, as_object(servers.get(*path)) | entry)


def remove_server(servers: JsonFile, where: Target) -> None:
    servers.remove((*where.servers_key, SERVER))


def skill_text() -> bytes:
    return files.read(os.path.join(os.path.dirname(__file__), "SKILL.md")) or b""


def is_our_skill(content: bytes) -> bool:
    return _SKILL_MARK in content


def installed_hooks(where: Target) -> dict[str, str]:
    """The command that each event runs."""
    settings = JsonFile(where.settings, {})
    return {
        event: settings.get("hooks", event, group, "hooks", index, "command")
        for event in hooks.EVENTS
        for group, index in _our_hooks(settings, event)
    }


def current_hooks(where: Target) -> dict[str, str]:
    """As `installed_hooks`, less those that would not be run for every call that they should."""
    settings = JsonFile(where.settings, {})
    return {
        event: settings.get("hooks", event, group, "hooks", index, "command")
        for event in hooks.EVENTS
        for group, index in _our_hooks(settings, event)
        if settings.get("hooks", event, group, "matcher") in (None, "", "*", _MATCHERS.get(event))
    }


def installed_server(where: Target) -> Json:
    return as_object(JsonFile(where.servers, {}).get(*where.servers_key, SERVER))


def hooks_are_disabled(where: Target) -> bool:
    return JsonFile(where.settings, {}).get("disableAllHooks") is True
