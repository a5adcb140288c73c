"""Java's imports as files, with the classes that a package's own files use unimported."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from hindmark.code.resolvers.layout import Layout, nearest


class Resolver:
    def __init__(self, layout: Layout) -> None:
        self._facts = layout.facts
        self._classes: dict[tuple[str, str], list[str]] = defaultdict(list)
        for path, facts in layout.facts.items():
            for name in facts.defines if path.endswith(".java") else ():
                self._classes[facts.package, name].append(path)

    def uses(self, path: str, imports: list[str]) -> Iterator[str | None]:
        facts = self._facts[path]
        packages = [facts.package, *(name[:-2] for name in imports if name.endswith(".*"))]
        for imported in imports:
            # It may name a member or a nested class, so shorten it until it names a file's class.
            package, _, name = imported.rpartition(".")
            while package and (package, name) not in self._classes:
                package, _, name = package.rpartition(".")
            yield nearest(path, self._classes[package, name]) if package else None
        for name in set(facts.names) - {imported.rpartition(".")[2] for imported in imports}:
            found = next(filter(None, (self._classes.get((p, name)) for p in packages)), None)
            yield nearest(path, found) if found else None
