"""Rust's `mod` and `use` as files, within a crate and between the crates of a workspace."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator

from hindmark.code.resolvers.layout import Layout, folder_of, join, upwards

_CRATE_ROOTS = ("lib.rs", "main.rs")
# Cargo makes a crate of each file directly in these.
_TARGET_FOLDERS = ("tests", "examples", "benches", "src/bin")


class Resolver:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._libraries: dict[str, str] = {}
        self._target_folders: set[str] = set()
        for path in layout.named("Cargo.toml"):
            folder = folder_of(path)
            self._target_folders.update(join(folder, name) for name in _TARGET_FOLDERS)
            if name := _library_name(layout.text(path)):
                self._libraries[name] = join(folder, "src")

    def uses(self, path: str, imports: list[str]) -> Iterator[str | None]:
        folder, _, name = path.rpartition("/")
        is_root = name in _CRATE_ROOTS or folder in self._target_folders
        own = folder if is_root or name == "mod.rs" else path.removesuffix(".rs")
        crate = folder if is_root else self._crate(folder)
        for spelled in imports:
            first, *rest = spelled.removeprefix("mod ").split("::")
            if first == "crate":
                found = self._descend(crate, rest)
                yield found or (None if is_root else self._module_file(crate))
            elif first == "super":
                start = folder_of(own)
                while rest[:1] == ["super"]:
                    start, rest = folder_of(start), rest[1:]
                yield self._descend(start, rest) or self._module_file(start)
            elif found := self._descend(own, rest if first == "self" else [first, *rest]):
                yield found
            elif first in self._libraries:
                library = self._libraries[first]
                yield self._descend(library, rest) or self._module_file(library)

    def _crate(self, folder: str) -> str:
        for candidate in upwards(folder):
            has_root = self._layout.first(join(candidate, name) for name in _CRATE_ROOTS)
            if has_root or candidate in self._target_folders:
                return candidate
        return folder

    def _descend(self, folder: str, names: list[str]) -> str | None:
        """Return the file of the deepest module that a path names."""
        for length in range(len(names), 0, -1):
            stem = "/".join([folder, *names[:length]]).lstrip("/")
            if found := self._layout.first((f"{stem}.rs", f"{stem}/mod.rs")):
                return found
        return None

    def _module_file(self, folder: str) -> str | None:
        inside = (join(folder, name) for name in ("mod.rs", *_CRATE_ROOTS))
        return self._layout.first((f"{folder}.rs", *inside))


def _library_name(manifest: str) -> str | None:
    try:
        content = tomllib.loads(manifest)
    except (ValueError, RecursionError):
        return None
    for table in (content.get("lib"), content.get("package")):
        if isinstance(table, dict) and isinstance(table.get("name"), str):
            return str(table["name"]).replace("-", "_")
    return None
