"""A stretch of history as messages and parents, read in one go."""

from __future__ import annotations

import os
from dataclasses import dataclass

from hindmark import text
from hindmark.git import ancestry, process
from hindmark.git.repository import Repository

_MAX_BYTES = 32_000_000


@dataclass(frozen=True)
class Entry:
    id: str
    second: int
    written: int  # which a rebase keeps
    parents: list[str]
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def since(repository: Repository, tips: list[str], second: int) -> dict[str, Entry]:
    """Return, by id and newest first, the commits that `tips` have gained from some time on."""
    limits = (f"--max-age={max(second, 0)}", f"--max-count={ancestry.MAX_COMMITS}")
    options = ("--ignore-missing", "--encoding=UTF-8", "-z", "--format=%H %ct %at %P%n%B", *limits)
    output = process.head(repository.worktree, "log", *options, *tips, "--", max_bytes=_MAX_BYTES)
    found = {}
    for record in os.fsdecode(output).split("\0")[:-1]:
        header, _, message = record.partition("\n")
        name, made, written, *parents = header.rstrip().split(" ")
        found[name] = Entry(
            name, int(made or 0), int(written or 0), parents, text.storable(message)
        )
    return found


def first_parent_changes(
    repository: Repository, tip: str, limit: int
) -> list[tuple[str, int, list[str]]]:
    """Return the id, time of writing and files of each first parent. A merge has all that it brought."""
    options = ("--first-parent", "-m", "--no-renames", "--name-only", "--format=%x00%H %at")
    output = process.head(
        repository.worktree,
        *("log", "--ignore-missing", "--root", f"--max-count={limit}", *options, tip, "--"),
        options=("-c", "core.quotePath=false"),
        max_bytes=_MAX_BYTES,
    )
    found = []
    for record in os.fsdecode(output).split("\0")[1:]:
        header, *paths = text.storable(record).split("\n")
        name, _, written = header.partition(" ")
        found.append((name, int(written or 0), list(filter(None, paths))))
    return found


def authors(repository: Repository, commits: list[str]) -> list[tuple[str, str]]:
    """Return the name and address of each one's author, in lower case. Missing ones are left out."""
    wanted = [commit for commit in commits if commit.isalnum()]
    options = ("--no-walk", "--ignore-missing", "--format=%an%x09%ae")
    listing = process.ask(repository.worktree, "log", *options, *wanted, "--") if wanted else ""
    rows = (row.partition("\t") for row in (listing or "").lower().split("\n") if row)
    return [(name, address) for name, _, address in rows]
