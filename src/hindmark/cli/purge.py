"""The purge command."""

from __future__ import annotations

from hindmark import ids, paths, text
from hindmark.actions import callers, catch_up, opening
from hindmark.actions import purge as purging
from hindmark.cli import output
from hindmark.cli.output import Yes
from hindmark.errors import HindmarkError
from hindmark.memory.workspace import Workspace


def purge(id: str, /, *, yes: Yes = False) -> None:
    """Erase a session for good, with the memories made in it. Indexing will not bring it back.

    Parameters
    ----------
    id
        Its id, or any unique start of it.
    """
    here = callers.of_command()

    def find(workspace: Workspace) -> purging.Target:
        catch_up.read_new(catch_up.backlogs(workspace.project)[0])
        return purging.find_session(workspace, id)

    target = opening.use(here, find)
    there = opening.Caller(target.folder or here.folder, here.origin)
    made = [
        m
        for m in opening.use(there, lambda w: purging.made_in(w, target.session))
        if not m.suggested
    ]
    what = f"session {target.session}"
    what += f" and {text.count(len(made), 'memory', 'memories')} made in it" if made else ""
    if not yes:
        if not output.can_ask(yes):
            raise HindmarkError(f"purging {what} cannot be undone", "add --yes to go ahead")
        for memory in made:
            output.note(f"{ids.short(memory.id)} {text.clip(text.one_line(memory.text), 100)}")
        if not output.confirm(f"Erase {what} for good?"):
            raise HindmarkError("nothing was changed")
    remaining = opening.use(there, lambda w: purging.session(w, target.session))
    output.say(f"Purged {what}")
    for path in remaining:
        output.note(f"Still holds its text, and is yours to delete: {paths.abbreviate(path)}")
