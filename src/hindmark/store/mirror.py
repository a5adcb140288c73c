"""The mirror: a copy of the remote's memory refs, in which outgoing commits are also made.

It stands apart from the ledger, so that nothing unchecked gets in there and nothing private can
be pushed from here. Deleting it costs one full fetch.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from hindmark import files
from hindmark.errors import HindmarkError
from hindmark.git import facts, process, trees
from hindmark.store import ledger
from hindmark.store.project import Project

FOLDER = "remote.git"
FETCHED = "refs/fetched/"
MAX_FILE_BYTES = 8_000_000
_OUTGOING = "refs/outgoing"
_MAX_LISTING_BYTES = 32_000_000


class Unreadable(HindmarkError):
    """The remote's ref is not a store of ours."""


@dataclass(frozen=True)
class Entry:
    object: str
    size: int


def folder_of(project: Project) -> str:
    return ledger.unlinked(project.file(FOLDER))


def lock(project: Project, timeout: float) -> files.Lock:
    return files.Lock(project.file("remote.lock"), timeout)


def discard(project: Project) -> None:
    """Delete the mirror, its config first so that half of one counts as none. Hold the lock."""
    folder = folder_of(project)
    files.remove(os.path.join(folder, "config"))
    files.remove_folder(folder)


class Mirror:
    """Made if it is not there. The caller holds the lock."""

    def __init__(self, project: Project) -> None:
        self.folder = folder_of(project)
        config = os.path.join(self.folder, "config")
        # The code's remotes, URL rewrites and credential helpers apply here too.
        inherited = b"[include]\n\tpath = ../../config\n"
        if not (files.read(config) or b"").startswith(inherited):
            discard(project)
            trees.create(self.folder, facts.object_format(project.repository))
            files.write(config, inherited + (files.read(config) or b""))
        trees.repair_layout(self.folder)
        trees.remove_leftovers(self.folder)

    def _git(self, *arguments: str, stdin: bytes | None = None) -> bytes:
        return process.run(self.folder, *arguments, options=self._options, stdin=stdin, timeout=600)

    @property
    def _options(self) -> tuple[str, ...]:
        return f"--git-dir={self.folder}", "-c", f"core.hooksPath={os.devnull}"

    def tips(self) -> dict[str, str]:
        """Return each fetched ref's commit, by the last part of its name."""
        listing = self._git("for-each-ref", "--format=%(refname) %(objectname)", FETCHED)
        lines = listing.decode(errors="replace").splitlines()
        return dict(line.removeprefix(FETCHED).partition(" ")[::2] for line in lines)

    def listing(self, commit: str | None) -> dict[str, Entry]:
        """Read up to a limit, since a few small trees can spell a billion files."""
        if commit is None:
            return {}
        arguments = ("ls-tree", "-r", "-z", "--long", f"{commit}^{{commit}}")
        try:
            output = process.run(
                self.folder, *arguments, options=self._options, max_bytes=_MAX_LISTING_BYTES
            )
        except process.OutputLimit:
            raise Unreadable("lists too many files") from None
        except process.NoAnswer:
            raise
        except process.GitError:
            raise Unreadable("is not a commit that git can read") from None
        found = {}
        for entry in output.decode(errors="replace").split("\0")[:-1]:
            header, _, path = entry.partition("\t")
            _, _, name, size = header.split()
            found[path] = Entry(name, int(size) if size.isdecimal() else MAX_FILE_BYTES + 1)
        return found

    def read(self, entries: Mapping[str, Entry]) -> Iterator[tuple[str, bytes | None]]:
        """Yield each path with its content, or with None if that is too large or missing."""
        small = [entry.object for entry in entries.values() if entry.size <= MAX_FILE_BYTES]
        contents = trees.read(self.folder, small)
        for path, entry in entries.items():
            yield path, next(contents) if entry.size <= MAX_FILE_BYTES else None

    def commit(
        self,
        tip: str | None,
        added: Mapping[str, bytes],
        removed: Iterable[str] = (),
    ) -> str:
        """Return the tip's files with some added. With any removed, it starts a new history."""
        deletions = [f"D {path}\n".encode() for path in removed]
        message = "Purge" if deletions else "Share memory"
        stream = [
            f"reset {_OUTGOING}\ncommit {_OUTGOING}\nmark :1\n".encode(),
            f"committer Hindmark <hindmark@localhost> {int(time.time())} +0000\n".encode(),
            f"data {len(message)}\n{message}\n".encode(),
        ]
        if tip and deletions:
            tree = self._git("rev-parse", f"{tip}^{{tree}}").strip()
            stream += [b'M 040000 %b ""\n' % tree, *deletions]
        elif tip:
            stream.append(f"from {tip}\n".encode())
        for path, content in added.items():
            stream.append(b"M 100644 inline %b\ndata %d\n" % (path.encode(), len(content)))
            stream += [content, b"\n"]
        stream.append(b"\nget-mark :1\ndone\n")
        made = self._git("fast-import", "--quiet", "--done", "--force", stdin=b"".join(stream))
        return made.decode().strip()

    def note_pushed(self, ref: str, commit: str) -> None:
        """Record a commit as pushed, so that the next fetch does not ask for it."""
        self._git("update-ref", FETCHED + ref, commit)
