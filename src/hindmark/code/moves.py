"""Where a file or a symbol went."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterable

from hindmark.code import candidates, sources
from hindmark.code.anchor import Anchor
from hindmark.code.checkout import Checkout
from hindmark.code.outlines import Outline
from hindmark.git import worktree

_MAX_HOPS = 10
_MAX_CANDIDATES = 200
_SIMILAR = 0.5  # git's own threshold for a rename


def of_file(checkout: Checkout, anchor: Anchor) -> str | None:
    """Return the path now of an anchor's missing file, whether or not it was edited too."""
    path, last_seen = _through_commits(checkout, anchor.path)
    if checkout.has(path):
        return path
    before = checkout.paths_at(anchor.commit) or checkout.paths_at(last_seen)
    arrivals = _likeliest(path, (p for p in checkout.paths if p not in (before or ())))
    old = checkout.outline_at(last_seen, path) if last_seen else None
    if old and (similar := _most_similar(old.text, _texts(checkout, arrivals))):
        return similar
    if anchor.symbol:
        return None
    # Git never saw the file, or it was reformatted out of recognition.
    outlines = (checkout.readable(arrival) for arrival in arrivals)
    same = (
        o.path for o in outlines if o and o.text.strip() and o.fingerprint == anchor.fingerprint
    )
    return next(same, None)


def of_symbol(checkout: Checkout, anchor: Anchor) -> str | None:
    """Return the one other file that has gained the symbol, unchanged."""
    name, commit = anchor.symbol, anchor.commit
    if name is None:
        return None
    found, words = [], name.split(".")
    for path in _likeliest(anchor.path, checkout.code_containing([max(words, key=len)])):
        outline = checkout.readable(path)
        if not outline or not all(word in outline.text for word in words):
            continue
        may_define = any(candidates.defining_lines(path, outline.text, words[-1]))
        if may_define and outline.fingerprint_of(name) == anchor.fingerprint:
            then = checkout.outline_at(commit, path) if commit else None
            if not then or name not in then.symbols:
                found.append(path)
    return found[0] if len(found) == 1 else None


def former_path(checkout: Checkout, outline: Outline) -> str | None:
    """Return where HEAD has a file that has been moved but not committed."""
    commit = checkout.commit
    if commit is None:
        return None
    departed = (path for path in checkout.paths_at(commit) or () if not checkout.has(path))
    olds = (checkout.outline_at(commit, path) for path in _likeliest(outline.path, departed)[:20])
    return _most_similar(outline.text, ((old.path, old.text) for old in olds if old))


def _likeliest(path: str, others: Iterable[str]) -> list[str]:
    """Return as many paths as can be read quickly: the same name first, then the type, nearest."""
    name, extension = posixpath.basename(path), posixpath.splitext(path)[1]

    def distance(other: str) -> tuple[bool, bool, int]:
        shared = len(posixpath.commonprefix([path, other]))
        return posixpath.basename(other) != name, not other.endswith(extension), -shared

    return sorted(sorted(others), key=distance)[:_MAX_CANDIDATES]


def _most_similar(text: str, others: Iterable[tuple[str, str]]) -> str | None:
    """Return the path whose text shares most lines with `text`, if that is half of them."""
    lines, best, best_share = _weighed_lines(text), None, 0.0
    for path, other_text in others:
        other = _weighed_lines(other_text)
        share = (lines & other).total() / max(lines.total(), other.total(), 1)
        if share > best_share:
            best, best_share = path, share
    return best if best_share >= _SIMILAR else None


def _through_commits(checkout: Checkout, path: str) -> tuple[str, str | None]:
    """Return the last path that commits gave the file, and the last revision that had it there."""
    committed = checkout.paths_at(checkout.commit)
    for _ in range(_MAX_HOPS if committed is not None else 0):
        if path in (committed or ()):
            return path, checkout.commit
        removal = worktree.last_removal(checkout.root, path)
        if removal is None:
            break
        changes = worktree.changes_in(checkout.root, removal)
        renamed = [new for status, old, new in changes if status == "R" and old == path]
        if not renamed:
            return path, f"{removal}^"
        path = renamed[0]
    return path, None


def _texts(checkout: Checkout, paths: list[str]) -> Iterable[tuple[str, str]]:
    return ((path, sources.text_or_nothing(checkout.root, path)) for path in paths)


def _weighed_lines(text: str) -> Counter[str]:
    weights: Counter[str] = Counter()
    for line in map(str.strip, text.split("\n")):
        weights[line] += len(line)
    return weights
