"""The `state` guard: one question when a turn changed code but not the state file."""

from __future__ import annotations

import os

from hindmark import text
from hindmark.bank import layout
from hindmark.clients.activity import Activity, Verdict
from hindmark.config import Settings
from hindmark.guards.edits import Edit
from hindmark.guards.session_file import Notes
from hindmark.store.project import Project


def _versions(root: str, names: list[str]) -> list[str]:
    return [layout.signature(root, name) for name in names]


def _notes(project: Project, activity: Activity) -> Notes:
    return Notes(project, "state", activity.session)


def note_prompt(project: Project, settings: Settings, activity: Activity) -> None:
    """Note the state files' versions at a turn's start, to see a change that no call names."""
    root = project.root
    if names := layout.state_files(root, settings):
        note = {"turn": activity.turn, "root": root, "versions": _versions(root, names)}
        _notes(project, activity).add(note)


def note_edits(project: Project, settings: Settings, activity: Activity, edits: list[Edit]) -> None:
    notes = _notes(project, activity)
    for root in {edit.root for edit in edits}:
        names, note = layout.state_files(root, settings), {"turn": activity.turn, "root": root}
        real = {os.path.realpath(os.path.join(root, name)) for name in names}
        for edit in (edit for edit in edits if names and edit.root == root):
            if edit.path in real:
                notes.add(note | {"settled": True})
            elif edit.is_code:
                name = text.storable(os.path.relpath(edit.path, root))
                notes.add(note | {"code": name, "versions": _versions(root, names)})


def judge(project: Project, settings: Settings, activity: Activity) -> Verdict | None:
    """Return a request to update the first state file, if the turn changed code and none of them."""
    kept = _notes(project, activity)
    notes = [
        n for n in kept.take() if (n.get("turn"), n.get("root")) == (activity.turn, project.root)
    ]
    code = list(dict.fromkeys(note["code"] for note in notes if "code" in note))
    names = layout.state_files(project.root, settings) if code else []
    if not names or activity.is_resumed or any("settled" in note for note in notes):
        return None
    if notes[0]["versions"] != _versions(project.root, names):
        return None
    # For a client that does not say when a turn was resumed. If this fails, nothing is asked.
    kept.add({"turn": activity.turn, "root": project.root, "settled": True})
    changed = text.some([text.clip(text.one_line(name), 100) for name in code], 3)
    return Verdict(
        "state",
        "resume",
        f"Hindmark's state guard: this turn changed {changed}, but not"
        f" {text.one_line(names[0])}. If where the work stands has changed, update that"
        " file briefly; if not, leave it. Then finish. You are asked only once.",
    )
