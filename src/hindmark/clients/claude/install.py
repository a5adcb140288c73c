"""What set-up adds to Claude Code: hooks, the MCP server, its permissions and the skills."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence

from hindmark import paths
from hindmark.clients import any_client, hook_table, shells
from hindmark.clients.claude import bank_skills, hooks, locations, plugin, policy
from hindmark.clients.claude.tools import WATCHED, WATCHED_EARLIER
from hindmark.clients.edits import Edits, Installed, Programs, Target, skill_text
from hindmark.clients.json_file import JsonFile
from hindmark.clients.payloads import SERVER
from hindmark.jsontext import Json, as_list, as_object, as_text

TITLE = "Claude Code"

# Some versions ignore `autoCompactEnabled` in a settings file.
_NO_COMPACTION = ("env", "DISABLE_AUTO_COMPACT")
_SETTINGS, _COMPACTION = "hooks and tool permissions", "the switch that turns auto-compaction off"
# The tests guard runs after a batch, or after each call where it was turned on without `guard on`.
_TESTING = (hooks.BATCH, hooks.AFTER_CALL, "PostToolUseFailure")
_SHARED_SERVERS, _REFUSED = ".mcp.json", "disabledMcpjsonServers"


def is_present() -> bool:
    known = (locations.config_folder(), locations.state_file())
    is_named = bool(os.environ.get("CLAUDE_CONFIG_DIR"))
    return is_named or any(map(os.path.exists, known)) or bool(shutil.which("claude"))


def target(scope: str, root: str, main_folder: str) -> Target:
    # The client reads the main worktree's local settings in all the others too.
    if scope == "local" and os.path.isdir(os.path.join(main_folder, ".git")):
        root = main_folder
    folder = locations.config_folder() if scope == "user" else os.path.join(root, ".claude")
    settings = os.path.join(folder, "settings.local.json" if scope == "local" else "settings.json")
    # There are no local skills, and one in the project would be committed.
    skills = folder if scope == "project" else locations.config_folder()
    skill = os.path.join(skills, "skills", SERVER, "SKILL.md")
    if scope == "project":
        return Target(
            hooks.NAME, settings, os.path.join(root, _SHARED_SERVERS), ("mcpServers",), skill
        )
    key = ("mcpServers",) if scope == "user" else ("projects", main_folder, "mcpServers")
    return Target(hooks.NAME, settings, locations.state_file(), key, skill)


def add(edits: Edits, where: Target, programs: Programs) -> None:
    with edits.json(where.settings, _SETTINGS) as settings:
        add_to_settings(settings, programs.hook, programs.harmless_tools)
        _subscribe_to_batches(settings, where, programs.runs_tests)
    with edits.json(where.servers, "the MCP server") as servers:
        entry = any_client.entry(programs.server) | {"alwaysLoad": True}
        is_new = not servers.get(*where.servers_key, SERVER)
        servers.merge((*where.servers_key, SERVER), entry)
    if is_new and _is_shared(where):  # its question's default answer is no
        edits.advice.append(
            f"Start {TITLE} in the project's top folder, and when it asks, trust the folder and"
            f" use the {SERVER} server."
        )
    edits.add_skills({where.skill: skill_text()} | bank_skills.beside(where.skill))
    if programs.no_compact:
        with edits.json(where.settings, _COMPACTION) as settings:
            _stop_compaction(settings)


def remove(edits: Edits, where: Target) -> None:
    with edits.json(where.settings, _COMPACTION) as settings:
        _restore_compaction(settings)
    with edits.json(where.settings, _SETTINGS) as settings:
        remove_from_settings(settings)
    with edits.json(where.servers, "the MCP server") as servers:
        servers.remove((*where.servers_key, SERVER))
    edits.remove_skills([where.skill, *bank_skills.beside(where.skill)])


def installed(where: Target) -> Installed:
    settings = JsonFile(where.settings, {})
    found = hook_table.installed(settings, groups(""), WATCHED_EARLIER)
    found.shell = shell()
    if where.settings == _user_settings():
        found.obstacles += policy.obstacles()
    found.server = as_object(JsonFile(where.servers, {}).get(*where.servers_key, SERVER))
    if settings.get("disableAllHooks") is True:
        found.obstacles.append((f"disableAllHooks is set in {where.settings}", "remove it"))
    if found.server and _is_shared(where):
        local = os.path.join(os.path.dirname(where.settings), "settings.local.json")
        for path in (_user_settings(), where.settings, local):
            if SERVER in as_list(JsonFile(path, {}).get(_REFUSED)):
                found.server_refusal = (f"{_REFUSED} lists {SERVER} in {path}", "take it out")
    return found


def _is_shared(where: Target) -> bool:
    return os.path.basename(where.servers) == _SHARED_SERVERS


def _user_settings() -> str:
    return os.path.join(locations.config_folder(), "settings.json")


def leftovers(root: str, main_folder: str) -> list[str]:
    """Return what the user connected by hand, which goes on running Hindmark after an uninstall."""
    left = []
    if plugin.installed(root, main_folder)[1]:
        left.append(f"The plugin still runs: `claude plugin uninstall {SERVER}@{SERVER}` ends it.")
    status_line = as_object(JsonFile(_user_settings(), {}).get("statusLine"))
    if f"{SERVER} status" in as_text(status_line.get("command")):
        left.append(f"Your statusLine in {paths.abbreviate(_user_settings())} still runs Hindmark.")
    return left


def shell() -> shells.Shell:
    """Return the shell that runs hooks: on Windows that is Git Bash, if it is there."""
    return "sh" if shells.sh() else "powershell"


def hook_command(executable: str) -> str:
    return shells.hook_line(shell(), executable, hooks.NAME)


def groups(command: str) -> dict[str, Json]:
    """Return the settings' entry for each event."""
    return {
        event: hook_table.group(
            command,
            WATCHED if kind == "intent" else None,
            timeout=hook_table.SECONDS_WITH_TESTS if event in _TESTING else hook_table.SECONDS,
        )
        for event, (kind, _) in hooks.EVENTS.items()
    }


