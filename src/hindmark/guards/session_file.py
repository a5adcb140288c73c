"""What a guard keeps from one hook to the next: a small file for each session, and no database."""

from __future__ import annotations

import os

from hindmark import clock, files, ids, jsontext
from hindmark.clients.activity import Activity
from hindmark.jsontext import Json
from hindmark.store.project import Project

_LIFETIME = 7 * clock.DAY


class Notes:
    def __init__(self, project: Project, *owner: str | None) -> None:
        self.project = project
        self.path = os.path.join(project.file("guards"), ids.digest(repr(owner)))

    def add(self, *notes: Json) -> None:
        """Append notes, which parallel calls' hooks may do at the same time."""
        if notes:
            self.project.create()
            files.append(self.path, "".join(f"{jsontext.dumps(n)}\n" for n in notes).encode())

    def take(self) -> list[Json]:
        """Remove and return the notes. Of two hooks that take at once, one gets them all."""
        taken = f"{self.path}.{os.getpid()}"
        try:
            os.replace(self.path, taken)
        except (FileNotFoundError, NotADirectoryError):
            return []
        lines = (files.read(taken) or b"").splitlines()
        files.remove(taken)
        notes = []
        for line in lines:
            try:
                notes.append(jsontext.as_object(jsontext.loads(line.decode())))
            except ValueError:  # cut short by a full disk
                continue
        return notes


def untested(activity: Activity, project: Project) -> Notes:
    """Return the notes of an agent's edits that the tests have not yet been run on."""
    return Notes(project, "untested", activity.session, activity.agent)


def sweep(project: Project) -> None:
    """Drop what sessions left behind long ago."""
    for entry in files.entries(project.file("guards")):
        try:
            if entry.stat().st_mtime_ns // 1000 < clock.now() - _LIFETIME:
                files.remove(entry.path)
        except FileNotFoundError:  # its session has just taken it
            continue
