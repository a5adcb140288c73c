"""The commands that show what sessions are offered and told: skills and explain."""

from __future__ import annotations

from hindmark import ids, paths, text
from hindmark.actions import callers
from hindmark.actions import explain as explaining
from hindmark.cli import output
from hindmark.cli.options import AsJson, Words
from hindmark.upkeep import opening


def skills(*prompt: Words, json: AsJson = False) -> None:
    """List the skills and name any broken files, or show which a prompt would be offered and why.

    Parameters
    ----------
    prompt
        What you might type in a session.
    """
    caller, wording = callers.of_command(), " ".join(prompt) if prompt else None
    listing = opening.with_workspace(
        caller, lambda w: explaining.skill_listing(w, wording, caller.folder)
    )
    if json:
        output.as_json(listing)
    elif prompt:
        for item in listing["items"]:
            output.say(text.one_line(item["name"]), "bold")
            facts = {"Why": item["reason"], "Does": text.clip(item["description"], 200)}
            facts["File"] = paths.abbreviate(item["path"])
            output.table([[(name, "dim"), value] for name, value in facts.items()])
            output.say()
    else:
        output.table(
            [[(i["name"], "bold"), text.clip(i["description"], 100)] for i in listing["items"]]
        )
    if not (json or listing["items"]):
        output.note("No skill would be offered." if prompt else "No skills were found.")
    for broken in () if prompt or json else listing["broken"]:
        output.note(f"broken: {paths.abbreviate(broken['path'])}: {broken['problem']}")


def explain(session: str | None = None, /, *, json: AsJson = False) -> None:
    """Show what a session was told, why, and at what size.

    Parameters
    ----------
    session
        Its id, or any unique start of it. The default is this session, or else the latest.
    """
    found = opening.with_workspace(
        callers.of_command(), lambda w: explaining.injections(w, session)
    )
    if json:
        output.as_json(found)
        return
    if not found["session"]:
        output.note("No session has been told anything here yet.")
        return
    times = (
        f"{text.count(found['size'], 'character')} in {text.count(len(found['items']), 'message')}"
    )
    output.say(
        f"Session {ids.short(found['session'])} was told {times if found['items'] else 'nothing'}"
    )
    for item in found["items"]:
        moment = output.age(item["time"]).capitalize()
        output.say(f"\n{moment}, {text.count(item['size'], 'character')}", "bold")
        for reason in item["reason"].splitlines():
            output.prose(f"Why: {reason}", "dim")
        output.told(item["text"])
