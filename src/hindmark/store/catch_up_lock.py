"""Launching catch-up as a detached process, at most one for each project."""

from __future__ import annotations

import subprocess
import sys

from hindmark import files
from hindmark.store.project import Project


def lock(project: Project, timeout: float = 0) -> files.Lock:
    project.create()
    return files.Lock(project.file("catch-up.lock"), timeout)


def flag(project: Project) -> str:
    """Return the path of the file that exists while there is work that no catch-up has started on."""
    return project.file("catch-up.wanted")


def launch(project: Project) -> None:
    # The flag goes up first: a holder looks for it after unlocking, so no request is missed.
    probe = lock(project)
    files.touch(flag(project))
    if not probe.acquire():
        return
    probe.release()
    # -P keeps the project's own files, which may include a json.py, off the import path.
    command = [sys.executable, "-P", "-X", "utf8", "-m", "hindmark.hook.detached", project.root]
    # The client waits for whoever holds the hook's output open.
    quiet, flags = subprocess.DEVNULL, 0
    if sys.platform == "win32":  # which has no sessions: it gets a hidden console, as does its git
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    subprocess.Popen(
        command,
        stdin=quiet,
        stdout=quiet,
        stderr=quiet,
        start_new_session=True,
        creationflags=flags,
    )
