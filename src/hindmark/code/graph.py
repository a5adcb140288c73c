"""The import graph of a worktree, uncommitted files included.

Parsing is the slow part, and is cached by blob id. Imports are resolved afresh each time,
because adding or moving one file changes what the imports of others mean.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from hindmark.code import cache, imports, languages, sources
from hindmark.code.checkout import Checkout
from hindmark.code.imports import Facts
from hindmark.code.resolvers import go, java, javascript, python, rust
from hindmark.code.resolvers.layout import Layout
from hindmark.git import worktree

_BATCH = 1000  # saved together, so that an interrupted build is not lost


class _Resolver(Protocol):
    def uses(self, path: str, imports: list[str]) -> Iterator[str | None]: ...


_RESOLVERS: dict[str, Callable[[Layout], _Resolver]] = {
    "python": python.Resolver,
    "javascript": javascript.Resolver,
    "go": go.Resolver,
    "rust": rust.Resolver,
    "java": java.Resolver,
}


class Graph(NamedTuple):
    paths: frozenset[str]  # every file, code or not
    uses: dict[str, list[str]]
    parsed: int  # how many files the cache did not have

    def users(self, path: str) -> list[str]:
        return sorted(user for user, used in self.uses.items() if path in used)


def update(root: str, cache_path: str) -> Graph:
    """Parse what the cache lacks, and give the graph as it is now."""
    checkout = Checkout(root)
    blobs = worktree.blobs(checkout.root) if checkout.repository else dict.fromkeys(checkout.paths)
    blobs = {path: blob for path, blob in blobs.items() if blob or checkout.has(path)}
    grammars = {path: grammar for path in blobs if (grammar := languages.grammar_of(path))}
    facts, parsed = _facts(checkout.root, cache_path, grammars, blobs)
    layout = Layout(checkout.root, blobs, facts)
    resolvers = {f: _RESOLVERS[f](layout) for f in set(map(languages.family, grammars.values()))}
    uses = {}
    for path, grammar in grammars.items():
        found = resolvers[languages.family(grammar)].uses(path, facts[path].imports)
        uses[path] = sorted({used for used in found if used and used != path})
    return Graph(frozenset(blobs), uses, parsed)


def _facts(
    root: str, cache_path: str, grammars: dict[str, str], blobs: dict[str, str | None]
) -> tuple[dict[str, Facts], int]:
    width = next((len(blob) for blob in blobs.values() if blob), 40)
    keys = {
        path: f"{grammar} {blobs[path] or _blob_id(_bytes(root, path), width)}"
        for path, grammar in grammars.items()
    }
    in_use = set(keys.values())
    known = cache.load(cache_path, in_use)
    found, new, parsed = {}, {}, 0
    for path, key in keys.items():
        if key in known:
            found[path] = known[key]
            continue
        data = _bytes(root, path)
        try:
            found[path] = imports.read_facts(grammars[path], sources.as_text("", data))
        except sources.Unreadable:
            found[path] = imports.NONE
        parsed += bool(data)
        # The file may have been written since it was listed, or be left out of a sparse checkout.
        if any(
            key.endswith(_blob_id(form, width)) for form in (data, data.replace(b"\r\n", b"\n"))
        ):
            new[key] = known[key] = found[path]
        if len(new) >= _BATCH:
            cache.save(cache_path, new, in_use)
            new = {}
    if new:
        cache.save(cache_path, new, in_use)
    return found, parsed


def _bytes(root: str, path: str) -> bytes:
    try:
        return sources.read(root, path)
    except sources.Unreadable:
        return b""


def _blob_id(data: bytes, width: int) -> str:
    algorithm = "sha1" if width == 40 else "sha256"
    return hashlib.new(
        algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False
    ).hexdigest()
