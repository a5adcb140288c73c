"""Taking off the wrappers that clients put around a person's words, or send in their name.

This also serves for prompts that an earlier version stored, so it asks for no client's name.
"""

from __future__ import annotations

import re

# Elements that only a client writes. One of these at the start settles it, whatever follows.
_NOTICES = """task-notification local-command- bash- user-prompt-submit-hook tick hook_context wake
    relay system-note fork-boilerplate environment_context user_instructions hook_prompt
    subagent_notification turn_aborted user_shell_command user_action heartbeat session_context
    state_snapshot""".split()
# Those that hold another agent's words may come after a line that introduces them.
_MESSAGES = "cross-session-message agent-message teammate-message channel".split()
_OPENING = re.compile(
    r"(?:\[[^\]\n]{1,80}\][ \t]*)?<(?:"
    + "|".join(name if name[-1] == "-" else rf"{name}[\s>]" for name in _NOTICES + _MESSAGES)
    + ")"
)
_INTRODUCED = re.compile(rf"[^\n]{{1,120}}:\n+<(?:{'|'.join(_MESSAGES)}) ")
# Clients give their elements names of several words, which HTML's own never have.
_ELEMENT = re.compile(r"<([a-z]+(?:[-_][a-z]+)+)(?:\s[^<>]{0,2000})?>")
_PASTED = re.compile(r'<(pasted_content(?: id="\w{1,40}")?>)\n?(.*?)\n?(?:</\1|\Z)', re.DOTALL)
_REQUEST = re.compile(r"(?m)^## My request(?: for Codex)?:")
_EDITOR_HEADINGS = ("# Context from my IDE setup:", "# Files mentioned by the user:")
_FENCE = "```pasted"
_FENCED = re.compile(rf"{_FENCE}\n(.*?)(?:\n```|\Z)", re.DOTALL)


def typed_part(text: str, is_vouched_for: bool = False) -> str:
    """Return what a person wrote, which may be nothing. What they pasted becomes a fenced block.

    With `is_vouched_for`, the client has said that a person sent it.
    """
    text = text.strip()
    if text.startswith("# ") and (text.startswith(_EDITOR_HEADINGS) or _REQUEST.search(text)):
        text = "".join(_REQUEST.split(text)[1:][-1:]).strip()
    if "<" not in text:
        return text
    text = _PASTED.sub(_fenced, text).strip()
    if _OPENING.match(text):
        return ""
    return "" if not is_vouched_for and (_INTRODUCED.match(text) or _is_markup(text)) else text


def stored_part(prompt: str) -> str:
    """Return the person's part of a stored prompt. Only what is surely a client's is taken off."""
    return "" if _INTRODUCED.match(prompt) else typed_part(prompt, is_vouched_for=True)


def without_pastes(prompt: str, instead: str = "") -> str:
    return _FENCED.sub(instead, prompt)


def first_paste(prompt: str) -> str:
    return "".join(_FENCED.findall(prompt)[:1])


def _fenced(pasted: re.Match[str]) -> str:
    # Its lines stay as they are, since redaction goes by how they begin.
    body = pasted[2].replace("```", "'''").replace("~~~", "---")
    return f"\n{_FENCE}\n{body}\n```\n"


def _is_markup(text: str) -> bool:
    """Return whether a text is nothing but elements of the kind that clients write."""
    position = 0
    while element := _ELEMENT.match(text, position):
        closing = f"</{element[1]}>"
        position = text.find(closing, element.end())
        if position < 0:
            return False
        position += len(closing)
        while text[position : position + 1].isspace():
            position += 1
    return position == len(text)
