"""A Markdown file's lines as a parser should see them, however they were saved."""

from __future__ import annotations

import html

from hindmark.language import markdown

DIGEST_START, DIGEST_END = "<!-- hindmark:digest -->", "<!-- /hindmark:digest -->"
ID_MARK = "hindmark:m-"
FENCES = ("```", "~~~")

_WRAPPERS = ("```markdown", "```md")
_ENTITIES = (("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&"))


def cleaned(lines: list[str], digest: range) -> tuple[list[str], dict[int, str]]:
    """Return the lines with front matter, comments and the digest blanked, and the memory id on each."""
    rows = [line.replace("\xa0", " ").lstrip("\ufeff") for line in lines]
    for number in (*_wrapping(rows), *_front_matter(rows), *digest):
        rows[number] = ""
    last_closing = max((n for n, row in enumerate(rows) if "-->" in row), default=-1)
    memory_ids = {}
    fence, is_comment = "", False
    for number, row in enumerate(rows):
        opened, fence = fence, "" if is_comment else markdown.fence_after(fence, row)
        if not (opened or fence):
            if ID_MARK in row:
                named = row.partition(ID_MARK)[2].partition("-->")[0].strip()
                if len(named) == 20 and not named.strip("0123456789abcdef"):
                    memory_ids[number] = f"m-{named}"
            if is_comment or ("<!--" in row and number <= last_closing):
                row, is_comment = _uncommented(row, is_comment)
            rows[number] = _standard(row)
    return rows, memory_ids


def digest_in(lines: list[str]) -> range:
    marks = [line.strip() for line in lines]
    start = marks.index(DIGEST_START) if DIGEST_START in marks else len(marks)
    is_closed = DIGEST_END in marks[start:]
    return range(start, marks.index(DIGEST_END, start) + 1) if is_closed else range(0)


def _wrapping(rows: list[str]) -> list[int]:
    """Return the lines of a fence around the whole file, which is how models often hand one over."""
    first = next((n for n, row in enumerate(rows) if row.strip()), 0)
    if rows[first].strip().lower() not in _WRAPPERS:
        return []
    fences = [n for n, row in enumerate(rows) if row.lstrip().startswith("```")]
    return [first] if len(fences) % 2 else [first, fences[-1]]


def _front_matter(rows: list[str]) -> range:
    first = next((n for n, row in enumerate(rows) if row.strip()), 0)
    fence, following = rows[first].strip(), "".join(rows[first + 1 : first + 2])
    if fence in ("---", "+++") and following[:1].isalpha() and {":", "="} & set(following):
        for number in range(first + 1, len(rows)):
            if rows[number].strip() in (fence, "..."):
                return range(number + 1)
    return range(0)


def _uncommented(row: str, is_comment: bool) -> tuple[str, bool]:
    kept: list[str] = []
    position = ticks = 0
    while (at := row.find("-->" if is_comment else "<!--", position)) >= 0:
        if is_comment:
            is_comment, position = False, at + 3
        else:
            ticks += row.count("`", position, at)
            is_comment = ticks % 2 == 0
            kept.append(row[position : at if is_comment else at + 4])
            position = at + 4
    return ("".join(kept) + ("" if is_comment else row[position:])).rstrip(), is_comment


def _standard(row: str) -> str:
    """Return the line with other spellings of headings and bullets as Markdown has them."""
    bare = row.lstrip()
    if bare[:1] in ("•", "◦", "–", "・"):
        return f"{row[: len(row) - len(bare)]}- {bare[1:].lstrip()}"
    if row.startswith("#") and row.lstrip("#")[:1].isalpha():
        return f"{row[: len(row) - len(row.lstrip('#'))]} {row.lstrip('#')}"
    if row[:2].lower() == "<h" and row[2:3] in tuple("123456"):
        return f"{'#' * int(row[2])} {row.partition('>')[2].rpartition('</')[0]}"
    return row


def marker(bare: str) -> int:
    """Return the length of a list item's bullet or number, or zero."""
    first = bare.split(None, 1)[0] if bare else ""
    is_number = first[:-1].isdecimal() and len(first) < 5 and first[-1] in ".)"
    return len(first) if first in ("-", "*", "+") or is_number else 0


def unescaped(text: str) -> str:
    if "&#" in text:
        return html.unescape(text)
    for entity, character in _ENTITIES:
        text = text.replace(entity, character)
    return text
