"""The lessons and rejected options in a file, and how one is written there."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from hindmark import text
from hindmark.bank import layout, topics
from hindmark.bank.outline import CODE, HEADING, ITEM, TEXT, Block, Outline
from hindmark.language import words
from hindmark.memory import kinds

KINDS = (topics.LESSON, topics.REJECTION)
HEADING_LINE = "## Lessons and rejected options"

_INNER_LESSON = re.compile(r"\b(?:LESSON|Lesson): ")
_WHY = re.compile(r"\s(?:Why|WHY|Reason|REASON|EVIDENCE|Evidence|Because): ")
_BECAUSE = re.compile(r",? because | [—–-] |: ")
_FIELD = re.compile(
    r"(?i)(?:problem|symptom|cause|root cause|fix|solution|why|reason|rule|mistake|context|date"
    r"|what happened|lesson|takeaway|evidence)s?:"
)
_ADVICE = re.compile(
    r"(?i)\b(?:never|always|must|do not|don't|avoid|instead|otherwise|learned|we tried|turned out)\b"
)
_UNSAFE = re.compile(r"<(?=[!/A-Za-z])|(?<=--)>|(?<!\S)@|&(?=#|lt;|gt;|amp;)|\*(?=\*)")
_SENTENCE_WORDS = 4


@dataclass(frozen=True)
class Entry:
    kind: str
    text: str
    why: str | None
    line: int  # from zero
    stop: int
    memory_id: str | None
    time: int | None

    @property
    def wording(self) -> str:
        return f"{self.text} {self.why or ''}".strip()


def entries(found: Outline, role: str) -> list[Entry]:
    tops = [block for block in found.blocks if block.parent is None]
    every = _among(tops, topics.LESSON if role == layout.LESSONS else None, role)
    return [entry for entry in every if entry.text]


def lines_of(entries: Iterable[Entry]) -> set[int]:
    return {number for entry in entries for number in range(entry.line, entry.stop)}


def _among(blocks: list[Block], kind: str | None, role: str) -> Iterator[Entry]:
    """Yield the entries among these blocks. `kind` is what the file or the heading above calls them."""
    # Beside a list or subheadings, a paragraph introduces them.
    has_structure = any(b.kind in (ITEM, HEADING) and not b.memory_id for b in blocks)
    for block in blocks:
        own = block.own_topic if block.own_topic in KINDS else None
        is_marked = block.memory_id or (block.label in KINDS and block.unlabelled)
        if is_marked or (block.kind == HEADING and _is_one_entry(block, kind, role)):
            yield from _with_marked(block, own or kind or topics.LESSON)
        elif kind and not (own and not block.unlabelled) and _is_statement(block, has_structure):
            yield from _with_marked(block, kind)
        else:
            # "Lessons and rejected options" holds both, and each rejection there says so.
            is_mixed = own and topics.LESSON in map(topics.named_by, words.split(block.text))
            is_part = block.kind == HEADING and block.level > 1 and role != layout.LESSONS
            inherited = None if is_part and topics.named_by(block.text) else kind
            yield from _among(block.children, topics.LESSON if is_mixed else own or inherited, role)


def _is_statement(block: Block, has_structure: bool) -> bool:
    is_paragraph = block.kind == TEXT and bool(block.date or not has_structure)
    return block.kind == ITEM or is_paragraph


def _is_one_entry(heading: Block, kind: str | None, role: str) -> bool:
    """Return whether a heading states one lesson that its text explains, rather than grouping several."""
    body = [block for block in heading.children if not block.memory_id]
    title = heading.undated
    is_grouping = heading.own_topic in KINDS and len(words.split(title)) < _SENTENCE_WORDS
    if heading.level == 1 or not title or is_grouping or not (kind or role == layout.PATTERNS):
        return False
    if any(block.kind == HEADING and not _FIELD.match(block.text + ":") for block in body):
        return False
    if any(_FIELD.match(block.text + ":") for block in body if block.label not in KINDS):
        return True
    if heading.own_topic in KINDS and not (body and body[0].kind == TEXT and _is_sentence(title)):
        return False
    is_prose = bool(body) and body[0].kind != ITEM
    if kind:
        return is_prose or _is_sentence(title)
    is_advice = is_prose and _ADVICE.search(f"{title} {body[0].text}")
    return bool(is_advice) or _is_sentence(title)


def _is_sentence(title: str) -> bool:
    """Return whether a title states something. A Title Like This only names a subject."""
    title_words = [
        word for word in title.partition("(")[0].split() if word[0].isalpha() or word[0] == "`"
    ]
    is_unspaced = any(len(word) > 7 and word[0] >= "\u3040" for word in title_words)
    is_title_case = all(word[0].isupper() or len(word) < 4 for word in title_words)
    return is_unspaced or (len(title_words) >= _SENTENCE_WORDS and not is_title_case)


def _with_marked(block: Block, kind: str) -> Iterator[Entry]:
    """Yield the block as one entry, and then each entry that Hindmark has appended under it."""
    marked = [b for b in block.downwards() if b.memory_id and b is not block]
    stop = min([block.stop, *(b.line for b in marked)])
    rest = [b for b in block.downwards() if b is not block and b.line < stop]
    opening = block.unlabelled if block.label in KINDS else block.undated
    whole = _joined([opening, *(b.text if b.kind != CODE else f"`{b.text}`" for b in rest)])
    if not block.memory_id and (inner := _INNER_LESSON.search(whole)) and block.kind == ITEM:
        whole = whole[inner.end() :]  # what stands before it is bookkeeping
    cut = _WHY.search(whole)
    if not cut and kind == topics.REJECTION and not block.memory_id:
        is_titled = block.kind == HEADING and rest
        cut = re.compile(". ").search(whole, len(opening)) if is_titled else _BECAUSE.search(whole)
    what, why = (whole[: cut.start()], whole[cut.end() :]) if cut else (whole, None)
    date = next((b.date for b in block.upwards() if b.date), None)
    what = what.strip().removesuffix(".") if cut else what.strip()
    yield Entry(kind, what, why, block.line, stop, block.memory_id, date.moment if date else None)
    for other in marked:
        if not any(b in marked for b in other.upwards() if b is not other):
            yield from _with_marked(other, other.label if other.label in KINDS else kind)


def _joined(parts: list[str]) -> str:
    parts = [part for part in parts if part]
    closed = [part if part[-1] in ".:!?;。" else f"{part}." for part in parts[:-1]]
    return " ".join(closed + parts[-1:])


def escaped(statement: str) -> str:
    """Return the text as one line that opens no comment or tag, and that no client takes for an import."""
    parts = text.one_line(statement).split("`")
    is_balanced = len(parts) % 2
    for place in range(0, len(parts), 2 if is_balanced else 1):
        parts[place] = _UNSAFE.sub(lambda unsafe: f"&#{ord(unsafe[0])};", parts[place])
    joined = ("`" if is_balanced else "&#96;").join(parts)
    return joined.replace("hindmark:m-", "hindmark: m-")


def line_for(kind: str, statement: str, why: str | None, memory_id: str) -> str:
    """Return a memory's entry, on one line so that a union merge keeps it whole."""
    return f"- {kinds.get(kind).label}: {worded(statement, why)} {mark(memory_id)}\n"


def worded(statement: str, why: str | None) -> str:
    closing = "" if statement.rstrip()[-1:] in ".!?。" else "."
    return escaped(f"{statement.rstrip()}{closing} Why: {why}" if why else statement)


def mark(memory_id: str) -> str:
    return f"<!-- hindmark:{memory_id} -->"
