"""The memories that `confirm --to` has put in an instruction file, which are not said again."""

from __future__ import annotations

import contextlib
import os
import re
from functools import cache

from hindmark import text
from hindmark.bank import editing
from hindmark.errors import HindmarkError
from hindmark.memory import memories
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.workspace import Workspace

_IMPORT = re.compile(r"(?<!\S)(@[^\s`]*[\w/])")


def as_written(wording: str) -> str:
    """Return a text as one line, in which no `@path` makes the client load that file."""
    pieces = text.one_line(wording).split("`")
    pieces[::2] = [_IMPORT.sub(r"`\1`", piece) for piece in pieces[::2]]
    return "`".join(pieces)


def says(source: str, memory: Memory) -> bool:
    """Return whether a file's text has the memory as an item of a list."""
    words = re.escape(as_written(memory.text).rstrip("."))
    return bool(
        re.search(rf"- (?:Rejected: )?{words}(?:\.|, because| - |$)", text.one_line(source))
    )


def ids(workspace: Workspace) -> set[str]:
    """Return the memories whose file, as it is in this worktree, still says them."""

    @cache
    def source(path: str) -> str:
        with contextlib.suppress(HindmarkError, OSError):
            return editing.read(os.path.join(workspace.project.root, path))
        return ""

    written = memories.everywhere(workspace, Filter(written_out=True))
    return {one.id for one in written if says(source(str(one.details.get("written_to"))), one)}
