"""The commits behind a file or a line, or why there are none."""

from __future__ import annotations

import re
from typing import NamedTuple

from hindmark import text
from hindmark.code import anchors, moves, sources
from hindmark.code.checkout import Checkout
from hindmark.code.outlines import Outline
from hindmark.errors import HindmarkError
from hindmark.git import blame, jujutsu, worktree
from hindmark.git.process import GitError

# A line or a range. Compilers add a column, and grep a colon.
_WITH_LINES = re.compile(r"(.+?):([0-9]{1,9})(?:-([0-9]{1,9})|:[0-9]+)?:?", re.DOTALL)


class Authorship(NamedTuple):
    path: str
    span: tuple[int, int] | None  # the first and last line asked about
    symbols: list[str]  # the qualified names of those that reach into it, outermost first
    commits: list[blame.Commit]  # newest first
    uncommitted: int  # lines
    remark: str  # what a person should know about this answer, if anything


def trace(root: str, named: str) -> Authorship:
    """Find the commits behind `PATH[:LINE[-LINE]]` or `PATH::SYMBOL`.

    It looks across renames, whether committed or not, and ignores whitespace.
    """
    checkout = Checkout(root)
    path, span = _place(checkout, named)
    answer = Authorship(path, span, [], [], 0, "")
    try:
        try:
            data = sources.read(checkout.root, path)
        except sources.Missing:
            return _of_deleted(checkout, answer)
        return _of_existing(checkout, answer, data)
    except sources.Unreadable as error:
        return answer._replace(remark=f"{path} {error.reason}")
    except GitError as error:
        return answer._replace(remark=error.message)


def before_squash(root: str, squash: blame.Commit, tip: str) -> blame.Commit | None:
    """Return the commit that wrote a squash's line, on the branch that ended at `tip`, if git has it."""
    checkout = Checkout(root)
    try:
        after, before = (checkout.outline_at(commit, squash.path) for commit in (squash.id, tip))
        if after is None or before is None:
            return None
        wanted = "".join(after.text.split("\n")[squash.line - 1 : squash.line])
        places = [n for n, line in enumerate(before.text.split("\n"), 1) if line == wanted]
        nearest = min(places, key=lambda place: abs(place - squash.line), default=None)
        if nearest is None:
            return None
        found, _ = blame.commits(checkout.root, squash.path, (nearest, nearest), tip)
    except GitError:
        return None
    return next(iter(found), None)


def _place(checkout: Checkout, named: str) -> tuple[str, tuple[int, int] | None]:
    located = _WITH_LINES.fullmatch(named)
    if checkout.has(named) or not (located or "::" in named):
        return anchors.project_path(checkout, named), None
    if not located:
        anchor = anchors.make(checkout.root, named)
        outline = checkout.readable(anchor.path)
        symbol = outline.symbols.get(anchor.symbol or "") if outline else None
        return anchor.path, (symbol.ranges[0][0], symbol.ranges[-1][1]) if symbol else None
    given, first, last = located[1], int(located[2]), int(located[3] or located[2])
    if min(first, last) == 0:
        raise HindmarkError(f"{given} has no line 0", "lines are counted from 1")
    return anchors.project_path(checkout, given), (min(first, last), max(first, last))


def _placed_in(outline: Outline, answer: Authorship, length: int) -> Authorship:
    if answer.span is None:
        return answer
    first, last = answer.span
    if last > length:
        has = text.count(length, "line")
        raise HindmarkError(f"{answer.path} has no line {last}", f"it has {has}")
    return answer._replace(symbols=[symbol.name for symbol in outline.at_lines(first, last)])


def _of_existing(checkout: Checkout, answer: Authorship, data: bytes) -> Authorship:
    path, span = answer.path, answer.span
    outline = checkout.outline(path)
    length = data.count(b"\n") + (not data.endswith(b"\n") and bool(data))
    answer = _placed_in(outline, answer, length)
    if jujutsu.main_of(checkout.root):
        return answer._replace(remark="git cannot tell the history of a file in a jj workspace")
    if checkout.repository is None:
        return answer._replace(remark=f"{path} is not in a git repository")
    committed = checkout.paths_at(checkout.commit) or frozenset()
    if path in committed:
        commits, uncommitted = blame.commits(checkout.root, path, span)
    elif checkout.is_private(path):
        return answer._replace(remark=f"{path} is ignored by git, or belongs to a submodule")
    elif former := moves.former_path(checkout, outline):
        commits, uncommitted = blame.commits(checkout.root, former, span, contents=data)
    else:
        asked = span[1] - span[0] + 1 if span else length
        return answer._replace(uncommitted=asked, remark=f"{path} is not committed yet")
    if uncommitted:
        is_one = span and span[0] == span[1]
        lines = f"line {span[0]}" if span and is_one else text.count(uncommitted, "line")
        remark = f"{lines} of {path} {'is' if uncommitted == 1 else 'are'} not committed yet"
    elif any(commit.is_cut_off for commit in commits):
        remark = "this clone is shallow, so some lines may be older than they seem"
    else:
        remark = ""
    return answer._replace(commits=commits, uncommitted=uncommitted, remark=remark)


def _of_deleted(checkout: Checkout, answer: Authorship) -> Authorship:
    path, revision = answer.path, checkout.commit
    if revision and path not in (checkout.paths_at(revision) or ()):
        removal = worktree.last_removal(checkout.root, path)
        revision = f"{removal}^" if removal else None
    outline = checkout.outline_at(revision, path) if revision else None
    if outline is None:
        return answer._replace(remark=f"{path} does not exist")
    answer = _placed_in(outline, answer, len(outline.text.removesuffix("\n").split("\n")))
    commits, _ = blame.commits(checkout.root, path, answer.span, revision)
    return answer._replace(commits=commits, remark=f"{path} is gone; this is how it last stood")
