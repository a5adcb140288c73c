"""Which language a file is in, and its parser. Grammars load on first use."""

from __future__ import annotations

import importlib
import os
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node

GRAMMAR_BY_EXTENSION = {
    **dict.fromkeys((".py", ".pyi", ".pyw"), "python"),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    ".tsx": "tsx",
    ".go": "go",
    ".rs": "rust",
    ".java": "java",
}


def grammar_of(path: str) -> str | None:
    return GRAMMAR_BY_EXTENSION.get(os.path.splitext(path)[1].lower())


def family(grammar: str) -> str:
    """Return the grammar whose rules serve this one: JavaScript's for both of TypeScript's."""
    return "javascript" if grammar in ("typescript", "tsx") else grammar


@cache
def load(grammar: str) -> Language:
    from tree_sitter import Language

    if grammar in ("typescript", "tsx"):
        module = importlib.import_module("tree_sitter_typescript")
        return Language(getattr(module, f"language_{grammar}")())
    return Language(importlib.import_module(f"tree_sitter_{grammar}").language())


def parse(grammar: str, text: str) -> Node:
    from tree_sitter import Parser

    # Go's grammar takes a last line without its line feed for an error.
    return Parser(load(grammar)).parse(text.encode(errors="replace") + b"\n").root_node


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node, name: str) -> str:
    return text_of(node.child_by_field_name(name))
