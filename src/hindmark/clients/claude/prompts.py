"""Telling a person's words from the text that Claude Code sends in their name."""

from __future__ import annotations

from hindmark.clients import wrappers
from hindmark.text import without_element

INTERRUPTED = "[Request interrupted by user"

_MACHINE_OPENINGS = (
    "<command-name>",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "Base directory for this skill:",
    "Unknown slash command",
    "Unknown skill:",
    INTERRUPTED,
)
_ASIDES = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics")


def human_part(text: str, is_vouched_for: bool = False) -> str:
    """Return what the person typed, spelled as the prompt hook spells it. Empty if nothing."""
    if "<" in text:
        for name in _ASIDES:
            text = without_element(text, name)
    text = text.strip()
    # A skill's record opens with its message; a built-in command's opens with its name.
    if text.startswith("<command-message>"):
        return _command_line(text)
    is_machine = text.startswith(_MACHINE_OPENINGS) or text == "Warmup"
    return "" if is_machine else wrappers.typed_part(text, is_vouched_for)


def worded_command(text: str) -> str:
    """Return a built-in command that was given words, as `/goal` is, rather than a setting."""
    words = inside(text, "command-args") if text.startswith("<command-name>") else ""
    return _command_line(text) if " " in words or not words.isascii() else ""


def _command_line(text: str) -> str:
    return wrappers.typed_part(f"{inside(text, 'command-name')} {inside(text, 'command-args')}")


def inside(text: str, element: str) -> str:
    return text.partition(f"<{element}>")[2].partition(f"</{element}>")[0].strip()


def summary_of(text: str) -> str:
    """Return a compaction's summary, the same whether the hook or the transcript reports it."""
    if "<summary>" in text:
        return inside(text, "summary")
    body = text.partition("\nSummary:\n")[2] or text
    for ending in ("\n\nIf you need specific details", "\nPlease continue the conversation"):
        body = body.partition(ending)[0]
    return body.strip()
