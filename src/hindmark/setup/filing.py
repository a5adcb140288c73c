"""Finding sessions whose project cannot be told, and those that are filed under the wrong one."""

from __future__ import annotations

from hindmark import config, jsontext, paths
from hindmark.capture import owners as ownership
from hindmark.capture import transcripts, turn_sorter
from hindmark.capture.owners import Owners
from hindmark.clients import replay
from hindmark.store import registry
from hindmark.store.archive import Archive, Cursor
from hindmark.store.project import Project


def unclear(archive: Archive, here: Project) -> dict[str, str]:
    """Return the sessions with turns that were left unread for want of an owner, and their folders."""
    owners = Owners(archive, here, may_write=False)
    return {
        cursor.session: cursor.folder
        for cursor in archive.cursors()
        if _context(cursor).get(turn_sorter.UNCLEAR) or owners.of_cursor(cursor).is_unclear
    }


def unreadable(archive: Archive, here: Project) -> list[str]:
    return transcripts.unreadable(archive.cursors(), here.root)


def misfiled(archive: Archive, here: Project) -> dict[str, str]:
    """Return the sessions that were filed by path alone and can be shown to be misplaced, and why."""
    owners, found = Owners(archive, here, may_write=False), {}
    excluded = config.load()["excluded"]
    records = {record["id"]: record for record in archive.projects()}
    for cursor in archive.cursors():
        if cursor.project not in records or _context(cursor).get(turn_sorter.ALL_SORTED):
            continue
        record, there = records[cursor.project], owners.at(cursor.folder)
        is_named = Project(record["folder"], record["store"]).is_among(excluded)
        if excluded and not (is_named or ownership.is_on(there)):
            reason = f"is stored, though {paths.abbreviate(cursor.folder)} is excluded"
        elif registry.holds(here, cursor.project or ""):
            reason = _resumed(owners, here, cursor) or _of_another_project(archive, here, cursor)
        else:
            continue
        if reason and not archive.is_purged(cursor.session):
            found[cursor.session] = reason
    return found


def _context(cursor: Cursor) -> jsontext.Json:
    return jsontext.as_object(jsontext.loads(cursor.context or "{}"))


def _of_another_project(archive: Archive, here: Project, cursor: Cursor) -> str:
    """Say so if another project, which still exists elsewhere, had read the session first."""
    others = archive.projects_with_messages(cursor.session) - {here.id}
    records = [record for record in archive.projects() if record["id"] in others]
    for project in registry.search(archive, records, [here]).values():
        if project.secret != here.secret:  # a copy has the same
            return f"is stored here, but is the work of {paths.abbreviate(project.main_folder)}"
    return ""


def _resumed(owners: Owners, here: Project, cursor: Cursor) -> str:
    """Say so if a turn begins in another project, where no tool call had led the session."""
    last = cursor.folder
    for _, activity in replay.activities(cursor.client, cursor.session, cursor.path):
        folder = activity.folder or last
        if activity.kind == "prompt" and folder != last:
            there = owners.at(folder)
            if there.store != here.store and (there.repository or there.exists):
                return f"is stored here with turns from {paths.abbreviate(there.main_folder)}"
        last = folder
    return ""
