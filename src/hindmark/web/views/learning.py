"""What was learned, judged many at a time, and where learning stands."""

from __future__ import annotations

from starlette.responses import Response

from hindmark import text
from hindmark.actions import learned, remember, review
from hindmark.errors import HindmarkError
from hindmark.memory import memories
from hindmark.memory.workspace import Workspace
from hindmark.web import rendering
from hindmark.web.visit import Visit, redirect

_PAGE, _CONFLICTS = 50, 10


def listing(visit: Visit, workspace: Workspace) -> Response:
    shelf, by = visit.query.get("show", "waiting"), visit.query.get("by", "topic")
    words, skip = visit.query.get("q", "").strip(), visit.number("skip", 0)
    page = _CONFLICTS if shelf == "conflicts" else _PAGE
    found = learned.select(workspace, shelf, by, words, skip, page)
    if skip and not found.groups:  # the last of its page has just gone
        return redirect(visit.here(skip=max(found.total - 1, 0) // page * page or None))
    shown = {"shelf": shelf, "by": by, "words": words, "skip": skip, "page": page}
    return visit.page(workspace, "learned", 200, found=found, mark=rendering.marker(words), **shown)


def judge(visit: Visit, workspace: Workspace) -> Response:
    """Give one verdict, with one undo, to the row whose button was pressed or else to all ticked."""
    verb, back = visit.named["verdict"], visit.back(visit.url("learned"))
    if verb not in ("confirm", "forget"):
        raise HindmarkError(f"there is no verdict {verb!r}")
    ticked = [name for name in visit.form if name.startswith(memories.PREFIX)]
    names = [visit.form["only"]] if visit.form.get("only") else ticked
    visit.spare_rules(workspace, *names)

    def action() -> str:
        judged = review.judge_all(workspace, names, verb)
        what = text.count(len(judged), "memory", "memories")
        what = text.clip(text.one_line(judged[0].text), 60) if len(judged) == 1 else what
        return f"{remember.PAST_TENSE[verb]}: {what}"

    visit.change(workspace, action, back)
    return redirect(back)


def progress(visit: Visit, workspace: Workspace) -> Response:
    return visit.page(workspace, "learning", learning=learned.progress(workspace))
