"""The purge command."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from hindmark import ids, paths, text
from hindmark.actions import callers
from hindmark.cli import output
from hindmark.cli.options import Yes
from hindmark.errors import HindmarkError
from hindmark.memory.workspace import Workspace
from hindmark.purge import find, session, sweep
from hindmark.purge import text as purge_text
from hindmark.store.needle import Needle
from hindmark.upkeep import opening, transcripts

_NOUNS = {
    "memories": ("memory", "memories"),
    "steps": ("step", ""),
    "messages": ("archived message", ""),
    "snapshots": ("snapshot file", ""),
    "others": ("other record", ""),
}
_LISTED = 20

Result = TypeVar("Result")


def purge(
    id: str | None = None,
    /,
    *,
    matching: str | None = None,
    dry_run: bool = False,
    yes: Yes = False,
) -> None:
    """Erase something for good: from every store, its history, and the remote at the next push.

    Parameters
    ----------
    id
        Of a memory, step, snapshot or session, or any unique start of it.
    matching
        Erase all that holds this text, in any case. `--matching=-` reads it from standard input.
    dry_run
        Say what would go, and erase nothing.
    """
    if (id is None) == (matching is None):
        raise HindmarkError("give either an id or --matching TEXT")
    here = callers.of_command()
    needle = None
    if matching is not None:
        needle = find.parse_needle(sys.stdin.read() if matching == "-" else matching)
    if needle:
        _text(here, needle, dry_run, yes)
        return
    found = _after_reading(here, lambda w: find.by_id(w, id or "") or session.find(w, id or ""))
    if isinstance(found, session.Target):
        folders = (*found.also_in, found.folder or here.folder)
        _session([opening.Caller(one, here.origin) for one in folders], found.session, dry_run, yes)
    else:
        _record(here, *found, dry_run, yes)


def _after_reading(here: opening.Caller, search: Callable[[Workspace], Result]) -> Result:
    """Read what is new in the project's transcripts, and then search."""

    def run(workspace: Workspace) -> Result:
        transcripts.read_new(transcripts.backlogs(workspace.project)[0])
        return search(workspace)

    return opening.with_workspace(here, run)


def _summary(counts: dict[str, int]) -> str:
    return ", ".join(text.count(counts[name], *_NOUNS[name]) for name in _NOUNS if counts[name])


def _may_go_ahead(what: str, listed: list[str], dry_run: bool, yes: bool) -> bool:
    if not (yes or dry_run or output.can_ask(yes)):
        raise HindmarkError(f"purging {what} cannot be undone", "add --yes to go ahead")
    if dry_run:
        output.say(f"Would purge {what}")
    for line in listed if dry_run or not yes else ():
        (output.say if dry_run else output.note)(text.clip(text.one_line(line), 110))
    if not (yes or dry_run or output.confirm(f"Erase {what} for good?")):
        raise HindmarkError("nothing was changed")
    return not dry_run


def _text(here: opening.Caller, needle: Needle, dry_run: bool, yes: bool) -> None:
    findings = _after_reading(here, partial(find.matching, needle=needle))
    what = _summary(findings.counts())
    listed = [
        f"{memory.short_id} {needle.masked(memory.text)}" for memory in findings.memories[:_LISTED]
    ]
    if what and not _may_go_ahead(what, listed, dry_run, yes):
        return
    if dry_run:
        output.say("Nothing that is stored for this project holds that text")
        return
    outcome = opening.with_workspace(here, partial(purge_text.matching, needle=needle))
    done = _summary(outcome.counts)
    output.say(
        f"Purged {done}" if done else "Nothing that is stored for this project holds that text"
    )
    for folder in outcome.other_projects:
        output.note(f"The memory of {paths.abbreviate(folder)} holds it too: purge it there.")
    _close(outcome)


def _record(
    here: opening.Caller, name: str, findings: find.Findings, dry_run: bool, yes: bool
) -> None:
    counts = findings.counts()
    what = name + (f" ({_summary(counts)} in all)" if sum(counts.values()) > 1 else "")
    if _may_go_ahead(
        what, [f"{m.short_id} {m.text}" for m in findings.memories[:_LISTED]], dry_run, yes
    ):
        outcome = opening.with_workspace(here, partial(purge_text.found, findings=findings))
        output.say(f"Purged {what}")
        output.note("To erase a secret wherever else it was said, use --matching.")
        _close(outcome)


def _session(places: list[opening.Caller], name: str, dry_run: bool, yes: bool) -> None:
    made_in = partial(session.made_in, session=name)
    made = [
        one
        for place in places
        for one in opening.with_workspace(place, made_in)
        if not one.suggested
    ]
    what = f"session {name}"
    what += f" and {text.count(len(made), 'memory', 'memories')} made in it" if made else ""
    if _may_go_ahead(what, [f"{ids.short(m.id)} {m.text}" for m in made], dry_run, yes):
        outcomes = [
            opening.with_workspace(place, partial(session.purge, session=name)) for place in places
        ]
        output.say(f"Purged {what}")
        _close(*outcomes)


def _close(*outcomes: sweep.Outcome) -> None:
    """Say what a purge has left for the user to do."""
    for path in dict.fromkeys(path for outcome in outcomes for path in outcome.remaining):
        output.note(f"Still holds its text, and is yours to delete: {paths.abbreviate(path)}")
    for path in dict.fromkeys(path for outcome in outcomes for path in outcome.set_aside):
        output.note(f"May still hold its text, and is yours to delete: {paths.abbreviate(path)}")
    if any(outcome.is_owed_to_remote for outcome in outcomes):
        output.note(
            "It had been published: run `hindmark push` to erase it from the remote. Other clones"
            " erase it when they pull. Forks, backups and the host's caches are out of reach."
        )
    output.note("If it was a secret, rotate it: the model's provider or others may have seen it.")
