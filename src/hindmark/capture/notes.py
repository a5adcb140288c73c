"""Session notes: what a session read, what it edited unread, and what it was unsure of."""

from __future__ import annotations

from dataclasses import dataclass

from hindmark.capture import caveats, turns
from hindmark.memory.steps import Step


@dataclass(frozen=True)
class Notes:
    read: list[str]
    edited: list[str]
    edited_unread: list[str]
    new: list[str]  # by the editing tool's own account
    doubts: list[str]


def from_steps(steps: list[Step]) -> Notes:
    read: dict[str, None] = {}
    edited: dict[str, None] = {}
    unread: dict[str, None] = {}
    new: dict[str, None] = {}
    doubts: dict[str, None] = {}
    # A subagent's reading is not in its parent's context, nor the other way round.
    known: set[tuple[object, str]] = set()
    for step in steps:
        agent = step.data.get("agent")
        read |= dict.fromkeys(step.paths("read"))
        known |= {(agent, path) for path in step.paths("read") + step.paths("created")}
        changed = turns.edits(step)
        if step.action == "edit":  # outside the worktree too, where a command's files are scratch
            changed = step.paths("edited") + step.paths("created")
            new |= dict.fromkeys(path for path in step.paths("created") if path not in edited)
        edited |= dict.fromkeys(changed)
        unread |= {path: None for path in changed if (agent, path) not in known}
        if step.action == "doubt":
            doubts[step.text] = None
        elif step.kind == "ANSWER":
            doubts |= dict.fromkeys(caveats.doubts(step.text))
    return Notes(list(read), list(edited), list(unread), list(new), list(doubts))
