"""Checking that a worktree's bank is short, true, and says each thing once."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from hindmark import clock, files, ids, paths, text
from hindmark.bank import (
    entry_memories,
    folding,
    layout,
    lessons,
    outline,
    references,
    repeats,
    state,
    topics,
)
from hindmark.bank.findings import File, Finding, quoted
from hindmark.bank.normalise import ID_MARK
from hindmark.bank.outline import HEADING, TEXT, Block
from hindmark.clients.adapters import instructions
from hindmark.config import Settings
from hindmark.errors import HindmarkError
from hindmark.git import documents
from hindmark.memory import memories
from hindmark.memory.workspace import Workspace
from hindmark.store import faults
from hindmark.store.project import Project

_LIMITS = {
    layout.ACTIVE: (
        "bank.active_lines",
        "keep only the present focus, blockers and open decisions",
    ),
    layout.PROGRESS: ("bank.progress_lines", "run `hindmark bank compress`"),
    layout.RULES: ("bank.rules_lines", "keep the rules that every session needs"),
}
_OTHER_LIMIT = "bank.file_lines", "merge what overlaps, and cut what the code already says"
# Headings that a file of rules may well have for other reasons.
_HARMLESS = frozenset("goal goals objective objectives question questions priorities".split())
_FILE_LIKE = re.compile(r"^(?:\.\.?/|~/|/)|\.(?:md|mdc|markdown|txt|json|ya?ml|toml)$", re.I)
_ID = re.compile(f"{ID_MARK}([0-9a-f]{{20}})")


def read(project: Project, settings: Settings) -> tuple[list[File], list[Finding]]:
    """Return the bank's files, and a finding for each that cannot be read."""
    bank, unreadable = [], []
    for path, role in layout.find(project.root, settings, with_links=True).items():
        if layout.is_inside(project.root, path):
            try:
                bank.append(File(path, role, outline.read(project.root, path)))
            except (OSError, HindmarkError) as error:
                remedy = getattr(error, "hint", "") or "make it readable"
                unreadable.append(Finding(path, 1, "unreadable", faults.describe(error), remedy))
        elif role != layout.RULES:
            problem = "is a link that leads out of the project, so it is not read"
            unreadable.append(Finding(path, 1, "unreadable", problem, "replace it by a file"))
    return bank, unreadable


def findings(workspace: Workspace) -> list[Finding]:
    project, settings = workspace.project, workspace.settings
    bank, found = read(project, settings)
    commits = documents.commits(project.root, None, []) if bank and project.repository else []
    for file in bank:
        found += [*_too_long(settings, file), *_conflicts(file)]
        found += repeats.changelog(file, commits)
        if file.role in layout.STATE:
            found += finished(project, file)
        if file.role == layout.ACTIVE:
            found += _too_many_items(settings, file)
        if file.role == layout.RULES:
            found += _state_among_rules(file)
    found += [*repeats.duplicate_lessons(bank), *references.missing(project.root, bank)]
    found += [*_behind(project, settings, bank), *_broken_imports(project.root)]
    found += _out_of_step(workspace, bank)
    return sorted(found, key=lambda finding: (finding.file, finding.line))


def _too_long(settings: Settings, file: File) -> Iterator[Finding]:
    key, remedy = _LIMITS.get(file.role, _OTHER_LIMIT)
    lines, limit = file.outline.lines, max(settings[key], 1)
    size, most = sum(map(len, lines)), settings["bank.file_characters"]
    if len(lines) > limit:
        problem = f"has {len(lines):,} lines, and the limit is {limit:,} ({key})"
        yield Finding(file.path, limit + 1, "length", problem, remedy)
    elif size > most:
        problem = f"has {size:,} characters, and the limit is {most:,} (bank.file_characters)"
        yield Finding(file.path, len(lines), "length", problem, remedy)


def _too_many_items(settings: Settings, file: File) -> Iterator[Finding]:
    items, limit = state.statements(file.outline)[topics.FOCUS], settings["bank.active_items"]
    blocks = file.outline.blocks
    others = [b for b in blocks if b.kind == HEADING and b.level == 2 and not (b.topic or b.date)]
    is_understood = any(
        b.own_topic or "active" in b.text.lower() for b in blocks if b.kind == HEADING
    )
    if others and not any(item.topic for item in items):
        # With no heading for the focus, each section is an item; in an unknown language, the first.
        first = [item for item in items if item.parent is items[0].parent]
        items = others if is_understood and len(others) > 1 else first
    items = [item for item in items if item.kind != TEXT or item.label]
    if len(items) > limit >= 0:
        problem = f"has {len(items)} items in focus, and the limit is {limit} (bank.active_items)"
        remedy = "keep what is being worked on now; the rest belongs in the tracker"
        yield Finding(file.path, items[limit].line + 1, "items", problem, remedy)


def _conflicts(file: File) -> Iterator[Finding]:
    for number, line in enumerate(file.outline.prose, 1):
        if line.startswith("<<<<<<< "):
            yield Finding(file.path, number, "conflict", "has a merge conflict", "resolve it")


