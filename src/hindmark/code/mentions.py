"""The files and symbols that a text names. When in doubt, it names nothing."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from hindmark.code import anchors, candidates, names
from hindmark.code.anchor import Anchor
from hindmark.code.checkout import Checkout
from hindmark.git.process import GitError, TimeLimit

MAX_ANCHORS = 8


def anchors_in(root: str, text: str) -> list[Anchor]:
    """Return what `found_in` does, or nothing if git is too slow: a memory does not wait for it."""
    try:
        return found_in(Checkout(root), text)
    except TimeLimit:
        return []


def found_in(checkout: Checkout, text: str) -> list[Anchor]:
    """Return anchors to the paths, unique file names and uniquely defined identifiers in a text."""
    file_names, identifiers = names.in_text(text)
    if not file_names and not identifiers:
        return []
    try:
        named = {name: _file_named(checkout, name.partition("::")[0]) for name in file_names}
        paths = [path for path in dict.fromkeys(named.values()) if path]
        places = [_place_in(checkout, path, name) for name, path in named.items() if path]
        identifiers = [name for name in identifiers if not named.get(name)][: names.MAX_NAMES]
        places += _definitions(checkout, identifiers, paths)
    except TimeLimit:
        raise
    except GitError:
        return []
    # A text that names a function and its file is about the function.
    narrowed = {path for path, symbol in places if symbol}
    kept = [
        (path, symbol) for path, symbol in dict.fromkeys(places) if symbol or path not in narrowed
    ]
    return [_anchor(checkout, path, symbol) for path, symbol in kept[:MAX_ANCHORS]]


def _anchor(checkout: Checkout, path: str, symbol: str | None) -> Anchor:
    outline = checkout.readable(path)
    if outline is None:
        return anchors.unchecked(checkout, path, None)
    return anchors.in_outline(checkout, outline, symbol)


def _file_named(checkout: Checkout, name: str) -> str | None:
    name = posixpath.normpath(name.removeprefix(checkout.root + "/"))
    ending = "/" + name
    found = [p for p in checkout.paths if (p == name or p.endswith(ending)) and checkout.has(p)]
    if name in found:
        return name
    return found[0] if len(found) == 1 else None


def _place_in(checkout: Checkout, path: str, named: str) -> tuple[str, str | None]:
    name = named.partition("::")[2]
    outline = checkout.readable(path) if name else None
    found = outline.named(name) if outline else []
    return path, found[0].name if len(found) == 1 else None


def _definitions(
    checkout: Checkout, identifiers: list[str], named_paths: list[str]
) -> Iterator[tuple[str, str]]:
    """Yield each identifier's definition: the only one in the files that the text names, or in the project."""
    elsewhere = []
    for name in identifiers:
        found = _defined(checkout, name, named_paths)
        if len(found) == 1:
            yield found[0]
        elif not found:
            elsewhere.append(name.replace("::", "."))
    for name, paths in candidates.for_unique(checkout, elsewhere).items():
        if len(found := _defined(checkout, name, paths)) == 1:
            yield found[0]


def _defined(checkout: Checkout, name: str, paths: list[str]) -> list[tuple[str, str]]:
    """Return a name's definitions in some files, as far as the second."""
    found: list[tuple[str, str]] = []
    module, _, member = name.replace("::", ".").rpartition(".")
    for path in paths:
        outline = checkout.readable(path)
        if outline is None or member not in outline.text:
            continue
        symbols = outline.named(name)
        if not symbols and module.rpartition(".")[2] in posixpath.splitext(path)[0].split("/")[-2:]:
            symbols = [outline.symbols[member]] if member in outline.symbols else []
        found += [(path, symbol.name) for symbol in symbols if not symbol.is_local]
        if len(found) > 1:
            break
    return found
