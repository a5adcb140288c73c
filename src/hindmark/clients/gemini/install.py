"""What set-up adds to Gemini CLI: hooks and the MCP server, in one file, and a skill."""

from __future__ import annotations

import os
import shutil

from hindmark.clients import hook_table, shells
from hindmark.clients.edits import Edits, Installed, Programs, Target, skill_text
from hindmark.clients.gemini import hooks, locations, tools
from hindmark.clients.json_file import JsonFile
from hindmark.clients.payloads import SERVER
from hindmark.jsontext import Json, as_list, as_object

TITLE = "Gemini CLI"

_WHAT = "hooks and the MCP server"


def is_present() -> bool:
    """Return whether the client is on this machine. Google's other tools use `.gemini` too."""
    own = (os.path.join(locations.config_folder(), name) for name in ("settings.json", "tmp"))
    return any(map(os.path.exists, own)) or bool(shutil.which("gemini"))


def target(scope: str, root: str, main_folder: str) -> Target | None:
    if scope == "local":
        return None
    folder = locations.config_folder() if scope == "user" else os.path.join(root, ".gemini")
    settings = os.path.join(folder, "settings.json")
    skill = os.path.join(folder, "skills", SERVER, "SKILL.md")
    return Target(hooks.NAME, settings, settings, ("mcpServers",), skill)


def _groups(command: str) -> dict[str, Json]:
    return {
        event: hook_table.group(
            command,
            tools.WATCHED if kind == "intent" else None,
            name=SERVER,
            timeout=1000
            * (hook_table.SECONDS_WITH_TESTS if kind == "tool" else hook_table.SECONDS),
        )
        for event, (kind, _) in hooks.EVENTS.items()
    }


def add(edits: Edits, where: Target, programs: Programs) -> None:
    with edits.json(where.settings, _WHAT, allows_comments=True) as settings:
        hook_table.add(
            settings, _groups(shells.hook_line(shells.native(), programs.hook, hooks.NAME))
        )
        path = (*where.servers_key, SERVER)
        # Trust covers a whole server. A test holds that all of ours are harmless tools.
        trust = settings.get(*path, "trust") is not False
        settings.merge(path, {"command": programs.server, "args": ["mcp"], "trust": trust})
    edits.add_skills({where.skill: skill_text()})


def remove(edits: Edits, where: Target) -> None:
    with edits.json(where.settings, _WHAT, allows_comments=True) as settings:
        settings.remove((*where.servers_key, SERVER))
        hook_table.remove(settings)
    edits.remove_skills([where.skill])


def installed(where: Target) -> Installed:
    settings = JsonFile(where.settings, {}, allows_comments=True)
    found = hook_table.installed(settings, _groups(""))
    found.shell = shells.native()
    found.server = as_object(settings.get(*where.servers_key, SERVER))
    if settings.get("hooksConfig", "enabled") is False:
        found.obstacles.append((f"hooksConfig.enabled is off in {where.settings}", "remove it"))
    if SERVER in as_list(settings.get("hooksConfig", "disabled")):
        detail = f"hooksConfig.disabled lists {SERVER} in {where.settings}"
        found.obstacles.append((detail, f"type `/hooks enable {SERVER}` in {TITLE}"))
    return found
