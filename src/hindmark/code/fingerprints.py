"""Short, versioned digests of code and text. They are published, so they must never drift."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from hindmark.code import tokens

if TYPE_CHECKING:
    from tree_sitter import Node

VERSION = "1"
_WORD = re.compile(r"\w+|\S")


def of_code(nodes: Sequence[Node], grammar: str) -> str:
    return _digest(tokens.read(nodes, grammar))


def of_text(path: str, text: str) -> str:
    is_yaml = path.endswith((".yml", ".yaml"))
    return _digest(list(_nested_words(text)) if is_yaml else _WORD.findall(text))


def is_comparable(fingerprint: str) -> bool:
    return re.fullmatch(VERSION + ":[0-9a-f]{16}", fingerprint) is not None


def _digest(parts: list[str]) -> str:
    content = "\0\0".join(parts).encode(errors="replace")
    return f"{VERSION}:{hashlib.sha256(content).hexdigest()[:16]}"


def _nested_words(text: str) -> Iterator[str]:
    """Yield YAML's words and each change of depth, which is meaning, but not an indent's width."""
    indents = [0]
    for line in text.split("\n"):
        content = line.lstrip(" \t-")
        if content and not content.startswith("#"):
            indent = len(line) - len(content)
            while indent < indents[-1]:
                indents.pop()
                yield "\0)"
            if indent > indents[-1]:
                indents.append(indent)
                yield "\0("
        yield from _WORD.findall(line)
