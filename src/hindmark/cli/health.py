"""The commands that show whether and how it works: demo, status and doctor."""

from __future__ import annotations

from dataclasses import asdict

from hindmark import clock, paths, text
from hindmark.actions import callers
from hindmark.cli import output, share, status_line
from hindmark.cli.options import AsJson
from hindmark.cli.output import Cell
from hindmark.jsontext import Json
from hindmark.memory import threads
from hindmark.setup import demo as friday
from hindmark.setup import doctor as clinic
from hindmark.setup import install
from hindmark.setup import status as summary
from hindmark.store import project as projects
from hindmark.upkeep import opening

_STATUS_STYLES = {"ok": "green", "warning": "yellow", "failed": "red"}


def demo() -> None:
    """Play a short Friday in a scratch folder, and print Monday's briefing."""
    output.say("Friday, on the branch feat/jwt\n", "bold")
    briefing, enforced = friday.play(lambda line: output.prose(f"  {line}", hang=8))
    output.say("\nMonday: a new session is told this before you type a word\n", "bold")
    output.told(briefing)
    output.say(
        "\nThe correction came with a proposed rule. Once you accept it, it is enforced\n", "bold"
    )
    for line in enforced:
        output.prose(f"  {line}", hang=8)


def status(*, line: bool = False, json: AsJson = False) -> None:
    """Show this project's memory on one screen.

    Parameters
    ----------
    line
        On one line instead, for a client's status line or a shell's prompt.
    """
    if line and not json:
        status_line.show()
        return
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
    facts = opening.with_workspace(caller, summary.of)
    if json:
        output.as_json(facts)
        return
    place = "outside git" if facts["thread"] == threads.NO_GIT else f"on {facts['thread']}"
    output.say(f"{facts['project']}, {place}\n", "bold")
    output.told("\n".join(facts["lines"] or ["No work is recorded here yet."]) + "\n")
    kept = [text.count(number, kind) for kind, number in facts["memories"].items() if number]
    if unconfirmed := facts["learning"]["unconfirmed"]:
        kept.append(f"{unconfirmed:,} learned and unconfirmed")
    recorded = (text.count(facts[f"{noun}s"], noun) for noun in ("session", "step", "thread"))
    is_past = facts["sessions"] and not facts["last_capture"]
    rows = {
        "Memories": ", ".join(kept) or "none",
        "To review": _to_review(facts),
        "Recorded": ", ".join(recorded),
        "Last capture": "none by a hook yet" if is_past else output.age(facts["last_capture"]),
        **_learning_rows(facts["learning"]),
        **share.status_rows(facts["sharing"]),
        "Set up in": ", ".join(map(install.title, facts["clients"]))
        or "no client: run `hindmark setup`",
        "Stored in": paths.abbreviate(facts["store"]),
        "Errors": facts["errors"] and f"{facts['errors']} in the last day: run `hindmark doctor`",
    }
    output.table([[(name, "dim"), value] for name, value in rows.items() if value])


def _learning_rows(facts: Json) -> dict[str, str]:
    waiting = f"{text.count(facts['waiting'], 'session')} not read yet"
    parts = ["on" if facts["enabled"] else "off", waiting if facts["waiting"] else ""]
    if facts["enabled"] or facts["spent_today"]:
        parts.append(
            f"{facts['spent_today']:,} of {facts['daily_characters']:,} characters in 24 hours"
        )
    if facts["requests"]:
        sent = f"{text.count(facts['requests'], 'request')} of {facts['characters']:,} characters"
        parts.append(f"{sent} from this project")
    advice = ": run `hindmark learn`" if facts["waiting"] and not facts["enabled"] else ""
    until = clock.parse(facts["paused_until"] or "")
    pause = f"; paused until {clock.local(until)}" if until and facts["enabled"] else ""
    return {
        "Learning": "; ".join(filter(None, parts)) + advice,
        "Last request": f"{facts['last_error']}{pause}" if facts["last_error"] else "",
    }


def _to_review(facts: Json) -> str:
    sharing = facts["sharing"] or {}
    counts = (
        (sharing.get("held", 0), "record held", "records held"),
        (sharing.get("rivals", 0), "memory replaced twice", "memories replaced twice"),
        (facts["proposed_rules"], "proposed rule", "proposed rules"),
        (facts["stale"], "stale", "stale"),
        (facts["duplicates"], "duplicate", "duplicates"),
        (facts["suggestions"], "suggestion", "suggestions"),
    )
    said = ", ".join(text.count(*count) for count in counts if count[0])
    return said and f"{said}: run `hindmark review`"


def doctor(*, fix: bool = False, json: AsJson = False) -> int:
    """Run the installed hook and server, check the stores, and report swallowed errors.

    Parameters
    ----------
    fix
        First repair the installed hooks, rebuild damaged stores, and clear the error log.
    """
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
