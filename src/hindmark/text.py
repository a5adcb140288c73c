"""Shaping other people's text for storage, a terminal or a prompt."""

from __future__ import annotations

import re

# Control characters, direction overrides, and the tag characters that hide text from people.
_INVISIBLE = dict.fromkeys(
    [
        *range(0x09),
        *range(0x0B, 0x20),
        *range(0x7F, 0xA0),
        *range(0x202A, 0x202F),
        *range(0x2066, 0x206A),
        *range(0xE0000, 0xE0080),
    ]
)


def storable(text: str) -> str:
    """Return text that encodes as UTF-8: JSON and file names can both carry lone surrogates."""
    if not text.isascii():
        text = text.encode("utf-8", "backslashreplace").decode()
    return text.replace("\0", "")


def visible(text: str) -> str:
    """Return text that cannot drive a terminal. Line feeds and tabs stay."""
    return text if text.isprintable() else text.translate(_INVISIBLE)


def one_line(text: str) -> str:
    return visible(" ".join(text.split()))


def clip(text: str, limit: int) -> str:
    """Return at most `limit` characters, cut between words where that costs little."""
    if len(text) <= limit:
        return text
    cut = text[: max(limit - 1, 0)]
    space = cut.rfind(" ")
    if space > limit * 0.7:
        cut = cut[:space]
    return cut.rstrip(" ,;:") + "…"


def units(text: str) -> int:
    """Return the length in UTF-16 code units, which is how clients measure their limits."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(items: list[str], limit: int, separator: str = ", ") -> str:
    """Return the first few items, and how many more there are."""
    more = f" and {len(items) - limit} more" if len(items) > limit else ""
    return separator.join(items[:limit]) + more


def with_reason(text: str, why: str | None) -> str:
    """Return a statement with its reason, however either was begun or ended."""
    if not why:
        return text
    # After several sentences, "because" would give the reason to the last one alone.
    link = ". Why: " if re.search(r"\w\w[.!?]\s+[A-Z`]", text) else ", because "
    return text.rstrip(".") + link + why.removeprefix("because ").removeprefix("Because ")


def without_element(text: str, name: str) -> str:
    """Return the text less each complete `<name ...>...</name>`."""
    kept, position, closing = [], 0, f"</{name}>"
    while (start := text.find(f"<{name}", position)) >= 0:
        end = text.find(closing, start)
        if end < 0:
            break
        kept.append(text[position:start])
        position = end + len(closing)
    return "".join(kept) + text[position:]
