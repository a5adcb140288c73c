"""Which files of a worktree git holds, and which `git clean` would delete."""

from __future__ import annotations

import codecs
import os
from functools import cached_property

from hindmark.git import process

_LISTED = "Would remove "


class Tracked:
    """The files that git tracks under a folder. Git is asked once, when they are first needed."""

    def __init__(self, folder: str) -> None:
        self.folder = os.path.realpath(folder)

    def has(self, path: str) -> bool:
        return path in self._cached

    def can_restore(self, path: str) -> bool:
        """Return whether git holds the file with the content that it has now."""
        return self.has(path) and self._modified is not None and path not in self._modified

    @cached_property
    def _cached(self) -> set[str]:
        return self._listed("--cached") or set()

    @cached_property
    def _modified(self) -> set[str] | None:
        return self._listed("--modified")

    def _listed(self, option: str) -> set[str] | None:
        answer = process.glance(self.folder, "ls-files", "-z", option)
        if answer is None:
            return None
        return {os.path.join(self.folder, *name.split("/")) for name in answer.split("\0") if name}


def cleaned(folder: str, letters: str, spared: list[str], pathspecs: list[str]) -> list[str] | None:
    """Return what `git clean` would delete, relative to the folder, or None if git does not say.

    `letters` are its short options. Only those that choose files are passed on to the dry run.
    """
    options = [f"-{letter}" for letter in letters if letter in "dfxX"]
    options += [f"--exclude={pattern}" for pattern in spared]
    try:
        answer = process.run(
            folder,
            *("clean", "--dry-run", *options, "--", *pathspecs),
            options=("--no-literal-pathspecs",),
            timeout=2,
        )
    except process.NoAnswer:  # so it might delete anything that it is pointed at
        return pathspecs or ["."]
    except process.GitError:
        return None
    lines = os.fsdecode(answer).split("\n")
    return [_unquoted(line.removeprefix(_LISTED)) for line in lines if line.startswith(_LISTED)]


def _unquoted(name: str) -> str:
    """Return a file's name without the C quoting that git gives an unusual one."""
    if not name.startswith('"'):
        return name
    return os.fsdecode(codecs.decode(os.fsencode(name[1:-1]), "unicode_escape").encode("latin-1"))
