"""Verdicts on what a pull held. They are final, so each waits a little, and can be undone till then."""

from __future__ import annotations

import threading
from functools import partial

from starlette.responses import Response

from hindmark import text
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory.workspace import Workspace
from hindmark.sharing import held
from hindmark.store import faults
from hindmark.upkeep import opening
from hindmark.web.visit import Change, Site, Visit, redirect

GRACE = 10  # seconds
_VERDICTS = {"accept": (held.accept, "Accepted"), "drop": (held.drop, "Dropped")}


def unjudged(site: Site, workspace: Workspace) -> list[Json]:
    judged = {change.held for change in site.changes.get(workspace.project.id, [])}
    items = [item for item in held.listing(workspace).items if item["id"] not in judged]
    # An agent is who the text was kept from.
    return [item | {"text": ""} for item in items] if site.is_agents else items


def judge(visit: Visit, workspace: Workspace) -> Response:
    visit.require_person()
    named = [one for one in unjudged(visit.site, workspace) if one["id"] == visit.form.get("id")]
    if not named or visit.named["verdict"] not in _VERDICTS:
        raise HindmarkError("that is not waiting for such a verdict")
    action, done = _VERDICTS[visit.named["verdict"]]
    wording = f"{done}: {text.clip(text.one_line(named[0]['text']), 60)}"
    change = Change(wording, {}, visit.back(visit.url("review")), held=named[0]["id"])
    caller = opening.Caller(workspace.project.root)

    def take_effect() -> None:
        visit.site.closing.wait(GRACE)
        with visit.site.writing:
            if change not in visit.changes:  # undone
                return
            try:
                opening.with_workspace(caller, partial(action, prefix=change.held))
            except Exception as error:  # it stays held, and so comes back to the queue
                faults.log("judging what a pull held", error)
                visit.site.notices[visit.project] = f"That failed: {faults.describe(error)}"
            visit.changes.remove(change)

    visit.changes.append(change)
    visit.site.notices[visit.project] = wording
    visit.site.delayed.append(threading.Thread(target=take_effect))
    visit.site.delayed[-1].start()
    return redirect(change.seen_at)
