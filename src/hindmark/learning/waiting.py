"""Which of a project's sessions have words that no model has read yet."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from hindmark import clock
from hindmark.capture import signals, summarise, turns
from hindmark.learning import digest
from hindmark.learning.digest import USER, Said
from hindmark.memory import readings, sessions, states, steps
from hindmark.memory.workspace import Workspace
from hindmark.store.archive import Archive

_IDLE_AFTER = 30 * clock.MINUTE
_TRIVIAL_BELOW = 200  # characters of a session that has one request


@dataclass(frozen=True)
class Waiting:
    session: str
    client: str | None
    unread: list[Said]
    is_whole: bool  # none of it has been read before
    is_over: bool  # it has ended, or gone idle
    is_worth_a_call: bool  # a person was there, and it is not trivial

    @property
    def time(self) -> int:
        return self.unread[-1].time


def newest_first(workspace: Workspace, archive: Archive, again: bool = False) -> Iterator[Waiting]:
    """Yield the sessions in which the user has said something new. `again` counts all as new."""
    summarise.refresh_states(workspace.journal)
    candidates = readings.unread_sessions(workspace.journal, again=again)
    found = of_sessions(workspace, archive, candidates, again)
    return (one for one in found if digest.has_substance(one.unread))


def count(workspace: Workspace, archive: Archive) -> int:
    """Count the sessions that wait. One that was never read is judged by its state alone."""
    candidates = readings.unread_sessions(workspace.journal, states.TALK)
    grown = of_sessions(
        workspace, archive, [name for name, was_read in candidates.items() if was_read]
    )
    return list(candidates.values()).count(False) + sum(
        digest.has_substance(o.unread) for o in grown
    )


def of_sessions(
    workspace: Workspace, archive: Archive, names: Iterable[str], again: bool = False
) -> Iterator[Waiting]:
    """Yield those of the sessions that have anything unread. A teammate's are never read."""
    journal = workspace.journal
    for name in names:
        own, reading = steps.made_here(journal, name), readings.latest(journal, name)
        said = digest.of_session(workspace, archive, name) if own else []
        unread = [one for one in said if again or not reading or one.time > reading.until]
        if not any(one.limit for one in unread):
            continue
        session = sessions.get(journal, name)
        client = (session and session.client) or archive.client_of(name)
        has_ended = bool(session and session.time and (session.ended or session.has_died))
        last_heard = max(own[-1].time, unread[-1].time, session.time if session else 0)
        is_over = has_ended or clock.now() - last_heard > _IDLE_AFTER
        is_whole = len(unread) == len(said)
        yield Waiting(
            name, client, unread, is_whole, is_over, _is_worth_a_call(own, unread, is_whole)
        )


def _is_worth_a_call(own: list[steps.Step], unread: list[Said], is_whole: bool) -> bool:
    if all(step.data.get("unattended") for step in own if step.kind == "PROMPT"):
        return False
    is_one_exchange = is_whole and sum(said.speaker == USER for said in unread) == 1
    is_slight = is_one_exchange and sum(len(said.text) for said in unread) < _TRIVIAL_BELOW
    return not is_slight or any(signals.instructions(turns.split(own)))
