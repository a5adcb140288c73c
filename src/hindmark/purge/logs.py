"""Purging a text from what no marker can name: logs, notes, the bank and the index of files."""

from __future__ import annotations

import glob
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from hindmark import files
from hindmark.memory import branches
from hindmark.memory.workspace import Workspace
from hindmark.purge import bank, places
from hindmark.purge.needles import holds, masked
from hindmark.search import writer
from hindmark.store import erasure, faults, spool, tables
from hindmark.store import index as indexes
from hindmark.store import project as projects
from hindmark.store.archive import Archive
from hindmark.store.journal import Journal
from hindmark.store.needle import Needle


def erase(
    workspace: Workspace, archive: Archive, memory_ids: set[str], needles: Sequence[Needle]
) -> list[str]:
    """Erase the memories and texts where no marker reaches. Return bank files that still hold one."""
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
        before = archive.total_changes()
        with archive.transaction():
            own = archive.ids_of(workspace.project)
            erasure.from_tables(archive, tables.ARCHIVE, partial(_is_in, needles), own)
        if archive.total_changes() != before:
            erasure.scrub(archive)
        indexes.using(partial(_from_index, workspace.project.id, needles))
    return remaining


def _stores(workspace: Workspace, archive: Archive) -> list[projects.Project]:
    known = (*places.registered(archive), projects.of_user(), workspace.project)
    return list({project.store: project for project in known if project.exists}.values())


def _from_journal(project: projects.Project, needles: Sequence[Needle], is_own: bool) -> None:
    """Erase the texts from a journal. In another project's, only from where hints are logged."""
    is_in = partial(_is_in, needles)
    with Journal(project) as journal:
        before = journal.total_changes()
        with journal.transaction():
            erasure.from_tables(journal, tables.JOURNAL if is_own else tables.logs(), is_in)
            if is_own:
                erasure.from_meta(journal, is_in)
                bank.from_notes(journal, needles)
                _from_branches(journal, needles)
        if journal.total_changes() != before:
            erasure.scrub(journal)


def _is_in(needles: Sequence[Needle], stored: str) -> bool:
    """Return whether a stored text holds one of the needles, plainly or as JSON spells it."""
    return any(needle.is_in(stored) or needle.is_in_bytes(stored.encode()) for needle in needles)


def _from_branches(journal: Journal, needles: Sequence[Needle]) -> None:
    for branch in branches.select(journal):
        work = branch.work()
        if holds(work.subjects, needles):
            work = replace(work, subjects=masked(work.subjects, needles))
            branches.update(journal, branch, work=work.stored())


def _from_lines(path: str, needles: Sequence[Needle]) -> None:
    lines = (files.read(path) or b"").splitlines(keepends=True)
    kept = [line for line in lines if not _is_in(needles, line.decode(errors="replace"))]
    if kept != lines:
        files.write(path, b"".join(kept))


def _from_index(project_id: str, needles: Sequence[Needle], index: indexes.Index) -> None:
    """Remove from the index each of a project's files, such as the bank's, that holds a text."""
    holding = [d for d in index.files_of(project_id) if holds(index.texts(d), needles)]
    for document in holding:
        with writer.Shelver(index, document.shelf) as shelver:
            shelver.remove(document.name)
    if holding:
        scrub_index(index)


def scrub_index(index: indexes.Index) -> None:
    index.rebuild_postings()
    erasure.scrub(index)