def finished(project: Project, file: File) -> Iterator[Finding]:
    """Report the finished items that linger. A progress file may keep those of the last day."""
    blocks = file.outline.blocks
    old = {e.start for e in folding.old_entries(project, file.path, file.outline, file.role)}
    sections: dict[Block | None, list[Block]] = {}
    for block in blocks:
        is_out_of_place = file.role == layout.ACTIVE or block.topic in state.PARTS
        is_outermost = not (block.parent and folding.is_done(block.parent))
        if block.line in old or (is_out_of_place and is_outermost and folding.is_done(block)):
            above = (b for b in block.upwards() if b.kind == HEADING and not b.dated)
            sections.setdefault(next(above, None), []).append(block)
    for own in sections.values():
        what = text.count(len(own), "done item")
        problem = f"{what} {'linger' if len(own) > 1 else 'lingers'}: {quoted(own[0].whole)}"
        problem += " and others" if len(own) > 1 else ""
        can_fold = all(block.line in old for block in own)
        remedy = "run `hindmark bank compress`" if can_fold else "delete what is done; git has it"
        yield Finding(file.path, own[0].line + 1, "done", problem, remedy)


def _state_among_rules(file: File) -> Iterator[Finding]:
    covered = lessons.lines_of(file.entries)
    reported: set[Block | None] = set()
    for block in file.outline.blocks:
        name = block.text.partition(":")[0] if block.label else block.undated
        topic = topics.named_by(name) if block.kind == HEADING or block.label else None
        is_state = topic in (*state.PARTS, topics.DONE) and name.lower() not in _HARMLESS
        # One word before a colon, as in "Next: run the linter", is as likely a step of a rule.
        is_state = is_state and (block.kind == HEADING or " " in name.strip())
        is_history = block.is_ticked or (block.date and "updated" not in block.text.lower())
        is_tick_of_approval = block.is_ticked and "[" not in file.outline.prose[block.line]
        if block.line in covered or not (is_state or (is_history and not is_tick_of_approval)):
            continue
        if reported.isdisjoint(block.upwards()):
            reported.add(block if block.kind == HEADING else block.parent or block)
            what = "history" if is_history or topic == topics.DONE else "state"
            problem = f"holds {what}, which every session then loads: {quoted(block.text)}"
            remedy = "move it to the state file, or delete it; this file is for rules"
            yield Finding(file.path, block.line + 1, "state-in-rules", problem, remedy)


def _behind(project: Project, settings: Settings, bank: list[File]) -> Iterator[Finding]:
    file = next((file for file in bank if file.role in layout.STATE), None)
    if not (file and project.repository):
        return
    root, limit = project.root, settings["bank.commits_behind"]
    last = documents.last_commit(root, [file.path])
    if last and documents.unchanged_since(root, file.path):
        since: str | None = last[0]
    else:
        since = documents.commit_before(root, state.edited_at(project, file.path) // clock.SECOND)
    count = len(documents.commits(root, since, [other.path for other in bank]))
    if count > limit:
        problem = f"is {count:,} commits behind, and the limit is {limit} (bank.commits_behind)"
        yield Finding(file.path, 1, "behind", problem, "run `hindmark bank update`, and rewrite it")


def _broken_imports(root: str) -> Iterator[Finding]:
    loaded = instructions.Instructions(root)
    for found in loaded.imports:
        # `@types/node` and `@alice` are not meant as imports.
        is_meant = _FILE_LIKE.search(found.written.partition("#")[0])
        if not (is_meant and paths.is_within(found.source, root)):
            continue
        where = os.path.relpath(found.source, root).replace(os.sep, "/"), found.line, "import"
        if not os.path.exists(found.target):
            remedy = "correct the path, create the file, or delete the import"
            if found.target == layout.usual_conventions():  # as in a teammate's fresh clone
                remedy = "run `hindmark bank init`, which creates it on this machine"
            yield Finding(*where, f"imports {found.written}, which does not exist", remedy)
        elif (
            found.hops > instructions.MAX_HOPS
            and os.path.realpath(found.target) not in loaded.loaded
        ):
            problem = f"imports {found.written} more than {instructions.MAX_HOPS} hops deep"
            yield Finding(*where, problem, "import it from CLAUDE.md")


def _out_of_step(workspace: Workspace, bank: list[File]) -> Iterator[Finding]:
    """Report entries whose memory is no longer live, and live memories whose entry was removed."""
    journal, project = workspace.journal, workspace.project
    held = {}
    for file in bank:
        for entry in file.entries:
            own = entry.memory_id or entry_memories.id_by_wording(journal, entry.kind, entry.text)
            held[own] = file, entry
    for memory_id, (file, entry) in held.items():
        memory = memories.get(journal, memory_id)
        if memory and memory.status != "live":
            problem = f"{memory.short_id} is {memory.status}, but still here: {quoted(entry.text)}"
            remedy = f"delete it, or run `hindmark restore {memory.short_id}`"
            yield Finding(file.path, entry.line + 1, "forgotten", problem, remedy)
    seen = set(held)
    for file in bank if project.repository else ():
        for commit, memory_id in _removed(project.root, file.path):
            memory = memories.get(journal, memory_id)
            if memory and memory.status == "live" and memory_id not in seen:
                seen.add(memory_id)
                short = ids.short(memory_id)
                problem = f"commit {commit[:7]} removed {short}, which is still live: {quoted(memory.text)}"
                remedy = (
                    f"run `hindmark forget {short}`, or `hindmark confirm {short}` to put it back"
                )
                yield Finding(file.path, len(file.outline.lines), "removed", problem, remedy)


def _removed(root: str, path: str) -> Iterator[tuple[str, str]]:
    is_wide = b"\0" in (files.read(os.path.join(root, path)) or b"")[:4]  # git cannot search UTF-16
    for commit, line in documents.removed_lines(root, "" if is_wide else ID_MARK, [path]):
        for digits in _ID.findall(line):
            yield commit, memories.PREFIX + digits
