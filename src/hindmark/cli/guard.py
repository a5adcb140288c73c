"""The `guard` commands."""

from __future__ import annotations

import os
from dataclasses import asdict
from typing import Annotated, Literal

from cyclopts import App, Parameter

from hindmark import text
from hindmark.actions import callers
from hindmark.cli import output
from hindmark.cli.options import AsJson
from hindmark.setup import doctor, guard_probes, guard_switches
from hindmark.store import project as projects

app = App(
    name="guard", help="Built-in checks that hooks enforce: secret files, tests, the state file."
)

Name = Literal["secrets", "tests", "state"]
Scope = Annotated[
    Literal["local", "user"], Parameter(help="For this clone, or for all your projects.")
]


def _here() -> projects.Project:
    return projects.locate(callers.working_folder())


@app.command(name="list", sort_key=0)
def list_guards(*, json: AsJson = False) -> None:
    """Say which guards are on here, and what each does."""
    found = guard_switches.listing(_here()).values()
    if json:
        output.as_json({"items": [asdict(guard) for guard in found], "omitted": 0})
    else:
        output.table(
            [[g.name, ("on", "green") if g.enabled else ("off", "dim"), g.detail] for g in found]
        )


@app.command(sort_key=1)
def on(name: Name, /, *, command: str | None = None, scope: Scope = "local") -> None:
    """Turn a guard on. For `tests`, this approves the command in this clone.

    Parameters
    ----------
    command
        The command that runs the tests. Without it, the one given before, or else those detected.
    """
    for detected, folders in guard_switches.turn_on(_here(), name, scope, command).items():
        named = ["the top folder" if folder == os.curdir else folder for folder in folders]
        output.say(f"Approved `{detected}` for {text.some(named, 5)}")
    _report(name, wanted=True)


@app.command(sort_key=2)
def off(name: Name, /, *, scope: Scope = "local") -> None:
    """Turn a guard off."""
    guard_switches.turn_off(_here(), name, scope)
    _report(name, wanted=False)


def _report(name: str, wanted: bool) -> None:
    guard = guard_switches.listing(_here())[name]
    position = "on" if guard.enabled else "off"
    if guard.enabled != wanted:
        output.note(f"Saved, but the {name} guard stays {position} here, as set by: {guard.source}")
    else:
        output.say(f"The {name} guard is {position}" + (f": it {guard.detail}." if wanted else "."))


@app.command(sort_key=3)
def check(name: Name | None = None, /, *, json: AsJson = False) -> int:
    """Prove each guard on this machine: through the installed hook, in a scratch project."""
    here = guard_switches.listing(_here())
    checks = list(guard_probes.check(_here(), [name] if name else list(here)))
    if json:
        output.as_json({"items": [asdict(check) for check in checks], "omitted": 0})
    else:
        rows: list[list[output.Cell]] = []
        for c in checks:
            aside = "it is off here" if c.name in here and not here[c.name].enabled else ""
            status = (c.status, "green" if c.status == doctor.OK else "red")
            rows.append([status, c.name, "; ".join(filter(None, (c.detail, c.hint, aside)))])
        output.table(rows)
    return int(any(check.status == doctor.FAILED for check in checks))
