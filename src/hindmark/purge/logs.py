"""Purging a text from what no marker can name: logs, notes, the bank and the index of files."""

from __future__ import annotations

import glob
from collections.abc import Sequence
from functools import partial

from hindmark import files, jsontext
from hindmark.briefing import git_cache
from hindmark.memory.workspace import Workspace
from hindmark.purge import bank, places
from hindmark.purge.needles import holds, masked
from hindmark.search import writer
from hindmark.store import erasure, faults, spool
from hindmark.store import index as indexes
from hindmark.store import project as projects
from hindmark.store.archive import Archive
from hindmark.store.journal import Journal
from hindmark.store.needle import Needle

ERASED = "(erased by a purge)"


def erase(
    workspace: Workspace, archive: Archive, memory_ids: set[str], needles: Sequence[Needle]
) -> list[str]:
    """Gives the bank's files that still hold one of the memories or texts."""
    remaining = bank.from_files(workspace, memory_ids, needles)
    if needles:
        logs = [faults.path(), faults.path() + ".old"]
        for project in _stores(workspace, archive):
            _from_journal(project, needles, is_own=project.store == workspace.project.store)
            logs += glob.glob(glob.escape(project.file("guards")) + "/*")
            for folder in spool.folders(project):
                logs += glob.glob(glob.escape(folder) + "/*.damaged")
        for path in logs:
            _from_lines(path, needles)
        indexes.using(partial(_from_index, workspace.project.id, needles))
    return remaining


def _stores(workspace: Workspace, archive: Archive) -> list[projects.Project]:
    known = (*places.registered(archive), projects.of_user(), workspace.project)
    return list({project.store: project for project in known if project.exists}.values())


def _from_journal(project: projects.Project, needles: Sequence[Needle], is_own: bool) -> None:
    """A hint may have carried the text into another project's log, but its bank is its own."""
    with Journal(project) as journal:
        with journal.transaction():
            before = journal.value("SELECT total_changes()")
            for number, *said in journal.rows("SELECT rowid, text, reason FROM injections"):
                if holds(said, needles):
                    blank_injection(journal, number)
            if is_own:
                bank.from_notes(journal, needles)
                _from_branches(journal, needles)
                git_cache.forget(journal)
            has_changed = journal.value("SELECT total_changes()") != before
        if has_changed:
            erasure.scrub(journal)


def blank_injection(journal: Journal, number: int) -> None:
    query = "UPDATE injections SET text = ?, reason = ? WHERE rowid = ?"
    journal.run(query, ERASED, ERASED, number)


def _from_branches(journal: Journal, needles: Sequence[Needle]) -> None:
    for key, work in journal.rows("SELECT key, work FROM branches WHERE work IS NOT NULL"):
        fields = jsontext.loads(work)
        if holds(fields.get("subjects"), needles):
            fields["subjects"] = masked(fields["subjects"], needles)
            journal.run("UPDATE branches SET work = ? WHERE key = ?", jsontext.dumps(fields), key)


def _from_lines(path: str, needles: Sequence[Needle]) -> None:
    lines = (files.read(path) or b"").splitlines(keepends=True)
    kept = [
        line
        for line in lines
        if not any(n.is_in_bytes(line) or n.is_in(line.decode(errors="replace")) for n in needles)
    ]
    if kept != lines:
        files.write(path, b"".join(kept))


def _from_index(project_id: str, needles: Sequence[Needle], index: indexes.Index) -> None:
    """Passages of files, such as the bank's."""
    own = "version != '' AND shelf IN (SELECT id FROM shelves WHERE project = ?)"
    holding = [d for d in index.documents(own, project_id) if holds(index.texts(d), needles)]
    for document in holding:
        with writer.Shelver(index, document.shelf) as shelver:
            shelver.remove(document.name)
    if holding:
        scrub_index(index)


def scrub_index(index: indexes.Index) -> None:
    with index.transaction():
        index.run("INSERT INTO postings (postings) VALUES ('rebuild')")
    erasure.scrub(index)
