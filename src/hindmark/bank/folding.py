"""Folding a state file's old entries into a digest. Their full text is stored first."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from functools import cache, partial

from hindmark import clock, files, ids, text
from hindmark.bank import editing, lessons, normalise, outline, state, topics
from hindmark.bank.outline import HEADING, Block, Outline
from hindmark.git import documents, worktree
from hindmark.language import sentences
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.store import events, sealing
from hindmark.store.events import Event
from hindmark.store.journal import Journal
from hindmark.store.project import Project

KIND, PREFIX = "bank.entry", "b-"
AGE = clock.DAY

_KEPT_TOPICS = (topics.LESSON, topics.REJECTION, topics.RULE)
_OPEN_TOPICS = (topics.NEXT, topics.BLOCKERS, topics.QUESTIONS)
_DAYS, _GISTS, _GIST_WIDTH = 7, 2, 70
_PIECE = 100_000  # characters; an event has a size limit
_INTRODUCTION = "Earlier entries, folded. `hindmark search --kind bank` finds their full text."
_COMMANDING = re.compile(r"(?i)(?:important: *)?(?:never|always|do not|don['’]t) ")
_DIGEST_LINE = re.compile(r"[-*] (\d{4}-\d\d(?:-\d\d)?) \(([\d,]+) entr(?:y|ies)\): (.*)")


@dataclass(frozen=True)
class Old:
    """An entry that is due to leave its file."""

    start: int
    lines: list[int]  # those that go; a heading stays with what is kept under it
    moment: int
    gist: str


@dataclass
class Plan:
    path: str
    before: str
    after: str = ""
    folded: list[tuple[int, str]] = field(default_factory=list)  # each entry's time and text
    digest: list[str] = field(default_factory=list)
    dropped: str = ""  # lines of the earlier digest that the new one sums up
    held_back: list[int] = field(default_factory=list)  # first lines, from 1, of those with secrets


def old_entries(project: Project, path: str, found: Outline, role: str) -> list[Old]:
    """Return the dated entries and finished items over a day old, less what must never be folded."""
    cutoff, kept = clock.now() - AGE, _never_folded(found, role)
    earlier = cache(partial(_as_it_was, project, path, found, cutoff))  # which may run git
    old: list[Old] = []
    judged_until = 0
    for block in found.blocks:
        if block.line < judged_until or block.line in kept:
            continue
        if block.date and state.is_logged(block):
            moment, judged_until = block.date.moment, block.stop
            if block.date.latest > cutoff:
                continue
            parts = (part for part in block.downwards() if part.line not in kept)
            if any(part.date and part.date.latest > cutoff for part in parts):
                judged_until = block.end  # it stays, but older entries under it may go
                continue
        elif is_done(block):
            moment, lines_then = earlier()
            if found.lines[block.line].strip() not in lines_then:
                continue
            judged_until = block.stop
        else:
            continue
        if lines := _leaving(found, block, kept):
            old.append(Old(block.line, lines, moment, _gist(found, block)))
    return old


def _never_folded(found: Outline, role: str) -> set[int]:
    """Return the lines of lessons, rules, open tasks, the digest, and what the newest entry leaves open."""
    newest = state.newest_entry(found)
    kept = lessons.lines_of(lessons.entries(found, role)).union(found.digest)
    for block in found.blocks:
        is_current = block.own_topic in _OPEN_TOPICS and newest and block.dated is newest
        is_lasting = block.own_topic in _KEPT_TOPICS and (block.label or not block.date)
        if is_lasting or is_current or block.is_ticked is False:
            kept.update(range(block.line, block.stop))
        elif block.kind in (outline.ITEM, outline.TEXT) and _gives_a_rule(block.undated):
            kept.update(range(block.line, block.end))
    return kept


def _leaving(found: Outline, entry: Block, kept: set[int]) -> list[int]:
    """Return an entry's lines less those kept and the headings over them; none if no words are left."""
    stays = {b.line for b in entry.downwards() if kept.intersection(range(b.line, b.stop))}
    lines = [n for n in range(entry.line, entry.stop) if n not in kept and n not in stays]
    if not any(found.prose[n].strip() for n in lines):
        return []
    return [n for n in lines if found.lines[n].strip()] if stays else lines


def _gist(found: Outline, entry: Block) -> str:
    """Return an entry's opening for the digest, escaped unless the file held it just so."""
    opening = state.gist(entry, _GIST_WIDTH)
    source = "\n".join(found.prose[entry.line : entry.stop]).replace("**", "")
    is_as_it_was = opening.rstrip("…") in source and "`" not in opening and "<!--" not in opening
    return (opening if is_as_it_was else lessons.escaped(opening)).replace(";", ",")


def _gives_a_rule(statement: str) -> bool:
    """Return whether an entry holds a rule or a lesson, as `Fixed it. Lesson: ...` does."""
    labels = (topics.labelled(sentence)[0] for sentence in sentences.split(statement))
    # Further on, a command is more often a quotation than a rule.
    return bool(_COMMANDING.match(statement)) or any(label in _KEPT_TOPICS for label in labels)


def is_done(block: Block) -> bool:
    if block.is_ticked is not None:
        return block.is_ticked
    is_statement = block.kind == outline.ITEM or bool(block.label and block.unlabelled)
    return is_statement and block.kind != HEADING and block.topic == topics.DONE


