"""The files of a project, as every language's resolver needs them."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable, Iterator, Mapping

from hindmark.code import sources
from hindmark.code.imports import Facts


class Layout:
    def __init__(self, root: str, paths: Collection[str], facts: Mapping[str, Facts]) -> None:
        self.root = root
        self.paths = paths
        self.facts = facts

    def named(self, name: str) -> list[str]:
        ending = "/" + name
        return [path for path in self.paths if path == name or path.endswith(ending)]

    def first(self, candidates: Iterable[str]) -> str | None:
        return next((path for path in candidates if path in self.paths), None)

    def text(self, path: str) -> str:
        return sources.text_or_nothing(self.root, path) if path in self.paths else ""


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def join(*parts: str) -> str:
    """Join parts into a normalised path, which is empty for the root."""
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def upwards(folder: str) -> Iterator[str]:
    """Yield a folder and each above it, ending with the root."""
    while folder:
        yield folder
        folder = folder_of(folder)
    yield ""


def nearest(path: str, candidates: Collection[str]) -> str | None:
    """Return the candidate that shares most folders with the path. None if several do."""
    if len(candidates) == 1:
        return next(iter(candidates))
    for folder in upwards(folder_of(path)):
        inside = [other for other in candidates if not folder or other.startswith(folder + "/")]
        if inside:
            return inside[0] if len(inside) == 1 else None
    return None
