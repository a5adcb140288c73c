"""What Claude Code sends to its status line's command."""

from __future__ import annotations

from hindmark import jsontext
from hindmark.jsontext import as_object, as_text


def parse(sent: str) -> tuple[str, str, str]:
    """Return the session, the folder where it was launched and the one where it is.

    Each may be empty.
    """
    try:
        payload = as_object(jsontext.loads(sent))
    except ValueError:
        payload = {}
    folders = as_object(payload.get("workspace"))
    folder = as_text(folders.get("current_dir")) or as_text(payload.get("cwd"))
    return as_text(payload.get("session_id")), as_text(folders.get("project_dir")) or folder, folder
