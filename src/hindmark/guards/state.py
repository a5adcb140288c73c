"""The `state` guard: one question when a turn changed code but not the state file."""

from __future__ import annotations

import os

from hindmark import text
from hindmark.clients.activity import Verdict
from hindmark.guards.notes import Notes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindmark.clients.activity import Activity
    from hindmark.guards.edits import Edit
    from hindmark.store.project import Project


def state_file(root: str) -> str | None:
    """The file that says where the work stands, if the project has one."""
    places = ((os.path.join(root, "memory-bank"), "activecontext.md"), (root, "progress.md"))
    for folder, wanted in places:
        for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
            if name.lower().replace("-", "").replace("_", "") == wanted:
                return os.path.join(folder, name)
    return None


def _version(path: str | None) -> list[int]:
    status = os.stat(path) if path and os.path.exists(path) else None
    return [status.st_mtime_ns, status.st_size] if status else []


def _notes(project: Project, activity: Activity) -> Notes:
    return Notes(project, "state", activity.session)


def note_prompt(project: Project, activity: Activity) -> None:
    """The file's version shows a change that no call names, such as a script's."""
    if path := state_file(project.root):
        note = {"turn": activity.turn, "root": project.root, "version": _version(path)}
        _notes(project, activity).add(note)


def note_edits(project: Project, activity: Activity, edits: list[Edit]) -> None:
    notes = _notes(project, activity)
    for edit in edits:
        path, note = state_file(edit.root), {"turn": activity.turn, "root": edit.root}
        if path and edit.path == os.path.realpath(path):
            notes.add(note | {"settled": True})
        elif path and edit.is_code:
            name = text.storable(os.path.relpath(edit.path, edit.root))
            notes.add(note | {"code": name, "version": _version(path)})


def judge(project: Project, activity: Activity) -> Verdict | None:
    kept = _notes(project, activity)
    notes = [
        n for n in kept.take() if (n.get("turn"), n.get("root")) == (activity.turn, project.root)
    ]
    code = list(dict.fromkeys(note["code"] for note in notes if "code" in note))
    path = state_file(project.root) if code else None
    if not path or activity.is_resumed or any("settled" in note for note in notes):
        return None
    if notes[0]["version"] != _version(path):
        return None
    # For a client that does not say when a turn was resumed. If this fails, nothing is asked.
    kept.add({"turn": activity.turn, "root": project.root, "settled": True})
    changed = text.some([text.clip(text.one_line(name), 100) for name in code], 3)
    return Verdict(
        "state",
        "resume",
        f"Hindmark's state guard: this turn changed {changed}, but not"
        f" {os.path.relpath(path, project.root)}. If where the work stands has changed, update that"
        " file briefly; if not, leave it. Then finish. You are asked only once.",
    )
