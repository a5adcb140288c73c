"""The folder in which Claude Code keeps its own memory of a project, a fact to a file."""

from __future__ import annotations

import os
import re

from hindmark.clients.claude import locations, skills
from hindmark.jsontext import as_text

LOADED = "MEMORY.md"  # the only one that the client reads by itself
WRITER = "originSessionId"
_LONGEST_NAME = 200


def of(root: str, main_folder: str) -> str:
    """Return the memory folder of all of a project's worktrees. Committed settings cannot move it."""
    for settings in reversed(skills.settings_in(root, ("settings.local.json",))):
        chosen = os.path.expanduser(as_text(settings.get("autoMemoryDirectory")))
        if os.path.isabs(chosen):
            return chosen
    return os.path.join(locations.config_folder(), "projects", _encoded(main_folder), "memory")


def _encoded(folder: str) -> str:
    """Return a path as the client names its folder: in UTF-16 units, with Java's hash after a long one."""
    data = folder.encode("utf-16-be", "surrogatepass")
    units = [int.from_bytes(data[i : i + 2]) for i in range(0, len(data), 2)]
    name = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _LONGEST_NAME:
        return name
    hashed, digits = 0, ""
    for unit in units:
        hashed = (hashed * 31 + unit) % 2**32
    hashed = min(hashed, 2**32 - hashed)
    while hashed:
        hashed, digit = divmod(hashed, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:_LONGEST_NAME]}-{digits or 0}"
