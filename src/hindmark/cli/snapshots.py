"""The `snapshot` commands."""

from __future__ import annotations

from dataclasses import asdict

from cyclopts import App

from hindmark import ids, paths, text
from hindmark.actions import callers
from hindmark.cli import output
from hindmark.cli.options import AsJson, Limit, Yes
from hindmark.jsontext import Json
from hindmark.snapshots import restore as restoring
from hindmark.snapshots import take as taking
from hindmark.snapshots.restore import Restoration
from hindmark.upkeep import opening

app = App(name="snapshot", help="Keep the history of Claude Code's own memory folder.")

_SIGNS = {"added": "+", "changed": "~", "removed": "-"}
_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_REDACTED = "secrets are replaced by [redacted]"


@app.command(sort_key=0)
def take(*, json: AsJson = False) -> None:
    """Take a snapshot now, if the folder has changed since the last one."""
    item = opening.with_workspace(callers.of_command(), taking.take)
    if json:
        output.as_json(item)
        return
    name, size = ids.short(item["id"]), text.count(len(item["files"]), "file")
    output.say(f"Took {name} ({size})" if item["new"] else f"No change since {name} ({size})")
    _explain("Redacted", dict.fromkeys(item["redacted"], _REDACTED))
    _explain("Left out", item["skipped"])


@app.command(sort_key=1)
def log(*, limit: Limit = 20, json: AsJson = False) -> None:
    """List the snapshots, newest first."""
    listing = opening.with_workspace(
        callers.of_command(), lambda opened: taking.log(opened, limit or 20)
    )
    if json:
        output.as_json(listing)
        return
    output.table([_row(item) for item in listing["items"]])
    if listing["omitted"]:
        output.note(f"{listing['omitted']:,} more; raise --limit to see them")
    elif not listing["items"]:
        output.note("No snapshots yet. One is taken whenever Claude Code's memory folder changes.")


def _row(item: Json) -> list[output.Cell]:
    changes = [_SIGNS[change] + path for path, change in item["changes"].items()]
    summary = text.some(changes, 4, " ") or text.count(len(item["files"]), "file")
    return [
        (ids.short(item["id"]), "dim"),
        (output.age(item["time"]), "dim"),
        (item["commit"] or "")[:7],
        item["thread"] or "",
        summary + (" (before a restore)" if item["reason"] == taking.BEFORE_RESTORE else ""),
    ]


@app.command(sort_key=2)
def diff(old: str | None = None, new: str | None = None, /, *, json: AsJson = False) -> None:
    """Show what changed between two snapshots, or since one.

    Parameters
    ----------
    old
        A snapshot's id or a revision of the code. By default, the latest snapshot.
    new
        Another. By default, the folder as it is now.
    """
    found = opening.with_workspace(
        callers.of_command(), lambda opened: taking.diff(opened, old, new)
    )
    if json:
        output.as_json(found)
        return
    for item in found["items"]:
        for place, line in enumerate(item["patch"].split("\n")[:-1]):
            output.say(line, "bold" if place < 2 else _STYLES.get(line[:1], ""))
    if not found["items"]:
        output.note("No differences.")
    _explain("Not compared", found["skipped"])


@app.command(sort_key=3)
def restore(
    snapshot: str, /, *, dry_run: bool = False, yes: Yes = False, json: AsJson = False
) -> int:
    """Put the folder back as it was. What is replaced is snapshotted first.

    Parameters
    ----------
    snapshot
        A snapshot's id or a revision of the code.
    dry_run
        Say what would change, and change nothing.
    """

    def attempt(may_lose_secrets: bool) -> Restoration:
        return opening.with_workspace(
            callers.of_command(),
            lambda opened: restoring.restore(
                opened, snapshot, dry_run=dry_run, may_lose_secrets=may_lose_secrets
            ),
        )

    try:
        report = attempt(yes)
    except restoring.WouldLoseSecrets as error:
        if not (output.can_ask(yes) and output.confirm(f"Warning: {error.message}. Go on?")):
            raise
        report = attempt(True)
    if json:
        output.as_json(asdict(report))
    else:
        _describe(report, dry_run)
    return 1 if report.failed else 0


def _describe(report: Restoration, dry_run: bool) -> None:
    name, folder = ids.short(report.id), paths.abbreviate(report.folder)
    if report.written or report.removed:
        output.say(f"{'Would restore' if dry_run else 'Restored'} {name} to {folder}")
    elif not report.failed:
        output.say(f"{folder} already matches {name}")
    for verb, changed in (("write ", report.written), ("remove", report.removed)):
        for path in changed:
            output.say(f"  {verb}  {path}")
    for label, listed, why in (
        ("Redacted", report.redacted, _REDACTED),
        ("Redacted", report.secrets_kept, "the live file had its secrets, which are kept"),
        ("Secrets lost", report.secrets_lost, "no snapshot holds them"),
    ):
        for path in listed:
            output.say(f"{label}: {path} ({why})")
    _explain("Not in the snapshot", report.skipped)
    _explain("Not restored", report.failed)
    if report.backup:
        output.say(f"To undo: hindmark snapshot restore {ids.short(report.backup)}")


def _explain(label: str, reasons: dict[str, str]) -> None:
    for path, why in reasons.items():
        output.note(text.one_line(f"{label}: {path} ({why})"))
