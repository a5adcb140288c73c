"""Python's imports as files: relative ones, src layouts, namespace packages and scripts."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterator

from hindmark.code.resolvers.layout import Layout, folder_of, nearest, upwards

_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")


class Resolver:
    def __init__(self, layout: Layout) -> None:
        # Keyed by path without its ending, such as `src/shop/cart`.
        self._files: dict[str, str] = {}
        for ending in _ENDINGS:
            for path in layout.paths:
                if path.endswith(ending):
                    self._files.setdefault(path.removesuffix(ending), path)
        self._packages = {folder_of(path) for path in layout.named("__init__.py")}
        self._projects = {folder_of(path) for name in _MANIFESTS for path in layout.named(name)}
        self._modules: dict[str, list[str]] = defaultdict(list)
        for stem, path in self._files.items():
            for root in upwards(folder_of(stem)):
                if self._is_root(root, stem):
                    self._modules[stem[len(root) :].lstrip("/")].append(path)

    def _is_root(self, folder: str, stem: str) -> bool:
        """Return whether code anywhere in the project could import `stem` from this folder."""
        if not folder or folder in self._projects:
            return True
        if folder in self._packages:
            return False
        top = stem[len(folder) + 1 :].partition("/")[0]
        return folder.rpartition("/")[2] == "src" or f"{folder}/{top}" in self._packages

    def uses(self, path: str, imports: list[str]) -> Iterator[str | None]:
        folder = folder_of(path)
        for spelled in imports:
            module, _, name = spelled.partition(":")
            found = self._find(path, folder, module, name) if name else None
            yield found or self._find(path, folder, module, "")

    def _find(self, path: str, folder: str, module: str, name: str) -> str | None:
        bare = module.lstrip(".")
        stem = (f"{bare}.{name}" if bare and name else bare or name).replace(".", "/")
        if dots := len(module) - len(bare):
            parts = folder.split("/") if folder else []
            if dots - 1 > len(parts):
                return None
            return self._files.get("/".join([*parts[: len(parts) - dots + 1], stem]).strip("/"))
        # A script finds its neighbours first; a module in a package does not find them at all.
        if folder not in self._packages and (beside := self._files.get(f"{folder}/{stem}")):
            return beside
        if stem not in self._modules or bare.partition(".")[0] in sys.stdlib_module_names:
            return None
        return nearest(path, self._modules[stem])
