"""Every project that has been seen, and where the work stands in each of its worktrees."""

from __future__ import annotations

import os
from functools import partial

from hindmark import clock, paths, text
from hindmark.actions import briefs
from hindmark.briefing import situation as situations
from hindmark.capture import summarise
from hindmark.errors import HindmarkError
from hindmark.git import linked
from hindmark.jsontext import Json
from hindmark.memory import memories, states, threads
from hindmark.memory.memories import Filter
from hindmark.memory.workspace import Workspace
from hindmark.store import database, faults, registry
from hindmark.store import project as projects
from hindmark.store.archive import Archive
from hindmark.store.project import Project
from hindmark.store.registry import Known
from hindmark.upkeep import opening, transcripts

# One project that cannot be read must not hide the others.
UNREADABLE = (HindmarkError, OSError, database.Error)


def seen_by(caller: opening.Caller) -> list[Known]:
    """A person sees them all. An agent sees no other project that is private or turned off."""
    here = projects.locate(caller.folder)

    def survey() -> list[Known]:
        with Archive() as archive:
            return registry.survey(archive, here)

    return [
        known
        for known in opening.retry_after_repair(survey)
        if caller.origin == "person" or _is_at(known, here) or _is_open(known)
    ]


def _is_at(known: Known, here: Project) -> bool:
    return bool(known.project and known.project.store == here.store)


def _is_open(known: Known) -> bool:
    try:
        settings = (known.project or projects.locate(known.folder)).settings()
    except HindmarkError:
        return False
    return bool(settings["enabled"] and not settings["private"] and not known.is_private)


def find(caller: opening.Caller, name: str) -> Known:
    """The project that a person means by its name, its folder or the start of its id."""
    everything = seen_by(caller)
    folder = os.path.realpath(os.path.join(caller.folder, os.path.expanduser(name)))
    is_path = name in (os.curdir, os.pardir) or name != os.path.basename(name)
    matches = (
        [k for k in everything if k.name == name]
        or [k for k in everything if is_path and k.folder == folder]
        or [k for k in everything if is_path and k.moved_from == folder]
        or [k for k in everything if len(name) > 2 and name[:2] == "p-" and k.id.startswith(name)]
    )
    if not matches:
        raise HindmarkError(f"there is no project {name!r}", "`hindmark projects` lists them")
    if len(matches) > 1:
        listed = text.some(sorted(paths.abbreviate(known.folder) for known in matches), 5)
        raise HindmarkError(f"{name!r} could be several projects", f"give its folder: {listed}")
    return matches[0]


def listing(caller: opening.Caller, reads_transcripts: bool = True) -> list[Json]:
    """The caller's project, then the latest first."""
    return _described(seen_by(caller), projects.locate(caller.folder), reads_transcripts)


def for_agent(workspace: Workspace) -> list[Json]:
    """List the projects that an agent may see: others only if the user has allowed that here."""
    here = workspace.project
    seen = seen_by(opening.Caller(here.root, "agent"))
    is_allowed = workspace.settings["across_projects"]
    return _described([known for known in seen if is_allowed or _is_at(known, here)], here)


def _described(seen: list[Known], here: Project, reads_transcripts: bool = True) -> list[Json]:
    unread = transcripts.backlogs(here) if reads_transcripts else []
    backlogs = {backlog.project.store: backlog for backlog in unread}
    items = []
    for known in seen:
        item: Json = {
            "id": known.id,
            "name": known.name,
            "folder": known.folder,
            "state": known.state,
            "moved_from": known.moved_from,
            "current": _is_at(known, here),
            "private": known.is_private,
            "time": None,
            "worktrees": [],
            "problem": None,
        }
        try:
            backlog = backlogs.get(known.project.store) if known.project else None
            item |= opening.retry_after_repair(partial(_activity, known, backlog))
        except UNREADABLE as error:
            item["problem"] = faults.describe(error)
        # A command run in a folder makes it known, but not worth listing from elsewhere.
        is_idle = item["state"] == registry.PRESENT and not (item["time"] or item["problem"])
        if item["current"] or not is_idle:
            items.append(item)
    return sorted(items, key=lambda item: (item["current"], item["time"] or ""), reverse=True)


def _activity(known: Known, backlog: transcripts.Backlog | None) -> Json:
    if known.project is None:
        with Archive() as archive:
            return {"time": _stamp(registry.last_message(archive, known))}
    if not known.project.settings()["enabled"]:
        return {"state": "off"}
    if backlog:
        transcripts.read_new(backlog)
    places = [place for place in worktrees_of(known.project).values() if place]
    # A worktree can be excluded by itself.
    worktrees = [_worktree(place) for place in places if place.settings()["enabled"]]
    with opening.workspace_of(known.project) as workspace:
        summarise.refresh_states(workspace.journal)
        times = [_last_active(workspace, thread) for thread in threads.select(workspace.journal)]
    return {"worktrees": worktrees, "time": _stamp(max(times, default=0))}


def worktrees_of(project: Project) -> dict[str, Project | None]:
    """Return a project's worktrees by folder, with None for one that no longer leads to it."""
    if project.repository is None:
        return {project.root: project}
    located = {folder: projects.locate(folder) for folder in linked.worktrees(project.repository)}
    return {
        folder: there if (there.root, there.store) == (folder, project.store) else None
        for folder, there in located.items()
    }


def _worktree(place: Project) -> Json:
    with opening.workspace_of(place) as workspace:
        thread = threads.current(workspace)
        lines = briefs.brief(workspace, 0, None).three_lines
        recent = _recent_sessions(workspace, thread)
        return {
            "folder": place.root,
            "branch": workspace.head.branch,
            "thread": thread.name,
            "thread_id": thread.id,
            "lines": lines,
            "question": next((one.question for one in recent if one.question), None),
            "failing_in": next((one.state["sessions"][0] for one in recent if one.red), None),
            "time": _stamp(_last_active(workspace, thread)),
        }


def _recent_sessions(workspace: Workspace, thread: threads.Thread) -> list[situations.Standing]:
    """Return the leading session and the unfinished ones, less those that have faded."""
    situation = situations.survey(workspace, thread, None, True, None)
    return [
        one
        for one in filter(None, (situation.lead, *situation.others))
        if not (thread.is_trunk and clock.now() - one.state["time"] > situations.FADES_AFTER)
    ]


def _last_active(workspace: Workspace, thread: threads.Thread) -> int:
    """When work was done, which for an old transcript is long before it was read."""
    journal = workspace.journal
    worked = [state["time"] for state in states.latest(journal, thread.id, 1)]
    stated = memories.select(
        journal, Filter(threads=[thread.id], origins=["person", "agent", "imported"]), limit=1
    )
    return max([*worked, *(memory.time for memory in stated)], default=0)


def _stamp(moment: int) -> str | None:
    return clock.stamp(moment) if moment else None
