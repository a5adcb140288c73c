"""Judging what needs it, one thing at a time, and undoing any change."""

from __future__ import annotations

from starlette.responses import PlainTextResponse, Response

from hindmark import text
from hindmark.actions import concerns, items, memory_history, review, undoing
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory import threads
from hindmark.memory.workspace import Workspace
from hindmark.web.views import held, rules
from hindmark.web.visit import Visit, redirect

_LISTED = 12


def queue(visit: Visit, workspace: Workspace) -> Response:
    """Show the review queue. `at` is a place in it, so after a verdict the address shows the next."""
    thread = items.thread_named(workspace, visit.query.get("thread"))
    pulled = held.unjudged(visit.site, workspace)
    own = concerns.due_on(workspace, thread)
    due: list[Json | concerns.Due] = [*pulled, *own]
    at = max(min(visit.number("at", 0), len(due) - 1), 0)
    first = max(min(at - _LISTED // 3, len(due) - _LISTED), 0)
    if thread.id == threads.current(workspace).id:
        visit.site.waiting[visit.project] = len(due)
    return visit.page(
        workspace,
        "review",
        200,
        thread=thread,
        threads=threads.select(workspace.journal),
        at=at,
        total=len(due),
        learned=sum(one.memory.suggested and bool(one.memory.learned) for one in own),
        nearby=list(enumerate(due[first : first + _LISTED], first)),
        **({"memory": None, "held": None} | (_question(visit, workspace, due[at]) if due else {})),
    )


def _question(visit: Visit, workspace: Workspace, due: concerns.Due | Json) -> Json:
    if not isinstance(due, concerns.Due):
        return {"held": due, "grace": held.GRACE}
    memory = items.memory_item(workspace, due.memory)
    return {
        "memory": memory,
        "is_conflict": "conflict" in due.concerns,
        "trial": rules.tried(visit, workspace, memory) if "rule" in due.concerns else None,
        "older": due.resembles and items.memory_item(workspace, due.resembles),
        "diffs": memory_history.code_changes(workspace, memory["id"]) if memory["stale"] else [],
    }


def count(visit: Visit, workspace: Workspace) -> Response:
    """Answer how many await review. Views ask once drawn, since counting checks the code."""
    waiting = len(concerns.due_on(workspace, threads.current(workspace)))
    waiting += len(held.unjudged(visit.site, workspace))
    visit.site.waiting[visit.project] = waiting
    return PlainTextResponse(f"{waiting:,}" if waiting else "")


def prefer(visit: Visit, workspace: Workspace) -> Response:
    back = visit.back(visit.url("review"))
    visit.spare_rules(workspace, visit.named["memory"], visit.form.get("over", ""))

    def action() -> str:
        kept = review.prefer(workspace, visit.named["memory"], visit.form.get("over", ""))
        return f"Kept only: {text.clip(text.one_line(kept.text), 60)}"

    visit.change(workspace, action, back)
    return redirect(back)


def undo(visit: Visit, workspace: Workspace) -> Response:
    """Undo the change that the form names, so that sending it twice cannot undo two."""
    change = next((one for one in visit.changes if one.id == visit.form.get("change")), None)
    if change is None:
        raise HindmarkError("that has been undone already, or can no longer be")
    visit.changes.remove(change)  # even if it fails, or a purged memory would block all before it
    visit.spare_rules(workspace, *change.before)
    if change.also:
        change.also(workspace)
    undoing.undo(workspace, change.before)
    visit.site.notices[visit.project] = f"Undone. {change.said}"
    return redirect(change.seen_at)
