"""Commits and diffs as fingerprints, which outlive rebases, squashes and the commits themselves."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from hindmark import ids, text
from hindmark.git import process
from hindmark.git.repository import Repository

MAX_FILES = 1_000  # a larger change is told by its resulting files alone
# So is one with a longer patch, or with a text file that git itself needs much memory to compare.
MAX_PATCH_BYTES = 4_000_000
MAX_PATCH_LINES = 100_000
MAX_TEXT_BYTES = 8_000_000
_MAX_LISTING_BYTES = 8_000_000
# Once one reading has this many `lines` in memory, it keeps only those of small changes.
_KEPT_LINES, _FEW_LINES = 200_000, 2_000
_SNIFFED_BYTES = 8_000  # git calls a file binary if it has a NUL among these
_BATCH = 200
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
        self.adds_a_file = any(header.endswith(" A") for header, _, _ in rows)
        blobs = sorted(f"{path} {header.split()[3]}" for header, _, path in rows)
        self.result = ids.digest("\n".join(blobs)) if rows else None
        self.blobs = {blob for header, _, _ in rows for blob in header.split()[2:4]}
        self.patch: str | None = None
        self.inverse: str | None = None  # the patch of the change that would undo it
        self.lines: set[str] = set()

    def read_patch(self, patch: bytes, max_lines: int = MAX_PATCH_LINES) -> None:
        """Set the fingerprints of a patch that is within the limits, and up to `max_lines`, its lines."""
        if len(patch) > MAX_PATCH_BYTES or patch.count(b"\n") > MAX_PATCH_LINES:
            return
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
        if len(added) + len(removed) <= max_lines:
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


def _run(repository: Repository, *arguments: str, max_bytes: int = _MAX_LISTING_BYTES) -> bytes:
    return process.run(repository.worktree, *arguments, "--", options=_OPTIONS, max_bytes=max_bytes)


def commits(repository: Repository, wanted: list[str]) -> list[Commit]:
    """Return the commits that exist, in the same order, with their files but not yet their patches."""
    wanted = [commit for commit in dict.fromkeys(wanted) if commit.isalnum()]
    batches = (wanted[start : start + _BATCH] for start in range(0, len(wanted), _BATCH))
    return [commit for batch in batches for commit in _listed(repository, batch)]


def _listed(repository: Repository, batch: list[str]) -> list[Commit]:
    """Return the commits of one batch. One that is too large to list has only its subject."""
    layout = "--format=%x00%H %ct %P%x00%ae %at%x00{}%x00"
    try:
        output = _run(repository, *_LOG, layout.format("%B"), *_RAW, *batch)
    except process.OutputLimit:
        if half := len(batch) // 2:
            return _listed(repository, batch[:half]) + _listed(repository, batch[half:])
        output = _run(repository, *_LOG, layout.format("%<(200,trunc)%s"), *batch)
        output = output.rstrip(b" \0\n") + b"\0"
    fields = os.fsdecode(output).split("\0")[1:]
    return [Commit(*fields[index : index + 4]) for index in range(0, len(fields) - 3, 4)]


def read_patches(repository: Repository, wanted: list[Commit]) -> None:
    """Read the commits' patches. Those too large, or whose files a clone lacks, stay unknown."""
    large = _too_large(repository, [commit for commit in wanted if commit.patch is None])
    unread = {c.id: c for c in wanted if c.patch is None and c.files and c not in large}
    kept = 0
    while batch := [*unread][:_BATCH]:
        for name, patch in _patches(repository, batch):
            commit = unread.pop(name)
            commit.read_patch(patch, max(_KEPT_LINES - kept, _FEW_LINES))
            kept += len(commit.lines)
        if batch[0] in unread:  # git failed on it, as it would on the others
            unread = dict([*unread.items()][len(batch) :])


def _patches(repository: Repository, batch: list[str]) -> Iterator[tuple[str, bytes]]:
    """Yield each commit's id and patch, one at a time, until one is too long or git fails."""
    folder, buffer = repository.worktree, bytearray()
    arguments = (*_LOG, "--format=commit %H", *_PATCH, *batch, "--")

    def take(end: int) -> tuple[str, bytes]:
        header, _, patch = bytes(buffer[:end]).partition(b"\n")
        del buffer[: end + 1]
        return header.split()[1].decode(), patch

    with process.started(folder, *arguments, options=_OPTIONS) as git:
        for chunk in git.chunks():
            buffer += chunk
            while (end := buffer.find(b"\ncommit ")) >= 0:
                yield take(end)
            if len(buffer) > MAX_PATCH_BYTES + len(chunk):
                yield take(len(buffer))[0], b""
                return
    if git.status < 0:
        raise process.failure(git, "log", folder)
    if buffer and not git.status:
        yield take(len(buffer))


def _too_large(repository: Repository, changes: Sequence[Change]) -> set[Change]:
    """Return the changes that have too many files to compare, or too large a text file."""
    large = {change for change in changes if len(change.files) > MAX_FILES}
    blobs = {blob for change in changes if change not in large for blob in change.blobs}
    names = "".join(f"{blob}\n" for blob in blobs if blob.strip("0")).encode()
    if not names:
        return large
    folder = repository.worktree
    try:
        listing = process.run(folder, "cat-file", "--batch-check", stdin=names).decode()
    except process.NoAnswer:
        raise
    except process.GitError:  # some versions give up on a blob that a partial clone lacks
        return large
    for blob, *_, size in map(str.split, listing.splitlines()):
        if size.isdecimal() and int(size) > MAX_TEXT_BYTES:
            # Above the threshold, git streams a blob instead of loading it.
            options = ("-c", "core.bigFileThreshold=1m")
            question = ("cat-file", "blob", blob)
            start = process.head(folder, *question, max_bytes=_SNIFFED_BYTES, options=options)
            if b"\0" not in start:
                large |= {change for change in changes if blob in change.blobs}
    return large


def between(repository: Repository, base: str, tip: str) -> Change:
    """Return the change from one commit to another, or an empty one if it is too large to list."""
    try:
        change = Change(os.fsdecode(_run(repository, "diff", *_RAW, base, tip)))
    except process.OutputLimit:
        return Change("")
    if change.files and not _too_large(repository, [change]):
        try:
            patch = _run(repository, "diff", *_PATCH, base, tip, max_bytes=MAX_PATCH_BYTES)
        except process.GitError as error:
            if error.status is None and not isinstance(error, process.OutputLimit):
                raise
        else:
            change.read_patch(patch)
    return change


def agree_on(repository: Repository, one: str, other: str, paths: list[str]) -> bool:
    """Return whether two commits hold the same versions of these files."""
    if not paths or len(paths) > MAX_FILES or any(path.startswith('"') for path in paths):
        return False
    return process.ask(repository.worktree, "diff", *_RAW, one, other, "--", *paths) == ""
