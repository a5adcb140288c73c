"""The plugin beside `setup`. Claude Code would run both, so each part of the plugin gives way."""

from __future__ import annotations

import json
import os
import shlex
import shutil

from hindmark import files
from hindmark.clients import shells
from hindmark.clients.claude import locations, skills
from hindmark.git import repository
from hindmark.jsontext import Json, as_list, as_object, as_text

_NAME = "hindmark"


def setup_has_hook(event: str) -> bool:
    """Return whether the settings that this session has loaded run Hindmark's hook for the event."""
    launched, main = _folders()
    loaded = (
        os.path.join(locations.config_folder(), "settings.json"),
        os.path.join(launched, ".claude", "settings.json"),
        os.path.join(launched, ".claude", "settings.local.json"),
        os.path.join(main, ".claude", "settings.local.json"),  # from subfolders and worktrees too
    )
    programs = (
        shells.hook_in(as_text(as_object(hook).get("command")))
        for path in dict.fromkeys(loaded)
        for group in as_list(as_object(_read(path).get("hooks")).get(event))
        for hook in as_list(as_object(group).get("hooks"))
    )
    return any(map(_runs, filter(None, programs)))


def setup_has_server() -> bool:
    folder, main = _folders()
    state = _read(locations.state_file())
    places = [state, as_object(as_object(state.get("projects")).get(main))]
    while folder != os.path.dirname(folder):  # the client looks in every folder above
        places.append(_read(os.path.join(folder, ".mcp.json")))
        folder = os.path.dirname(folder)
    entries = (as_object(as_object(place.get("mcpServers")).get(_NAME)) for place in places)
    return any(_runs(as_text(entry.get("command"))) for entry in entries if entry)


def installed(root: str, main_folder: str) -> tuple[dict[str, str], Json]:
    """Return the enabled plugin's command for each event, and its server, as the client would run them."""
    found = (path for path, name in skills.folders(root, main_folder, root) if name == _NAME)
    folder = os.path.dirname(next(found, ""))
    if not folder:
        return {}, {}
    events = as_object(_read(os.path.join(folder, "hooks", "hooks.json")).get("hooks"))
    hook, serve = (os.path.join(folder, "scripts", name) for name in ("hook", "serve"))
    return dict.fromkeys(events, shlex.join(["sh", hook])), {"command": "sh", "args": [serve]}


def bank_instructions() -> str:
    """Stands in for the plugin's skills, which cannot give way and so are kept from the model."""
    here = os.path.dirname(__file__)
    return (
        f'When the user says "initialise memory bank", follow {os.path.join(here, "bank-init.md")},'
        f' and for "update memory bank", {os.path.join(here, "bank-update.md")}.'
    )


def _folders() -> tuple[str, str]:
    """Return where the client was launched, and that project's main worktree."""
    launched = os.path.realpath(os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd())
    found = repository.discover(launched)
    return launched, found.main_folder if found else launched


def _runs(program: str) -> bool:
    """Return whether a program exists. An installation that was removed may be left in the settings."""
    needs_shell = "$" in program or program.startswith("~")  # which alone could say
    return needs_shell or bool(shutil.which(program))


def _read(path: str) -> Json:
    """Return a settings file's object, or an empty one if it is broken, as the client does."""
    try:
        return as_object(json.loads(files.read(path) or b"{}"))
    except (OSError, ValueError, RecursionError):
        return {}
