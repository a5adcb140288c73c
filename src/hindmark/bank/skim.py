"""A file's structure as a glance at each line gives it, for a hook that cannot load a parser."""

from __future__ import annotations

from hindmark.bank import normalise
from hindmark.bank.outline import HEADING, ITEM, TEXT, Span


def spans(rows: list[str]) -> list[Span]:
    found: list[Span] = []
    indents: list[int] = []
    is_fenced = is_open = False
    for number, row in enumerate(rows):
        bare = row.strip().lstrip("> ")
        indent = len(row.expandtabs(4)) - len(row.expandtabs(4).lstrip())
        is_fence = bare.startswith(normalise.FENCES)
        is_fenced ^= is_fence
        if is_fence or is_fenced or not bare.strip("-=*_|: "):
            if is_open and found[-1][0] == TEXT and bare and not bare.strip("-="):
                found[-1] = (HEADING, 1 if bare[0] == "=" else 2, found[-1][2], number + 1)
            elif bare.startswith("|") and found and not is_fenced:
                found.pop()  # a table's header
            is_open = False
            continue
        is_item = bool(normalise.marker(bare)) or bare.startswith("|")
        if is_open and not is_item and not bare.lstrip("#").startswith(" "):
            found[-1] = (*found[-1][:3], number + 1)
            continue
        indents = [outer for outer in indents if outer < indent]
        level = len(bare) - len(bare.lstrip("#"))
        is_open = not (level and bare[level : level + 1] == " ")
        if is_open:
            found.append((ITEM if is_item else TEXT, len(indents), number, number + 1))
            if is_item:
                indents.append(indent)
        else:
            found.append((HEADING, level, number, number + 1))
    return found
