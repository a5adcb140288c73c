"""What set-up adds to Codex CLI: hooks, the MCP server with its permissions, and a skill."""

from __future__ import annotations

import os
import re
import shutil

from hindmark.clients import hook_table, shells
from hindmark.clients.codex import hooks, locations, tools
from hindmark.clients.edits import Edits, Installed, Programs, Target, skill_text
from hindmark.clients.json_file import JsonFile
from hindmark.clients.payloads import SERVER
from hindmark.clients.toml_file import TomlFile
from hindmark.jsontext import Json, as_object

TITLE = "Codex CLI"

_SERVERS = "mcp_servers"
_SECONDS = {"end": 3, "tool": hook_table.SECONDS_WITH_TESTS}  # it warns of more at the end
# Beyond 10,000 bytes by default, it swaps a hook's words for a preview. A reply may have 30,000.
_CONTEXT_TOKENS = 8_000
_SPEAKING = ("start", "prompt", "tool", "subagent_start")
# The client gives a server almost no environment, and ours has to find what the hooks stored.
_PASSED_ON = """XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME CODEX_HOME CLAUDE_CONFIG_DIR
    GEMINI_CLI_HOME HINDMARK_ENABLED HINDMARK_BACKGROUND HINDMARK_PRIVATE HINDMARK_ACROSS_PROJECTS"""
_APPROVE = "start `codex`, type /hooks and approve Hindmark's"


def is_present() -> bool:
    return os.path.isdir(locations.config_folder()) or bool(shutil.which("codex"))


def target(scope: str, root: str, main_folder: str) -> Target | None:
    if scope == "local":
        return None
    folder = locations.config_folder() if scope == "user" else os.path.join(root, ".codex")
    hook_file, config = (os.path.join(folder, name) for name in ("hooks.json", "config.toml"))
    skill = os.path.join(folder, "skills", SERVER, "SKILL.md")
    return Target(hooks.NAME, hook_file, config, (_SERVERS,), skill)


def _groups(command: str) -> dict[str, Json]:
    return {
        event: hook_table.group(
            command,
            tools.WATCHED if kind == "intent" else None,
            timeout=_SECONDS.get(kind, hook_table.SECONDS),
            **({"additionalContextLimit": _CONTEXT_TOKENS} if kind in _SPEAKING else {}),
        )
        for event, (kind, _) in hooks.EVENTS.items()
    }


def add(edits: Edits, where: Target, programs: Programs) -> None:
    with edits.json(where.settings, "hooks") as settings:
        before = settings.text
        hook_table.add(
            settings, _groups(shells.hook_line(shells.native(), programs.hook, hooks.NAME))
        )
    # Approval is the client's own safeguard, so it is left to the user.
    if settings.text != before or _unapproved(settings):
        edits.advice.append(f"{TITLE} runs no new or changed hook until you allow it: {_APPROVE}.")
    with edits.toml(where.servers, "the MCP server and its permissions") as config:
        allowed = {f"tools.{tool}.approval_mode": "approve" for tool in programs.harmless_tools}
        entry = {"command": programs.server, "args": ["mcp"]}
        config.add(_SERVERS, SERVER, entry, {"env_vars": _PASSED_ON.split()} | allowed)
    edits.add_skills({where.skill: skill_text()})


def remove(edits: Edits, where: Target) -> None:
    with edits.json(where.settings, "hooks") as settings:
        hook_table.remove(settings)
    with edits.toml(where.servers, "the MCP server and its permissions") as config:
        config.remove(_SERVERS, SERVER)
    edits.remove_skills([where.skill])


def installed(where: Target) -> Installed:
    settings, config = JsonFile(where.settings, {}), TomlFile(where.servers, {})
    found = hook_table.installed(settings, _groups(""))
    found.shell = shells.native()
    found.server = config.table(_SERVERS, SERVER)
    features = config.table("features")
    switch = "hooks" if "hooks" in features else "codex_hooks"  # its older name
    if features.get(switch) is False:
        found.obstacles.append((f"features.{switch} is off in {where.servers}", "remove it"))
    elif waiting := _unapproved(settings):
        events = "" if len(waiting) == len(found.hooks) else f" for {', '.join(waiting)}"
        found.obstacles.append((f"not approved{events}", _APPROVE))
    return found


def _unapproved(settings: JsonFile) -> list[str]:
    """Approvals are in the user's file. Only the client can tell one for an older command."""
    config = TomlFile(os.path.join(locations.config_folder(), "config.toml"), {})
    states = config.table("hooks", "state")
    folder, name = os.path.split(settings.path)
    spellings = (settings.path, os.path.join(os.path.realpath(folder), name))

    def is_approved(event: str, group: int, index: int) -> bool:
        place = f"{re.sub('(?<=.)(?=[A-Z])', '_', event).lower()}:{group}:{index}"
        known = (as_object(states.get(f"{path}:{place}")) for path in spellings)
        return any("trusted_hash" in state and state.get("enabled", True) for state in known)

    return [
        event
        for event in hooks.EVENTS
        if not all(is_approved(event, *place) for place in hook_table.ours(settings, event))
    ]
