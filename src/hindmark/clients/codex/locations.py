"""Where Codex CLI keeps its files."""

from __future__ import annotations

import os

VARIABLE = "CODEX_HOME"


def config_folder() -> str:
    chosen = os.environ.get(VARIABLE) or os.path.join("~", ".codex")
    return os.path.abspath(os.path.expanduser(chosen))


def rollouts(shelf: str) -> list[str]:
    """Return the transcripts in `sessions` or `archived_sessions`.

    Their names sort them oldest first.
    """
    found = [
        os.path.join(folder, name)
        for folder, _, names in os.walk(os.path.join(config_folder(), shelf))
        for name in names
        if name.startswith("rollout-") and name.endswith((".jsonl", ".jsonl.zst", ".json"))
    ]
    return sorted(found, key=os.path.basename)
