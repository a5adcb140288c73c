"""Where Claude Code keeps its files."""

from __future__ import annotations

import os


def _chosen_folder() -> str | None:
    chosen = os.environ.get("CLAUDE_CONFIG_DIR")
    return os.path.abspath(os.path.expanduser(chosen)) if chosen else None


def config_folder() -> str:
    return _chosen_folder() or os.path.expanduser(os.path.join("~", ".claude"))


def state_file() -> str:
    """Return the file that holds MCP servers. An old installation's takes the usual one's place."""
    older = os.path.join(config_folder(), ".config.json")
    if os.path.isfile(older) and os.path.getsize(older):
        return older
    return os.path.join(_chosen_folder() or os.path.expanduser("~"), ".claude.json")
