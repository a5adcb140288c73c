"""Removing secrets from text. Everything that is stored passes through here first."""

from __future__ import annotations

import re
from collections.abc import Iterable

from hindmark import text as texts
from hindmark.redaction import blocks, columns, secret_shapes, secret_values
from hindmark.redaction.blocks import Span

MARK = "[redacted]"

# How far past a cut to look, so that a secret which straddles it is still seen whole.
_MARGIN = 8_000
# Redaction can shorten a text enough to bring the cut, and half a secret, back into view.
_EXPOSED = 1_000
_SHORTEST_TOKEN = 12
_MAX_PASSES = 4

_ESCAPE_SEQUENCE = r"\x1b\[[0-9;?]{0,30}[A-Za-z]"


def redact(text: str) -> str:
    """Return the text with `MARK` for each secret. Redacting that again changes nothing."""
    if len(text) < _SHORTEST_TOKEN and text.isalnum():  # as most fields of a step are
        return text
    text = _without_blocks(without_colour(texts.storable(text)))
    # Removing one secret can bring another within reach of its name.
    for _ in range(_MAX_PASSES):
        spans = [*secret_shapes.spans(text), *secret_values.spans(text), *columns.spans(text)]
        if not spans:
            break
        text = _replace(text, spans)
    return text


def describe_cuts(*given: str | None) -> list[str]:
    """Return a clause for each text that an unclosed private tag cuts short: what goes, and why."""
    parts = (blocks.unclosed_part(text or "").partition(">") for text in given)
    return [
        f"`{texts.one_line(tag)}>` and the {texts.count(len(rest.strip()), 'character')} after it"
        " were cut, because a private tag that is never closed hides the rest of the text;"
        " close the tag, or write it without its angle brackets"
        for tag, _, rest in parts
        if tag
    ]


def head(text: str, limit: int) -> str:
    """Return the redacted start of a text of any size."""
    seen = redact(text[: limit + _MARGIN])
    if len(text) > limit + _MARGIN:
        seen = seen[:-_EXPOSED] + "…"
    return texts.clip(seen, limit)


def tail(text: str, limit: int) -> str:
    """Return the redacted end of a text of any size."""
    text = _without_blocks(text)
    seen = redact(text[-limit - _MARGIN :]).strip()
    if len(text) > limit + _MARGIN:
        seen = "…" + seen[_EXPOSED:]
    return seen if len(seen) <= limit else "…" + seen[1 - limit :]


def ends(text: str, limit: int) -> str:
    """Return the redacted text, less its middle if it is too long."""
    if len(text) <= limit:
        return redact(text)
    return head(text, limit * 2 // 3) + "\n" + tail(text, limit // 3 - 1)


def without_colour(text: str) -> str:
    """Return the text without a terminal's escape sequences."""
    return re.sub(_ESCAPE_SEQUENCE, "", text) if "\x1b" in text else text


def _without_blocks(text: str) -> str:
    """Return the text without private parts and keys, which are too long for any margin."""
    if "<private" in text.lower():
        text = _replace(text, blocks.private_spans(text))
    return _replace(text, blocks.key_spans(text)) if "PRIVATE KEY" in text else text


def _replace(text: str, spans: Iterable[Span]) -> str:
    """Return the text with a mark for each span, and one for spans that overlap."""
    kept, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            kept += [text[position:start], MARK]
        position = max(position, end)
    return "".join(kept) + text[position:]
