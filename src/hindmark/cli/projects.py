"""The `projects` commands."""

from __future__ import annotations

import os
from dataclasses import asdict

from cyclopts import App

from hindmark import paths, text
from hindmark.actions import callers, projects
from hindmark.briefing import project_lines
from hindmark.cli import output
from hindmark.cli.options import AsJson, Yes
from hindmark.errors import HindmarkError
from hindmark.purge import project
from hindmark.setup import project_audit

app = App(name="projects", help="See, check or erase the projects that have been seen.")

_SHOWN = 5


@app.default
@app.command(name="list", sort_key=0)
def list_projects(*, json: AsJson = False) -> None:
    """List every project, with where the work stands in each worktree."""
    items = projects.listing(callers.of_command())
    if json:
        output.as_json({"items": items, "omitted": 0})
        return
    if not items:
        output.note("No project has been seen yet. `hindmark index` reads earlier sessions.")
    for place, item in enumerate(items):
        if place:
            output.say()
        output.prose(text.one_line(project_lines.heading(item)), "bold")
        for line in project_lines.body(item):
            output.told(line)


@app.command(sort_key=1)
def audit(*, json: AsJson = False) -> int:
    """Check every project, and notice those that were moved or deleted."""
    checked = project_audit.audit(callers.of_command())
    items = [
        {"project": known.name, "project_id": known.id, "folder": known.folder} | asdict(finding)
        for known, findings in checked
        for finding in findings
    ]
    if json:
        output.as_json({"items": items, "omitted": 0, "projects": len(checked)})
        return 1 if items else 0
    for known, findings in checked:
        if findings:
            output.say(text.one_line(f"{known.name}: {paths.abbreviate(known.folder)}"), "bold")
        for finding in findings:
            place = [paths.abbreviate(finding.path or ""), str(finding.line or "")]
            where = ":".join(filter(None, place))
            output.say(
                "  " + text.one_line(f"{where}: {finding.problem}" if where else finding.problem)
            )
            output.say(f"    remedy: {text.one_line(finding.remedy)}", "dim")
    found = text.count(len(items), "finding") if items else "nothing is wrong"
    output.say(f"Checked {text.count(len(checked), 'project')}: {found}")
    return 1 if items else 0


@app.command(sort_key=2)
def forget(name: str, /, *, yes: Yes = False, json: AsJson = False) -> None:
    """Erase all that is kept about a project, for good. Indexing will not bring it back.

    Parameters
    ----------
    name
        Its name, its folder or the start of its id.
    """
    known = projects.find(callers.of_command(), name)
    what = text.one_line(f"{known.name} ({paths.abbreviate(known.folder)})")
    if not yes:
        if not output.can_ask(yes):
            raise HindmarkError(f"forgetting {what} cannot be undone", "add --yes to go ahead")
        if not output.confirm(f"Erase the memories, sessions and snapshots of {what} for good?"):
            raise HindmarkError("nothing was changed")
    erased = project.forget(known)
    if json:
        output.as_json(
            {"id": known.id, "name": known.name, "folder": known.folder} | asdict(erased)
        )
        return
    output.say(f"Forgot {what}, with {text.count(erased.sessions, 'session')}")
    if erased.remaining:
        output.note("These may still hold its text, and are yours to delete:")
    for path in erased.remaining[:_SHOWN]:
        output.note(f"  {paths.abbreviate(path)}")
    if len(erased.remaining) > _SHOWN:
        folders = sorted({paths.abbreviate(os.path.dirname(p)) for p in erased.remaining[_SHOWN:]})
        output.note(f"  and {len(erased.remaining) - _SHOWN:,} more in {', '.join(folders)}")
