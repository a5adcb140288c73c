"""One version of one file: its symbols and fingerprints, each worked out when first asked for."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from hindmark.code import fingerprints, languages, symbols
from hindmark.code.symbols import Symbol

if TYPE_CHECKING:
    from tree_sitter import Node


class Outline:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.grammar = languages.grammar_of(path)

    @cached_property
    def _root(self) -> Node:
        assert self.grammar
        return languages.parse(self.grammar, self.text)

    @property
    def is_broken(self) -> bool:
        return self.grammar is not None and self._root.has_error

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        return symbols.defined_in(self._root, self.grammar) if self.grammar else {}

    @cached_property
    def fingerprint(self) -> str:
        if self.grammar is None:
            return fingerprints.of_text(self.path, self.text)
        return fingerprints.of_code([self._root], self.grammar)

    def fingerprint_of(self, name: str | None) -> str | None:
        """Return the fingerprint of the symbol with a qualified name, or without one, of the file."""
        if name is None:
            return self.fingerprint
        if self.grammar is None or name not in self.symbols:
            return None
        return fingerprints.of_code(self.symbols[name].nodes, self.grammar)

    def named(self, name: str) -> list[Symbol]:
        """Return the symbol with this qualified name, or else all whose names end in it."""
        name = name.removesuffix("()").replace("::", ".")
        if name in self.symbols:
            return [self.symbols[name]]
        return [symbol for symbol in self.symbols.values() if symbol.name.endswith("." + name)]

    def at_lines(self, first: int, last: int) -> list[Symbol]:
        """Return the symbols that reach into those lines, outermost first."""
        return [
            s for s in self.symbols.values() if any(a <= last and first <= b for a, b in s.ranges)
        ]

    def text_of(self, name: str | None) -> str | None:
        if name is None:
            return self.text
        if name not in self.symbols:
            return None
        lines = self.text.split("\n")
        return "\n".join("\n".join(lines[a - 1 : b]) + "\n" for a, b in self.symbols[name].ranges)
