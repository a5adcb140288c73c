"""Which memories the client's instruction files say already."""

from __future__ import annotations

import re

from hindmark.clients.adapters import instructions
from hindmark.language import markdown, sentences
from hindmark.memory import fold, memories
from hindmark.memory.memories import Filter
from hindmark.memory.workspace import Workspace

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)


def fingerprints(paths: list[str], room: int = 10**6) -> list[str]:
    """Return the fingerprint of each line, paragraph and sentence in the files' first characters.

    Only a whole statement counts: "never use tabs" does not say "use tabs".
    """
    statements: set[str] = set()
    for path in paths:
        source = instructions.text_of(path)[:room]
        room -= len(source)
        paragraphs: list[str] = []
        for line in markdown.lines(_COMMENT.sub("", source)):
            before = paragraphs.pop() if line.continues else ""
            paragraphs.append(f"{before} {line.text}")
            statements.update((line.text, *line.code.splitlines()))
        statements.update(paragraphs, *map(sentences.split, paragraphs))
    spellings = {one.strip() for text in statements for one in (text, text.replace("`", ""))}
    return sorted({fold.fingerprint(text) for text in spellings if text})


def memories_among(workspace: Workspace, marks: list[str]) -> set[str]:
    places = workspace.with_user() if marks else []
    return {
        found for p in places for found in memories.ids_of(p.journal, Filter(fingerprints=marks))
    }
