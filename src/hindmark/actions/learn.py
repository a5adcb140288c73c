"""Choosing the sessions that `hindmark learn` sends."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from hindmark.actions import explain, search
from hindmark.learning import learn, model, request, waiting
from hindmark.memory.workspace import Workspace
from hindmark.store.archive import Archive


@dataclass(frozen=True)
class Wanted:
    sessions: Sequence[str] = ()  # the starts of their ids; none means all
    since: str | None = None
    limit: int | None = None
    again: bool = False


@dataclass(frozen=True)
class Planned:
    waiting: waiting.Waiting
    program: model.Program
    requests: list[str]  # as they are now; later ones will also list what earlier ones teach


def plan(workspace: Workspace, wanted: Wanted) -> list[Planned]:
    """Return what would be sent, newest session first."""
    start = search.moments(wanted.since)[0]
    with Archive() as archive:
        if wanted.sessions:
            names = dict.fromkeys(
                explain.session_named(workspace, name) for name in wanted.sessions
            )
            found = waiting.of_sessions(workspace, archive, names, wanted.again)
        else:
            found = waiting.newest_first(workspace, archive, wanted.again)
        chosen = list(islice((one for one in found if one.time >= start), wanted.limit))
    listable = request.knowledge(workspace)
    return [
        Planned(
            one,
            model.program_for(workspace.settings, one.client),
            learn.requests_for(workspace, one, listable),
        )
        for one in sorted(chosen, key=lambda one: -one.time)
    ]
