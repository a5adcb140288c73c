"""Telling a person's words from the text that Gemini CLI sends in their name."""

from __future__ import annotations

from hindmark.text import without_element

SHELL_ESCAPE = "I ran the following shell command:"
_MACHINE_OPENINGS = (
    *("<session_context>", "<state_snapshot>", "System: ", SHELL_ESCAPE),
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "Hindmark's state guard:",  # a hook's reason to go on comes back as a prompt
)
_FILES = "--- Content from referenced files ---"


def human_part(text: str) -> str:
    """Less what hooks added, and the contents of the files that it names with `@`."""
    text = without_element(text, "hook_context").partition(_FILES)[0].strip()
    return "" if text.startswith(_MACHINE_OPENINGS) or text == "Please continue." else text
