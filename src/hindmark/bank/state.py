"""What a state file says about where the work stands."""

from __future__ import annotations

import os
import re

from hindmark import clock
from hindmark import text as texts
from hindmark.bank import editing, normalise, outline, topics
from hindmark.bank.outline import CODE, HEADING, ITEM, Block, Outline
from hindmark.git import documents
from hindmark.jsontext import Json
from hindmark.language import words
from hindmark.redaction import redact
from hindmark.store.project import Project

PARTS = (topics.PHASE, topics.FOCUS, topics.NEXT, topics.BLOCKERS, topics.QUESTIONS)
_FEW, _KEPT, _WIDTH = 3, 5, 200
_END = 8_000  # characters
_STARTED = ("[~]", "[/]", "🔄", "🚧")
_LEGEND = re.compile(r"(?:\w+ ){0,2}l[eé][gy]end[ae]?|(?:status )?key")
_LEGEND_WORDS = 4
_CLAUSE_END = re.compile(r"[.,;:(—–]| - ")
_NOTHING_WIDTH = 50
_NOTHING = frozenset(
    """none nothing n a na no not yet currently known so far at the moment present right now for
    there are tbd blockers blocking open decisions questions
    keine aucun aucune ninguno ninguna nenhum нет 无 なし""".split()
)


def statements(found: Outline) -> dict[str, list[Block]]:
    """Return the open statements of each part. Of a log, only the newest entry speaks for the present."""
    newest = newest_entry(found)
    parts: dict[str, list[Block]] = {part: [] for part in PARTS}
    loose: list[Block] = []
    closed = {block for block in found.blocks if _is_closed(block)} | _legend(found)
    for block in found.blocks:
        topic, entry = block.topic, block.dated
        is_history = entry and entry is not newest and is_logged(entry)
        if is_history or not _is_statement(block) or not closed.isdisjoint(block.upwards()):
            continue
        if topic in parts:
            parts[topic].append(block)
        elif topic is None and not entry:
            loose.append(block)
    tasks = [block for block in loose if block.is_ticked is False]
    if parts[topics.FOCUS]:
        parts[topics.NEXT] = parts[topics.NEXT] or tasks
    elif tasks or not newest:  # under headings that are not known, the order is all there is
        items = [block for block in loose if block.kind == ITEM]
        parts[topics.FOCUS] = tasks or items or ([] if any(parts.values()) else loose)
    return parts


def _is_closed(block: Block) -> bool:
    """Return whether a block is ticked, or is a phase in which every box is."""
    if block.is_ticked or block.own_topic != topics.PHASE:
        return bool(block.is_ticked)
    boxes = [below.is_ticked for below in block.downwards() if below.is_ticked is not None]
    remark = _CLAUSE_END.split(block.unlabelled)[1:][-1:]  # as in `Phase 1: Accounts (done)`
    is_called_done = block.text.endswith(("✅", "✓")) or topics.DONE in map(topics.named_by, remark)
    return all(boxes) if boxes else is_called_done


def _legend(found: Outline) -> set[Block]:
    """Return the blocks that explain the marks: a list that is called so, or the first one of boxes."""
    explaining = _first_boxes(found)
    for number, title in enumerate(found.blocks):
        if _LEGEND.fullmatch(" ".join(words.split(title.text[:_NOTHING_WIDTH]))):
            items = _run_of([block for block in found.blocks[number + 1 :] if block.kind == ITEM])
            marked = [item for item in items if item.box or not item.text[:1].isalnum()]
            is_adjacent = marked[:1] == found.blocks[number + 1 : number + 2]
            explaining += marked if is_adjacent else []
            explaining += [title] if title.kind != HEADING else []
    return set(explaining)


def _first_boxes(found: Outline) -> list[Block]:
    """Return the first list of checkboxes, if it has each box once, with a name for it."""
    boxed = [block for block in found.blocks if block.box and block.kind == ITEM]
    items = _run_of(boxed)
    boxes = {item.box.lower() for item in items}
    if not 1 < len(boxes) == len(items) or any(_is_long(item.text) for item in items):
        return []
    names_a_state = any(topics.named_by(item.text) for item in items)
    # Above all sections, an unusual box that is used further down is being explained.
    is_foremost = not items[0].parent or items[0].parent.level == 1
    is_key = is_foremost and len(boxed) > len(items) and boxes - {"[ ]", "[x]"}
    return items if names_a_state or is_key else []


def _run_of(items: list[Block]) -> list[Block]:
    """Return the first item, and its siblings that follow it line by line."""
    run = items[:1]
    for block in items[1:]:
        if block.line == run[-1].end and block.parent is run[0].parent:
            run.append(block)
    return run


def _is_long(name: str) -> bool:
    return len(words.split(_CLAUSE_END.split(name)[0])) > _LEGEND_WORDS


def _says_nothing(block: Block) -> bool:
    """Return whether a block only says that there is nothing, as "None (all clear)" does."""
    label, _, rest = block.unlabelled.partition(":")
    opening = (rest if rest and topics.within(label) else block.unlabelled)[:_NOTHING_WIDTH]
    first, *others = words.split(_CLAUSE_END.split(opening)[0]) or [""]
    if first == "no" and len(others) < _FEW and topics.within(" ".join(others)) == topics.BLOCKERS:
        return True
    return (first == "none" and others[:1] != ["of"]) or set(words.split(opening)) <= _NOTHING


