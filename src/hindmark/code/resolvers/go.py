"""Go's imports as files. An import names a package, so the names used pick the files in it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from hindmark.code.resolvers.layout import Layout, folder_of, join

_MODULE = re.compile(r'(?m)^[ \t]*module\s+"?([^\s"]+)')


class Resolver:
    def __init__(self, layout: Layout) -> None:
        self._facts = layout.facts
        declared = ((_MODULE.search(layout.text(path)), path) for path in layout.named("go.mod"))
        modules = [(match[1], folder_of(path)) for match, path in declared if match]
        self._modules = sorted(modules, key=lambda module: -len(module[0]))
        self._packages: dict[str, str] = {}
        self._definers: dict[tuple[str, str, str], list[str]] = defaultdict(list)
        for path, facts in layout.facts.items():
            if path.endswith(".go"):
                if not path.endswith("_test.go") and facts.package not in ("", "main"):
                    self._packages[folder_of(path)] = facts.package
                for name in facts.defines:
                    self._definers[folder_of(path), facts.package, name].append(path)

    def uses(self, path: str, imports: list[str]) -> Iterator[str | None]:
        facts = self._facts[path]
        visible = {"": [(folder_of(path), facts.package)]}
        for spelled in imports:
            alias, _, imported = spelled.rpartition(" ")
            folder = self._folder(imported)
            if folder is not None and folder in self._packages:
                package = self._packages[folder]
                visible.setdefault((alias or package).strip("."), []).append((folder, package))
        for name in facts.names:
            qualifier, _, member = name.rpartition(".")
            for folder, package in visible.get(qualifier, ()):
                for definer in self._definers.get((folder, package, member), ()):
                    if path.endswith("_test.go") or not definer.endswith("_test.go"):
                        yield definer

    def _folder(self, imported: str) -> str | None:
        for module, folder in self._modules:
            if imported == module or imported.startswith(module + "/"):
                return join(folder, imported[len(module) + 1 :])
        return None
