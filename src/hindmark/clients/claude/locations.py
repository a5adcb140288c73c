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


def transcripts() -> list[str]:
    """Every session's transcript, then every subagent's."""
    sessions: list[str] = []
    subagents: list[str] = []
    for project in _entries(os.path.join(config_folder(), "projects")):
        for entry in _entries(project.path):
            if entry.name.endswith(".jsonl"):
                (subagents if entry.name.startswith("agent-") else sessions).append(entry.path)
            else:
                beside = _entries(os.path.join(entry.path, "subagents"))
                subagents += [file.path for file in beside if file.name.endswith(".jsonl")]
    return sessions + subagents


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return []
