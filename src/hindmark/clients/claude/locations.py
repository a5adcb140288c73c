"""Where Claude Code keeps its files."""

from __future__ import annotations

import os


def _chosen_folder() -> str | None:
    chosen = os.environ.get("CLAUDE_CONFIG_DIR")
    return os.path.abspath(os.path.expanduser(chosen)) if chosen else None


def config_folder() -> str:
    return _chosen_folder() or os.path.expanduser(os.path.join("~", ".claude"))


def state_file() -> str:
    """Holds MCP servers. By default it is beside the folder rather than in it."""
    return os.path.join(_chosen_folder() or os.path.expanduser("~"), ".claude.json")
