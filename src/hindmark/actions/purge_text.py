"""Purging what a search found, then the logs that quote its text, and naming what is out of reach."""

from __future__ import annotations

import glob
import os
from dataclasses import dataclass, field
from functools import partial

from hindmark import files, ids, jsontext, paths
from hindmark.actions import background, purge, purge_search, snapshots
from hindmark.actions.purge_search import Findings
from hindmark.git import process
from hindmark.memory import meaning
from hindmark.memory.workspace import Workspace
from hindmark.recall import shelving
from hindmark.sharing import markers
from hindmark.store import erasure, events, faults
from hindmark.store import index as indexes
from hindmark.store import project as projects
from hindmark.store.archive import Archive
from hindmark.store.journal import Journal
from hindmark.store.matching import Needle


@dataclass
class Outcome:
    counts: dict[str, int]
    remaining: list[str]  # files that still hold the text, and are not Hindmark's to change
    other_projects: list[str] = field(default_factory=list)  # whose memory holds it too


def matching(workspace: Workspace, needle: Needle) -> Outcome:
    with background.lock(workspace.project, purge.WAIT_FOR_CATCH_UP), Archive() as archive:
        outcome = _carry_out(workspace, archive, purge_search.matching(workspace, needle))
        indexes.using(partial(_from_index, workspace, needle))
        outcome.other_projects = _other_holders(workspace, archive, needle)
    return outcome


def found(workspace: Workspace, findings: Findings) -> Outcome:
    with background.lock(workspace.project, purge.WAIT_FOR_CATCH_UP), Archive() as archive:
        return _carry_out(workspace, archive, findings)


def _carry_out(workspace: Workspace, archive: Archive, findings: Findings) -> Outcome:
    needle = findings.needle
    for place in workspace.with_user():
        haul, journal = findings.haul(place), place.journal
        named = {"subjects": sorted(haul.subjects), "events": sorted(haul.events | haul.fetched)}
        if place is workspace:
            named |= {"sources": sorted(findings.sources), "snapshots": sorted(findings.snapshots)}
        with journal.transaction():
            for event in haul.masked if needle else ():
                assert needle
                ref = journal.value("SELECT ref FROM events WHERE id = ?", event["id"])
                data = needle.masked(event["data"])
                journal.add(
                    {**event, "id": "e-" + ids.random_id(), "data": data}, ref or events.TRACE
                )
            markers.write(place, named)
            meaning.refresh(journal)
    purge.finish(workspace, archive)
    remaining = [path for path in findings.transcripts if os.path.exists(path)]
    if needle:
        for store in _stores(workspace, archive):
            _from_logs(store, needle)
        _from_lines([faults.path(), faults.path() + ".old"], needle)
        remaining += _out_of_reach(workspace, needle)
    return Outcome(findings.counts(), list(dict.fromkeys(remaining)))


def _stores(workspace: Workspace, archive: Archive) -> list[projects.Project]:
    known = [projects.Project(row["folder"], row["store"]) for row in archive.projects()]
    stores = {one.store: one for one in (*known, projects.of_user(), workspace.project)}
    return [one for one in stores.values() if one.exists]


def _from_logs(project: projects.Project, needle: Needle) -> None:
    """What sessions were told, and what was noted on the way. No marker can name these."""
    with Journal(project) as journal:
        with journal.transaction():
            before = journal.value("SELECT total_changes()")
            for number, *said in journal.rows("SELECT rowid, text, reason FROM injections"):
                if needle.is_in(said):
                    purge.blank_injection(journal, number)
            for key, value in journal.rows("SELECT * FROM meta WHERE key GLOB 'bank*'"):
                if needle.is_in_bytes(str(value).encode()):
                    journal.run("DELETE FROM meta WHERE key = ?", key)
            for key, work in journal.rows("SELECT key, work FROM branches WHERE work IS NOT NULL"):
                fields = jsontext.loads(work)
                if needle.is_in(fields.get("subjects")):
                    masked = jsontext.dumps(
                        fields | {"subjects": needle.masked(fields["subjects"])}
                    )
                    journal.run("UPDATE branches SET work = ? WHERE key = ?", masked, key)
            has_changed = journal.value("SELECT total_changes()") != before
        if has_changed:
            erasure.scrub(journal)
    for pattern in ("guards/*", "spool/*.damaged"):
        _from_lines(glob.glob(f"{glob.escape(project.store)}/{pattern}"), needle)


def _from_lines(logs: list[str], needle: Needle) -> None:
    for path in filter(needle.is_in_file, logs):
        lines = (files.read(path) or b"").splitlines(keepends=True)
        files.write(path, b"".join(line for line in lines if not needle.is_in_bytes(line)))


def _from_index(workspace: Workspace, needle: Needle, index: indexes.Index) -> None:
    """Passages of files, such as the bank's, which no marker names."""
    own = "version != '' AND shelf IN (SELECT id FROM shelves WHERE project = ?)"
    holding = [
        d for d in index.documents(own, workspace.project.id) if needle.is_in(index.texts(d))
    ]
    for document in holding:
        with shelving.Shelver(index, document.shelf) as shelver:
            shelver.remove(document.name)
    if holding:
        purge.scrub_index(index)


def _other_holders(workspace: Workspace, archive: Archive, needle: Needle) -> list[str]:
    spoken = {
        p for p, said in archive.run("SELECT project, text FROM messages") if needle.is_in(said)
    }
    holders = []
    for row in archive.projects():
        other = projects.Project(row["folder"], row["store"])
        if row["id"] in spoken:
            holders.append(row["folder"])
        elif other.store != workspace.project.store and other.exists:
            with Journal(other) as journal:
                holders += [row["folder"]] * purge_search.is_held_by(journal, needle)
    return sorted(set(holders))


def _out_of_reach(workspace: Workspace, needle: Needle) -> list[str]:
    own = glob.glob(glob.escape(snapshots.folder_of(workspace)) + "/**", recursive=True)
    # A ledger that was set aside is compressed, so nothing shows what it holds.
    aside = [p for p in purge.set_aside(workspace) if os.path.isdir(p) or needle.is_in_file(p)]
    return [*filter(needle.is_in_file, own), *aside, *_in_worktree(workspace.project, needle)]


def _in_worktree(project: projects.Project, needle: Needle) -> list[str]:
    where = "--untracked" if project.repository else "--no-index"
    arguments = ("grep", "-l", "-z", "-i", "-F", where, "-f", "-")  # no process list shows the text
    longest = max(needle.text.splitlines(), key=len)
    try:
        listing = process.run(project.root, *arguments, stdin=longest.encode())
    except process.GitError:  # which is also how it says that there are none
        return []
    found = [os.path.join(project.root, os.fsdecode(name)) for name in listing.split(b"\0")[:-1]]
    return [path for path in found if not paths.is_within(path, paths.data())]
