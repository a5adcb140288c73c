"""Bringing the index up to date with the journals, the archive and the files, from cursors."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import groupby

from hindmark import clock, paths
from hindmark.capture import state, summarise
from hindmark.clients import adapters
from hindmark.context import told
from hindmark.memory import steps
from hindmark.memory.workspace import Workspace
from hindmark.search import memory_files, memory_index, skill_files, skills, visibility, writer
from hindmark.store import meta, registry
from hindmark.store.archive import Archive
from hindmark.store.index import SESSIONS, Document, Index, using
from hindmark.store.journal import Journal
from hindmark.store.project import Project, locate
from hindmark.upkeep import bank_index, conversations, opening

_BATCH_PASSAGES = 2_000  # keeps each hold on the index short
_PAUSE = clock.HOUR  # a passage has one time, so none spans a longer gap


def refresh_for_hints(workspace: Workspace, archive: Archive, index: Index) -> None:
    """Index all that this project's hints draw on."""
    if workspace.settings["hints.skills"]:
        folder = workspace.journal.get(meta.LAUNCH_FOLDER) or workspace.project.root
        refresh_skills(index, skills.usable(workspace.project, folder))
    refresh(workspace, archive, index)
    if workspace.settings["across_projects"]:  # each keeps itself up to date once it is there
        known = set(index.project_folders())
        refresh_others(archive, index, but=known)


def read_skills(project: Project) -> None:
    """Index the user's skills, so that the first prompt in a project with no stores is routed.

    The project's own wait for its first session: it may be one that was forgotten.
    """
    settings, found = project.settings(), skills.usable(project, project.root)
    own = os.path.join(project.root, adapters.skills.OWN_FOLDER)
    found.versions = {p: v for p, v in found.versions.items() if not paths.is_within(p, own)}
    if found.versions and settings["enabled"] and settings["hints.skills"]:
        using(lambda index: refresh_skills(index, found))


def refresh_skills(index: Index, found: skills.Found) -> None:
    shelved = skills.Shelved(index, found)
    if shelved.is_behind or shelved.gone():
        skill_files.refresh(index, shelved)


def refresh(workspace: Workspace, archive: Archive, index: Index) -> None:
    """Index one project's sessions, memories and files, and the user's memories."""
    project = workspace.project
    for place in workspace.with_user():
        memory_index.refresh(index, place)
    _refresh_sessions(index, archive, project.id, workspace.journal)
    memory_files.refresh(index, workspace)
    bank_index.refresh(index, workspace)
    _register(project, archive, index)


def note_privacy(project: Project) -> None:
    """Record in the archive and the index whether a project is private."""
    # At once, since its settings go with it if it is moved or deleted.
    if project.exists:
        with Archive() as archive:
            using(lambda index: _register(project, archive, index))


def _register(project: Project, archive: Archive, index: Index) -> None:
    archive.register(project)
    index.enlist(next(row for row in archive.projects() if row["id"] == project.id))


def refresh_others(archive: Archive, index: Index, but: set[str]) -> None:
    """Index every known project. Of one that has been deleted, the archive still has the prose."""
    for row in reversed(archive.projects()):
        other = visibility.Neighbour(row["id"], row["name"], row["folder"])
        if row["id"] in but or not other.is_open:
            continue
        if other.is_there:
            with opening.workspace_of(other.project, "mined") as workspace:
                refresh(workspace, archive, index)
        else:
            _refresh_sessions(index, archive, row["id"], None)
            index.enlist(row)


def _refresh_sessions(
    index: Index, archive: Archive, project: str, journal: Journal | None
) -> None:
    name = f"sessions of {project}"
    before = index.cursor(name) or {}
    before = before if before.get("rules") == state.RULES else {}  # accounts are made from states
    changed, archived = archive.changes(project, before.get("archive"))
    cursor = before | {"archive": archived, "rules": state.RULES}
    if journal:
        done = before["seq"] if before.get("journal") == journal.identity else 0
        cursor |= {"journal": journal.identity, "seq": journal.last_seq()}
        changed += steps.sessions_since(journal, done or 0)
        summarise.refresh_states(journal)
    shelf, waiting = index.shelf(SESSIONS, project), list(dict.fromkeys(changed))[::-1]
    added = 0
    while waiting:
        with writer.Shelver(index, shelf) as shelver:
            size = 0
            while waiting and size < _BATCH_PASSAGES:
                size += _shelve(shelver, archive, journal, project, waiting.pop())
        added += size
    if added > _BATCH_PASSAGES:
        index.tidy_after(added)
    if cursor != before:
        index.move_cursor(name, cursor)


def _shelve(
    shelver: writer.Shelver, archive: Archive, journal: Journal | None, project: str, session: str
) -> int:
    """Index a project's part of a session, and return the number of its passages."""
    # A session is indexed once. It goes with the journal that has it, if its project was made anew.
    elsewhere = [one for one in shelver.index.named(session) if one.shelf != shelver.shelf]
    if elsewhere and len(archive.holders(session)) > 1:  # but each project has its own turns
        elsewhere = []
    conversation = conversations.read(journal, archive, project, session)
    if archive.is_purged(session) or (elsewhere and not conversation.threads):
        return 0
    if elsewhere and not any(
        _is_in_another_clone(shelver.index, document) for document in elsewhere
    ):
        writer.remove_everywhere(shelver.index, session, but_on=shelver.shelf)
    compacted_at = told.compacted_at(told.items(journal, session)) if journal else 0
    passages = list(_passages(conversation.entries, compacted_at))
    if passages:
        details = conversations.account(journal, session, conversation)
        end = conversation.entries[-1].time
        shelver.put(
            session, "session", passages, threads=conversation.threads, details=details, end=end
        )
    return len(passages)


def _is_in_another_clone(index: Index, session: Document) -> bool:
    """Return whether an indexed session belongs to a clone that still exists."""
    # A copy of a clone, or one that pulled its trace, must not take the session from it.
    folder = index.project_folders().get(session.project)
    return bool(session.threads and folder and registry.holds(locate(folder), session.project))


def _passages(entries: list[conversations.Entry], compacted_at: int) -> Iterator[tuple[int, str]]:
    """Yield a conversation's passages, each with its time."""
    # What was said stays together, apart from the files and commands of the same sitting.
    sitting, numbered = 0, []
    for before, entry in zip(entries[:1] + entries, entries, strict=False):
        # What compaction dropped may be recalled, and what came after it may not.
        is_compacted = entry.role == "summary" or before.time < compacted_at <= entry.time
        sitting += entry.time - before.time > _PAUSE or is_compacted
        numbered.append((sitting, entry))
    for _, group in groupby(numbered, key=lambda pair: pair[0]):
        own = [entry for _, entry in group]
        spoken = writer.packed((e.time, e.text) for e in own if e.role != "action")
        done = (  # turn by turn, since no prompt stands among them to show whose they are
            passage
            for turn in conversations.by_turn(own)
            for passage in writer.packed((e.time, e.text) for e in turn if e.role == "action")
        )
        yield from sorted([*spoken, *done], key=lambda passage: passage[0])
