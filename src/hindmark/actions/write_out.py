"""Confirming a memory into a file that the client loads by itself, such as CLAUDE.md."""

from __future__ import annotations

import os

from hindmark import text
from hindmark.actions import remember
from hindmark.bank import editing, written_out
from hindmark.errors import HindmarkError
from hindmark.memory import changes
from hindmark.memory.memories import Memory
from hindmark.memory.workspace import Workspace


def confirm_to(workspace: Workspace, prefix: str, file: str) -> Memory:
    """Confirm a memory, and append it to a Markdown file unless that says it already."""
    project, memory = workspace.project, remember.find(workspace, prefix)
    named = project.relative(file, project.root)
    path = named if os.path.isabs(named) else editing.inside(project.root, named)
    if not path.lower().endswith((".md", ".mdc", ".txt")) or not os.path.isdir(
        os.path.dirname(path)
    ):
        raise HindmarkError(
            f"{file} is not a Markdown file in a folder that exists", "name CLAUDE.md or AGENTS.md"
        )
    editing.read(path)  # so that a file that cannot be read leaves the memory unconfirmed
    memory = remember.update(workspace, memory.id, "confirm")
    label = "Rejected: " if memory.kind == "rejection" else ""
    line = f"- {label}{written_out.as_written(text.with_reason(memory.text, memory.why))}\n"

    def revise(source: str) -> str:
        is_in_list = source.rstrip().rpartition("\n")[2].startswith("- ")
        has_it = written_out.says(source, memory)
        return source if has_it else editing.appended(source, line, gap=not is_in_list)

    editing.change(project, os.path.realpath(path), revise)
    return changes.note_written(workspace, memory, named)
