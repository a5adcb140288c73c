"""Which project each session's hooks found at each folder, at the time.

A transcript names only folders, and another project may stand there when it is read. Claims are
kept outside the projects, in a small file for each session, so that a hook opens no more databases.
"""

from __future__ import annotations

import contextlib
import os
from dataclasses import asdict, dataclass

from hindmark import clock, files, ids, jsontext, paths, text
from hindmark.store import project as projects
from hindmark.store.project import Project


@dataclass(frozen=True)
class Claim:
    time: int
    folder: str  # as the client spells it
    main_folder: str
    project: str  # its id; empty if it was turned off, and so may have no store
    birthmark: str


def _path(session: str) -> str:
    return paths.data("claims", ids.digest(session))


def of_session(session: str) -> list[Claim]:
    """Return a session's claims, oldest first."""
    found = []
    for line in (files.read(_path(session)) or b"").splitlines():
        with contextlib.suppress(ValueError, TypeError):  # cut short by a full disk
            found.append(Claim(**jsontext.loads(line.decode())))
    return found


def note(session: str, folders: list[str], project: Project, is_on: bool) -> None:
    """Record that a session's work in these folders is this project's, unless that is known."""
    if not (is_on or os.path.isdir(paths.data())):  # then Hindmark has never been used
        return
    owner = project.id if is_on else ""
    latest = {claim.folder: claim.project for claim in of_session(session)}
    for folder in dict.fromkeys(map(text.storable, filter(None, folders))):
        if latest.get(folder) != owner:
            main_folder = text.storable(project.main_folder)
            claim = Claim(clock.now(), folder, main_folder, owner, project.birthmark)
            files.append(_path(session), f"\n{jsontext.dumps(asdict(claim))}".encode())


def is_mixed(session: str) -> bool:
    """Return whether a session has worked in more than one project."""
    return len({claim.project for claim in of_session(session)}) > 1


def in_force(claims: list[Claim], folder: str, moment: int) -> Claim | None:
    """Return the claim on a folder that held at a moment. The first also covers all before it."""
    named = [claim for claim in claims if claim.folder == folder]
    begun = [claim for claim in named if claim.time <= moment]
    return begun[-1] if begun else next(iter(named), None)


def project_of(session: str, launch_folder: str, folder: str) -> Project:
    """Return a running session's project, even if it was launched in a worktree that is gone."""
    claim = not os.path.isdir(launch_folder) and in_force(
        of_session(session), launch_folder, clock.now()
    )
    if claim and projects.locate(claim.main_folder).birthmark == claim.birthmark:
        launch_folder = claim.main_folder
    return projects.of_session(launch_folder, folder)
