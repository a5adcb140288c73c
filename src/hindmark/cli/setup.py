"""The setup and uninstall commands."""

from __future__ import annotations

import os
from typing import Annotated, Literal

from cyclopts import Parameter

from hindmark import config, paths, text
from hindmark.actions import briefs, callers
from hindmark.cli import index, learn_consent, output, share
from hindmark.cli.options import Yes
from hindmark.errors import HindmarkError
from hindmark.purge import everything
from hindmark.setup import configure, install
from hindmark.store import database
from hindmark.store import project as projects
from hindmark.upkeep import opening, transcripts

DryRun = Annotated[bool, Parameter(help="Say what would change, and change nothing.")]


def setup(
    *,
    client: list[str] | None = None,
    scope: Literal["user", "project", "local"] = "user",
    exclude: list[str] | None = None,
    across_projects: bool = False,
    learn: bool = False,
    no_compact: bool = False,
    upgrade: bool = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> int:
    """Connect Hindmark to your coding agent, and read the sessions that you already have.

    Parameters
    ----------
    client
        claude, codex, gemini or cursor; by default, all that are found. `other` prints the entry
        for any MCP client. May be repeated.
    scope
        For all your projects, for this project and everyone who clones it, or for this clone.
    exclude
        A project, or a folder of projects, to leave alone now and later. May be repeated.
    across_projects
        Let recall in one project draw on the others.
    learn
        Have your own agent read finished sessions, on your plan. --yes alone does not allow that.
    no_compact
        Turn Claude Code's auto-compaction off, to work on one goal a session. Uninstall undoes it.
    upgrade
        Only bring up to date what an earlier set-up installed, and ask nothing.
    """
    here = projects.locate(callers.working_folder())
    database.check_fts5()
    if upgrade:
        _list_changes(
            "Would update" if dry_run else "Updated", install.refresh(here, dry_run), "in"
        )
        return 0
    clients = install.chosen(here, client or [], scope)
    # This fails before anything is asked.
    planned = install.install(here, clients, scope, dry_run=True, no_compact=no_compact)
    known = transcripts.backlogs(here, remember=False)
    folders = [backlog.project.main_folder for backlog in known]
    left_out = [configure.exclusion(folder, folders) for folder in exclude or []]
    found = [
        backlog
        for backlog in known[: None if scope == "user" else 1]
        if backlog.cursors and backlog.is_wanted and not backlog.project.is_among(left_out)
    ]
    _list_projects(found)
    if dry_run:
        _list_changes("Would add", planned)
        return 0
    if found and output.can_ask(yes):
        left_out += [found[place].project.main_folder for place in _ask_which(len(found))]
    if output.can_ask(yes) and config.load().sources["across_projects"] == "default":
        allowed = across_projects or output.confirm("May recall in one project draw on the others?")
        configure.put(here, "user", "across_projects", allowed)
    elif across_projects:
        configure.put(here, "user", "across_projects", True)
    if left_out:
        configure.exclude(here, left_out)
    done = install.install(here, clients, scope, no_compact=no_compact)
    stores = {backlog.project.store for backlog in found}
    wanted = [b for b in transcripts.backlogs(here) if b.project.store in stores and b.is_wanted]
    all_read = not wanted or index.read_with_progress(wanted)
    _list_changes("Added", done)
    if left_out:
        output.say(
            f"Left out {text.count(len(left_out), 'folder')}: see `hindmark config get excluded`"
        )
    share.offer_to_pull(here, yes)
    learn_consent.settle(here, clients, scope, learn, yes)
    _show_briefing(here)
    return 0 if all_read else 1


def _list_projects(found: list[transcripts.Backlog]) -> None:
    if not found:
        return
    output.say(f"Found sessions in {text.count(len(found), 'project')}:", "bold")
    places, digits = len(str(len(found))), len(f"{max(b.sessions for b in found):,}")
    for number, backlog in enumerate(found, 1):
        sessions, _, noun = text.count(backlog.sessions, "session").partition(" ")
        folder = text.one_line(paths.abbreviate(backlog.project.main_folder))
        output.say(f"{number:>{places}}.  {sessions:>{digits}} {noun:8}  {folder}{_mark(backlog)}")
    output.say()


def _mark(backlog: transcripts.Backlog) -> str:
    if not os.path.isdir(backlog.project.main_folder):
        return " (deleted or moved)"
    return " (private)" if backlog.project.settings()["private"] else ""


def _ask_which(count: int) -> list[int]:
    while True:
        typed = output.ask("Numbers of projects to leave out (Enter keeps all):").replace(",", " ")
        if all(number.isdecimal() and 1 <= int(number) <= count for number in typed.split()):
            return [int(number) - 1 for number in typed.split()]
        output.note(f"Give numbers from 1 to {count}, separated by spaces.")


def _list_changes(verb: str, edits: install.Edits, preposition: str = "to") -> None:
    for change in edits.changes:
        output.say(f"{verb} {change.what} {preposition} {paths.abbreviate(change.path)}")
    for step in edits.advice:
        output.say(step, "bold")
    if not (edits.changes or edits.advice):
        output.say("The client's settings need no change.")


def _show_briefing(here: projects.Project) -> None:
    briefing = ""
    if here.exists and here.settings()["enabled"]:
        caller = opening.Caller(here.root)
        briefing = opening.with_workspace(
            caller, lambda w: briefs.brief(w, None, None)
        ).message.framed()
    if briefing:
        output.say(f"\nThe next session in {here.name} will be told:", "bold")
        output.told(briefing)
    else:
        output.say("\nWork as usual. From your second session on, each opens with a briefing.")


def uninstall(*, delete_data: bool = False, dry_run: DryRun = False, yes: Yes = False) -> None:
    """Take Hindmark out of your coding agent's settings. What it remembers is kept.

    Parameters
    ----------
    delete_data
        Also delete every project's memory, the archive of conversations, and your settings.
    """
    here = projects.locate(callers.working_folder())
    doomed = everything.data_folders(here) if delete_data else []
    if doomed and not (yes or dry_run):
        if not output.can_ask(yes):
            raise HindmarkError("deleting the data cannot be undone", "add --yes to go ahead")
        output.note("\n".join(map(paths.abbreviate, doomed)))
        if not output.confirm("Delete these for good?"):
            raise HindmarkError("nothing was changed")
    _list_changes(
        "Would remove" if dry_run else "Removed", install.uninstall(here, dry_run), "from"
    )
    if not dry_run:
        everything.erase(doomed)
    for folder in doomed:
        output.say(f"{'Would delete' if dry_run else 'Deleted'} {paths.abbreviate(folder)}")
    if not delete_data:
        output.say("Your memories are kept; --delete-data deletes them too.")
