"""A light scanner that reads Markdown line by line, for prompts, answers and instructions."""

from __future__ import annotations

import re
from dataclasses import dataclass

_MAX_LINE = 8_000
_MARKER = re.compile(r"(?:(?P<heading>#{1,6})|(?P<item>[-*+•]|\d{1,2}[.)]))\s+(?:\[[ xX]\]\s+)?")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,500}\)")
_DECORATION = "✅❌✓✔⚠️🎉🚀👍 "


@dataclass
class Line:
    role: str  # heading, item, row (of a table), quote, code or text
    text: str  # without its marker, links and bold
    marker: str = ""
    is_nested: bool = False
    continues: bool = False  # the paragraph or item on the line above
    code: str = ""


def lines(markdown: str) -> list[Line]:
    """Return the lines that are not blank. A fenced block is one line, with `code` and no text."""
    found: list[Line] = []
    fence, above = "", None
    for raw in markdown.splitlines():
        row, line = raw.strip()[:_MAX_LINE], None
        if fence and fence_after("", row).startswith(fence):  # named too: models nest equal fences
            fence = ""
        elif fence:
            found[-1].code += row + "\n"
        elif fence := fence_after("", row):
            found.append(Line("code", ""))
        elif row.strip("-=*_|: \\"):
            line = _line(row, raw.startswith(("  ", "\t")))
            line.continues = line.role == "text" and above in ("text", "item")
            found.append(line)
        above = line.role if line else None
    return found


def is_prose(line: Line) -> bool:
    """Return whether a line is neither a quote nor a row of a table."""
    return line.role not in ("quote", "row")


def prose(markdown: str) -> list[Line]:
    """Return a text's lines, less its quotes and tables."""
    return list(filter(is_prose, lines(markdown)))


def fence_after(opened: str, row: str) -> str:
    """Return the fence of the block of code that is open after a line, given the one before it."""
    found = _FENCE.match(row)
    if not found:
        return opened
    fence, rest = found[1], row[found.end() :]
    if opened:
        return "" if fence.startswith(opened) and not rest.strip() else opened
    return "" if fence[:3] in rest else fence  # closed on its own line, it is only a span


def _line(row: str, is_nested: bool) -> Line:
    if row[0] in "|>":
        return Line("row" if row[0] == "|" else "quote", plain(row.strip("|> ")))
    if marker := _MARKER.match(row):
        role = "heading" if marker["heading"] else "item"
        return Line(role, plain(row[marker.end() :]), marker[0].strip(), is_nested)
    is_bold = row.startswith("**") and row.rstrip(":").endswith("**") and row.count("**") == 2
    return Line("heading" if is_bold else "text", plain(row), is_nested=is_nested)


def plain(row: str) -> str:
    row = _LINK.sub(r"\1", row) if "](" in row else row
    return " ".join(row.replace("**", "").split()).strip(_DECORATION).removesuffix("\\")


def list_end(found: list[Line], index: int) -> int:
    """Return the index after the list that follows the line at `index`."""
    later = range(index + 1, len(found))
    return next((i for i in later if found[i].role not in ("item", "code")), len(found))


def items_after(found: list[Line], index: int) -> list[str]:
    """Return the list that the line at `index` introduces, less its sub-items."""
    listed = [line for line in found[index + 1 : list_end(found, index)] if line.text]
    return [line.text.rstrip(".:") for line in listed if line.is_nested <= listed[0].is_nested]
