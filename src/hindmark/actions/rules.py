"""Adding, listing, trying and switching rules."""

from __future__ import annotations

from dataclasses import asdict, replace

from hindmark import clock, ids
from hindmark.actions import items, remember
from hindmark.context import told
from hindmark.errors import HindmarkError
from hindmark.guards.rules import checks, states, switches, trial
from hindmark.guards.rules.checks import Check
from hindmark.guards.rules.switches import Switch
from hindmark.jsontext import Json
from hindmark.memory import changes, memories, threads
from hindmark.memory.changes import Statement
from hindmark.memory.memories import Memory
from hindmark.memory.workspace import Workspace

_VERDICTS = 5


def add(workspace: Workspace, statement: Statement, check: Check, folder: str) -> Memory:
    """Store a rule, or give a check to the memory whose id is the text. A person's is turned on."""
    words = statement.text.strip()
    is_id = len(words.split()) == 1 and (
        words.startswith(memories.PREFIX) or memories.starting_with(workspace, words)
    )
    if is_id and len(words.removeprefix(memories.PREFIX)) >= 3:
        memory = remember.find(workspace, words)
        if memory.status != "live":
            raise HindmarkError(f"{memory.short_id} is {memory.status}", "restore it first")
        if statement.scope not in (None, memory.scope):
            raise HindmarkError(f"{memory.short_id} has {memory.scope} scope", "leave --scope out")
        why = {"why": changes.redacted_text(statement.why, "reason")} if statement.why else {}
        memory = changes.change(workspace, memory, {"check": check.stored()} | why)
    else:
        given = replace(statement, kind=statement.kind or "lesson", check=check.stored())
        memory = remember.remember(workspace, given, folder).memory
    return turn_on(workspace, memory.id) if workspace.origin == "person" else memory


def turn_on(workspace: Workspace, prefix: str) -> Memory:
    """Accept a rule's check as it is now, in this clone. A suggestion is confirmed too."""
    _require_person(workspace, "turn a rule on")
    memory, check = find(workspace, prefix)
    if memory.status != "live":
        raise HindmarkError(f"{memory.short_id} is {memory.status}", "restore it first")
    if memory.suggested:
        memory = remember.update(workspace, memory.id, "confirm")
    elif not changes.is_publishable(workspace, memory, "check"):  # learning gave it the check
        memory = changes.change(workspace, memory, {"check": check.stored()})
    switches.change(
        changes.home_of(workspace, memory.scope).project, {memory.id: Switch(check, True)}
    )
    return memory


def turn_off(workspace: Workspace, prefix: str) -> Memory:
    """Stop enforcing a rule in this clone, or decline a proposed one. The memory stays."""
    memory, check = find(workspace, prefix)
    switches.change(
        changes.home_of(workspace, memory.scope).project, {memory.id: Switch(check, False)}
    )
    return memory


def reopen(workspace: Workspace, item: Json) -> None:
    """Undo the verdict on a proposed or changed rule, given its item from before that."""
    _require_person(workspace, "take back a verdict on a rule")
    enforced = checks.read(item["rule"]["enforced"])
    home = changes.home_of(workspace, item["scope"]).project
    switches.change(home, {item["id"]: Switch(enforced, True) if enforced else None})


def allow_once(workspace: Workspace, prefix: str) -> Memory:
    """Let the next call that breaks a rule through."""
    memory, _ = find(workspace, prefix)
    if not states.of(workspace, [memory])[memory.id].enforced:
        raise HindmarkError(f"{memory.short_id} is not on, so it stops nothing")
    switches.give_pass(workspace.project, memory.id)
    return memory


def is_switched_on(workspace: Workspace, memory: Memory) -> bool:
    """Return whether a memory is a rule that is on, or would be on again if it were restored."""
    state = states.of(workspace, [memory]).get(memory.id)
    return bool(state and state.name in ("on", "changed"))


def enforced(workspace: Workspace) -> dict[str, Check]:
    """Return the check that holds for each rule that is on, by its id."""
    found = states.of(workspace, states.seen_from(workspace, threads.current(workspace)))
    return {name: state.enforced for name, state in found.items() if state.enforced}


def _require_person(workspace: Workspace, what: str) -> None:
    if workspace.origin != "person":
        raise HindmarkError(f"only a person can {what}", "run this in a terminal of your own")


def find(workspace: Workspace, prefix: str) -> tuple[Memory, Check]:
    """Return a rule and its newest check, or raise."""
    memory = remember.find(workspace, prefix)
    state = states.of(workspace, [memory]).get(memory.id)
    if state is None:
        hint = f"`hindmark rule add {memory.short_id} --command GLOB` gives it one"
        raise HindmarkError(f"{memory.short_id} has no check that this version can read", hint)
    return memory, state.check


def listing(workspace: Workspace) -> items.Listing:
    """List the live rules that this thread sees, with how often each has fired and its last verdicts."""
    found = states.seen_from(workspace, threads.current(workspace))
    listed = [item for item in items.memory_items(workspace, found) if item["rule"]]
    logged = told.verdicts(workspace.journal, "rule ")
    for item in listed:
        own = [row for row in logged if ids.short(item["id"]) in row["reason"]]
        item["fired"] = len(own)
        item["verdicts"] = [
            {
                "time": clock.stamp(row["time"]),
                "session": row["session"],
                "text": row["text"],
                "ruling": row["reason"].rpartition(": ")[2],
            }
            for row in own[:_VERDICTS]
        ]
    return items.Listing(sorted(listed, key=lambda item: states.ORDER.index(item["rule"]["state"])))


def try_out(workspace: Workspace, prefix: str, past: trial.Past | None = None) -> Json:
    """Return what a rule's newest check would have stopped."""
    memory, check = find(workspace, prefix)
    return {"id": memory.id} | asdict((past or trial.Past(workspace)).try_out(check))
