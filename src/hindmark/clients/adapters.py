"""The one way to a client's adapter: a package of its name, whose parts are loaded on demand."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

# The files of instructions and the memory folder that the default client loads by itself.
from hindmark.clients.claude import instructions as instructions
from hindmark.clients.claude import memory_folder as memory_folder

if TYPE_CHECKING:
    from hindmark.clients.parts import Hooks, Install, Launch, OneShot, Transcripts

DEFAULT = "claude"
HOOKED = (DEFAULT, "codex", "gemini")
# The others get the MCP server alone, so `install` is their only part.
NAMES = (*HOOKED, "cursor")


def hooks(client: str) -> Hooks:
    part: Hooks = _load(client, "hooks", HOOKED)
    return part


def transcripts(client: str) -> Transcripts:
    part: Transcripts = _load(client, "transcripts", HOOKED)
    return part


def launch(client: str) -> Launch:
    part: Launch = _load(client, "launch", HOOKED)
    return part


def one_shot(client: str) -> OneShot:
    part: OneShot = _load(client, "one_shot", HOOKED)
    return part


def install(client: str) -> Install:
    part: Install = _load(client, "install", NAMES)
    return part


def plugin_gives_way(event: str) -> bool:
    """Return whether set-up has a hook for this event, so that the plugin's must do nothing."""
    return bool(_load(DEFAULT, "plugin", HOOKED).setup_has_hook(event))


def loads_claude_files(client: str | None) -> bool:
    """Whether a session has CLAUDE.md and its imports without being told. Unknown counts as yes."""
    return client in (None, DEFAULT)


def _load(client: str, part: str, known: tuple[str, ...]) -> Any:
    if client not in known:
        raise ValueError(f"{client!r} is not one of: {', '.join(known)}")
    return import_module(f"hindmark.clients.{client}.{part}")
