"""Removing secrets from text. Everything that is stored passes through here first."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from hindmark import text as texts
from hindmark.redaction import secret_shapes, secret_values

MARK = "[redacted]"

# How far past a cut to look, so that a secret which straddles it is still seen whole.
_MARGIN = 8_000
# Redaction can shorten a text enough to bring the cut, and half a secret, back into view.
_EXPOSED = 1_000
_SHORTEST_TOKEN = 12

_PRIVATE_TAG = re.compile(r"(?i)<(/?)private\s*>")
_KEY_EDGE = re.compile(r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}")
_KEY_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=\r\n\\"
_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]")


def redact(text: str) -> str:
    if len(text) < _SHORTEST_TOKEN and text.isalnum():  # as most fields of a step are
        return text
    text = without_colour(texts.storable(text))
    lowered = text.lower()
    if "private" in lowered:
        text = _without_blocks(text)
    for pattern, triggers in secret_shapes.SHAPES.values():
        for trigger in triggers:
            if trigger in lowered:
                text = pattern.sub(_mask, text)
                break
    if (" " in text or "=" in text or ":" in text or ">" in text) and any(
        trigger in lowered for trigger in secret_values.TRIGGERS
    ):
        text = _replace(text, secret_values.spans(text))
    return text


def head(text: str, limit: int) -> str:
    """The redacted start of a text of any size."""
    seen = redact(text[: limit + _MARGIN])
    if len(text) > limit + _MARGIN:
        seen = seen[:-_EXPOSED] + "…"
    return texts.clip(seen, limit)


def tail(text: str, limit: int) -> str:
    """The redacted end of a text of any size."""
    text = _without_blocks(text)
    seen = redact(text[-limit - _MARGIN :]).strip()
    if len(text) > limit + _MARGIN:
        seen = "…" + seen[_EXPOSED:]
    return seen if len(seen) <= limit else "…" + seen[1 - limit :]


def ends(text: str, limit: int) -> str:
    """The redacted text, less its middle if it is too long."""
    if len(text) <= limit:
        return redact(text)
    return head(text, limit * 2 // 3) + "\n" + tail(text, limit // 3 - 1)


def without_colour(text: str) -> str:
    return _ESCAPE_SEQUENCE.sub("", text) if "\x1b" in text else text


def _without_blocks(text: str) -> str:
    """Private tags and key blocks can be of any length, so no margin would do for them."""
    if "<private" in text.lower():
        text = _replace(text, _private_spans(text))
    return _replace(text, _key_spans(text)) if "PRIVATE KEY" in text else text


def _mask(match: re.Match[str]) -> str:
    if not match.lastindex:
        return MARK
    start, end = (edge - match.start() for edge in match.span(1))
    return match[0][:start] + MARK + match[0][end:]


def _replace(text: str, spans: Iterable[tuple[int, int]]) -> str:
    kept, position = [], 0
    for start, end in spans:
        kept += [text[position:start], MARK]
        position = end
    return "".join(kept) + text[position:]


def _private_spans(text: str) -> Iterator[tuple[int, int]]:
    """Tags nest, and one that is never closed hides the rest."""
    depth = start = 0
    for tag in _PRIVATE_TAG.finditer(text):
        if not tag[1]:
            start = start if depth else tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, tag.end()
    if depth:
        yield start, len(text)


def _key_spans(text: str) -> Iterator[tuple[int, int]]:
    """Output is often cut, so either end of a key block may be missing."""
    start, floor = None, 0
    for edge in _KEY_EDGE.finditer(text):
        if edge[1] == "BEGIN":
            start = edge.start() if start is None else start
            continue
        if start is None:
            start = floor + _key_body_start(text[floor : edge.start()])
        yield start, edge.end()
        start, floor = None, edge.end()
    if start is not None:
        yield start, len(text)


def _key_body_start(text: str) -> int:
    """Where the lines of a key that end the text begin. In YAML they are indented."""
    start = len(text)
    for line in reversed(text.split("\n")):
        if line.lstrip(" \t").rstrip(_KEY_CHARACTERS):
            return start - len(line) + len(line.rstrip(_KEY_CHARACTERS))
        start -= len(line) + 1
    return 0