def follow_tests_guard(edits: Edits, where: Target, is_on: bool) -> None:
    """Add or remove the batch hook, in settings that have Hindmark's other hooks."""
    with edits.json(where.settings, _SETTINGS) as settings:
        _subscribe_to_batches(settings, where, is_on)


def _subscribe_to_batches(settings: JsonFile, where: Target, is_wanted: bool) -> None:
    """Add or remove the batch hook. A shared file keeps it, since a teammate may need it."""
    command = hook_table.installed(settings, groups("")).hooks.get(hooks.AFTER_CALL)
    if command and (is_wanted or (_is_shared(where) and hook_table.ours(settings, hooks.BATCH))):
        hook_table.add(settings, {hooks.BATCH: groups(command)[hooks.BATCH]})
    elif command:
        hook_table.remove_event(settings, hooks.BATCH)


def add_to_settings(settings: JsonFile, executable: str, allowed: Sequence[str]) -> None:
    if not any(hook_table.ours(settings, event) for event in hooks.EVENTS):
        settings.receipt.setdefault("rules", [])  # any that are here already are the user's
    wanted = groups(hook_command(executable))
    del wanted[hooks.BATCH]
    hook_table.add(settings, wanted)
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
    hook_table.remove(settings)


def _stop_compaction(settings: JsonFile) -> None:
    before = settings.get(*_NO_COMPACTION)
    if str(before).lower() not in ("1", "true"):  # otherwise it is the user's own, and stays
        settings.put(_NO_COMPACTION, "1")
        settings.receipt["compaction"] = before


def _restore_compaction(settings: JsonFile) -> None:
    if "compaction" not in settings.receipt:
        return
    before = settings.receipt.pop("compaction")
    if settings.get(*_NO_COMPACTION) != "1":  # the user has changed it since
        return
    if before is None:
        settings.remove(_NO_COMPACTION)
    else:
        settings.replace(_NO_COMPACTION, before)
