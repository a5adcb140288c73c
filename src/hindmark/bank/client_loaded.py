"""Which memories the client's instruction files say already."""

from __future__ import annotations

from hindmark.clients.claude import instructions
from hindmark.memory import fold, memories
from hindmark.memory.memories import Filter
from hindmark.memory.workspace import Workspace

_SENTENCE_ENDS = (". ", "! ", "? ")


def fingerprints(paths: list[str], room: int = 10**6) -> list[str]:
    """Of each line, paragraph and sentence, in the first `room` characters of the files.

    Only a whole statement counts: "never use tabs" does not say "use tabs".
    """
    said: set[str] = set()
    for path in paths:
        source = instructions.text_of(path)[:room]
        room -= len(source)
        first, *rest = source.replace("**", "").split("<!--")
        source = first + "".join(part.partition("-->")[2] for part in rest)
        paragraphs = [""]
        for row in source.splitlines():
            marker, _, after = row.strip().partition(" ")
            if not marker.strip("-*+>#0123456789.)"):
                paragraphs.append("")
                row = after
            said.add(row)
            paragraphs[-1] += f" {row.strip()}"
        for paragraph in paragraphs:
            said.add(paragraph)
            for end in _SENTENCE_ENDS:
                paragraph = paragraph.replace(end, f"{end}\n")
            said.update(paragraph.split("\n"))
    spellings = {one.strip() for text in said for one in (text, text.replace("`", ""))}
    return sorted({fold.fingerprint(text) for text in spellings if text})


def memories_among(workspace: Workspace, marks: list[str]) -> set[str]:
    places = workspace.with_user() if marks else []
    return {
        found for p in places for found in memories.ids_of(p.journal, Filter(fingerprints=marks))
    }
