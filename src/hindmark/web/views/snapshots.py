"""The history of the client's own memory folder."""

from __future__ import annotations

from starlette.responses import Response

from hindmark.errors import HindmarkError
from hindmark.memory.workspace import Workspace
from hindmark.snapshots import take as taking
from hindmark.web.visit import Visit, redirect

_LISTED = 30
_NOW = "now"


def log(visit: Visit, workspace: Workspace) -> Response:
    """Show the snapshots, and what changed up to one: since the one before, or `from` another."""
    limit = max(visit.number("rows", _LISTED), 1)
    found, unsaved, problem = taking.log(workspace, limit), None, None
    try:
        unsaved = taking.diff(workspace, None, None)
    except HindmarkError as error:  # the earlier ones can still be read
        problem = error
    changed = unsaved["items"] if unsaved else []
    newest = found["items"][0]["id"] if found["items"] and not changed else _NOW
    name, start = visit.named.get("snapshot", newest), visit.query.get("from") or None
    snapshot = None if name == _NOW else taking.show(workspace, name)
    diff = snapshot["diff"] if snapshot else unsaved
    if start and diff:
        diff = taking.diff(workspace, start, snapshot["id"] if snapshot else None)
    return visit.page(
        workspace,
        "snapshots",
        found=found,
        unsaved=changed,
        problem=problem,
        snapshot=snapshot,
        diff=diff,
        start=start and diff and diff["from"],
        more_rows=limit * 3,
        folder=taking.folder_of(workspace),
    )


def take(visit: Visit, workspace: Workspace) -> Response:
    return redirect(visit.url("snapshots", taking.take(workspace)["id"]))
