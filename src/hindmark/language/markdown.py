"""Agents' and people's Markdown as plain sentences. Light enough for a hook to load."""

from __future__ import annotations

import re

_MAX_LINE = 2_000
_MARKER = re.compile(r"(?:(?P<heading>#{1,6})|(?P<item>[-*+•]|\d{1,2}[.)]))\s+(?:\[[ xX]\]\s+)?")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,500}\)")
_SENTENCE_END = re.compile(
    r"(?<=[.!?。！？])"  # first, which spares the other tests at most places
    r"(?:(?<=[。！？])|(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<!\b\d\.)\s+)"
)
_DECORATION = "✅❌✓✔⚠️🎉🚀👍 "


class Line:
    """`role` is heading, item, row (of a table), quote, code or text."""

    def __init__(self, role: str, text: str, marker: str = "", is_nested: bool = False) -> None:
        self.role = role
        self.text = text
        self.marker = marker
        self.is_nested = is_nested


def lines(markdown: str) -> list[Line]:
    """The lines that are not blank. A block of code is one line with no text."""
    found, in_code = [], False
    for raw in markdown.splitlines():
        row = raw.strip()[:_MAX_LINE]
        if row.startswith(("```", "~~~")) and row.count(row[:3]) == 1:
            in_code = not in_code
            if in_code:
                found.append(Line("code", ""))
        elif not in_code and row.strip("-=*_|: \\"):
            found.append(_line(row, raw.startswith(("  ", "\t"))))
    return found


def _line(row: str, is_nested: bool) -> Line:
    if row[0] in "|>":
        return Line("row" if row[0] == "|" else "quote", plain(row.strip("|> ")))
    if marker := _MARKER.match(row):
        role = "heading" if marker["heading"] else "item"
        return Line(role, plain(row[marker.end() :]), marker[0].strip(), is_nested)
    is_bold = row.startswith("**") and row.rstrip(":").endswith("**") and row.count("**") == 2
    return Line("heading" if is_bold else "text", plain(row))


def plain(row: str) -> str:
    row = _LINK.sub(r"\1", row) if "](" in row else row
    return " ".join(row.replace("**", "").split()).strip(_DECORATION).removesuffix("\\")


def sentences(text: str) -> list[str]:
    found: list[str] = []
    for part in filter(None, _SENTENCE_END.split(text)):
        if found and found[-1].count("`") % 2:  # the stop was inside a piece of code
            found[-1] += " " + part
        else:
            found.append(part)
    return found


def list_end(found: list[Line], index: int) -> int:
    """Where the list that follows the line at `index` ends."""
    later = range(index + 1, len(found))
    return next((i for i in later if found[i].role not in ("item", "code")), len(found))


def items_after(found: list[Line], index: int) -> list[str]:
    """The list that the line at `index` introduces, less its sub-items."""
    listed = [line for line in found[index + 1 : list_end(found, index)] if line.text]
    return [line.text.rstrip(".:") for line in listed if line.is_nested <= listed[0].is_nested]
