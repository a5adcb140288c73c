"""The `learn` command."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import Annotated

from cyclopts import Parameter

from hindmark import clock, ids, text
from hindmark.actions import callers, items
from hindmark.actions import learn as actions
from hindmark.catch_up import run as catch_up
from hindmark.cli import output
from hindmark.cli.options import AsJson, Limit, Yes
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.learning import learn as learning
from hindmark.learning.waiting import Waiting
from hindmark.memory import memories
from hindmark.memory.memories import Filter
from hindmark.store import project as projects
from hindmark.store.project import Project
from hindmark.upkeep import opening, transcripts

_INTERRUPTED = 130


def learn(
    *session: Annotated[str, Parameter(help="A session's id, or any unique start of it.")],
    since: str | None = None,
    limit: Limit = None,
    again: bool = False,
    dry_run: bool = False,
    yes: Yes = False,
    json: AsJson = False,
) -> int:
    """Have your own agent read past sessions, and keep what was decided, rejected and corrected.

    Parameters
    ----------
    since
        Only sessions from this date on: 2026-06-30, yesterday, last week, June, 7d.
    limit
        Only this many of the latest sessions.
    again
        Also send what has been read before.
    dry_run
        Print the exact requests, and send nothing.
    """
    project = projects.locate(callers.working_folder())
    if not dry_run:
        learning.refuse_if_forbidden(project)
    wanted = actions.Wanted(session, since, limit, again)
    plan = plan_for(project, wanted)
    if dry_run:
        _show_requests(plan, json)
        return 0
    if plan:
        output.note(offer(plan))
        if not (yes or output.can_ask(yes)):
            raise HindmarkError("nothing was sent", "add --yes to send it, or --dry-run to see it")
        if not (yes or output.confirm("Send it?")):
            raise HindmarkError("nothing was sent")
    elif not json:
        output.say("There is nothing new to learn from.")
        return 0
    return carry_out(project, plan, again, json)


def plan_for(project: Project, wanted: actions.Wanted) -> list[actions.Planned]:
    """Read the project's new transcripts, and return what would be sent."""
    transcripts.read_new(transcripts.backlogs(project)[0])
    return opening.with_workspace(
        opening.Caller(project.entered_at), partial(actions.plan, wanted=wanted)
    )


def offer(plan: list[actions.Planned]) -> str:
    """Return a sentence on how much would be sent, and to which program."""
    sizes, sessions = Counter[str](), Counter[str]()
    for one in plan:
        sessions[str(one.program)] += 1
        sizes[str(one.program)] += sum(map(len, one.requests))
    shares = (
        f"{text.count(number, 'session')} ({sizes[program]:,} characters) to {program}"
        for program, number in sessions.items()
    )
    return f"This sends {' and '.join(shares)}: redacted prose, with no tool output."


def _show_requests(plan: list[actions.Planned], json: bool) -> None:
    listed = [
        {"session": one.waiting.session, "program": str(one.program), "request": request}
        for one in reversed(plan)
        for request in one.requests
    ]
    if json:
        output.as_json({"items": listed, "omitted": 0})
        return
    for number, item in enumerate(listed, 1):
        output.note(f"--- request {number} of {len(listed)}: session {ids.short(item['session'])}")
        output.say(item["request"])
    output.note(offer(plan).replace("sends", "would send") if plan else "Nothing would be sent.")


def carry_out(project: Project, plan: list[actions.Planned], again: bool, json: bool) -> int:
    """Send the sessions, show what was learned, and return the exit status."""
    report, begun, status = learning.Report(), list[str](), 0

    def progress(one: Waiting) -> None:
        begun.append(one.session)
        when = clock.day_of(one.time)
        output.note(
            f"Reading session {ids.short(one.session)} of {when} ({len(begun)} of {len(plan)})"
        )

    try:
        learning.learn(
            project, [one.waiting for one in plan], report, again=again, progress=progress
        )
    except KeyboardInterrupt:
        output.note(
            "Interrupted. What was learned is kept, and `hindmark learn` goes on from here."
        )
        status = _INTERRUPTED
    if report.requests and not status:  # anchors, the index and the ledger, for the very next hook
        catch_up.in_foreground(transcripts.backlogs(project)[0], lambda _: None)
    wanted = Filter(ids=report.kept.new, statuses=["live"])
    found = opening.with_workspace(
        opening.Caller(project.entered_at),
        lambda w: items.memory_items(w, memories.select(w.journal, wanted)),
    )
    found.sort(key=lambda item: report.kept.new.index(item["id"]))
    if json:
        output.as_json(_as_json(report, found))
        _complain(report)
    else:
        _show(report, found)
    return status or int(bool(report.failures))


def _as_json(report: learning.Report, found: list[Json]) -> Json:
    return {
        "items": found,
        "omitted": 0,
        "sessions": report.sessions,
        "requests": report.requests,
        "characters": report.characters,
        "repeated": report.kept.repeated,
        "overturned": report.kept.overturned,
        "conflicts": report.kept.conflicts,
        "dropped": [{"reason": why, "count": count} for why, count in report.dropped.items()],
        "failed": [{"session": name, "error": e.message} for name, e in report.failures.items()],
    }


def _show(report: learning.Report, found: list[Json]) -> None:
    for item in found:
        wording = text.one_line(text.with_reason(item["text"], item["why"]))
        output.prose(f"{ids.short(item['id'])} {item['kind']}: {wording}")
        output.prose(f"  {output.quoted(item['learned'])}", "dim")
    summarise(report)


def summarise(report: learning.Report) -> None:
    """Print how much was learned and left out, and each cause of failure once."""
    for reason, count in report.dropped.items():
        output.note(f"Left out {count} that the model proposed: {reason}")
    kept = report.kept
    counts = (
        (len(kept.repeated), "said again"),
        (len(kept.overturned), "overturned"),
        (len(kept.conflicts), "in conflict with what you have confirmed"),
    )
    if report.sessions or kept.new:
        learned = text.count(len(kept.new), "memory", "memories")
        also = "".join(f", {number} {what}" for number, what in counts if number)
        output.say(f"Learned {learned} from {text.count(len(report.sessions), 'session')}{also}.")
    if kept.new:
        output.say("They are offered as unconfirmed until you judge them: `hindmark review`.")
    _complain(report)


def _complain(report: learning.Report) -> None:
    causes: dict[tuple[str, str], list[str]] = {}
    for session, error in report.failures.items():
        causes.setdefault((error.message, error.hint), []).append(ids.short(session))
    for (message, hint), names in causes.items():
        output.complain(f"{message} (left unread: {text.some(names, 3)})", hint)
