"""Anchors: the file or symbol that a memory is about, with a fingerprint of it as it was."""

from __future__ import annotations

import difflib
import os
from contextlib import suppress
from dataclasses import replace

from hindmark import secret_files, text
from hindmark.code import signatures, sources
from hindmark.code.anchor import Anchor
from hindmark.code.checkout import Checkout
from hindmark.code.outlines import Outline
from hindmark.errors import HindmarkError
from hindmark.git import worktree


def make(root: str, named: str) -> Anchor:
    """Make an anchor from `PATH[::SYMBOL]`, the path being absolute or relative to the root."""
    checkout = Checkout(root)
    given, _, name = named.partition("::")
    path = project_path(checkout, given)
    try:
        outline = checkout.outline(path)
    except sources.Unreadable as error:
        if isinstance(error, sources.Missing) and not _once_existed(checkout, path):
            near = _near(path, [known for known in checkout.paths if checkout.has(known)], "/")
            hint = f"did you mean {near}?" if near else "name a file in the project"
            raise HindmarkError(f"{path} does not exist", hint) from None
        return unchecked(checkout, path, name or None)
    symbol = _qualified(outline, name) if name else None
    if checkout.is_private(path):
        # A published digest of a file of secrets would let anyone test guesses at them.
        return unchecked(checkout, path, symbol)
    return in_outline(checkout, outline, symbol)


def in_outline(checkout: Checkout, outline: Outline, symbol: str | None) -> Anchor:
    """Make an anchor to a file that is known to be the project's own, or to a symbol in it."""
    anchor = unchecked(checkout, outline.path, symbol)
    # A name that is not UTF-8 cannot be stored as it is. A file of secrets may not be ignored.
    if anchor.path == outline.path and not secret_files.may_be_secret(outline.path):
        return replace(anchor, fingerprint=outline.fingerprint_of(symbol))
    return anchor


def text_then(root: str, anchor: Anchor) -> str | None:
    """Return the anchored text at the anchor's own commit; None if it is not there."""
    if not anchor.is_in_project or anchor.commit is None:
        return None
    outline = Checkout(root).outline_at(anchor.commit, anchor.path)
    is_it = outline and outline.fingerprint_of(anchor.symbol) == anchor.fingerprint
    return outline.text_of(anchor.symbol) if outline and is_it else None


def text_now(root: str, anchor: Anchor) -> str | None:
    """Return the anchored text in the worktree. Never that of a file that may hold secrets."""
    checkout = Checkout(root)
    outline = checkout.readable(anchor.path) if anchor.is_in_project else None
    if outline is None or checkout.is_private(anchor.path):
        return None
    return None if secret_files.may_be_secret(outline.path) else outline.text_of(anchor.symbol)


def project_path(checkout: Checkout, given: str) -> str:
    """Return a path as anchors spell it, from one that is absolute or relative to the root."""
    path = os.path.normpath(given)
    if os.path.isabs(path):
        folder, name = os.path.split(path)
        with suppress(ValueError):  # on another drive, it stays absolute and is refused below
            path = os.path.relpath(os.path.join(os.path.realpath(folder), name), checkout.root)
    path = path.replace(os.sep, "/")
    if not signatures.is_project_path(path):
        raise HindmarkError(f"{given} is not a file of the project", f"name one in {checkout.root}")
    return path


def unchecked(checkout: Checkout, path: str, symbol: str | None) -> Anchor:
    return Anchor(path=text.storable(path), symbol=symbol, fingerprint=None, commit=checkout.commit)


def _once_existed(checkout: Checkout, path: str) -> bool:
    if checkout.commit is None:
        return False
    if worktree.listing(checkout.root, path) or worktree.last_removal(checkout.root, path):
        return True
    return path in (checkout.paths_at(checkout.commit) or ())


def _qualified(outline: Outline, name: str) -> str:
    found, path = outline.named(name), outline.path
    if len(found) == 1:
        return found[0].name
    if found:
        choices = text.some([symbol.name for symbol in found], 5)
        raise HindmarkError(f"{path} has more than one {name}", f"name one of {choices}")
    if outline.grammar is None:
        raise HindmarkError(f"symbols are not read from files like {path}", "name the file alone")
    if outline.is_broken and name.rpartition(".")[2] in outline.text:
        return name  # probably there, behind a syntax error; it gets no fingerprint
    if near := _near(name, list(outline.symbols), "."):
        hint = f"did you mean {near}?"
    else:
        hint = f"it has {text.some(list(outline.symbols), 5) or 'no symbols'}"
    raise HindmarkError(f"{path} has no symbol {name}", hint)


def _near(name: str, known: list[str], separator: str) -> str:
    def last(full: str) -> str:
        return full.rpartition(separator)[2].lower()

    close = difflib.get_close_matches(last(name), {last(full) for full in known}, 3, 0.7)
    return " or ".join([full for part in close for full in known if last(full) == part][:3])
