"""The state files of a branch that is not checked out, as git has them."""

from __future__ import annotations

from hindmark import clock, files
from hindmark.bank import layout, state
from hindmark.bank.summary import StateFile
from hindmark.git import process
from hindmark.memory.workspace import Workspace

_MAX_BYTES = 2_000_000


def state_files(workspace: Workspace, commit: str) -> list[StateFile]:
    """Return the state files in a commit that say something, the active context first."""
    root, settings = workspace.project.root, workspace.settings
    if not settings["bank.enabled"]:
        return []
    home, named = layout.folder(root, settings), settings["bank.state"].removeprefix("./")
    listing = process.ask(root, "ls-tree", "-z", commit, "--", ".", f"{home}/", named or ".") or ""
    entries = (entry.partition("\t") for entry in listing.split("\0") if entry.startswith("100"))
    roles = {path: layout.role_of(path, home) for _, _, path in entries}
    roles = {path: layout.PROGRESS if path == named else role for path, role in roles.items()}
    found = []
    for path in (path for wanted in layout.STATE for path, role in roles.items() if role == wanted):
        content = process.head(root, "cat-file", "blob", f"{commit}:{path}", max_bytes=_MAX_BYTES)
        second = process.ask(root, "log", "-1", "--format=%at", commit, "--", path) or "0"
        parts = state.summary_of_text(files.decode(content))
        found.append(StateFile(path, (int(second) + 1) * clock.SECOND, parts.pop("more"), parts))
    return [file for file in found if file.parts]
