"""An MCP client that has no adapter."""

from __future__ import annotations

import os

from hindmark.clients.payloads import SERVER
from hindmark.jsontext import Json

NAME = "other"
FOLDER = "HINDMARK_FOLDER"  # names the project, for a client that starts its servers elsewhere


def entry(executable: str) -> Json:
    return {"type": "stdio", "command": executable, "args": ["mcp"]}


def settings(executable: str) -> Json:
    return {"mcpServers": {SERVER: entry(executable)}}


def server_folder() -> str | None:
    """Return the folder that the server's entry names, unless that is an unfilled placeholder."""
    named = os.environ.get(FOLDER, "")
    return os.path.abspath(os.path.expanduser(named)) if named and "${" not in named else None
