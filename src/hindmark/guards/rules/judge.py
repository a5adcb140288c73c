"""The verdict of the rules on a call. Only a call that may break one opens the journal."""

from __future__ import annotations

from functools import cache

from hindmark import ids, text
from hindmark.clients.activity import Activity, Ruling, Verdict
from hindmark.config import Settings
from hindmark.context import budget
from hindmark.guards.rules import checks, history, switches
from hindmark.guards.rules.calls import Call
from hindmark.guards.rules.checks import Check
from hindmark.guards.session_file import Notes
from hindmark.memory import memories, steps, threads
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.workspace import Workspace
from hindmark.store.project import Project

_TIMEOUT = 0.5
_STEPS_BACK = 2_000
_SHOWN = 3
_DENIALS_IN_A_ROW = 3  # then the user is asked, so that no agent goes round in circles
_RULINGS: dict[str, Ruling] = {"deny": "deny", "ask": "confirm", "warn": "tell"}

Breach = tuple[Memory, Check, str]  # the last is the command or file that breaks it


def in_force(workspace: Workspace, memory_ids: list[str]) -> list[Memory]:
    """Return those of the memories that are live, and that the current thread sees."""
    wanted = Filter(live=True, ids=memory_ids, seen_from=threads.current(workspace))
    return memories.everywhere(workspace, wanted)


def verdict(
    activity: Activity,
    call: Call,
    suspected: dict[str, Check],
    project: Project,
    settings: Settings,
) -> Verdict | None:
    """Return the verdict of the suspected checks, if their memories still hold and are broken."""
    with Workspace(project, settings, "agent", activity.session, _TIMEOUT) as workspace:

        @cache
        def has_passed(required: str) -> bool:
            earlier = steps.latest_made_here(workspace.journal, _STEPS_BACK)
            return history.has_passed(required, activity.session, project.worktree, earlier)

        breaches = [
            (memory, suspected[memory.id], subject)
            for memory in in_force(workspace, list(suspected))
            if (subject := call.breach(suspected[memory.id], has_passed))
        ]
    passed = [breach for breach in breaches if switches.has_pass(project, breach[0].id)]
    breaches = [breach for breach in breaches if breach not in passed]
    breaches.sort(key=lambda breach: checks.ACTIONS.index(breach[1].action))
    action = breaches[0][1].action if breaches else ""
    if action != "deny":  # otherwise the call is not made, and the pass waits for the next try
        for memory, _, _ in passed:
            switches.use_pass(project, memory.id)
    if not breaches:
        _denials(activity, project).take()  # the agent has found the way, so it is not stuck
        return None
    is_stuck = (
        action == "deny" and _count_denial(activity, project, breaches[0]) > _DENIALS_IN_A_ROW
    )
    named = ", ".join(memory.short_id for memory, _, _ in breaches)
    ruling = "confirm" if is_stuck else _RULINGS[action]
    return Verdict(f"rule {named}", ruling, _reason(breaches, action, is_stuck))


def _denials(activity: Activity, project: Project) -> Notes:
    return Notes(project, "denied", activity.session, activity.agent)


def _count_denial(activity: Activity, project: Project, breach: Breach) -> int:
    """Return how often in a row this agent has now tried the very same thing, in this turn."""
    notes = _denials(activity, project)
    attempt = {"attempt": ids.digest(f"{activity.turn} {breach[0].id} {breach[2]}")}
    same = [note for note in notes.take() if note == attempt]
    notes.add(*same, attempt)
    return len(same) + 1


def _reason(breaches: list[Breach], action: str, is_stuck: bool) -> str:
    lines = []
    for memory, check, subject in breaches[:_SHOWN]:
        wording = text.with_reason(text.clip(memory.text, 300), text.clip(memory.why or "", 200))
        lines.append(
            f'The user\'s rule {memory.short_id} says: "{wording}". It covers {check}.'
            f" Here that is `{text.clip(subject, 120)}`. {_instead(check)}"
        )
    first = breaches[0][0].short_id
    if action == "warn":
        lines.insert(0, "Hindmark let this call through, with a warning.")
    elif is_stuck:
        lines.append(
            "This was denied three times. Stop trying it, and tell the user what is needed."
        )
    elif action == "deny":
        lines.insert(0, "Hindmark denied this call.")
        lines.append(
            "Do not work round the rule. If it cannot be kept, tell the user, who can run"
            f" `hindmark rule allow {first}` for one call, or `hindmark rule off {first}`."
        )
    return " ".join(map(budget.inert, lines))


def _instead(check: Check) -> str:
    return {
        "command": "Do it the way that the rule says.",
        "edit": "Leave that file as it is, and make the change where the rule says.",
        "adding": "Make the change without that text.",
        "require": f"First run `{check.pattern}`, with no pipe after it, or join the two with `&&`.",
    }[check.kind]
