"""What a session is told as it works: dead ends, a file's memories, and an error's history.

This runs at every prompt and tool call, so each part imports its code only once it has work.
"""

from __future__ import annotations

from hindmark import text
from hindmark.capture import recoveries
from hindmark.clients.activity import Activity, Reply
from hindmark.dead_ends import cues, match
from hindmark.hints import work_lines
from hindmark.hints.lines import Hint
from hindmark.jsontext import Json
from hindmark.memory.workspace import Workspace
from hindmark.store import catch_up_lock, faults
from hindmark.store.code_schema import CHECK_WANTED

_FILES = 20


def add_to(reply: Reply, workspace: Workspace, activity: Activity, step: Json) -> int:
    """Gives the room that it took. A failure here costs these hints alone."""
    try:
        said = _say(workspace, activity, step, text.units(reply.context))
    except Exception as error:
        faults.log("hints", error)
        return 0
    reply.context = "\n".join(filter(None, (reply.context, said)))
    return text.units(said) + 1 if said else 0


def launch_if_behind(workspace: Workspace) -> None:
    """A hook has shown a memory whose file changed, or has met more new ones than it can take in."""
    query = "SELECT 1 FROM meta WHERE key = ? UNION ALL SELECT 1 FROM uncued LIMIT 1"
    if workspace.settings["background"] and workspace.journal.value(query, CHECK_WANTED):
        catch_up_lock.launch(workspace.project)


def _say(workspace: Workspace, activity: Activity, step: Json, spent: int) -> str:
    settings, journal = workspace.settings, workspace.journal
    # A subagent has a context of its own, so what one of the two has heard is new to the other.
    hearer = f"{activity.agent}:" if activity.agent else ""
    is_proposal = activity.kind == "prompt" or step.get("action") in ("plan", "tasks", "command")
    places = workspace.with_user() if is_proposal and settings["hints.dead_ends"] else [workspace]
    try:
        for place in places:
            cues.refresh(place.journal, cues.IN_A_HOOK)
    except TimeoutError:  # catch-up is writing, and what is there already will do
        pass
    groups: list[list[Hint]] = []
    if is_proposal and settings["hints.dead_ends"]:
        holding = [place for place in places if place.journal.value("SELECT 1 FROM dead_ends")]
        if holding and step.get("step") != "OBSERVE":
            groups.append(_dead_ends(workspace, holding, step, hearer))
    has_failed = step.get("tail") and settings["hints.errors"]
    if has_failed and (row := recoveries.latest(journal, step["tail"], activity.session)):
        groups.append([work_lines.of_recovery(row, hearer)])
    if settings["hints.files"] and (on_files := _unheard_on_files(workspace, step, hearer)):
        groups.append(work_lines.of_files(workspace, on_files, hearer))
    if not any(groups):
        return ""
    return work_lines.give(workspace, groups, activity.kind == "prompt", spent)


def _dead_ends(
    workspace: Workspace, places: list[Workspace], step: Json, hearer: str
) -> list[Hint]:
    found = match.proposed_by([place.journal for place in places], step)
    if not found:
        return []
    return work_lines.of_dead_ends(workspace, found, step.get("action") or "prompt", hearer)


def _unheard_on_files(workspace: Workspace, step: Json, hearer: str) -> dict[str, str]:
    """Memories, each with its file. A file that has given a hint gives no more."""
    journal, root = workspace.journal, text.storable(workspace.project.root)
    paths = [path for role in ("edited", "created", "read") for path in step.get(role, ())]
    found: dict[str, str] = {}
    for path in paths[:_FILES]:
        anchored = [] if path.startswith("/") else cues.on_file(journal, root, path)
        query = "SELECT 1 FROM told WHERE session = ? AND item = ?"
        if anchored and not journal.value(query, workspace.session, f"{hearer}file:{path}"):
            found = dict.fromkeys(anchored, path) | found
    return found
