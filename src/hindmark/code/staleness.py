"""The exact check of anchors against a worktree, uncommitted changes included."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from hindmark import text
from hindmark.code import anchors, fingerprints, moves, signatures, sources
from hindmark.code.anchor import Anchor
from hindmark.code.checkout import Checkout
from hindmark.errors import HindmarkError
from hindmark.git.process import GitError

UNANSWERED = "git could not say"  # how the reason starts, where asking again may help

State = Literal["fresh", "changed", "gone", "unknown"]


class Verdict(NamedTuple):
    state: State
    reason: str  # empty when fresh
    path: str | None  # where it is now, or was last; None for a malformed anchor
    signature: str  # of that path, taken before it was read

    @property
    def is_stale(self) -> bool:
        return self.state in ("changed", "gone")


_MALFORMED = Verdict(
    "unknown", "its anchor names no file of this project", None, signatures.MISSING
)


def check(root: str, anchor: Anchor) -> Verdict:
    return check_all(root, [anchor])[0]


def check_all(root: str, given: Sequence[Anchor]) -> list[Verdict]:
    """Return a verdict for each anchor, in order.

    Each file is parsed, and each move is traced, once.
    """
    checker = _Checker(Checkout(root))
    verdicts = [_MALFORMED] * len(given)
    inside = [(anchor, i) for i, anchor in enumerate(given) if anchor.is_in_project]
    for anchor, position in sorted(inside, key=lambda pair: pair[0].path):
        verdicts[position] = checker.check(anchor)
    return verdicts


def renewed(root: str, anchor: Anchor) -> Anchor | None:
    """Return the anchor to the same thing as it is now, and where it is now. None if that is gone."""
    verdict = check(root, anchor)
    if verdict.path is None or verdict.state == "gone":
        return None
    try:
        return anchors.make(root, replace(anchor, path=verdict.path).label)
    except HindmarkError:  # an unchecked anchor, whose file or symbol turns out not to be there
        return None


class _Checker:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self._signatures: dict[str, str] = {}
        self._moves: dict[tuple[str | None, ...], str | None] = {}

    def check(self, anchor: Anchor) -> Verdict:
        path = anchor.path
        self._signature(path)  # first, so that a write during the check is noticed next time
        try:
            state, reason, path = self._judge(anchor)
        except GitError:
            state, reason = "unknown", f"{UNANSWERED} where {anchor.label} went"
        return Verdict(state, text.one_line(text.storable(reason)), path, self._signature(path))

    def _signature(self, path: str) -> str:
        if path not in self._signatures:
            self._signatures[path] = signatures.signature(self.checkout.root, path)
        return self._signatures[path]

    def _judge(self, anchor: Anchor) -> tuple[State, str, str]:
        path, fingerprint = anchor.path, anchor.fingerprint
        if fingerprint is None:
            return "unknown", f"{path} {self._why_unchecked(path)}", path
        if not fingerprints.is_comparable(fingerprint):
            return "unknown", f"{path} was anchored by another version of Hindmark", path
        state, reason = self._compare(anchor, path)
        if state == "gone" and not self.checkout.has(path) and (moved := self._moved_file(anchor)):
            path = moved
            state, reason = self._compare(anchor, path)
        if state == "gone" and (moved := moves.of_symbol(self.checkout, anchor)):
            return "fresh", "", moved
        return state, reason, path

    def _moved_file(self, anchor: Anchor) -> str | None:
        key = (
            anchor.path,
            anchor.commit,
            None if anchor.symbol else anchor.fingerprint,
        )
        if key not in self._moves:
            self._moves[key] = moves.of_file(self.checkout, anchor)
        return self._moves[key]

    def _compare(self, anchor: Anchor, path: str) -> tuple[State, str]:
        name = anchor.symbol
        self._signature(path)
        try:
            outline = self.checkout.outline(path)
        except sources.Missing:
            return "gone", f"{path} is gone"
        except sources.Unreadable as error:
            return "unknown", f"{path} {error.reason}"
        fingerprint = outline.fingerprint_of(name)
        if fingerprint == anchor.fingerprint:
            return "fresh", ""
        symbol = outline.symbols.get(name) if name else None
        if symbol.is_broken if symbol else outline.is_broken:
            return "unknown", f"{path} does not parse"
        if fingerprint is None:
            return "gone", f"{name} is gone from {path}"
        what = f"{name} in {path}" if name else path
        return "changed", f"{what} has changed since"

    def _why_unchecked(self, path: str) -> str:
        try:
            self.checkout.outline(path)
        except sources.Unreadable as error:
            return error.reason
        return "was anchored without a fingerprint"
