"""The commits behind a file or a line, or why there are none."""

from __future__ import annotations

import re
from typing import NamedTuple

from hindmark import text
from hindmark.code import anchors, moves, sources
from hindmark.code.checkout import Checkout
from hindmark.errors import HindmarkError
from hindmark.git import blame, worktree
from hindmark.git.process import GitError

_WITH_LINE = re.compile(r"(.+?):([0-9]{1,9})(?::[0-9]+)?:?", re.DOTALL)  # compilers add a column


class Authorship(NamedTuple):
    path: str
    line: int | None
    symbols: list[str]  # the qualified names around the line, outermost first
    commits: list[blame.Commit]  # newest first
    uncommitted: int  # lines
    remark: str  # what a person should know about this answer, if anything


def of(root: str, named: str) -> Authorship:
    """For `PATH[:LINE]`, across renames, committed or not, and ignoring whitespace."""
    checkout = Checkout(root)
    path, line = _place(checkout, named)
    answer = Authorship(path, line, [], [], 0, "")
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
    """The commit that wrote a squash's line, on the branch that ended at `tip`, if git has it."""
    checkout = Checkout(root)
    try:
        after, before = (checkout.outline_at(commit, squash.path) for commit in (squash.id, tip))
        if after is None or before is None:
            return None
        wanted = "".join(after.text.split("\n")[squash.line - 1 : squash.line])
        places = [n for n, line in enumerate(before.text.split("\n"), 1) if line == wanted]
        nearest = min(places, key=lambda place: abs(place - squash.line), default=None)
        found = blame.commits(checkout.root, squash.path, nearest, tip)[0] if nearest else []
    except GitError:
        return None
    return next(iter(found), None)


def _place(checkout: Checkout, named: str) -> tuple[str, int | None]:
    located = _WITH_LINE.fullmatch(named)
    if not located or checkout.has(named):
        return anchors.project_path(checkout, named), None
    given, number = located.groups()
    if int(number) == 0:
        raise HindmarkError(f"{given} has no line 0", "lines are counted from 1")
    return anchors.project_path(checkout, given), int(number)


def _of_existing(checkout: Checkout, answer: Authorship, data: bytes) -> Authorship:
    path, line = answer.path, answer.line
    outline = checkout.outline(path)
    length = data.count(b"\n") + (not data.endswith(b"\n") and bool(data))
    if line and line > length:
        raise HindmarkError(f"{path} has no line {line}", f"it has {text.count(length, 'line')}")
    answer = answer._replace(symbols=[s.name for s in outline.at_line(line)] if line else [])
    if checkout.repository is None:
        return answer._replace(remark=f"{path} is not in a git repository")
    committed = checkout.paths_at(checkout.commit) or frozenset()
    if path in committed:
        commits, uncommitted = blame.commits(checkout.root, path, line)
    elif former := moves.former_path(checkout, outline):
        commits, uncommitted = blame.commits(checkout.root, former, line, contents=data)
    else:
        return answer._replace(
            uncommitted=1 if line else length, remark=f"{path} is not committed yet"
        )
    if uncommitted:
        lines = f"line {line}" if line else text.count(uncommitted, "line")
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
    if revision is None or checkout.outline_at(revision, path) is None:
        return answer._replace(remark=f"{path} does not exist")
    commits, _ = blame.commits(checkout.root, path, answer.line, revision)
    return answer._replace(commits=commits, remark=f"{path} is gone; this is how it last stood")
