"""The `rule` commands."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

from cyclopts import App, Parameter

from hindmark import ids, text
from hindmark.actions import callers, items, rules
from hindmark.cli import output
from hindmark.cli.options import AsJson, Id, Reason, Words
from hindmark.guards.rules import checks
from hindmark.jsontext import Json
from hindmark.memory.changes import Statement
from hindmark.memory.memories import Memory
from hindmark.memory.workspace import Workspace
from hindmark.upkeep import opening

app = App(name="rule", help="Memories with a check, which hooks enforce.")

Pattern = Annotated[str | None, Parameter(allow_leading_hyphen=True)]
_STYLES = {"on": "green", "off": "dim", "proposed": "yellow", "changed": "yellow"}
_VERBS = {"deny": "denies", "ask": "asks before", "warn": "warns of"}


@app.command(sort_key=0)
def add(
    text: Words,
    /,
    *,
    command: Pattern = None,
    edit: Pattern = None,
    adding: Pattern = None,
    in_files: Annotated[str | None, Parameter(name="--in")] = None,
    require: Pattern = None,
    before: Pattern = None,
    action: Literal["deny", "ask", "warn"] = "deny",
    why: Reason = None,
    scope: str | None = None,
    json: AsJson = False,
) -> None:
    """Add a rule, and turn it on in this clone.

    Parameters
    ----------
    text
        What the agent is told, or the id of a memory that says it.
    command
        A glob of commands that may not be run, such as 'npm install*'.
    edit
        A glob of files that may not be changed, such as 'gen/**'.
    adding
        Plain text that no edit may add.
    in_files
        With --adding, a glob of the files that it applies to.
    require
        A command that must have passed since the last edit.
    before
        With --require, a glob of the commands that must wait for it.
    action
        Deny the call, ask you about it, or let it through with a warning.
    why
        The reason.
    scope
        branch, project (the default) or user.
    """
    named = {"command": command, "edit": edit, "adding": adding, "require": require}
    check = checks.parse(named | {"in": in_files, "before": before, "action": action})
    folder = callers.working_folder()
    statement = Statement(text, why=why, scope=scope)
    earlier = opening.with_workspace(callers.of_command(), rules.enforced)
    item = _change(partial(rules.add, statement=statement, check=check, folder=folder), json)
    lost = str(earlier.get(item["id"], check))
    if lost != str(check) and item["rule"]["state"] == "on":
        output.note(
            f"A rule has one check, so this replaced its check on {lost}."
            " To keep both, add that again in other words."
        )


@app.command(name="list", sort_key=1)
def list_rules(*, json: AsJson = False) -> None:
    """List the rules here: on, off or waiting for you, and how often each has fired."""
    listing = opening.with_workspace(callers.of_command(), rules.listing)
    if json:
        output.as_json(listing.as_json())
        return
    for item in listing.items:
        state = item["rule"]["state"]
        wording = text.one_line(text.with_reason(item["text"], item["why"]))
        output.write([(f"{state:8} ", _STYLES[state]), (f"{ids.short(item['id'])} {wording}", "")])
        output.prose(f"{'':9}{described(item)}; fired {text.count(item['fired'], 'time')}", "dim")
    if not listing.items:
        output.note("There is no rule here. `hindmark rule add --help` shows how to add one.")


@app.command(sort_key=2)
def on(id: Id, /, *, json: AsJson = False) -> None:
    """Turn a rule on in this clone, or accept one that is proposed or changed."""
    _change(partial(rules.turn_on, prefix=id), json)


@app.command(sort_key=3)
def off(id: Id, /, *, json: AsJson = False) -> None:
    """Turn a rule off in this clone. It stays a memory."""
    _change(partial(rules.turn_off, prefix=id), json)


@app.command(sort_key=4)
def allow(id: Id, /) -> None:
    """Let the next call that breaks a rule through."""
    memory = opening.with_workspace(callers.of_command(), partial(rules.allow_once, prefix=id))
    output.say(f"The next call that breaks {memory.short_id} goes through.")


@app.command(name="try", sort_key=5)
def try_rule(id: Id, /, *, json: AsJson = False) -> None:
    """Show what a rule would have stopped: in the recorded steps, or for --adding in recent commits."""
    result = opening.with_workspace(callers.of_command(), partial(rules.try_out, prefix=id))
    if json:
        output.as_json(result)
    else:
        show_trial(result)


def show_trial(result: Json, indent: str = "") -> None:
    output.prose(f"{indent}It {result['summary']}.")
    for example in result["examples"]:
        source = (
            ids.short(example["session"]) if example["session"] else (example["commit"] or "")[:7]
        )
        where = ", ".join(filter(None, (source, output.age(example["time"]))))
        output.prose(f"{indent}  {text.one_line(example['text'])} ({where})", "dim")


def described(item: Json) -> str:
    """Return what a rule's item does, such as "denies running `npm install*`"."""
    rule = item["rule"]
    does = f"{_VERBS[rule['check']['action']]} {rule['covers']}"
    if rule["state"] == "changed":
        return f"{does} once you accept that; until then its earlier check holds"
    return does


def _change(action: Callable[[Workspace], Memory], json: bool) -> Json:
    item = opening.with_workspace(callers.of_command(), lambda w: items.memory_item(w, action(w)))
    name, state = ids.short(item["id"]), item["rule"]["state"]
    if json:
        output.as_json(item)
    elif state == "on":
        output.say(f"Rule {name} is on: it {described(item)}.")
        output.note(f"`hindmark rule try {name}` shows what it would have stopped.")
    elif state == "off":
        output.say(f"Rule {name} is off in this clone.")
    else:
        output.say(
            f"Rule {name} is proposed. It waits until the user runs `hindmark rule on {name}`."
        )
    return item
