"""The commands that show whether and how it works: demo, status and doctor."""

from __future__ import annotations

from dataclasses import asdict

from hindmark import paths, text
from hindmark.actions import callers, opening
from hindmark.cli import output
from hindmark.cli.options import AsJson
from hindmark.cli.output import Cell
from hindmark.store import project as projects

_STATUS_STYLES = {"ok": "green", "warning": "yellow", "failed": "red"}


def demo() -> None:
    """Play a short Friday in a scratch folder, and print Monday's briefing."""
    from hindmark.actions import demo as friday

    output.say("Friday, on the branch feat/jwt\n", "bold")
    briefing = friday.play(lambda line: output.prose(f"  {line}", hang=8))
    output.say("\nMonday: a new session is told this before you type a word\n", "bold")
    output.told(briefing)


def status(*, line: bool = False, json: AsJson = False) -> None:
    """Show this project's memory on one screen.

    Parameters
    ----------
    line
        On one line instead, for a client's status line or a shell's prompt.
    """
    if line and not json:
        from hindmark.cli import status_line

        status_line.show()
        return
    from hindmark.actions import status as summary
    from hindmark.cli import share

    caller = callers.of_command()
    project = projects.locate(caller.folder)
    settings = project.settings()
    if not settings["enabled"]:
        if json:
            output.as_json({"project": project.name, "folder": project.root, "enabled": False})
        else:
            output.say(
                f"Hindmark is turned off for {project.name} ({settings.sources['enabled']})."
            )
        return
    facts = opening.use(caller, summary.of)
    if json:
        output.as_json(facts)
        return
    output.say(f"{facts['project']}, on {facts['thread']}\n", "bold")
    output.told("\n".join(facts["lines"] or ["No work is recorded on this thread yet."]) + "\n")
    recorded = (text.count(facts[f"{noun}s"], noun) for noun in ("session", "step", "thread"))
    rows = {
        "Memories": ", ".join(text.count(n, kind) for kind, n in facts["memories"].items())
        or "none",
        "Suggestions": facts["suggestions"] and f"{facts['suggestions']} to confirm or forget",
        "Recorded": ", ".join(recorded),
        "Last capture": output.age(facts["last_capture"]),
        **share.status_rows(facts["sharing"]),
        "Set up in": ", ".join(facts["clients"]) or "no client: run `hindmark setup`",
        "Stored in": paths.abbreviate(facts["store"]),
        "Errors": facts["errors"] and f"{facts['errors']} in the last day: run `hindmark doctor`",
    }
    output.table([[(name, "dim"), value] for name, value in rows.items() if value])


def doctor(*, fix: bool = False, json: AsJson = False) -> int:
    """Run the installed hook and server, check the stores, and report swallowed errors.

    Parameters
    ----------
    fix
        First repair the installed hooks, rebuild damaged stores, and clear the error log.
    """
    from hindmark.actions import doctor as clinic

    project = projects.locate(callers.working_folder())
    for repair in clinic.fix(project) if fix else ():
        output.note(f"Fixed: {repair}")
    checks = list(clinic.examine(project))
    if json:
        output.as_json({"items": [asdict(check) for check in checks], "omitted": 0})
    else:
        rows: list[list[Cell]] = [
            [
                (c.status, _STATUS_STYLES[c.status]),
                c.name,
                "; ".join(filter(None, (c.detail, c.hint))),
            ]
            for c in checks
        ]
        output.table(rows)
    return int(any(check.status == clinic.FAILED for check in checks))
