"""A project's files as they are now, in git or not, for the length of one question."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import cached_property

from hindmark.code import languages, sources
from hindmark.code.outlines import Outline
from hindmark.git import repository, worktree
from hindmark.git.process import GitError, NoAnswer

# Outside git nothing says what to ignore, and the folder may be someone's whole home.
_MAX_LOOSE_FILES = 20_000
_NOT_OWN = frozenset("node_modules __pycache__ site-packages venv target dist vendor".split())
_MAX_OUTLINES = 32


class Checkout:
    def __init__(self, root: str) -> None:
        self.root = os.path.realpath(root)
        found = repository.discover(self.root)
        self.repository = found if found and found.worktree == self.root else None
        self._outlines: dict[str, Outline] = {}
        self._listings: dict[str, frozenset[str] | None] = {}

    @cached_property
    def commit(self) -> str | None:
        return self.repository.head().commit if self.repository else None

    @cached_property
    def paths(self) -> list[str]:
        """Return the project's files, with tracked ones that have been deleted since they were staged."""
        return worktree.listing(self.root) if self.repository else _walk(self.root)

    def has(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.root, path))

    def is_private(self, path: str) -> bool:
        """Return whether git ignores the file or, outside git, it is hidden: that is where secrets live."""
        if self.repository is None:
            return any(part.startswith(".") for part in path.split("/"))
        return not worktree.listing(self.root, path)

    def outline(self, path: str) -> Outline:
        """Return a file's outline. Raise `sources.Unreadable` if it cannot be read."""
        if path not in self._outlines:
            if len(self._outlines) >= _MAX_OUTLINES:  # a tree is many times its file's size
                del self._outlines[next(iter(self._outlines))]
            self._outlines[path] = Outline(path, sources.text(self.root, path))
        return self._outlines[path]

    def readable(self, path: str) -> Outline | None:
        try:
            return self.outline(path)
        except sources.Unreadable:
            return None

    def outline_at(self, commit: str, path: str) -> Outline | None:
        if self.repository is None:
            return None
        data = worktree.content_at(self.root, commit, path, sources.MAX_BYTES)
        try:
            return None if data is None else Outline(path, sources.as_text(path, data))
        except sources.Unreadable:
            return None

    def paths_at(self, commit: str | None) -> frozenset[str] | None:
        """Return the files of a commit, or None if this clone does not have it."""
        if commit is None or self.repository is None:
            return None
        if commit not in self._listings:
            try:
                self._listings[commit] = frozenset(worktree.listing_at(self.root, commit))
            except NoAnswer:
                raise
            except GitError:
                self._listings[commit] = None
        return self._listings[commit]

    def code_containing(self, words: Collection[str]) -> list[str]:
        if self.repository:
            return worktree.containing(self.root, words, languages.GRAMMAR_BY_EXTENSION)
        code = (path for path in self.paths if languages.grammar_of(path))
        texts = ((path, sources.text_or_nothing(self.root, path)) for path in code)
        return [path for path, text in texts if any(word in text for word in words)]


def _walk(root: str) -> list[str]:
    found: list[str] = []
    for visited, (folder, folders, names) in enumerate(os.walk(root)):
        folders[:] = sorted(f for f in folders if f not in _NOT_OWN and not f.startswith("."))
        prefix = os.path.join(folder, "")[len(os.path.join(root, "")) :].replace(os.sep, "/")
        found += (prefix + name for name in sorted(names) if not name.startswith("."))
        if len(found) + visited > _MAX_LOOSE_FILES:
            break
    return found
