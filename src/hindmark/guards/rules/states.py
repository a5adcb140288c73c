"""Where each rule stands in this clone: on, off, or waiting for a person."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass

from hindmark.errors import HindmarkError
from hindmark.guards.rules import checks, switches
from hindmark.guards.rules.checks import Check
from hindmark.guards.rules.switches import Switch
from hindmark.memory import memories
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace

ORDER = ("changed", "proposed", "on", "off")
WAITING = ORDER[:2]


@dataclass(frozen=True)
class State:
    name: str  # `changed` is on with an older check, while its newest waits
    check: Check  # the newest
    enforced: Check | None


def of(workspace: Workspace, found: Sequence[Memory]) -> dict[str, State]:
    """Return the state of each of the memories that is a rule."""
    having = [memory for memory in found if "check" in memory.details]
    known: dict[str, Switch] = {}
    for place in workspace.with_user() if having else ():
        with contextlib.suppress(HindmarkError):  # it enforces nothing then, and `doctor` says why
            known |= switches.of(place.project)
    states = {}
    for memory in having:
        switch = known.get(memory.id)
        enforced = switch.check if switch and switch.is_on else None
        if check := checks.read(memory.details["check"]) or enforced:
            is_judged = switch is not None and switch.check == check
            name = (
                ("on" if is_judged else "changed")
                if enforced
                else ("off" if is_judged else "proposed")
            )
            holds = memory.status == "live" and not memory.suggested
            states[memory.id] = State(name, check, enforced if holds else None)
    return states


def seen_from(workspace: Workspace, thread: Thread) -> list[Memory]:
    """Return the live memories with a check that a thread sees, and the learned ones of any thread."""
    wanted = Filter(statuses=["live"], with_check=True, seen_from=thread)
    learned = Filter(statuses=["live"], with_check=True, suggested=True)
    found = memories.everywhere(workspace, wanted) + memories.select(workspace.journal, learned)
    return list({memory.id: memory for memory in found}.values())
