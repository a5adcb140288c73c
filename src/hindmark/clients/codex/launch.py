"""Handing this process over to Codex CLI."""

from __future__ import annotations

import os
from typing import NoReturn

from hindmark.clients import handover
from hindmark.clients.codex import locations

_ID_LENGTH = 36


def resumable() -> dict[str, None]:
    """Return the sessions that the client can resume, which it does from any folder."""
    ids = (path.rpartition(".jsonl")[0][-_ID_LENGTH:] for path in locations.rollouts("sessions"))
    return dict.fromkeys(filter(handover.is_uuid, ids))


def resume(session: str, words: list[str]) -> NoReturn:
    # Without --cd it would offer to go back to the folder where the session began.
    here = [] if any(w.startswith(("--cd", "-C")) for w in words) else ["--cd", os.getcwd()]
    command, rest = (words[:1], words[1:]) if words[:1] == ["exec"] else ([], words)
    handover.to("Codex CLI", "codex", [*command, *here, "resume", session, *rest])
