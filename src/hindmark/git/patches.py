"""Commits and diffs as fingerprints, which outlive rebases, squashes and the commits themselves."""

from __future__ import annotations

import os

from hindmark import ids, text
from hindmark.git import process
from hindmark.git.repository import Repository

MAX_FILES = 1_000  # a larger change is told by its resulting files alone
_BATCH = 200
_TIMEOUT = 30
# Each would otherwise let a user's settings change a fingerprint, or run a program of theirs.
_PLAIN = ("--no-renames", "--no-ext-diff", "--no-textconv", "--no-relative", "--no-color")
_RAW = (*_PLAIN, "--raw", "--no-abbrev")
_PATCH = (
    *_PLAIN,
    *("--patch", "--unified=0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--full-index"),
    *("--src-prefix=a/", "--dst-prefix=b/", "--submodule=short"),
)
_LOG = ("log", "--no-walk=unsorted", "--ignore-missing", "--no-notes", "--root", "--encoding=UTF-8")
_OPTIONS = ("-c", "core.quotePath=false")


class Change:
    """A diff. `patch` ignores context and spacing; `result` needs no file's content."""

    def __init__(self, raw: str) -> None:
        rows = [line.partition("\t") for line in raw.split("\n") if line.startswith(":")]
        self.files = sorted(text.storable(path) for _, _, path in rows)
        blobs = sorted(f"{path} {header.split()[3]}" for header, _, path in rows)
        self.result = ids.digest("\n".join(blobs)) if rows else None
        self.patch: str | None = None
        self.inverse: str | None = None  # the patch of the change that would undo it
        self.lines: set[str] = set()

    def read_patch(self, patch: bytes) -> None:
        added: list[bytes] = []
        removed: list[bytes] = []
        for section in (b"\n" + patch).split(b"\ndiff --git ")[1:]:
            header, *hunks = section.split(b"\n@@")
            name = header.partition(b"\n")[0]
            if not hunks:  # binary, empty, or a change of mode
                old, _, new = header.partition(b"\nindex ")[2].partition(b"\n")[0].partition(b"..")
                removed.append(name + old)
                added.append(name + new.partition(b" ")[0])
            for line in b"\n".join(hunks).split(b"\n")[1:]:
                if line[:1] in (b"+", b"-") and (content := b"".join(line[1:].split())):
                    (added if line[:1] == b"+" else removed).append(name + b"\0" + content)
        if added or removed:
            plus, minus = (b"\n".join(sorted(side)) for side in (added, removed))
            self.patch, self.inverse = (
                ids.digest(plus + b"\0\0" + minus),
                ids.digest(minus + b"\0\0" + plus),
            )
            signed = [b"+" + line for line in added] + [b"-" + line for line in removed]
            self.lines = {ids.digest(line)[:8] for line in signed}


class Commit(Change):
    def __init__(self, header: str, author: str, message: str, raw: str) -> None:
        super().__init__(raw)
        self.id, second, *self.parents = header.split()
        self.second = int(second)
        self.email, _, written = text.storable(author).rpartition(" ")
        self.written = int(written) if written.isdecimal() else self.second
        self.message = text.storable(message)
        self.subject = self.message.partition("\n")[0]
        # Rebasing and amending keep the author and the time of writing.
        self.authorship = ids.digest(f"{author} {self.subject}")

    @property
    def reverted(self) -> list[str]:
        """The commits that its message says it undoes."""
        claims = self.message.split("This reverts commit ")[1:]
        return [claim.split()[0].rstrip(".,") for claim in claims if claim.strip()]


def _run(repository: Repository, *arguments: str) -> bytes:
    return process.run(repository.worktree, *arguments, "--", options=_OPTIONS, timeout=_TIMEOUT)


def commits(repository: Repository, wanted: list[str]) -> list[Commit]:
    """Those that exist, in the same order, with their files but not yet their patches."""
    found, wanted = [], [commit for commit in dict.fromkeys(wanted) if commit.isalnum()]
    for start in range(0, len(wanted), _BATCH):
        layout = "--format=%x00%H %ct %P%x00%ae %at%x00%B%x00"
        output = _run(repository, *_LOG, layout, *_RAW, *wanted[start : start + _BATCH])
        fields = os.fsdecode(output).split("\0")[1:]
        found += [Commit(*fields[index : index + 4]) for index in range(0, len(fields) - 3, 4)]
    return found


def read_patches(repository: Repository, wanted: list[Commit]) -> None:
    """Where a partial clone lacks the files, the patches stay unknown."""
    unread = {c.id: c for c in wanted if c.patch is None and 0 < len(c.files) <= MAX_FILES}
    for start in range(0, len(unread), _BATCH):
        try:
            output = _run(
                repository, *_LOG, "--format=commit %H", *_PATCH, *[*unread][start : start + _BATCH]
            )
        except process.GitError:
            continue
        for section in (b"\n" + output).split(b"\ncommit ")[1:]:
            commit, _, patch = section.partition(b"\n")
            unread[commit.decode()].read_patch(patch)


def between(repository: Repository, base: str, tip: str) -> Change:
    change = Change(os.fsdecode(_run(repository, "diff", *_RAW, base, tip)))
    try:
        if 0 < len(change.files) <= MAX_FILES:
            change.read_patch(_run(repository, "diff", *_PATCH, base, tip))
    except process.GitError:
        pass
    return change


def agree_on(repository: Repository, one: str, other: str, paths: list[str]) -> bool:
    """Whether two commits hold the same versions of these files."""
    if not paths or len(paths) > MAX_FILES or any(path.startswith('"') for path in paths):
        return False
    return process.ask(repository.worktree, "diff", *_RAW, one, other, "--", *paths) == ""
