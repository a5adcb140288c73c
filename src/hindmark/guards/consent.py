"""An agent may not approve a command or lift a guard in the user's name."""

from __future__ import annotations

import os

from hindmark import config, paths
from hindmark.clients.activity import Tool, Verdict
from hindmark.guards import effects, secrets

_REASON = "This can change Hindmark's guards, which is for the user to decide."


def judge(tool: Tool, folder: str, store: str) -> Verdict | None:
    """Return a request for the user's confirmation if a call would loosen a guard."""
    own = {os.path.realpath(path) for path in (config.clone_file(store), paths.user_settings())}
    changed = (path for effect, path in secrets.effects_of(tool, folder) if effect != "read")
    if not own.isdisjoint(map(os.path.realpath, changed)) or _runs_a_change(tool.text):
        return Verdict("consent", "confirm", _REASON)
    return None


def _runs_a_change(line: str) -> bool:
    for command in effects.commands_of(line):
        names = [word.rpartition("/")[2].removesuffix(".exe") for word in command.words[:4]]
        if "hindmark" in names and command.program not in ("echo", "printf"):
            arguments = command.words[names.index("hindmark") + 1 :]
            if _loosens(arguments) and "--help" not in arguments:
                return True
    return False


def _loosens(arguments: list[str]) -> bool:
    if arguments[:2] in (["config", "set"], ["config", "unset"]):
        keys = [word.lower() for word in arguments]
        return any(key.startswith("guards.") or key in ("enabled", "excluded") for key in keys)
    if arguments[:1] == ["uninstall"]:
        return "--dry-run" not in arguments
    is_approval = arguments[:2] == ["guard", "on"] and "tests" in arguments
    return is_approval or arguments[:2] == ["guard", "off"]
