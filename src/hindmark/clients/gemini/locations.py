"""Where Gemini CLI keeps its files."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Collection

from hindmark import files
from hindmark.clients.reading import entries


def config_folder() -> str:
    home = os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")
    return os.path.join(os.path.abspath(home), ".gemini")


def chat_folders() -> list[str]:
    """Return the folders of transcripts: one for each folder that the client was launched in."""
    projects = entries(os.path.join(config_folder(), "tmp"))
    return [os.path.join(project.path, "chats") for project in projects]


def chats(folder: str) -> list[str]:
    """Older versions wrote `.json`. The client copies one to `.jsonl` when it is resumed."""
    found = [entry.path for entry in entries(folder)]
    lined = {path for path in found if path.endswith(".jsonl")}
    return [p for p in found if p in lined or (p.endswith(".json") and p + "l" not in lined)]


def launch_folder(chat_folder: str, candidates: Collection[str] = ()) -> str:
    """Return the launch folder of a folder of chats: from its marker, or in older versions by its hash."""
    project = os.path.dirname(chat_folder)
    try:
        marker = files.read(os.path.join(project, ".project_root"))
    except OSError:
        return ""
    if marker:
        return marker.decode(errors="replace").strip().replace("\0", "")
    name = os.path.basename(project)
    return next((c for c in candidates if hashlib.sha256(os.fsencode(c)).hexdigest() == name), "")
