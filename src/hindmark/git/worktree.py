"""Which files a worktree has, and had. Paths are relative to its top. Failures raise GitError."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from hindmark.git import process

_TIMEOUT = 10
_UNTRACKED = ("--others", "--exclude-standard")
# Whatever the user's settings say, list plain names from the top and run no program of theirs.
PLAIN_DIFF = ("-z", "--no-ext-diff", "--no-textconv", "--no-relative", "--ignore-submodules")


def fields(root: str, *arguments: str, options: tuple[str, ...] = ()) -> list[str]:
    output = process.run(root, *arguments, options=options, timeout=_TIMEOUT)
    return os.fsdecode(output).split("\0")[:-1]


def listing(root: str, *paths: str) -> list[str]:
    """Tracked files, and untracked ones that are not ignored."""
    found = fields(root, "ls-files", "-z", "--cached", *_UNTRACKED, "--", *paths)
    return [path for path in dict.fromkeys(found) if not path.endswith("/")]


def blobs(root: str) -> dict[str, str | None]:
    """Return each file's blob id, or None where the index does not have it as it is now."""
    found: dict[str, str | None] = {}
    for entry in fields(root, "ls-files", "-z", "--stage"):
        header, _, path = entry.partition("\t")
        mode, blob, stage = header.split()
        if mode.startswith("100"):
            found[path] = blob if stage == "0" else None
    found.update(dict.fromkeys(fields(root, "ls-files", "-z", "--modified", *_UNTRACKED)))
    return found


def listing_at(root: str, commit: str) -> list[str]:
    return fields(root, "ls-tree", "-r", "-z", "--name-only", "--end-of-options", commit)


def containing(root: str, words: Iterable[str], extensions: Iterable[str]) -> list[str]:
    """Files, untracked ones too, that hold any of the words."""
    options = ("--no-literal-pathspecs", "-c", "submodule.recurse=false")
    search = ("grep", "-z", "-l", "-w", "-F", "--no-color", "--untracked")
    patterns = (part for word in words for part in ("-e", word))
    try:
        return fields(
            root, *search, *patterns, "--", *(f"*{e}" for e in extensions), options=options
        )
    except process.GitError as error:
        if error.status == 1:  # no match
            return []
        raise


def content_at(root: str, commit: str, path: str, max_bytes: int) -> bytes | None:
    """Return a file's content at a commit, or None unless it is a regular file of at most that size."""
    try:
        entries = fields(root, "ls-tree", "-z", "--long", "--end-of-options", commit, "--", path)
    except process.NoAnswer:
        raise
    except process.GitError:
        return None
    if len(entries) != 1:
        return None
    mode, _, blob, size = entries[0].partition("\t")[0].split()
    if not mode.startswith("100") or not size.isdigit() or int(size) > max_bytes:
        return None
    return process.run(root, "cat-file", "blob", blob, timeout=_TIMEOUT)


def last_removal(root: str, path: str) -> str | None:
    """Return the newest commit behind HEAD that deleted the path or moved it away."""
    options = ("-1", "-z", "--no-renames", "--no-follow", "--diff-filter=D", "--format=%H", "-s")
    found = fields(root, "log", *options, "HEAD", "--", path)
    return found[0] if found else None


def changes_in(root: str, commit: str) -> list[tuple[str, str, str]]:
    listed = fields(
        root, "diff-tree", "-r", "-M", "--name-status", *PLAIN_DIFF, f"{commit}^", commit
    )
    return list(parse_changes(listed))


def parse_changes(listed: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """Status letter, old path and new path, from the fields of `--name-status -z`."""
    remaining = iter(listed)
    for status in remaining:
        old = next(remaining)
        letter = status.strip()[0]
        yield letter, old, next(remaining) if letter in "RC" else old
