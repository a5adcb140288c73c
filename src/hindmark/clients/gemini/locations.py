"""Where Gemini CLI keeps its files."""

from __future__ import annotations

import os

from hindmark import files
from hindmark.clients.reading import entries


def config_folder() -> str:
    home = os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")
    return os.path.join(os.path.abspath(home), ".gemini")


def chat_folders() -> list[str]:
    """One for each folder that the client was launched in."""
    projects = entries(os.path.join(config_folder(), "tmp"))
    return [os.path.join(project.path, "chats") for project in projects]


def chats(folder: str) -> list[str]:
    return [entry.path for entry in entries(folder) if entry.name.endswith(".jsonl")]


def launch_folder(chat_folder: str) -> str:
    """A transcript holds only a hash of it."""
    try:
        marker = files.read(os.path.join(os.path.dirname(chat_folder), ".project_root"))
    except OSError:
        return ""
    return (marker or b"").decode(errors="replace").strip().replace("\0", "")
