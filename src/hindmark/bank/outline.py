"""A Markdown file as headings, items and paragraphs, each with its lines and its topic."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from hindmark import text as texts
from hindmark.bank import dates, editing, normalise, topics
from hindmark.language import sentences
from hindmark.redaction import redact

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Span = tuple[str, int, int, int]  # a kind, a level, a first line and the line after the last

HEADING, ITEM, TEXT, CODE = "heading", "item", "text", "code"

_AS_HEADING = 7  # the level of a line in bold, or of a label alone on its line
_FEW = 3
_SHORT_SENTENCE = 20  # characters
_OTHER_BOX = re.compile(r"\[[~/>!?*.-]\] |[🔄🚧] ")
_TICKS = {"[ ]": False, "☐": False, "⬜": False, "[x]": True, "[X]": True, "✅": True, "✓": True}


class Block:
    """A heading, item, paragraph or code. From zero, `end` follows its text and `stop` all under it."""

    def __init__(self, kind: str, level: int, line: int, end: int, text: str) -> None:
        self.kind, self.level = kind, level
        self.line, self.end, self.stop = line, end, end
        self.is_ticked: bool | None = None  # None without a checkbox
        self.box = ""
        for tick, is_ticked in _TICKS.items():
            if text.startswith(tick):
                self.is_ticked, self.box, text = is_ticked, tick, text[len(tick) :].strip()
        if kind == ITEM and (box := _OTHER_BOX.match(text)):  # started, blocked or the like
            self.is_ticked, self.box, text = False, box[0].strip(), text[box.end() :]
        if text.startswith("~~") and text.endswith("~~"):
            self.is_ticked, text = True, text.strip("~")
        self.text = text
        self.label, self.unlabelled = topics.labelled(text)
        self.own_topic = self.label or self._heading_topic()
        self.date: dates.Date | None = None
        self.memory_id: str | None = None
        self.parent: Block | None = None
        self.children: list[Block] = []

    def _heading_topic(self) -> str | None:
        """Return a heading's topic. A title must name it exactly, since it names the project too."""
        if self.kind != HEADING:
            return None
        return topics.named_by(self.text) or (topics.within(self.text) if self.level > 1 else None)

    def upwards(self) -> Iterator[Block]:
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    def downwards(self) -> Iterator[Block]:
        yield self
        for child in self.children:
            yield from child.downwards()

    @property
    def topic(self) -> str | None:
        return next((block.own_topic for block in self.upwards() if block.own_topic), None)

    @property
    def dated(self) -> Block | None:
        """Return the outermost dated entry that it is part of."""
        return next((block for block in reversed([*self.upwards()]) if block.date), None)

    @property
    def whole(self) -> str:
        return " ".join(block.text for block in self.downwards() if block.text)

    @property
    def undated(self) -> str:
        return self.date.rest(self.text) if self.date else self.text


