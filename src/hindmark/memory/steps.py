"""Steps: the trace of the work."""

from __future__ import annotations

from hindmark import clock, ids
from hindmark.jsontext import Json, as_list, as_text
from hindmark.memory.workspace import Workspace
from hindmark.store import events
from hindmark.store.events import Event
from hindmark.store.journal import Journal

KINDS = ("PROMPT", "OBSERVE", "THINK", "ACT", "NOTE", "ANSWER")
PREFIX = "s-"
_CHANGES = "({})".format(
    " OR ".join(
        f"instr(line, '\"{key}\":')" for key in ("edited", "created", "committed", "request")
    )
)


class Step:
    """docs/format.md lists what `data` can hold."""

    def __init__(self, event: Event) -> None:
        self.event = event
        self.data: Json = event["data"]
        self.id = event["id"]
        self.thread = event["thread"]
        self.kind = as_text(self.data.get("step"))
        self.action = as_text(self.data.get("action"))
        self.text = as_text(self.data.get("text"))
        self.failed = bool(self.data.get("failed"))
        self.by_subagent = "agent" in self.data

    @property
    def time(self) -> int:
        return clock.parse(self.event["time"]) or self.event["clock"]

    def paths(self, role: str) -> list[str]:
        """Return the files that the step `read`, `edited` or `created`."""
        return [path for path in as_list(self.data.get(role)) if isinstance(path, str)]


def id_for(journal: Journal, key: str) -> str:
    """Return a step's id. The same key gives the same id, so a thing seen twice is stored once."""
    return PREFIX + ids.digest(key, journal.secret)


def add(
    workspace: Workspace,
    step_id: str,
    thread: str | None,
    session: str | None,
    data: Json,
    *,
    origin: str,
    moment: int,
    commit: str | None,
    is_live: bool,
) -> bool:
    """Store a step unless it is known. Call inside a transaction, and refresh meaning after.

    A step from the past takes its own time as its clock, so that it sorts where it happened.
    """
    journal = workspace.journal
    if journal.has(step_id):
        return False
    order = journal.tick(moment) if is_live else min(moment, clock.now())
    before = journal.column(
        "SELECT id FROM events WHERE session = ? AND clock < ? AND kind = 'step'"
        " ORDER BY clock DESC LIMIT 1",
        session,
        order,
    )
    event: Event = {
        "v": events.FORMAT,
        "id": step_id,
        "kind": "step",
        "subject": None,
        "parents": before or thread_head(journal, thread, order),
        "thread": thread,
        "commit": commit,
        "author": workspace.author,
        "origin": origin,
        "session": session,
        "time": clock.stamp(moment),
        "clock": order,
        "data": data,
    }
    return journal.add(event, events.TRACE)


def thread_head(journal: Journal, thread: str | None, before: int = events.MAX_CLOCK) -> list[str]:
    """Return the newest step or milestone on a thread, as a list of parents."""
    return journal.column(
        "SELECT id FROM events WHERE thread = ? AND clock < ? AND (kind = 'step' OR kind = 'memory'"
        " AND (SELECT kind FROM memories WHERE id = subject) = 'milestone')"
        " ORDER BY clock DESC LIMIT 1",
        thread,
        before,
    )


def _select(journal: Journal, condition: str, *values: object) -> list[Step]:
    return [Step(event) for event in journal.select(f"kind = 'step' AND {condition}", *values)]


def of_session(journal: Journal, session: str) -> list[Step]:
    return _select(journal, "session = ? ORDER BY clock, id", session)


def spoken_in(journal: Journal, session: str, holding: str) -> list[Step]:
    """Return a session's prompts, answers and notes whose stored form holds the given words."""
    is_spoken = "json_extract(line, '$.data.step') IN ('PROMPT', 'ANSWER', 'NOTE')"
    return _select(journal, f"session = ? AND instr(line, ?) AND {is_spoken}", session, holding)


def has_answer(journal: Journal, session: str) -> bool:
    query = """SELECT 1 FROM events WHERE session = ? AND instr(line, '"step":"ANSWER"') LIMIT 1"""
    return bool(journal.value(query, session))


def made_here(journal: Journal, session: str) -> list[Step]:
    """Return a session's steps less the pulled ones, from which nothing is inferred."""
    return [step for step in of_session(journal, session) if "pulled" not in step.data]


