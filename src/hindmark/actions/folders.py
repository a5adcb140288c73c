"""The folder in which a command or the MCP server runs."""

from __future__ import annotations

import os

from hindmark.clients import adapters, any_client
from hindmark.errors import HindmarkError
from hindmark.store import project as projects
from hindmark.store.project import Project


def working_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise HindmarkError(
            "the current folder has been deleted", "change to one that exists"
        ) from None


def server_project() -> Project | None:
    """Return the project in which the MCP server is starting, if it can be told."""
    try:
        return projects.locate(_named_folder())
    except HindmarkError:  # each call will say why
        return None


def server_folder(started_in: Project | None) -> str:
    """Return the server's folder. If that was a worktree that is gone, return its project's."""
    if started_in and started_in.worktree and not os.path.isdir(started_in.root):
        main = projects.locate(started_in.main_folder)
        if main.store == started_in.store:
            return main.root
    return _named_folder()


def _named_folder() -> str:
    named = (adapters.hooks(client).server_folder() for client in adapters.HOOKED)
    chosen = any_client.server_folder()
    if chosen and not os.path.isdir(chosen):
        raise HindmarkError(f"{any_client.FOLDER} names {chosen}, which is not a folder")
    return chosen or next(filter(None, named), None) or working_folder()
