"""Searching sessions, and reading one."""

from __future__ import annotations

from starlette.responses import Response

from hindmark.actions import memory_filter, past_sessions, show
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory import threads
from hindmark.memory.workspace import Workspace
from hindmark.web import passages, rendering
from hindmark.web.visit import Visit, redirect

_PAGE, _TURNS, _MEMORIES = 25, 30, 8


def listing(visit: Visit, workspace: Workspace) -> Response:
    words, thread = visit.query.get("q", "").strip(), visit.query.get("thread", "")
    skip = visit.number("skip", 0)
    return visit.page(
        workspace,
        "sessions",
        found=past_sessions.select(workspace, words, thread, skip, _PAGE),
        words=words,
        thread=thread,
        threads=threads.select(workspace.journal),
        skip=skip,
        page=_PAGE,
        mark=rendering.marker(words),
    )


def detail(visit: Visit, workspace: Workspace) -> Response:
    """Show a session at the passage of a `quote`, or else at a `turn`, a time (`at`) or a match."""
    session = past_sessions.show(workspace, visit.named["session"])
    turns, mark = session["turns"], rendering.marker(visit.query.get("q", ""))
    focus = _turn_asked_for(visit, turns, mark)
    quote = visit.query.get("quote", "")
    passage = passages.find(turns, quote, focus or 0, lambda said: "<mark>" in mark(said))
    focus = passage.turn if passage else focus
    skip = visit.number("skip", (focus or 0) // _TURNS * _TURNS)
    made = memory_filter.Filter(state="all", session=session["id"])
    return visit.page(
        workspace,
        "session",
        session=session,
        turns=list(enumerate(turns))[skip : skip + _TURNS],
        focus=focus,
        passage=passage,
        skip=skip,
        page=_TURNS,
        mark=mark,
        made=memory_filter.select(workspace, made, 0, _MEMORIES)[0],
    )


def _turn_asked_for(visit: Visit, turns: list[Json], mark: rendering.Marker) -> int | None:
    if number := visit.number("turn", 0):
        return max(min(number, len(turns)) - 1, 0)
    if "at" in visit.query:
        # The hook and the transcript time a prompt a little apart, so whole seconds are compared.
        return max(sum(turn["time"][:19] <= visit.query["at"][:19] for turn in turns) - 1, 0)
    if visit.query.get("q", "").strip():
        return max(range(len(turns)), key=lambda n: _matches(turns[n], mark), default=None)
    return None


def _matches(turn: Json, mark: rendering.Marker) -> int:
    """Return how many different words of the turn are marked."""
    texts = [turn["prompt"], turn["answer"], *(entry["text"] for entry in turn["between"])]
    marked = str(mark(" ".join(dict.fromkeys(" ".join(texts).split())))).split("<mark>")[1:]
    return len({part.partition("<")[0].lower() for part in marked})


def of_step(visit: Visit, workspace: Workspace) -> Response:
    step = show.show(workspace, visit.named["step"])
    if not step.get("session"):
        raise HindmarkError("this step was added outside any session")
    return redirect(visit.url("sessions", step["session"], at=step["time"]))
