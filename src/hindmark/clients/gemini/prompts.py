"""Telling a person's words from the text that Gemini CLI sends in their name."""

from __future__ import annotations

from hindmark.clients import wrappers
from hindmark.jsontext import Json, as_list, as_object, as_text
from hindmark.text import without_element

SHELL_ESCAPE = "I ran the following shell command:"
_MACHINE_OPENINGS = (
    "System: ",
    SHELL_ESCAPE,
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "Hindmark's state guard:",  # a hook's reason to go on comes back as a prompt
)
_FILES = "--- Content from referenced files ---"


def said_in(record: Json) -> str:
    """Return the text of a message in the user's name, unless it carries tools' results."""
    parts = [as_object(part) for part in as_list(record.get("content"))]
    if record.get("type") != "user" or any("functionResponse" in part for part in parts):
        return ""
    return (
        as_text(record.get("content")) or "".join(as_text(p.get("text")) for p in parts)
    ).strip()


def summary_of(said: str) -> str:
    """Empty unless it is a compression's. The model's notes to itself may come first."""
    body, closing, after = said.rpartition("<state_snapshot>")[2].partition("</state_snapshot>")
    return body.strip() if closing and not after.strip("`\n ") else ""


def human_part(text: str) -> str:
    """Return a prompt less what hooks added, and the contents of the files that it names with `@`."""
    text = without_element(text, "hook_context").partition(_FILES)[0].strip()
    is_machine = text.startswith(_MACHINE_OPENINGS) or text == "Please continue."
    return "" if is_machine else wrappers.typed_part(text)
