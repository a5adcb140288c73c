"""Putting a live text's secrets back into an earlier, redacted version of it."""

from __future__ import annotations

from difflib import SequenceMatcher

from hindmark.redaction import redact


def with_secrets_of(live: str, stored: str) -> tuple[str, bool]:
    """Return the stored text with the live one's secrets on the lines that the two have in common.

    Also says whether that kept all of them.
    """
    masked = redact.redact(live)
    if stored in (live, masked):
        return live, True
    if masked == live:
        return stored, True
    masked_lines, lines = masked.splitlines(keepends=True), stored.splitlines(keepends=True)
    hidden = _hidden_behind(masked_lines, live.splitlines(keepends=True))
    kept = 0
    for start, stored_start, size in _aligned(masked_lines, list(lines)).get_matching_blocks():
        for place in hidden.keys() & range(start, start + size):
            lines[stored_start + place - start] = hidden[place]
            kept += 1
    merged = "".join(lines)
    # A secret of several lines may have been matched in part only.
    if kept and redact.redact(merged) != stored:
        return stored, False
    return merged, kept == len(hidden)


def _hidden_behind(masked: list[str], live: list[str]) -> dict[int, str]:
    """Return the live text that each altered line stands for."""
    hidden: dict[int, str] = {}
    for tag, start, end, live_start, live_end in _aligned(masked, live).get_opcodes():
        originals = live[live_start:live_end]
        if len(originals) != end - start:  # one mark has replaced several lines
            originals = ["".join(originals)] + [""] * (end - start - 1)
        if tag != "equal":
            hidden.update(enumerate(originals, start))
    return hidden


def _aligned(first: list[str], second: list[str]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, first, second)
