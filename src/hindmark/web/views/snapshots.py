"""The history of the client's own memory folder."""

from __future__ import annotations

from starlette.responses import Response

from hindmark.memory.workspace import Workspace
from hindmark.snapshots import take as taking
from hindmark.web.visit import Visit, redirect

_LISTED = 30
_NOW = "now"


def log(visit: Visit, workspace: Workspace) -> Response:
    """Show the snapshots, with the diff of the one named, or else of the newest change."""
    limit = max(visit.number("rows", _LISTED), 1)
    found, unsaved = (
        taking.log(workspace, limit),
        taking.diff(workspace, None, None),
    )
    newest = found["items"][0]["id"] if found["items"] and not unsaved["items"] else _NOW
    name = visit.named.get("snapshot", newest)
    snapshot = None if name == _NOW else taking.show(workspace, name)
    return visit.page(
        workspace,
        "snapshots",
        found=found,
        unsaved=unsaved["items"],
        snapshot=snapshot,
        diff=snapshot["diff"] if snapshot else unsaved,
        more_rows=limit * 3,
        folder=taking.folder_of(workspace),
    )


def take(visit: Visit, workspace: Workspace) -> Response:
    return redirect(visit.url("snapshots", taking.take(workspace)["id"]))
