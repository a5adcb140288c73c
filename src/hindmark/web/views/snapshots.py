"""The history of the client's own memory folder."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hindmark.actions import snapshots
from hindmark.web.visit import redirect

if TYPE_CHECKING:
    from starlette.responses import Response

    from hindmark.memory.workspace import Workspace
    from hindmark.web.visit import Visit

_LISTED = 30
_NOW = "now"


def log(visit: Visit, workspace: Workspace) -> Response:
    """With the diff of the snapshot named, or else of the newest change."""
    limit = max(visit.number("rows", _LISTED), 1)
    found, unsaved = snapshots.log(workspace, limit), snapshots.diff(workspace, None, None)
    newest = found["items"][0]["id"] if found["items"] and not unsaved["items"] else _NOW
    name = visit.named.get("snapshot", newest)
    snapshot = None if name == _NOW else snapshots.show(workspace, name)
    return visit.page(
        workspace,
        "snapshots",
        found=found,
        unsaved=unsaved["items"],
        snapshot=snapshot,
        diff=snapshot["diff"] if snapshot else unsaved,
        more_rows=limit * 3,
        folder=snapshots.folder_of(workspace),
    )


def take(visit: Visit, workspace: Workspace) -> Response:
    return redirect(visit.url("snapshots", snapshots.take(workspace)["id"]))
