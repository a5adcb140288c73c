"""Reading reflogs, which remember what happened while nobody was watching."""

from __future__ import annotations

import os

from hindmark import ids
from hindmark.git import branches, process
from hindmark.git.repository import HEADS, Repository

_MAX_BYTES = 500_000  # of a log's end; a few thousand entries
_MAX_ENTRIES = 3_000
_CHECKOUT = "checkout: moving from "
_MAKING = (
    "commit:",
    "commit (initial)",
    "commit (amend)",
    "commit (cherry-pick)",
    "cherry-pick:",
    "revert:",
    "am:",
)
_REBASE_STEPS = ("(pick)", "(reword)", "(edit)", "(squash)", "(fixup)", "(continue)")


class Entry:
    """`old` and `new` are None where the ref did not exist."""

    def __init__(self, line: bytes, end: int) -> None:
        header, _, self.message = os.fsdecode(line).partition("\t")
        old, new, *_ = [*header.split(" ", 2), ""]
        self.old = old if old.strip("0") else None
        self.new = new if new.strip("0") else None
        self.mark = ids.digest(line)
        self.end = end

    @property
    def makes_commit(self) -> bool:
        """Whether `new` was written here, rather than fetched or moved to. Merges do not count."""
        is_step = self.message.partition(": ")[0].endswith(_REBASE_STEPS)
        return (is_step or self.message.startswith(_MAKING)) and "fast-forward" not in self.message[
            :30
        ]

    @property
    def amended(self) -> str | None:
        action = self.message.partition(": ")[0]
        return self.old if action.endswith(("(amend)", "(squash)", "(fixup)", "(reword)")) else None

    def moved(self, verb: str) -> tuple[str, str] | None:
        """Return the names in an entry that says that a branch was `renamed` or `copied`."""
        opening = f"Branch: {verb} {HEADS}"
        if not self.message.startswith(opening):
            return None
        old, _, new = self.message[len(opening) :].partition(f" to {HEADS}")
        return old, new

    @property
    def created_from(self) -> str | None:
        opening = "branch: Created from "
        return self.message[len(opening) :] if self.message.startswith(opening) else None


def file_of(repository: Repository, ref: str) -> str:
    return os.path.join(repository.git_dir if ref == "HEAD" else repository.common_dir, "logs", ref)


def read(repository: Repository, ref: str, after: tuple[int, str] | None = None) -> list[Entry]:
    """Return a log's entries, oldest first.

    `after` is the end and mark of the last one already known.
    """
    start, data = (
        _from_git(repository, ref)
        if repository.uses_reftable
        else _from_file(repository, ref, after)
    )
    entries = []
    for line in data.split(b"\n")[:-1]:
        start += len(line) + 1
        entries.append(Entry(line, start))
    if after is None:
        return entries
    # Identical lines are common, so the place counts too, unless expiry has shifted it.
    known = [i for i, entry in enumerate(entries) if entry.mark == after[1]]
    exact = [i for i in known if entries[i].end == after[0]]
    return entries[(exact or known or [-1])[-1] + 1 :]


def _from_file(
    repository: Repository, ref: str, after: tuple[int, str] | None
) -> tuple[int, bytes]:
    try:
        with open(file_of(repository, ref), "rb") as file:
            start = max(file.seek(0, os.SEEK_END) - _MAX_BYTES, 0)
            file.seek(start)
            data = file.read()
    except OSError:
        return 0, b""
    end = after[0] - start if after else 0
    line_start = data.rfind(b"\n", 0, max(end - 1, 0)) + 1
    if after and end > 0 and ids.digest(data[line_start : end - 1]) == after[1]:
        return start + line_start, data[line_start:]  # spares parsing what is known
    cut = data.find(b"\n") + 1 if start else 0
    return start + cut, data[cut:]


def _from_git(repository: Repository, ref: str) -> tuple[int, bytes]:
    """Return a log's lines from git's listing, which lacks each entry's old id."""
    options = (
        "--walk-reflogs",
        "--date=unix",
        "--format=%H %gd%x09%gs",
        f"--max-count={_MAX_ENTRIES}",
    )
    listing = process.ask(repository.worktree, "log", *options, ref, "--") or ""
    lines, old = [], "0"
    for line in reversed(listing.split("\n") if listing else []):
        header, _, message = line.partition("\t")
        new, second = header.partition(" ")[0], header.rpartition("@")[2]
        lines.append(f"{old} {new} {second}\t{message}\n")
        old = new
    return 0, os.fsencode("".join(lines))


class Stay:
    """The time that a worktree spent on one branch. `branch` is None for a detached HEAD."""

    def __init__(self, branch: str | None, start: str | None, before: Stay | None) -> None:
        self.branch = branch
        self.start = self.end = start
        self.before = before  # the stay that a checkout ended, if this began with one
        self.made: list[Entry] = []
        self.formerly: str | None = None  # the branch's name at the time, if it has been renamed


def stays(entries: list[Entry], was_on: str | None, is_on: str | None) -> list[Stay]:
    """Return HEAD's log by branch. It outlives a deleted branch's own, and so knows its last commit."""
    found = [Stay(was_on, None, None)]
    for entry in entries:
        stay, message = found[-1], entry.message
        if message.startswith(_CHECKOUT):
            left, _, entered = message[len(_CHECKOUT) :].partition(" to ")
            # Where it went to may be any revision; only the next checkout says if it was a branch.
            stay.branch = None if branches.is_object_id(left) else left
            stay.end = entry.old or stay.end
            found.append(Stay(entered, entry.new, stay))
            continue
        if "(start): checkout " in message:  # `git rebase main feature` also changes branch
            stay.end = entry.old or stay.end
            found.append(Stay(stay.branch, entry.old, None))
        elif f"): returning to {HEADS}" in message:
            stay.branch = message.rpartition(HEADS)[2]
        elif renamed := entry.moved("renamed"):
            for earlier in found:
                if earlier.branch == renamed[0]:
                    earlier.branch, earlier.formerly = renamed[1], earlier.formerly or renamed[0]
        elif entry.makes_commit:
            stay.made.append(entry)
        found[-1].end = entry.new or found[-1].end
    found[-1].branch = is_on
    return found
