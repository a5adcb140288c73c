"""Handing this process over to Gemini CLI."""

from __future__ import annotations

import contextlib
import os
from typing import NoReturn

from hindmark.clients import handover
from hindmark.clients.gemini import locations, transcripts


def resumable() -> dict[str, str]:
    """Return each session with its launch folder, which is the only one that it can be resumed from."""
    found = {}
    for path in (path for folder in locations.chat_folders() for path in locations.chats(folder)):
        with contextlib.suppress(OSError):
            opening = transcripts.opening(path) if os.path.isfile(path) else None
            if opening and handover.is_uuid(opening.session) and os.path.isdir(opening.folder):
                found[opening.session] = opening.folder
    return found


def resume(session: str, words: list[str]) -> NoReturn:
    os.chdir(resumable().get(session, os.curdir))
    handover.to("Gemini CLI", "gemini", ["--resume", session, *words])
