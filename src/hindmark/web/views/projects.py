"""All projects, and one project's threads beside the next briefing."""

from __future__ import annotations

from collections import Counter
from functools import partial
from urllib.parse import quote

from starlette.responses import Response

from hindmark.actions import concerns, next_briefing, projects, thread_graph
from hindmark.actions import items as json_items
from hindmark.actions import threads as thread_actions
from hindmark.context import budget
from hindmark.jsontext import Json
from hindmark.memory import threads
from hindmark.memory.workspace import Workspace
from hindmark.store import faults
from hindmark.store.project import locate
from hindmark.upkeep import opening
from hindmark.web import lanes
from hindmark.web.views import held
from hindmark.web.visit import WORKTREE, Visit

_ROWS, _MOST_ROWS = 60, 3_000
_SPARSE = 10  # rows; with fewer, the prompts are most of the story


def listing(visit: Visit) -> Response:
    items = projects.listing(visit.site.launcher, reads_transcripts=False)
    for item in items:
        item["concerns"] = {}
        if item["worktrees"]:
            folder = visit.site.folder if item["current"] else item["worktrees"][0]["folder"]
            try:
                item["concerns"] = opening.with_workspace(
                    opening.Caller(folder), partial(_concerns, visit)
                )
                for worktree in item["worktrees"]:
                    if worktree["folder"] != locate(folder).root:
                        worktree |= opening.with_workspace(
                            opening.Caller(worktree["folder"]), _stale_there
                        )
            except projects.UNREADABLE as error:
                item["problem"] = faults.describe(error)
    return visit.page(None, "projects", items=items)


def _concerns(visit: Visit, workspace: Workspace) -> Counter[str]:
    found = Counter("held" for _ in held.unjudged(visit.site, workspace))
    found.update(due.concerns[0] for due in concerns.due_on(workspace, threads.current(workspace)))
    return found


def _stale_there(workspace: Workspace) -> Json:
    """Return how many memories are stale in another worktree, and its part of an address."""
    stale = concerns.stale_on(workspace, threads.current(workspace))
    return {"stale": len(stale), "suffix": WORKTREE + quote(workspace.project.worktree, safe="")}


def overview(visit: Visit, workspace: Workspace) -> Response:
    thread = json_items.thread_named(workspace, visit.query.get("thread"))
    only = thread.id if visit.query.get("only") else None
    limit = min(visit.number("rows", _ROWS), _MOST_ROWS)
    with_prompts = visit.query.get("prompts") == "1"
    rows = thread_graph.rows(workspace, only, limit, with_prompts)
    happened = sum(row["kind"] != "fork" for row in rows.items) + rows.omitted
    if "prompts" not in visit.query and happened < _SPARSE:
        with_prompts, rows = True, thread_graph.rows(workspace, only, limit)
    depth = visit.number("depth", -1)
    listed = thread_actions.listing(workspace).items
    chosen = thread_actions.item(thread, threads.current(workspace))
    return visit.page(
        workspace,
        "overview",
        threads=listed if chosen in listed else [chosen, *listed],
        chosen=chosen,
        describe=thread_actions.describe,
        hues=lanes.hues([one.id for one in threads.select(workspace.journal)]),
        width=lanes.draw(rows.items),
        rows=rows.items,
        more_rows=limit * 3 if rows.omitted and limit < _MOST_ROWS else None,
        with_prompts=with_prompts,
        briefing=next_briefing.preview(
            workspace, thread, depth if depth in budget.BRIEFING else None
        ),
    )
