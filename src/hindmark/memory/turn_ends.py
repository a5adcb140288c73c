"""When the turn that was running at some moment came to its end."""

from __future__ import annotations

from hindmark import clock
from hindmark.memory import sessions
from hindmark.memory.steps import Step
from hindmark.store.journal import Journal

_LONGEST_TURN = 2_000  # steps
_OWN_STEPS = "session = ? AND kind = 'step' AND json_extract(line, '$.data.mined') IS NULL"


def after(journal: Journal, session: str, moment: int) -> int | None:
    """Return when the turn that was running at a clock ended, or None while it still runs."""
    latest = f"{_OWN_STEPS} AND clock <= ? ORDER BY clock DESC LIMIT 1"
    turn = next((e["data"].get("turn") for e in journal.select(latest, session, moment)), None)
    later = f"{_OWN_STEPS} AND clock > ? ORDER BY clock LIMIT {_LONGEST_TURN}"
    found = [Step(event) for event in journal.select(later, session, moment)]
    last = min(moment, clock.now())
    for step in found:
        # The journal's clock may run ahead of the wall's, and a step's time is rounded down.
        reached = min(step.event["clock"], step.time + 1_000)
        if step.action == "trace" or step.by_subagent:
            pass
        elif step.kind == "ANSWER" or step.action == "interrupt":
            return reached
        # An interrupted turn has no answer, and a prompt typed in mid-turn shares its turn's id.
        elif step.kind == "PROMPT" and not (turn and step.data.get("turn") == turn):
            return last
        last = reached
    known = sessions.get(journal, session)
    return None if known and known.is_running and len(found) < _LONGEST_TURN else last
