"""Purging what a search found, and naming what is out of reach."""

from __future__ import annotations

import glob
import os
from dataclasses import replace

from hindmark import paths
from hindmark.git import process
from hindmark.memory import projection, purge_markers
from hindmark.memory.workspace import Workspace
from hindmark.purge import find, logs, places, sweep
from hindmark.purge.find import Findings
from hindmark.purge.needles import masked
from hindmark.purge.sweep import Outcome
from hindmark.snapshots import take
from hindmark.store import catch_up_lock
from hindmark.store import project as projects
from hindmark.store.archive import Archive
from hindmark.store.journal import Journal
from hindmark.store.needle import Needle


def matching(workspace: Workspace, needle: Needle) -> Outcome:
    with catch_up_lock.lock(workspace.project, sweep.WAIT_FOR_CATCH_UP), Archive() as archive:
        outcome = _carry_out(workspace, archive, find.matching(workspace, needle))
        outcome.other_projects = _other_holders(workspace, archive, needle)
    return outcome


def found(workspace: Workspace, findings: Findings) -> Outcome:
    with catch_up_lock.lock(workspace.project, sweep.WAIT_FOR_CATCH_UP), Archive() as archive:
        return _carry_out(workspace, archive, findings)


def _carry_out(workspace: Workspace, archive: Archive, findings: Findings) -> Outcome:
    needles = findings.needles
    subjects = {name for deletions in findings.by_store.values() for name in deletions.subjects}
    # Before the markers, since nothing could find these again if the purge were interrupted.
    bank_files = logs.erase(workspace, archive, subjects, needles)
    for place in workspace.with_user():
        deletions, journal = findings.deletions_in(place), place.journal
        named = {
            "subjects": sorted(deletions.subjects),
            "events": sorted(deletions.events | deletions.fetched),
        }
        if place is workspace:
            named |= {"sources": sorted(findings.sources), "snapshots": sorted(findings.snapshots)}
        with journal.transaction():
            for event in deletions.masked:
                sweep.store_anew(journal, {**event, "data": masked(event["data"], needles)})
            purge_markers.write(place, named)
            projection.refresh(journal)
    sweep.finish(workspace, archive)
    remaining = [path for path in findings.transcripts if os.path.exists(path)]
    remaining += bank_files + [path for one in needles for path in _out_of_reach(workspace, one)]
    return replace(sweep.outcome(workspace, remaining), counts=findings.counts())


def _other_holders(workspace: Workspace, archive: Archive, needle: Needle) -> list[str]:
    spoken_in = {project for _, project, text in archive.texts() if needle.is_in(text)}
    holders = {row["folder"] for row in archive.projects() if row["id"] in spoken_in}
    for other in places.registered(archive):
        if other.root not in holders and other.store != workspace.project.store:
            with Journal(other) as journal:
                if find.is_held_by(journal, needle):
                    holders.add(other.root)
    return sorted(holders)


def _out_of_reach(workspace: Workspace, needle: Needle) -> list[str]:
    of_client = glob.glob(glob.escape(take.folder_of(workspace)) + "/**", recursive=True)
    found = list(filter(needle.is_in_file, of_client))
    for root in places.worktrees(workspace):
        found += _in_worktree(workspace.project, root, needle)
    return found


def _in_worktree(project: projects.Project, root: str, needle: Needle) -> list[str]:
    where = "--untracked" if project.repository else "--no-index"
    arguments = ("grep", "-l", "-z", "-i", "-F", where, "-f", "-")  # no process list shows the text
    longest = max(needle.text.splitlines(), key=len)
    try:
        listing = process.run(root, *arguments, stdin=longest.encode())
    except process.GitError:  # which is also how it says that there are none
        return []
    found = [os.path.join(root, os.fsdecode(name)) for name in listing.split(b"\0")[:-1]]
    return [path for path in found if not paths.is_within(path, paths.data())]
