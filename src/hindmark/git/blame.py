"""The commits that last changed a file's lines."""

from __future__ import annotations

import os
from typing import NamedTuple

from hindmark.git import process


class Commit(NamedTuple):
    id: str
    subject: str
    author: str
    time: int  # seconds since 1970
    path: str  # the file's, in that commit
    lines: int  # how many of the lines asked about
    line: int  # where one of them stood in that commit
    is_cut_off: bool  # where a shallow clone ends: the lines may be older


def commits(
    root: str,
    path: str,
    span: tuple[int, int] | None,
    revision: str | None = None,
    contents: bytes | None = None,
) -> tuple[list[Commit], int]:
    """Return the commits that wrote some lines, newest first, and the number of lines that are in none.

    Blames the worktree's file, or that of a revision, or `contents` as an edit of HEAD's.
    """
    arguments = ["--incremental", "-w", "-M", "--no-textconv", "--encoding=UTF-8"]
    arguments += ["-L", f"{span[0]},{span[1]}"] if span else []
    arguments += [revision] if revision else ["--contents", "-"] if contents is not None else []
    options = ("-c", "blame.showRoot=false", "-c", "core.quotePath=true")
    try:
        output = process.run(root, "blame", *arguments, "--", path, options=options, stdin=contents)
    except process.GitError as error:
        if "object name list" not in error.message:
            raise
        # `blame.ignoreRevsFile` is often set globally, and is fatal where that file is missing.
        arguments.insert(0, "--no-ignore-revs-file")
        output = process.run(root, "blame", *arguments, "--", path, options=options, stdin=contents)
    entries = _entries(output)
    has_boundary = any("boundary" in entry for entry in entries.values())
    is_shallow = (
        has_boundary and process.ask(root, "rev-parse", "--is-shallow-repository") == "true"
    )
    found = [_commit(id, entry, is_shallow) for id, entry in entries.items()]
    uncommitted = sum(commit.lines for commit in found if not commit.id.strip("0"))
    # Git reports descendants first, and the sort keeps that order within one second.
    return sorted((c for c in found if c.id.strip("0")), key=lambda c: -c.time), uncommitted


def body(root: str, commit: str) -> str:
    """Return a commit's message, less the subject and trailers."""
    shape = ("--no-show-signature", "--encoding=UTF-8", "--format=%b%x00%(trailers)")
    said = process.run(root, "log", "-1", *shape, commit, "--").decode(errors="replace")
    message, _, trailers = said.partition("\0")
    return message.strip().removesuffix(trailers.strip()).strip()


def _entries(output: bytes) -> dict[str, dict[str, str]]:
    entries: dict[str, dict[str, str]] = {}
    entry = None
    for line in output.decode(errors="replace").split("\n")[:-1]:
        key, _, value = line.partition(" ")
        if entry is None:
            entry = entries.setdefault(key, {"lines": "0", "line": value.split()[0]})
            entry["lines"] = str(int(entry["lines"]) + int(value.split()[2]))
        else:
            entry[key] = value
            entry = None if key == "filename" else entry
    return entries


def _commit(id: str, entry: dict[str, str], is_shallow: bool) -> Commit:
    return Commit(
        id=id,
        subject=entry.get("summary", ""),
        author=f"{entry.get('author', '')} {entry.get('author-mail', '')}".strip(),
        time=int(entry.get("author-time", 0)),
        path=_unquoted(entry["filename"]),
        lines=int(entry["lines"]),
        line=int(entry["line"]),
        is_cut_off=is_shallow and "boundary" in entry,
    )


def _unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name
    return os.fsdecode(name[1:-1].encode().decode("unicode_escape").encode("latin-1"))
