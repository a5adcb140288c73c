"""Depth 3: a thread's whole trace, a line a step."""

from __future__ import annotations

from hindmark import clock, text
from hindmark.context import budget
from hindmark.jsontext import as_list, as_object, as_text
from hindmark.memory import steps
from hindmark.memory.threads import Thread
from hindmark.store.journal import Journal

PAGE_STEPS = 30
_LINE = 280


def describe(step: steps.Step) -> str:
    """What a step did, in words."""
    data = step.data
    if step.action in ("read", "edit"):
        verb = next((role for role in ("created", "edited") if step.paths(role)), "read")
        return f"{verb} {', '.join(step.paths(verb))}"
    if step.action == "command":
        return f"$ {step.text}{_result(step)}"
    if step.action == "tasks":
        tasks = map(as_object, as_list(data.get("tasks")))
        listed = (
            f"{t.get('text') or '#' + str(t.get('id'))} [{t.get('status', 'renamed')}]"
            for t in tasks
        )
        return "tasks: " + "; ".join(listed)
    if step.action == "choice":
        asked = map(as_object, as_list(data.get("choices")))
        return "; ".join(f"{one.get('question')} → {one.get('answer')}" for one in asked)
    if step.action == "denial":
        return f"the user refused {data.get('denied')}" + (f": {step.text}" if step.text else "")
    is_labelled = step.action in ("search", "plan", "delegate", "subagent", "summary", "recap")
    return f"{step.action}: {step.text}" if is_labelled else step.text


def _result(step: steps.Step) -> str:
    tests, commit = as_object(step.data.get("tests")), as_object(step.data.get("committed"))
    results = []
    if tests:
        failures = f"{tests['failures']} " if tests.get("failures") else ""
        results.append("tests passed" if tests.get("passed") else f"{failures}tests failed")
    elif step.failed:
        results.append("failed")
    if commit:
        results.append(f"checkpoint: committed {as_text(commit.get('subject'))}")
    return f" → {', '.join(results)}" if results else ""


def line(step: steps.Step) -> str:
    agent = " (subagent)" if step.by_subagent else ""
    return budget.inert(f"{clock.local(step.time)} {step.kind}{agent} {describe(step)}")


def page(journal: Journal, thread: Thread, number: int) -> str:
    """Return a page of a thread's trace, in the order of events. Page 1 has the latest steps."""
    pages = max(-(-steps.count(journal, thread.id) // PAGE_STEPS), 1)
    message = budget.Message(budget.PAGE)
    message.add(
        text.clip(budget.inert(f"Page {number} of {pages} of the trace of {thread.name}"), 200)
    )
    for step in reversed(
        steps.of_thread(journal, thread.id, PAGE_STEPS, (number - 1) * PAGE_STEPS)
    ):
        message.add(budget.fit(line(step), _LINE))
    return message.framed()