def is_logged(block: Block) -> bool:
    """Return whether a dated block tells of the past. A date on a blocker or a task does not make it so."""
    topic = block.topic
    return bool(block.date) and topic in (None, topics.DONE, topics.PHASE, topics.FOCUS)


def newest_entry(found: Outline) -> Block | None:
    entries = [(b.date.moment, b) for b in found.blocks if b.date and b.dated is b and is_logged(b)]
    if len(entries) > 1 and entries[0][0] <= entries[-1][0]:
        entries.reverse()  # the log grows at its end, so the last of a day is its newest
    return max(entries, key=lambda pair: pair[0])[1] if entries else None


def _is_statement(block: Block) -> bool:
    parent = block.parent
    if block.kind == CODE or _says_nothing(block):
        return False
    if block.kind == HEADING:  # `## Phase 2: billing`, or one subheading for each item
        is_named = bool(block.label and block.unlabelled)
        return is_named or bool(not block.own_topic and _is_part(parent) and not block.date)
    if block.label:
        return True
    if parent and not parent.date and _is_statement(parent):
        return False  # a detail of it
    if block.kind == ITEM or not parent:
        return True
    # A paragraph that introduces a list, or trails after one, says less than the list.
    first = next((other for other in parent.children if other.kind == ITEM), None)
    return not first or (block.line < first.line and not block.text.endswith(":"))


def _is_part(block: Block | None) -> bool:
    return bool(block and block.own_topic in PARTS and block.level > 1)


def summary(found: Outline) -> Json:
    """Return each part's first few statements, and under `more` how many others there are."""
    parts = statements(found)
    phases = parts[topics.PHASE]
    if phases:  # of several sprints or phases, the one that is still being worked on
        sections = [block.parent for block in phases if not block.label]
        parts[topics.PHASE] = [b for b in phases if b.label or b.parent is sections[-1]][:1]
        left = [b for b in parts[topics.PHASE][0].downwards() if b.is_ticked is False]
        left = [block for block in left if block.topic == topics.PHASE and block.kind == ITEM]
        parts[topics.FOCUS] = parts[topics.FOCUS] or [b for b in left if b.box in _STARTED]
        parts[topics.NEXT] = parts[topics.NEXT] or [b for b in left if b.box in ("[ ]", "☐", "⬜")]
    worded = {part: _first_few(blocks) for part, blocks in parts.items()}
    worded[topics.FOCUS] = worded[topics.FOCUS] or _last_entry(found)
    more = {part: len(blocks) - _KEPT for part, blocks in parts.items() if len(blocks) > _KEPT}
    return {part: listed for part, listed in worded.items() if listed} | {"more": more}


def _first_few(blocks: list[Block]) -> list[str]:
    """Return the first few statements, and of a long list only the start of each."""
    worded = [_worded(block) for block in blocks[:_KEPT]]
    return [outline.gist(one, _WIDTH // 2) for one in worded] if len(blocks) > _FEW else worded


def _last_entry(found: Outline) -> list[str]:
    """Return a line about the newest entry, whether it is in the file or in its digest."""
    entry = newest_entry(found)
    known = [(clock.day_of(entry.date.moment), gist(entry))] if entry and entry.date else []
    for line in [found.lines[n] for n in found.digest if found.lines[n].startswith("- ")][:1]:
        first = normalise.unescaped(line.partition("): ")[2].partition("; ")[0])
        known.append((line[2:].partition(" ")[0][:10], redact.head(first, _WIDTH)))
    return [f"last entry, {': '.join(max(known, key=lambda pair: pair[0]))}"] if known else []


def gist(entry: Block, limit: int = _WIDTH) -> str:
    """Return an entry's first sentence, or the first under it if its heading is only a date."""
    openings = (b.undated for b in entry.downwards() if b is entry or b.kind not in (HEADING, CODE))
    return outline.gist(redact.redact(next(filter(None, openings), "")), limit)


def _worded(block: Block) -> str:
    is_numbered = block.label == topics.PHASE and block.text.partition(":")[0][-1:].isdecimal()
    statement = block.text if is_numbered else block.unlabelled
    if statement.endswith(":"):
        statement = f"{statement} {', '.join(child.text for child in block.children)}"
    return texts.clip(redact.redact(statement), _WIDTH).rstrip(".")


def edited_at(project: Project, path: str) -> int:
    """Return when a file was edited. A checkout touches it, so a committed one is as old as its commit."""
    # In whole milliseconds, as a step's time is, or an edit could seem later than its own step.
    touched = os.stat(os.path.join(project.root, path)).st_mtime_ns // 10**6 * 1000
    committed = documents.unchanged_since(project.root, path) if project.repository else None
    return min(touched, (committed + 1) * clock.SECOND) if committed else touched


def summary_of_ends(project: Project, path: str) -> Json:
    """Summarise a state file quickly: of a long one, only both ends are parsed."""
    return summary_of_text(editing.read(os.path.join(project.root, path)))


def summary_of_text(source: str) -> Json:
    # These secrets span lines. Any other is redacted where it is quoted, which costs far less.
    if "PRIVATE KEY" in source or "<private" in source.lower():
        source = redact.redact(source)
    if len(source) > 2 * _END:  # a log grows at one end or the other
        head, tail = source[:_END].splitlines()[:-1], source[-_END:].splitlines()[1:]
        source = "\n".join([*head, "", "# ...", "", *tail])
    return summary(Outline(source))
