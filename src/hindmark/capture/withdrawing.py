"""Withdrawing the suggestions that looser rules of mining made, and that nobody has confirmed."""

from __future__ import annotations

from hindmark.capture import options
from hindmark.jsontext import as_text
from hindmark.memory import changes, memories, steps
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.workspace import Workspace
from hindmark.store import meta


def withdraw_unfounded(workspace: Workspace) -> None:
    """Forget each such suggestion, once. One that the user restores stays."""
    journal = workspace.journal
    if journal.get(meta.WITHDRAWN):
        return
    with journal.transaction():
        for memory in memories.select(journal, Filter(statuses=["live"], suggested=True)):
            if not (memory.learned or "forgotten" in memory.details) and _is_unfounded(
                workspace, memory
            ):
                changes.forget(workspace, memory)
        journal.put(meta.WITHDRAWN, 1)


def _is_unfounded(workspace: Workspace, memory: Memory) -> bool:
    """Return whether it was made from a refused command, or from a reply that chose nothing."""
    journal = workspace.journal
    # A suggestion's parent is the mined step, which names the step that it was mined from.
    mined = (
        s
        for name in journal.about(memory.id)[0]["parents"]
        for s in steps.starting_with(journal, name)
    )
    names = [as_text(step.data.get("mined")) for step in mined]
    for source in (
        step for name in filter(None, names) for step in steps.starting_with(journal, name)
    ):
        if source.action == "denial":
            return as_text(source.data.get("denied")).startswith("`")
        if source.kind == "PROMPT" and ", the user chose: " in memory.text:
            return options.is_no_pick(source.text)
    return False
