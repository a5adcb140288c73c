"""The one way to a client's adapter: a package of its name, whose parts are loaded on demand."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Parts that only the default client has: the files that it loads by itself, its plugin, its status line.
from hindmark.clients.claude import instructions as instructions
from hindmark.clients.claude import memory_folder as memory_folder
from hindmark.clients.claude import plugin as plugin
from hindmark.clients.claude import skills as skills
from hindmark.clients.claude import status_line as status_line

if TYPE_CHECKING:
    from hindmark.clients.parts import FullInstall, Hooks, Install, Launch, OneShot, Transcripts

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


def default_install() -> FullInstall:
    part: FullInstall = _load(DEFAULT, "install", NAMES)
    return part


def loads_instructions(client: str | None) -> bool:
    """Return whether a client loads CLAUDE.md and its imports by itself. Unknown counts as yes."""
    return client in (None, DEFAULT)


def _load(client: str, part: str, known: tuple[str, ...]) -> Any:
    if client not in known:
        raise ValueError(f"{client!r} is not one of: {', '.join(known)}")
    return import_module(f"hindmark.clients.{client}.{part}")
