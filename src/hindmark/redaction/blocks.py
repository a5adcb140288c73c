"""Secrets of any length: what is in `<private>` tags, and private keys."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

Span = tuple[int, int]

_PRIVATE_TAG = r"(?i)<(/?)private\s*>"
_KEY_EDGE = r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_KEY_LINE = r"[A-Za-z0-9+/=]{16,}"
_LAST_KEY_LINE = r"(?:\s|\\+[nr]){1,40}(?![A-Z]?[a-z]+\b)[A-Za-z0-9+/=]+(?![ \t]+\w|[\w+/=])"
_HEADER_OR_ESCAPE = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*|\\+[nrt]"
_FULL_LINE = 40
_LONGEST_LINE_PREFIX = 100


def private_spans(text: str) -> Iterator[Span]:
    """Yield each private part with its tags. Tags nest, and an unclosed one hides the rest."""
    depth = start = 0
    for tag in re.finditer(_PRIVATE_TAG, text):
        if not tag[1]:
            start = start if depth else tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, tag.end()
    if depth:
        yield start, len(text)


def unclosed_part(text: str) -> str:
    """Return the text from a private tag that is never closed, or nothing if there is none."""
    # Only an unclosed part reaches into what is added.
    starts = (start for start, end in private_spans(f"{text} ") if end > len(text))
    return text[next(starts, len(text)) :]


def key_spans(text: str) -> Iterator[Span]:
    """Yield each private key with its BEGIN and END lines, either of which may have been cut off.

    Such a line with no key beside it is a mention, and stays.
    """
    for before, after in pairwise([None, *re.finditer(_KEY_EDGE, text), None]):
        opening = before if before and before[1] == "BEGIN" else None
        closing = after if after and after[1] == "END" else None
        start, end = before.end() if before else 0, after.start() if after else len(text)
        between = text[start:end]
        if opening and closing and _is_all_key(between):
            yield opening.start(), closing.end()
            continue
        if opening and (length := _key_length(between)):
            yield opening.start(), start + length
        if closing and (length := _key_length_at_end(between)):
            yield end - length, closing.end()


def _key_lines(text: str) -> list[Span]:
    """Return the runs of base64 in a text."""
    runs = re.finditer(_KEY_LINE, text)
    return [run.span() for run in runs if not run[0].islower()]


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, re.sub(_HEADER_OR_ESCAPE, "", text)))


def _is_all_key(text: str) -> bool:
    """Return whether the text between a BEGIN and an END line is a key, and not prose."""
    if text[:1] != " " and _has_words(text) and not re.search(r"\w[ \t]+\w", text):
        return True
    return sum(end - start for start, end in _key_lines(text)) * 2 > len("".join(text.split()))


def _joined_length(text: str, lines: list[Span]) -> int:
    """Return where the given lines stop following each other from the start of the text."""
    position = 0
    for start, end in lines:
        # A log or a search puts words of its own before each line.
        is_prefixed = end - start >= _FULL_LINE and start - position <= _LONGEST_LINE_PREFIX
        if not is_prefixed and _has_words(text[position:start]):
            break
        position = end
    return position


def _key_length(text: str) -> int:
    """Return how many characters at the start of the text are lines of a key."""
    length = _joined_length(text, _key_lines(text))
    short = re.compile(_LAST_KEY_LINE).match(text, length)
    return short.end() if short else length


def _key_length_at_end(text: str) -> int:
    """Return how many characters at the end of the text are lines of a key."""
    backwards = re.sub(r"\\[nr]", "  ", text)[::-1]
    # The last line may be short, and so may a checksum after it.
    short = re.match(r"(?:\s+[A-Za-z0-9+/=]{1,15}(?=\s)){0,2}", backwards)
    skipped = short.end() if short else 0
    length = _joined_length(backwards[skipped:], _key_lines(backwards[skipped:]))
    if not length:
        return 0
    rest = backwards[skipped + length :]
    indent = len(rest) - len(rest.lstrip())
    return skipped + length + (indent if "\n" in rest[:indent] else 0)