def _as_it_was(project: Project, path: str, found: Outline, cutoff: int) -> tuple[int, set[str]]:
    """Return a moment before the cutoff, and the lines that the file had then."""
    edited = state.edited_at(project, path)
    if edited <= cutoff:
        return edited, {line.strip() for line in found.lines}
    commit = project.repository and documents.commit_before(project.root, cutoff // clock.SECOND)
    content = commit and worktree.content_at(project.root, commit, path, editing.MAX_BYTES)
    return cutoff, {line.strip() for line in files.decode(content or b"").splitlines()}


def _plan(project: Project, path: str, role: str, source: str) -> Plan:
    result, found, rows = Plan(path, source, source), Outline(source), editing.lines(source)
    old = old_entries(project, path, found, role)
    # Secrets are never stored, and a redacted copy would not be the original. So those stay.
    clean = set(editing.lines(redact.redact(source))) if old else set()
    result.held_back = [e.lines[0] + 1 for e in old if not all(rows[n] in clean for n in e.lines)]
    old = [entry for entry in old if entry.lines[0] + 1 not in result.held_back]
    if not old:
        return result
    result.folded = [(e.moment, "\n".join(found.lines[n] for n in e.lines)) for e in old]
    earlier = [found.lines[n] for n in found.digest][1:-1]
    digest = result.digest = _digest(earlier, old)
    result.dropped = "\n".join(line for line in earlier if line not in digest)
    gone = {n for entry in old for n in entry.lines} | set(found.digest)
    place = found.digest[0] if found.digest else old[0].start
    block = "\n".join([normalise.DIGEST_START, *digest, normalise.DIGEST_END, ""])
    kept: list[str] = []
    for number, row in enumerate(rows):
        if number == place:
            kept.append(editing.in_style(block if number in gone else f"{block}\n", source))
        if number - 1 in gone and not row.strip() and not "".join(kept[-1:]).strip():
            gone.add(number)
        elif number not in gone:
            kept.append(row)
    result.after = "".join(kept)
    return result


def _digest(earlier: list[str], old: list[Old]) -> list[str]:
    """Return a line for each of the last few days, and one for each month before them."""
    is_rising = old[0].moment <= old[-1].moment
    periods = [
        (clock.day_of(entry.moment), 1, [entry.gist]) for entry in (old[::-1] if is_rising else old)
    ]
    matches = [(line, _DIGEST_LINE.fullmatch(line)) for line in earlier]
    periods += [(m[1], int(m[2].replace(",", "")), m[3].split("; ")) for _, m in matches if m]
    days = sorted({name for name, _, _ in periods if len(name) > 7})[-_DAYS:]
    summed: dict[str, tuple[int, list[str]]] = {}
    for name, count, gists in sorted(periods, key=lambda period: period[0], reverse=True):
        name = name if name in days else name[:7]
        so_far, shown = summed.get(name, (0, []))
        summed[name] = so_far + count, [*shown, *gists][:_GISTS]
    added = [line for line, m in matches if not m and line.strip() and line != _INTRODUCTION]
    lines = [
        f"- {name} ({text.count(count, 'entry', 'entries')}): {'; '.join(gists)}"
        for name, (count, gists) in summed.items()
    ]
    return [_INTRODUCTION, "", *lines, *added]


def compress(workspace: Workspace, path: str, role: str, dry_run: bool) -> Plan:
    project = workspace.project
    full = editing.inside(project.root, path)
    if dry_run:
        return _plan(project, path, role, editing.read(full))
    plans, edited = [], state.edited_at(project, path)
    first = editing.read(full)

    def fold(source: str) -> str:
        plans.append(_plan(project, path, role, source))
        _store(workspace, plans[-1])
        return plans[-1].after

    is_folded, done = editing.change(project, full, fold), plans[-1]
    # Folding tells nothing new, so it must not make an old state look fresh, as an edit would.
    if is_folded and first == done.before and editing.read(full) == done.after:
        os.utime(full, ns=(edited * 1000, edited * 1000))
    return done


def _store(workspace: Workspace, planned: Plan) -> None:
    journal = workspace.journal
    dropped = [(clock.now(), redact.redact(planned.dropped))] if planned.dropped else []
    pieces = [
        (moment, content[start : start + _PIECE])
        for moment, content in planned.folded + dropped
        for start in range(0, len(content), _PIECE)
    ]
    with journal.transaction():
        for moment, content in pieces:
            named = f"{planned.path} {clock.day_of(moment)} {content}"
            subject = PREFIX + ids.digest(named, journal.secret)
            if not journal.about(subject):
                data = {"path": planned.path, "text": content, "date": clock.stamp(moment)}
                event = workspace.event(KIND, subject, None, data)
                event["session"] = None  # purging the session that folded it must not erase it
                journal.add(event, events.TRACE)
    if pieces:
        sealing.seal(workspace.project, journal, (events.TRACE,))


def stored(journal: Journal) -> list[Event]:
    """Return every folded entry, in the order in which they were folded."""
    found = [e for e in journal.with_subject_prefix(PREFIX) if e["kind"] == KIND]
    return [
        e for e in found if all(isinstance(e["data"].get(n), str) for n in ("path", "text", "date"))
    ]