def of_thread(journal: Journal, thread: str, limit: int = -1, skip: int = 0) -> list[Step]:
    """Return a thread's steps, newest first."""
    order = "ORDER BY clock DESC, id DESC LIMIT ? OFFSET ?"
    return _select(journal, f"thread = ? {order}", thread, limit, skip)


def changing_between(journal: Journal, start: int, end: int) -> list[Step]:
    """Return the steps between two clocks, on any thread, that edited, created or committed."""
    condition = f"thread IN (SELECT id FROM threads) AND clock BETWEEN ? AND ? AND {_CHANGES}"
    return _select(journal, condition, start, end)


def changing_on(journal: Journal, thread: str) -> list[Step]:
    """Return a thread's steps that edited, created, committed or opened a pull request."""
    return _select(journal, f"thread = ? AND {_CHANGES} ORDER BY clock", thread)


def span(journal: Journal, thread: str) -> tuple[int, int]:
    """Return the clocks of a thread's first and last steps, or zeros."""
    query = "SELECT clock FROM events WHERE thread = ? AND kind = 'step' ORDER BY clock"
    return journal.value(query + " LIMIT 1", thread) or 0, journal.value(
        query + " DESC LIMIT 1", thread
    ) or 0


def sessions_before(journal: Journal, thread: str, moment: int, limit: int) -> list[str]:
    query = (
        "SELECT session FROM events WHERE thread = ? AND clock <= ? AND kind = 'step'"
        " AND session IS NOT NULL GROUP BY session ORDER BY max(clock) DESC LIMIT ?"
    )
    return journal.column(query, thread, moment, limit)


def spoken(journal: Journal, thread: str, limit: int, since: int = 0) -> list[Step]:
    """Return a thread's newest prompts, and steps that were added by hand."""
    kinds = """(instr(line, '"step":"PROMPT"') OR instr(line, '"action":"trace"'))"""
    condition = f"thread = ? AND clock >= ? AND {kinds} ORDER BY clock DESC LIMIT ?"
    return _select(journal, condition, thread, since, limit)


def count(journal: Journal, thread: str | None = None) -> int:
    condition, values = ("thread = ?", (thread,)) if thread else ("1", ())
    query = f"SELECT count(*) FROM events WHERE kind = 'step' AND {condition}"
    return int(journal.value(query, *values))


def starting_with(journal: Journal, prefix: str) -> list[Step]:
    start = PREFIX + prefix.lower().removeprefix(PREFIX)
    return _select(journal, "id >= ? AND id < ? LIMIT 10", start, start + "~")


def at(journal: Journal, session: str, moment: int) -> list[Step]:
    """Return a session's steps that have this clock."""
    return _select(journal, "session = ? AND clock = ?", session, moment)


def mined(journal: Journal) -> list[Step]:
    """Return the steps that were inferred from other steps."""
    return _select(journal, """instr(line, '"mined":')""")


def committing(journal: Journal) -> list[Step]:
    """Return the steps that made a commit."""
    return _select(journal, """instr(line, '"committed":')""")


def thread_before(journal: Journal, session: str, moment: int) -> str | None:
    """Return the thread of a session's last step before a clock."""
    query = "SELECT thread FROM events WHERE session = ? AND clock < ? AND kind = 'step'"
    return journal.value(f"{query} ORDER BY clock DESC LIMIT 1", session, moment) or None


def sessions_since(journal: Journal, seq: int) -> list[str]:
    """Return the sessions with a step, or a reading by a model, that arrived after a cursor."""
    query = "SELECT DISTINCT +session FROM events WHERE seq > ? AND kind IN ('step', 'reading')"
    return list(filter(None, journal.column(query, seq)))


def ids_since(journal: Journal, session: str, seq: int) -> set[str]:
    """Return the ids of a session's events that arrived after a cursor."""
    return set(journal.column("SELECT id FROM events WHERE session = ? AND seq > ?", session, seq))


def latest_made_here(journal: Journal, limit: int) -> list[Step]:
    """Return the newest commands and edits among the last steps to arrive here, newest first."""
    acts = """(instr(line, '"action":"command"') OR instr(line, '"action":"edit"'))"""
    found = _select(journal, f"{acts} ORDER BY seq DESC LIMIT ?", limit)
    return sorted((s for s in found if "pulled" not in s.data), key=lambda s: -s.event["clock"])
