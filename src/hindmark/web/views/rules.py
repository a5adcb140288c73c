"""Rules: what a proposal would have stopped, the switch, and the latest verdicts."""

from __future__ import annotations

from functools import partial

from starlette.responses import Response

from hindmark import clock, text
from hindmark.actions import items, review, rules
from hindmark.errors import HindmarkError
from hindmark.guards.rules import states, trial
from hindmark.jsontext import Json
from hindmark.memory.workspace import Workspace
from hindmark.web import rendering
from hindmark.web.visit import Visit, redirect

_PROPOSALS = 5  # to a page, since each is tried on the past
_TRIAL_LASTS = 2 * clock.MINUTE


def listing(visit: Visit, workspace: Workspace) -> Response:
    listed, past = rules.listing(workspace).items, trial.Past(workspace)
    waiting = [item for item in listed if item["rule"]["state"] in states.WAITING]
    last = max(len(waiting) - 1, 0) // _PROPOSALS * _PROPOSALS
    skip = min(visit.number("skip", 0), last)
    return visit.page(
        workspace,
        "rules",
        proposals=[
            item | {"trial": tried(visit, workspace, item, past)}
            for item in waiting[skip : skip + _PROPOSALS]
        ],
        total=len(waiting),
        skip=skip,
        page=_PROPOSALS,
        judged=[item for item in listed if item["rule"]["state"] not in states.WAITING],
    )


def tried(visit: Visit, workspace: Workspace, item: Json, past: trial.Past | None = None) -> Json:
    """Return a rule's trial. One that is recent is used again, since each verdict redraws the rest."""
    key = visit.project, rendering.digest(item["rule"]["check"])
    if clock.now() - visit.site.trials.get(key, (0, {}))[0] > _TRIAL_LASTS:
        visit.site.trials[key] = clock.now(), rules.try_out(workspace, item["id"], past)
    return visit.site.trials[key][1]


def switch(visit: Visit, workspace: Workspace) -> Response:
    visit.require_person()
    position, back = visit.named["position"], visit.back(visit.url("rules"))
    if position not in ("on", "off"):
        raise HindmarkError(f"a rule is on or off, not {position!r}")
    item = items.memory_item(workspace, rules.find(workspace, visit.named["memory"])[0])
    if position == "on" and visit.form.get("seen") != rendering.digest(item["rule"]["check"]):
        raise HindmarkError("its check has changed since this page was drawn", "look at it again")

    def action() -> str:
        if item["suggested"]:
            review.judge_rule(workspace, item["id"], position == "on")
        else:
            (rules.turn_on if position == "on" else rules.turn_off)(workspace, item["id"])
        return f"Rule {position}: {text.clip(text.one_line(item['text']), 60)}"

    reopen, turn_off = partial(rules.reopen, item=item), partial(rules.turn_off, prefix=item["id"])
    visit.change(workspace, action, back, turn_off if item["rule"]["state"] == "off" else reopen)
    return redirect(back)