class Outline:
    """A parsed file: its `lines` as written, the same as cleaned `prose`, and its `blocks`."""

    def __init__(self, text: str) -> None:
        self.lines = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")
        self.digest = normalise.digest_in(self.lines)
        self.prose, self._ids = normalise.cleaned(self.lines, self.digest)
        self.blocks = [block for span in _spans(self.prose) for block in self._blocks(*span)]
        self._nest()
        self._date()
        self._attach_ids()

    def _date(self) -> None:
        """Give a date to the blocks that are entries of a log, and to no others."""
        order = dates.order_in([block.text for block in self.blocks])
        for block in (block for block in self.blocks if block.kind != CODE):
            block.date = dates.find(block.text, block.kind == HEADING, order)
            if block.date and not block.text[: block.date.start].strip("[( "):
                # `2026-03-01: fixed the blocker` is about a day, not about blockers.
                block.label, rest = topics.labelled(block.undated)
                block.unlabelled = rest if block.label else block.text
                block.own_topic = block.label or topics.named_by(block.undated)
        for topic in (topics.PHASE, topics.FOCUS):
            sections = [b for b in self.blocks if b.kind == HEADING and b.own_topic == topic]
            for section in sections:
                # `Current focus (1 March)` is the present, and so are its few items, dated or not.
                section.date = section.date if len(sections) > 1 else None
                items = [child for child in section.children if child.kind == ITEM]
                for item in items if len(items) <= _FEW and section.level > 1 else ():
                    item.date = None
        titles = [b for b in self.blocks if b.kind == HEADING and b.level == 1]
        if len(titles) == 1 and titles[0].undated:
            titles[0].date = None

    def _blocks(self, kind: str, level: int, start: int, end: int) -> Iterator[Block]:
        """Yield a span's blocks: people start a statement on a new line, where Markdown sees none."""
        while end > start + 1 and not self.prose[end - 1].strip():
            end -= 1
        rows = [_bare(row, kind) for row in self.prose[start:end]]
        cuts = [0]
        for n in range(1, len(rows)) if kind in (TEXT, ITEM) else ():
            is_under_item = kind == ITEM and self.prose[start + n][:1].isspace()
            is_new = not is_under_item and (self._opens(start + n) or dates.find(rows[n]))
            if is_new or (kind == TEXT and _is_title(self.prose[start + n - 1])):
                cuts.append(n)
        for first, last in zip(cuts, [*cuts[1:], len(rows)], strict=True):
            own = (TEXT, 0) if first else (kind, level)
            if own == (TEXT, 0) and last == first + 1 and _is_title(self.prose[start + first]):
                own = HEADING, _AS_HEADING
            joined = texts.one_line(" ".join(rows[first:last]))
            yield Block(*own, start + first, start + last, joined)

    def _opens(self, line: int) -> bool:
        row = self.prose[line]
        return _is_title(row) or bool(topics.labelled(_bare(row, TEXT))[0])

    def _nest(self) -> None:
        above: list[Block] = []
        for block in self.blocks:
            while above and not _holds(above[-1], block):
                above.pop()
            if above:
                block.parent = above[-1]
                above[-1].children.append(block)
            for ancestor in above:
                ancestor.stop = block.end
            above.append(block)

    def _attach_ids(self) -> None:
        """Give each memory id to the block that it is in, or follows on a line of its own."""
        for line, memory_id in self._ids.items():
            owner = next((block for block in reversed(self.blocks) if block.line <= line), None)
            if owner and line <= owner.end and not owner.memory_id:
                owner.memory_id, owner.stop = memory_id, max(owner.stop, line + 1)


def read(root: str, path: str) -> Outline:
    return Outline(editing.read(os.path.join(root, path)))


def read_redacted(root: str, path: str) -> Outline:
    """Parse a file with its secrets redacted. A secret may span lines, so line numbers may differ."""
    return Outline(redact.redact(editing.read(os.path.join(root, path))))


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt  # slow to load, and most hooks parse nothing

    # Only the blocks are wanted, and a stray tag must not swallow the lines after it.
    return MarkdownIt("commonmark").enable("table").disable(["inline", "html_block", "reference"])


def _spans(rows: list[str]) -> list[Span]:
    """Return where each heading, item, paragraph and block of code starts and ends."""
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


def _holds(outer: Block, block: Block) -> bool:
    if outer.kind == HEADING:
        return block.kind != HEADING or block.level > outer.level
    if block.kind == HEADING:
        return False
    if outer.kind == TEXT and not outer.level:  # a dated or labelled line, and the list under it
        is_under = block.kind != TEXT or block.level > 0
        return is_under and bool(outer.label or dates.find(outer.text))
    return outer.kind == ITEM and block.level > outer.level


def gist(text: str, limit: int) -> str:
    """Return the first sentence, with more if it is very short, cut to a length."""
    opening = ""
    for sentence in sentences.split(text[: 2 * limit]):
        opening = f"{opening} {sentence}".lstrip()
        if len(opening) > _SHORT_SENTENCE:
            break
    return texts.clip(opening, limit).rstrip(".!。")


def _is_title(row: str) -> bool:
    bare = row.strip()
    if bare[:2] in ("**", "__") and bare.rstrip(":").endswith(bare[:2]):
        return bare.count(bare[:2]) == 2 and len(bare) < 100
    is_label = bare.endswith((":", "：")) or bare.isupper()
    return is_label and len(bare) < 40 and bool(topics.named_by(bare))


def _bare(row: str, kind: str) -> str:
    """Return a line's words. Backticks stay, since they mark the names of files and symbols."""
    row = row.strip()
    if kind == CODE:
        return "" if row.startswith(normalise.FENCES) else row
    row = row.lstrip("> ")
    if kind == HEADING:
        row = row.lstrip("#").removesuffix(" " + "#" * row.count("#", 6)) if row.strip("-=") else ""
    elif kind == ITEM and row.startswith("|"):
        row = " · ".join(filter(None, (cell.strip() for cell in row.split("|"))))
    elif kind == ITEM:
        row = row[normalise.marker(row) :]
    parts = row.strip().split("`")
    parts[::2] = [normalise.unescaped(part.replace("**", "")) for part in parts[::2]]
    return "`".join(parts)
