"""The little that a hook does about the bank, besides the briefing."""

from __future__ import annotations

from hindmark import jsontext
from hindmark.bank import knowledge_log, summary
from hindmark.clients.activity import Activity
from hindmark.context import told
from hindmark.memory.workspace import Workspace
from hindmark.store import faults


def after(workspace: Workspace, activity: Activity, bank: summary.Prepared | None) -> None:
    """`bank` is given at a session's start. A failure must not cost the reply: catch-up retries."""
    try:
        if bank:
            _note_loaded(workspace, bank, activity.session)
        elif activity.tool and activity.tool.action in ("edit", "command"):
            knowledge_log.follow(workspace, is_hook=True)
    except Exception as error:
        faults.log("the bank", error)


def _note_loaded(workspace: Workspace, bank: summary.Prepared, session: str) -> None:
    """What the client loads counts as told, so that no hint of any kind repeats it."""
    journal = workspace.journal
    if bank.is_for_claude and (bank.loaded_memories or not bank.is_current):
        with journal.transaction():
            if bank.is_current:
                told.mark(journal, session, bank.loaded_memories)
            else:
                waiting = summary.stored(summary.WAITING, workspace) | {session: True}
                journal.put(summary.key(summary.WAITING, workspace), jsontext.dumps(waiting))
