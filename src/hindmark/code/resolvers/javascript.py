"""JavaScript's and TypeScript's imports as files: index files, tsconfig and workspace packages."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from hindmark.code.resolvers.layout import Layout, folder_of, join, upwards
from hindmark.jsontext import as_list, as_object

_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts", ".json")
_ENDINGS = ("", *_EXTENSIONS, *("/index" + extension for extension in _EXTENSIONS))
# TypeScript names a module by the file that it will be compiled to.
_SOURCES = {
    ".js": (".ts", ".tsx", ".d.ts"),
    ".jsx": (".tsx",),
    ".mjs": (".mts",),
    ".cjs": (".cts",),
}
_CONFIGS = ("tsconfig.json", "jsconfig.json")
_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[}\]])")


class _Config:
    def __init__(self) -> None:
        self.base_url: str | None = None
        self.paths: dict[str, Any] = {}
        self.paths_folder = ""


class Resolver:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._configs: dict[str, _Config] = {}
        self._files: dict[str, str | None] = {}
        self._packages: dict[str, tuple[str, list[str]]] = {}
        for path in layout.named("package.json"):
            manifest = _lenient_json(layout.text(path))
            entries = _strings([manifest.get(key) for key in ("source", "module", "main")])
            for name in _strings(manifest.get("name")):
                self._packages[name] = folder_of(path), [*entries, "src/index", "index"]

    def uses(self, path: str, imports: list[str]) -> Iterator[str | None]:
        folder = folder_of(path)
        for spelled in imports:
            targets = self._targets(folder, spelled.partition("?")[0])
            yield next(filter(None, map(self._file, targets)), None)

    def _targets(self, folder: str, module: str) -> Iterator[str]:
        if module.startswith("."):
            yield join(folder, module)
            return
        config = self._config(folder)
        base = config.paths_folder if config.base_url is None else config.base_url
        for pattern, replacements in config.paths.items():
            start, star, end = pattern.partition("*")
            fits = module.startswith(start) and module.endswith(end) if star else module == pattern
            if fits:
                middle = module[len(start) : len(module) - len(end)]
                yield from (join(base, to.replace("*", middle)) for to in _strings(replacements))
        if config.base_url is not None:
            yield join(config.base_url, module)
        parts = module.split("/")
        size = 2 if module.startswith("@") else 1
        if package := self._packages.get("/".join(parts[:size])):
            (home, entries), inner = package, "/".join(parts[size:])
            for entry in [inner, f"src/{inner}"] if inner else entries:
                yield join(home, entry)

    def _file(self, target: str) -> str | None:
        if target not in self._files:
            stem, extension = posixpath.splitext(target)
            candidates = [target + ending if target else ending.lstrip("/") for ending in _ENDINGS]
            candidates += (stem + source for source in _SOURCES.get(extension, ()))
            self._files[target] = self._layout.first(candidates)
        return self._files[target]

    def _config(self, folder: str) -> _Config:
        if folder not in self._configs:
            path = self._layout.first(join(up, name) for up in upwards(folder) for name in _CONFIGS)
            home = folder_of(path or "")
            if home not in self._configs:
                config = self._configs[home] = _Config()
                self._apply(config, path or "", set())
            self._configs[folder] = self._configs[home]
        return self._configs[folder]

    def _apply(self, config: _Config, path: str, seen: set[str]) -> None:
        if path in seen or len(seen) > 50:
            return
        seen.add(path)
        content, folder = _lenient_json(self._layout.text(path)), folder_of(path)
        # Templates often leave the options to a referenced file beside this one.
        others = _strings(
            [as_object(one).get("path") for one in as_list(content.get("references"))]
        )
        others = [other for other in others if folder_of(join(folder, other)) == folder]
        for other in [*others, *_strings(content.get("extends"))]:
            self._apply(config, join(folder, other.removesuffix(".json") + ".json"), seen)
        options = content.get("compilerOptions")
        if isinstance(options, dict):
            if isinstance(options.get("baseUrl"), str):
                config.base_url = join(folder, options["baseUrl"])
            if isinstance(options.get("paths"), dict):
                by_length = sorted(options["paths"].items(), key=lambda item: -len(item[0]))
                config.paths, config.paths_folder = dict(by_length), folder


def _strings(value: object) -> list[str]:
    return [v for v in (value if isinstance(value, list) else [value]) if isinstance(v, str)]


def _lenient_json(text: str) -> dict[str, Any]:
    """Return an object that may have comments and trailing commas; empty if it is anything else."""
    try:
        value = json.loads(_TRAILING_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)))
    except (ValueError, RecursionError):
        return {}
    return as_object(value)
