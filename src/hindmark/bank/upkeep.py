"""Keeping the stores in step with the bank's files, and the files in step with the memories."""

from __future__ import annotations

from hindmark.bank import entry_memories, folding, knowledge_log, layout, summary, write_through
from hindmark.context import told
from hindmark.errors import HindmarkError
from hindmark.memory.workspace import Workspace
from hindmark.store import faults, meta
from hindmark.store.project import Project


def read(workspace: Workspace) -> None:
    """Take in the files that have changed, and note what the sessions that waited for this had loaded."""
    loaded, journal = entry_memories.refresh(workspace), workspace.journal
    waiting = summary.key(meta.BANK_WAITING, workspace)
    if journal.get(waiting):
        with journal.transaction():
            for session, presumed in summary.waiting(workspace).items():
                told.unmark(journal, session, presumed)
                told.mark(journal, session, loaded)
            journal.remove(waiting)


def write(workspace: Workspace) -> list[str]:
    """Finish the queued writes to the lessons file and the log, and return what stood in the way."""
    problems = write_through.flush(workspace)
    try:
        knowledge_log.follow(workspace)
    except (OSError, HindmarkError) as error:
        problems.append(faults.describe(error))
    read(workspace)
    return list(dict.fromkeys(problems))


def maintain(workspace: Workspace) -> list[str]:
    problems = write(workspace)
    settings = workspace.settings
    if settings["bank.enabled"] and settings["bank.auto_compress"]:
        for path, role in layout.find(workspace.project.root, settings).items():
            try:
                if role in layout.STATE:
                    folding.compress(workspace, path, role, dry_run=False)
            except (OSError, HindmarkError) as error:
                faults.log(f"compressing {path}", error)
                problems.append(f"cannot compress {path}: {faults.describe(error)}")
        problems += write(workspace)
    return list(dict.fromkeys(problems))


def half_finished(project: Project) -> list[str]:
    """Return a sentence for each write that has not reached its file. Changes nothing."""
    if not project.exists:
        return []
    with Workspace(project, project.settings()) as workspace:
        return write_through.unfinished(workspace.journal) + [
            f"the last change of {path} has not reached the knowledge log"
            for path in knowledge_log.unlogged(workspace)
        ]
