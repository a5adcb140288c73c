"""The push, pull and sync commands."""

from __future__ import annotations

from dataclasses import asdict
from functools import partial
from typing import Annotated

from cyclopts import Parameter

from hindmark import ids, text
from hindmark.actions import callers
from hindmark.cli import output
from hindmark.cli.options import AsJson, Yes
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.sharing import push_pull
from hindmark.store import project as projects
from hindmark.upkeep import opening

WithTrace = Annotated[bool, Parameter(help="Also send prompts, steps and snapshots.")]
Handoff = Annotated[bool, Parameter(help="Also send this thread's three lines.")]
Thread = Annotated[str | None, Parameter(help="Also send this thread whole, with its steps.")]
DryRun = Annotated[bool, Parameter(help="List what would be exchanged, and change nothing.")]

_NOUNS = {
    "memories": ("memory", "memories"),
    "changes": ("changed memory", "changed memories"),
    "handoffs": ("handoff", ""),
    "steps": ("step", ""),
    "snapshots": ("snapshot", ""),
    "threads": ("thread update", ""),
}


def push(
    *,
    with_trace: WithTrace = False,
    handoff: Handoff = False,
    thread: Thread = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    json: AsJson = False,
) -> None:
    """Publish the memories of the project, the trunk and pushed branches on the git remote."""
    request = push_pull.Request(False, True, with_trace, handoff, thread, dry_run, _has_terminal())
    _run(request, yes, json)


def pull(*, dry_run: DryRun = False, json: AsJson = False) -> None:
    """Take in the memory that other clones have pushed."""
    _run(push_pull.Request(pull=True, is_dry=dry_run, has_terminal=_has_terminal()), False, json)


def sync(
    *,
    with_trace: WithTrace = False,
    handoff: Handoff = False,
    thread: Thread = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    json: AsJson = False,
) -> None:
    """Pull, then push."""
    request = push_pull.Request(True, True, with_trace, handoff, thread, dry_run, _has_terminal())
    _run(request, yes, json)


def _has_terminal() -> bool:
    return output.can_ask(yes=False)


def _run(request: push_pull.Request, yes: bool, json: bool) -> None:
    def consent(readers: list[str]) -> None:
        output.note(_who_reads(readers))
        if output.can_ask(yes) and not output.confirm("Push?"):
            raise HindmarkError("nothing was pushed", "--dry-run lists what would leave")

    report = opening.with_workspace(
        callers.of_command(), partial(push_pull.run, request=request, consent=consent)
    )
    for note in report.notes:
        output.note(note)
    if json:
        output.as_json(asdict(report) | {"dry_run": request.is_dry})
        return
    if report.pulled is not None:
        _show_pulled(report.pulled, report.remote, request.is_dry)
    if report.pushed is not None:
        _show_pushed(report.pushed, report.remote, request.is_dry)


def _who_reads(readers: list[str]) -> str:
    return (
        f"Anyone who can read {' or '.join(readers)} will be able to read this memory, with your"
        " name and address. If that repository is public, so is this."
    )


def summary(counts: Json) -> str:
    parts = [text.count(counts[name], *nouns) for name, nouns in _NOUNS.items() if counts.get(name)]
    return ", ".join(parts + ["a purge"] * bool(counts.get("purges")))


def _list(items: list[Json]) -> None:
    output.table(
        [
            [
                (ids.short(item["id"]), "dim"),
                item["kind"],
                (item["thread"] or "", "dim"),
                item["text"],
            ]
            for item in items
        ]
    )


def _show_pushed(pushed: Json, remote: str, is_dry: bool) -> None:
    wording = summary(pushed)
    if wording:
        output.say(f"{'Would push' if is_dry else 'Pushed'} to {remote}: {wording}")
    elif not pushed["erased"]:
        output.say(f"Nothing to push to {remote}")
    if pushed["erased"]:
        erased = text.count(pushed["erased"], "purged record")
        output.say(f"{'Would erase' if is_dry else 'Erased'} {erased} from the history on {remote}")
    if is_dry:
        _list(pushed["items"])
        if wording and pushed["readers"]:
            output.note(_who_reads(pushed["readers"]))
    elif pushed["erased"]:
        output.note("The host keeps the old objects until it collects its garbage.")


def _show_pulled(pulled: Json, remote: str, is_dry: bool) -> None:
    wording = summary(pulled)
    if wording:
        output.say(f"{'Would pull' if is_dry else 'Pulled'} from {remote}: {wording}")
        _list(pulled.get("items", []))
    elif not pulled["erased"]:
        output.say(f"Nothing new to take from {remote}")
    if pulled["erased"]:
        erased = text.count(pulled["erased"], "record")
        output.say(f"Erased {erased} that another clone has purged")
    if pulled["skipped"]:
        output.say(f"Skipped {text.count(pulled['skipped'], 'damaged or oversized record')}")
    if pulled["newer"]:
        newer = text.count(pulled["newer"], "event")
        output.say(f"Kept {newer} from a newer Hindmark unread: upgrade, and pull again")
    if pulled["held"]:
        held = text.count(pulled["held"], "record")
        output.say(f"Held {held} with what may be instructions to the agent: run `hindmark review`")
    for pair in pulled["rivals"]:
        output.say("Two people replaced the same memory. Both stand until `hindmark review`:")
        for one in pair:
            words = text.clip(text.one_line(one["text"]), 300)
            output.say(f"  {ids.short(one['id'])} {words} ({one['author'].partition(' <')[0]})")


def offer_to_pull(here: projects.Project, yes: bool) -> None:
    """Offer to pull, during `setup`, in a clone whose remote has memory."""
    if not (here.repository and here.settings()["enabled"] and push_pull.has_remote(here)):
        return
    remote = opening.with_workspace(opening.Caller(here.root), push_pull.on_offer)
    if remote is None:
        return
    offer = f"{remote} has memory of {here.name} from other clones."
    if not (yes or (output.can_ask(yes) and output.confirm(f"{offer} Pull it?"))):
        output.say(f"{offer} Run `hindmark pull` to take it in.")
        return
    try:
        pull()
    except HindmarkError as error:  # the rest of the set-up stands
        output.note(f"{error.message}; run `hindmark pull` later")


def status_rows(sharing: Json | None) -> dict[str, str]:
    if sharing is None or sharing["remote"] is None:
        return {"Sharing": sharing["failure"]} if sharing else {}
    unsent = summary(sharing["to_push"])
    last = max(sharing["last_push"] or "", sharing["last_pull"] or "")
    state = f"last synced {output.age(last)}" if last else "never synced"
    return {
        "Remote": f"{sharing['remote']}, {state}" + ", automatic" * sharing["auto"],
        "To push": unsent and f"{unsent}: run `hindmark push`",
        "Sync failed": sharing["failure"] or "",
    }
