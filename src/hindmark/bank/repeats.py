"""What a bank says that is already said elsewhere: in another place, or in git."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from hindmark import text
from hindmark.bank import layout, lessons, outline, topics
from hindmark.bank.findings import File, Finding, quoted
from hindmark.bank.outline import Block
from hindmark.language import likeness

Commit = tuple[str, str]  # an id and a subject

_SAME = 0.8  # of the two wordings
_OF_A_SUBJECT, _OF_A_STATEMENT = 0.8, 0.5  # what a retelling shares with its commit
_CHANGELOG = 3  # retold commits in a file
_POINTER = re.compile(r"(?i)\.md\b|\]\(#|\bsee (?:above|below)\b")
_COMMIT_ID = re.compile(r"\b[0-9a-f]{7,64}\b")
_CONVENTIONAL = re.compile(r"^\w+(?:\(.*?\))?!?: |\s*\(#\d+\)$")


class _Texts:
    """Finds, among many texts, those that share words with another."""

    def __init__(self, texts: list[likeness.Wording]) -> None:
        self.texts = texts
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, own in enumerate(texts):
            for term in own:
                self._holders[term].append(number)

    def shared_with(self, other: likeness.Wording) -> Counter[int]:
        return Counter(number for term in other for number in self._holders.get(term, ()))


def duplicate_lessons(bank: list[File]) -> Iterator[Finding]:
    """Report each repeat of a lesson. Its first place stands, and the lessons file comes first."""
    bank = sorted(bank, key=lambda file: file.role not in (layout.LESSONS, layout.PATTERNS))
    places = [(file, *statement) for file in bank for statement in _statements(file)]
    known = _Texts([likeness.wording(own) for _, _, own, _ in places])
    reported: set[tuple[str, int]] = set()
    for number, (file, line, said_here, is_lesson) in enumerate(places):
        own_terms = known.texts[number]
        if not is_lesson or len(own_terms) < 2 or (file.path, line) in reported:
            continue
        for other, shared in sorted(known.shared_with(own_terms).items()):
            place = places[other][0].path, places[other][1]
            is_same = shared > 1 and likeness.between(own_terms, known.texts[other]) >= _SAME
            if is_same and place != (file.path, line) and place not in reported:
                reported.add(place)
                problem = f"repeats the lesson at {file.path}:{line + 1}, {quoted(said_here)}"
                remedy = "keep it in one place, and leave at most a one-line pointer here"
                yield Finding(place[0], place[1] + 1, "duplicate", problem, remedy)


def _statements(file: File) -> list[tuple[int, str, bool]]:
    """Return each statement's line, text and whether it is a lesson, less one-line pointers."""
    covered = lessons.lines_of(file.entries)
    found = [(e.line, e.stop, own, True) for e in file.entries for own in {e.text, e.wording}]
    for block in file.outline.blocks:
        if block.kind == outline.CODE or (block.kind == outline.HEADING and block.children):
            continue
        entry = next((e for e in file.entries if e.line <= block.line < e.stop), None)
        line = entry.line if entry else block.line
        # A lesson's explanation may be repeated without its heading.
        is_body = entry and len(block.text) > len(entry.wording) / 2
        if is_body or block.line not in covered:
            found.append((line, line + block.end - block.line, block.unlabelled, bool(entry)))
    return [
        (line, own, is_lesson)
        for line, stop, own, is_lesson in sorted(found)
        if not (stop - line == 1 and _POINTER.search(own))
    ]


def retold(file: File, commits: list[Commit]) -> list[tuple[Block, Commit]]:
    """Return the statements that say what a commit's subject says, or that start with its id."""
    subjects = _Texts([likeness.wording(_CONVENTIONAL.sub("", subject)) for _, subject in commits])
    by_id = {commit[0][:7]: commit for commit in commits}
    covered = lessons.lines_of(file.entries)
    found = []
    for block in file.outline.blocks:
        is_open = block.is_ticked is False or block.topic in (topics.BLOCKERS, topics.QUESTIONS)
        if block.kind == outline.CODE or block.line in covered or is_open:
            continue
        opening = outline.gist(block.undated, 200)
        is_history = block.dated or block.is_ticked or block.topic == topics.DONE
        named = [
            by_id[match[0][:7]]
            for match in _COMMIT_ID.finditer(opening)
            if match[0][:7] in by_id and (is_history or match.start() < 3)
        ]
        own = likeness.wording(_CONVENTIONAL.sub("", opening))
        alike = [
            commits[number]
            for number, shared in subjects.shared_with(own).most_common(5)
            if shared > 1 and likeness.coverage(subjects.texts[number], own) >= _OF_A_SUBJECT
            if likeness.coverage(own, subjects.texts[number]) >= _OF_A_STATEMENT
        ]
        if named or alike:
            found.append((block, (named + alike)[0]))
    return found


def changelog(file: File, commits: list[Commit]) -> Iterator[Finding]:
    found = retold(file, commits)
    if len({commit for _, commit in found}) >= _CHANGELOG:
        lines = text.some([str(block.line + 1) for block, _ in found], 5)
        problem = f"a changelog retold from git: lines {lines} say what commits already say"
        remedy = "delete them; `git log` is the changelog"
        yield Finding(file.path, found[0][0].line + 1, "changelog", problem, remedy)
