"""Reading a bank's file with a real Markdown parser. Not for hooks."""

from __future__ import annotations

import os
from functools import cache
from typing import TYPE_CHECKING

from hindmark.bank import editing
from hindmark.bank.outline import CODE, HEADING, ITEM, TEXT, Outline, Span
from hindmark.redaction import redact

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt  # slow to load, and most hooks parse nothing

    # Only the blocks are wanted, and a stray tag must not swallow the lines after it.
    return MarkdownIt("commonmark").enable("table").disable(["inline", "html_block", "reference"])


def spans(rows: list[str]) -> list[Span]:
    found: list[Span] = []
    depth, previous = 0, ""
    for token in _parser().parse("\n".join(rows)):
        start, end = token.map or (0, 0)
        depth += (token.type == "list_item_open") - (token.type == "list_item_close")
        if token.type == "heading_open":
            found.append((HEADING, int(token.tag[1]), start, end))
        elif token.type == "paragraph_open":
            is_item = previous == "list_item_open"
            found.append((ITEM, depth - 1, start, end) if is_item else (TEXT, depth, start, end))
        elif token.type == "tr_open" and previous != "thead_open":
            found.append((ITEM, depth, start, end))
        elif token.type in ("fence", "code_block"):
            found.append((CODE, depth, start, end))
        previous = token.type
    return found


def parse(text: str) -> Outline:
    return Outline(text, spans)


def read(root: str, path: str) -> Outline:
    return parse(editing.read(os.path.join(root, path)))


def read_redacted(root: str, path: str) -> Outline:
    """For what will be stored. A secret may span lines, so line numbers may differ."""
    return parse(redact.redact(editing.read(os.path.join(root, path))))
