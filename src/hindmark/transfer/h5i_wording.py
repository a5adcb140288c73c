"""Telling what someone meant to say in h5i from what its hooks wrote by themselves."""

from __future__ import annotations

import re

_FILE_WORK = (
    r"(?:read|viewed|edited|wrote|added|created|updated|deleted|modified) "
    r"(?:[~/][^;\n]*\.\w+|\S*[./…]\S*|(?-i:[A-Z]\w*file|LICENSE|README|CNAME))"
)
_BARE = re.compile(
    rf"{_FILE_WORK}(?: \(?[x×]\d+\)?)?|listed files(?: under .*)?|searched (?:\S+ )?for \".*\"",
    re.IGNORECASE,
)
_NARRATION = re.compile(r"(?:now,? )?let(?: me|'s) [^.!?\n]*[.:]?", re.IGNORECASE)
_STOCK = ("", "session ended (auto-checkpoint)", "initial setup", "primary development branch")
_LABELLED = re.compile(
    r"(todo|fixme|decision|decided|rejected|lesson|limitation|risk|blocked)\s*:\s*(.+)",
    re.IGNORECASE | re.DOTALL,
)
_REJECTED = re.compile(r"(rejected) (.{1,100}?(?::| because) .+)", re.IGNORECASE | re.DOTALL)
_REASON = re.compile(r",? because |: ")
_KINDS = {
    "todo": "todo",
    "fixme": "todo",
    "decision": "decision",
    "decided": "decision",
    "rejected": "rejection",
    "lesson": "lesson",
}


def is_empty_step(text: str) -> bool:
    """Return whether a step is a bare path, or the agent announcing its next call."""
    return not text or bool(_BARE.fullmatch(text) or _NARRATION.fullmatch(text))


def is_stock(text: str) -> bool:
    return text.strip().lower() in _STOCK


def is_automatic(summary: str, actions: list[str]) -> bool:
    """Return whether h5i wrote a checkpoint's summary by itself."""
    # At the end of each turn h5i makes a checkpoint of the last three actions, cut to length.
    first = summary.split("; ")[0].removesuffix("…")
    is_copy = any(a == first or (first != summary and a.startswith(first)) for a in actions)
    return is_stock(summary) or is_copy or all(map(_is_file_work, summary.split("; ")))


def _is_file_work(part: str) -> bool:
    return bool(_BARE.fullmatch(part)) or (part.endswith("…") and " " not in part)


def statement(text: str) -> tuple[str, str, str | None] | None:
    """Return the kind, text and reason of an entry that says what it is, as `TODO: ...` does."""
    found = _LABELLED.fullmatch(text) or _REJECTED.fullmatch(text)
    if not found:
        return None
    kind = _KINDS.get(found[1].lower())
    if kind not in ("decision", "rejection"):
        return (kind, found[2], None) if kind else ("note", text, None)
    what, *why = _REASON.split(found[2], maxsplit=1)
    return kind, what, next(iter(why), None)
