"""Reading memories, and which of them a thread sees."""

from __future__ import annotations

import sqlite3
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from hindmark import ids, jsontext
from hindmark.jsontext import Json
from hindmark.memory import kinds, relations
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.store.database import marks
from hindmark.store.journal import Journal

SCOPES = ("branch", "project", "user")
UNFORGOTTEN = ("live", "done", "replaced")
PREFIX = "m-"
EVIDENCE = (
    "said in "  # starts the key of each later session's evidence, so that none replaces another
)

_RANK = "iif(status = 'live', 2 * suggested + (NOT pinned), 4)"  # as `Memory.rank`
_LEARNED = "json_extract(details, '$.learned') NOTNULL"
_OFFERED = f"(NOT suggested OR {_LEARNED} AND json_extract(details, '$.conflicts_with') ISNULL)"
_LISTED = "(SELECT value FROM json_each(?))"  # which takes any number of values

Condition = tuple[str, list[object]]  # on the `memories` table, and its values


@dataclass(frozen=True)
class Evidence:
    """Words of a session that show a memory, as Hindmark found them there."""

    session: str
    quote: str
    speaker: str  # user or assistant
    time: int

    @classmethod
    def parse(cls, stored: object, time: int) -> Evidence:
        fields = jsontext.as_object(stored)
        texts = (jsontext.as_text(fields.get(name)) for name in ("session", "quote", "speaker"))
        session, quote, speaker = texts
        return cls(session, quote, speaker, t if type(t := fields.get("time")) is int else time)


class Memory:
    def __init__(self, row: sqlite3.Row) -> None:
        self.id: str = row["id"]
        self.kind: str = row["kind"]
        self.text: str = row["text"]
        self.why: str | None = row["why"]
        self.scope: str = row["scope"]
        self.thread: str | None = row["thread"]
        self.status: str = row["status"]  # live, done, replaced or forgotten
        self.pinned = bool(row["pinned"])
        self.suggested = bool(row["suggested"])
        self.origin: str = row["origin"]
        self.author: str = row["author"]
        self.session: str | None = row["session"]
        self.time: int = row["time"]
        self.clock: int = row["clock"]
        self.details: Json = jsontext.loads(row["details"])

    @property
    def short_id(self) -> str:
        return ids.short(self.id)

    @property
    def rank(self) -> int:
        """Return its place in a list: the live first, of those the confirmed, of those the pinned."""
        return 2 * self.suggested + (not self.pinned) if self.status == "live" else 4

    @property
    def learned(self) -> Evidence | None:
        """Return the words that a model drew it from, if one did."""
        stored = self.details.get("learned")
        return Evidence.parse(stored, self.time) if stored else None

    @property
    def evidence(self) -> list[Evidence]:
        """Return each time that it was said, one for each session, oldest first."""
        keys = (key for key in self.details if key == "learned" or key.startswith(EVIDENCE))
        found = [Evidence.parse(self.details[key], self.time) for key in keys if self.details[key]]
        return sorted(found, key=lambda one: one.time)

    @property
    def is_offered(self) -> bool:
        """Return whether sessions are told of it, as `Filter.offered` says."""
        is_learned = bool(self.learned) and not self.details.get("conflicts_with")
        return self.status == "live" and (is_learned or not self.suggested)

    @property
    def is_done(self) -> bool:
        return bool(self.details.get("done"))


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Which memories are wanted. A field that is left out lets all through."""

    live: bool = False  # only the live ones that are no suggestions
    offered: bool = False  # those, and the live learned ones that contradict none of them
    learned: bool = False
    with_check: bool = False  # rules
    standing: bool = False  # a preference that holds for all work
    written_out: bool = False  # by `confirm --to`
    statuses: Collection[str] | None = None
    suggested: bool | None = None
    pinned: bool = False
    ids: Collection[str] | None = None
    fingerprints: Collection[str] | None = None
    kinds: Collection[str] | None = None
    scopes: Collection[str] | None = None
    origins: Collection[str] | None = None
    sessions: Collection[str] | None = None
    or_sessionless: bool = False  # with `sessions`, also those that no session made
    threads: Collection[str | None] | None = None  # that made them
    made_on: Thread | None = None  # in this clone or another
    seen_from: Thread | None = None
    commits: Collection[str] | None = None  # at HEAD when they were made
    own_to: str | None = None  # leaves out what was pulled, unless this author wrote it
    after: int | None = None  # a clock
    since: int | None = None  # a time


def _condition(wanted: Filter, is_scan: bool = False) -> Condition:
    """Return a filter as SQL. `is_scan` is for a caller that goes through the table in order."""
    # A plus keeps SQLite off a column's index, where another way narrows the search far more.
    is_by_key = wanted.ids is not None or wanted.fingerprints is not None
    is_by_session = wanted.sessions is not None and not wanted.or_sessionless
    plus = "+" if is_scan or is_by_key or wanted.pinned or wanted.standing or is_by_session else ""
    terms: list[Condition] = [("pinned", [])] if wanted.pinned else []
    terms += [(_OFFERED, [])] * wanted.offered + [(_LEARNED, [])] * wanted.learned
    terms += [("instr(details, '\"written_to\"')", [])] * wanted.written_out  # as its index has it
    terms += [("instr(details, '\"check\":')", [])] * wanted.with_check
    terms += [("instr(details, '\"standing\":true')", [])] * wanted.standing  # likewise
    for column, keys in (("id", wanted.ids), ("fingerprint", wanted.fingerprints)):
        if keys is not None:
            terms.append((f"{column} IN {_LISTED}", [jsontext.dumps(list(keys))]))
    own = relations.linked(wanted.made_on.journal, wanted.made_on.id) if wanted.made_on else None
    suggested = False if wanted.live else wanted.suggested
    for column, allowed in (
        ("status", ["live"] if wanted.live or wanted.offered else wanted.statuses),
        ("suggested", None if suggested is None else [suggested]),
        ("kind", wanted.kinds),
        ("scope", wanted.scopes),
        ("origin", wanted.origins),
        ("thread", wanted.threads),
        ("thread", own),
        ("json_extract(details, '$.commit')", wanted.commits),
    ):
        if allowed is not None:
            terms.append((f"{plus}{column} IN ({marks(allowed)})", [*allowed]))
    if wanted.sessions is not None:
        among = f"session IN ({marks(wanted.sessions)})"
        terms.append(
            (among if is_by_session else f"({among} OR session ISNULL)", [*wanted.sessions])
        )
    for term, value in (
        ("(author = ? OR json_extract(details, '$.pulled') IS NULL)", wanted.own_to),
        ("clock > ?", wanted.after),
        ("time >= ?", wanted.since),
    ):
        if value is not None:
            terms.append((term, [value]))
    if wanted.seen_from:
        terms.append(_seen_from(wanted.seen_from))
    return " AND ".join(t for t, _ in terms) or "1", [v for _, values in terms for v in values]


def _seen_from(thread: Thread) -> Condition:
    """Return the condition for the memories that a thread sees."""
    relations.ensure_view(thread.journal, thread.id)
    own = relations.linked(thread.journal, thread.id)
    never = kinds.where(lambda kind: kind.inherited == "never")
    once_landed = kinds.where(lambda kind: kind.inherited == "once landed")
    inherited = (
        f"kind NOT IN ({marks(never)}) AND (suggested = 0 OR {_LEARNED}) AND clock <="
        f" (SELECT iif(kind IN ({marks(once_landed)}), todos_until, until)"
        " FROM views WHERE viewer = ? AND source = thread)"
    )
    condition = f"(scope != 'branch' OR thread IN ({marks(own)}) OR {inherited})"
    return condition, [*own, *never, *once_landed, thread.id]


def would_see_note(thread: Thread, made_on: str, clock: int) -> bool:
    """Return whether a thread would see a note that was made on some thread at this clock."""
    seen, values = _seen_from(thread)
    note = "SELECT 'note' AS kind, 'branch' AS scope, 0 AS suggested, '{}' AS details, ? AS thread, ? AS clock"
    query = f"SELECT 1 FROM ({note}) WHERE {seen}"
    return bool(thread.journal.value(query, made_on, clock, *values))


def _newest(
    journals: Sequence[Journal], condition: str, values: list[object], limit: int = -1
) -> list[Memory]:
    query = f"SELECT * FROM memories WHERE {condition} ORDER BY clock DESC LIMIT ?"
    rows = [row for journal in journals for row in journal.rows(query, *values, limit)]
    rows.sort(key=lambda row: row["clock"], reverse=True)
    return [Memory(row) for row in (rows if limit < 0 else rows[:limit])]


def _journals(workspace: Workspace) -> list[Journal]:
    return [place.journal for place in workspace.with_user()]


def get(journal: Journal, memory_id: str) -> Memory | None:
    row = journal.row("SELECT * FROM memories WHERE id = ?", memory_id)
    return Memory(row) if row else None


def select(journal: Journal, wanted: Filter, limit: int = -1) -> list[Memory]:
    """Return one journal's memories, newest first."""
    return _newest([journal], *_condition(wanted), limit)


def everywhere(workspace: Workspace, wanted: Filter, limit: int = -1) -> list[Memory]:
    """Return the memories of the project and of `user` scope, newest first."""
    return _newest(_journals(workspace), *_condition(wanted), limit)


def starting_with(workspace: Workspace, prefix: str) -> list[Memory]:
    start = PREFIX + prefix.lower().removeprefix(PREFIX)
    return _newest(_journals(workspace), "id >= ? AND id < ?", [start, start + "~"])


def ids_of(journal: Journal, wanted: Filter, limit: int = -1) -> list[str]:
    condition, values = _condition(wanted)
    return journal.column(f"SELECT id FROM memories WHERE {condition} LIMIT ?", *values, limit)


def foremost(workspace: Workspace, wanted: Filter, limit: int | None) -> list[Memory]:
    """Return the first memories by `Memory.rank`, and among equals the newest."""
    condition, values = _condition(wanted)
    first = f"SELECT rowid FROM memories WHERE {condition} ORDER BY {_RANK}, clock DESC LIMIT ?"
    found = _newest(_journals(workspace), f"rowid IN ({first})", [*values, limit or -1])
    return sorted(found, key=lambda memory: memory.rank)[:limit]


def most_often_said(workspace: Workspace, wanted: Filter, limit: int) -> list[Memory]:
    """Return the memories that the most sessions are evidence for: of equals, the confirmed and newest."""
    condition, values = _condition(wanted)
    repeats = f"length(details) - length(replace(details, '\"{EVIDENCE}', ''))"
    order = f"ORDER BY {repeats} DESC, suggested, clock DESC LIMIT ?"
    first = f"rowid IN (SELECT rowid FROM memories WHERE {condition} {order})"
    found = _newest(_journals(workspace), first, [*values, limit])
    return sorted(found, key=lambda one: (-max(len(one.evidence), 1), one.suggested))[:limit]


def foremost_ids(workspace: Workspace, wanted: Filter, limit: int) -> list[str]:
    """Return the ids of what `foremost` gives, without reading the memories."""
    condition, values = _condition(wanted)
    query = f"SELECT {_RANK}, -clock, id FROM memories WHERE {condition} ORDER BY 1, 2 LIMIT ?"
    rows = [
        tuple(r) for journal in _journals(workspace) for r in journal.rows(query, *values, limit)
    ]
    return [row[2] for row in sorted(rows)[:limit]]


def wordings(workspace: Workspace, wanted: Filter) -> list[tuple[str, str, str]]:
    """Return each memory's id, kind and all its words, in the order of `foremost`."""
    condition, values = _condition(wanted)
    words = (
        "text || ' ' || ifnull(why, '') || ' ' || ifnull(json_extract(details, '$.detail'), '')"
        " || ' ' || ifnull(json_extract(details, '$.about'), '')"
        " || ' ' || ifnull(json_extract(details, '$.anchors[0].path'), '')"
    )
    query = f"SELECT {_RANK}, -clock, id, kind, {words} FROM memories WHERE {condition}"
    rows = [tuple(row) for journal in _journals(workspace) for row in journal.rows(query, *values)]
    return [row[2:] for row in sorted(rows)]


def with_word_starts(
    workspace: Workspace, wanted: Filter, starts: Sequence[str], least: float, limit: int
) -> list[Memory]:
    """Return the newest memories whose text holds `least` of the starts, or is not all ASCII."""
    condition, values = _condition(wanted, is_scan=True)
    found = " + ".join(["(text LIKE ?)"] * len(starts)) or "0"
    condition = f"{condition} AND (text GLOB '*[^ -~]*' OR {found} >= ?)"
    values += [*(f"%{start}%" for start in starts), least]
    return _newest(_journals(workspace), condition, values, limit)


def on_topic(
    workspace: Workspace, wanted: Filter, topic: Sequence[str], among: int, limit: int
) -> list[Memory]:
    """Return the newest of the last `among` saved that hold two of a topic's words."""
    condition, values = _condition(wanted, is_scan=True)
    score = " + ".join(["(instr(lower(text), ?) > 0)"] * len(topic)) or "0"
    recent = f"rowid > (SELECT max(rowid) FROM memories) - ? AND {condition} AND {score} >= 2"
    return _newest(_journals(workspace), recent, [among, *values, *topic], limit)


def count(journal: Journal, wanted: Filter) -> int:
    condition, values = _condition(wanted)
    return int(journal.value(f"SELECT count(*) FROM memories WHERE {condition}", *values))


def count_by_kind(workspace: Workspace, wanted: Filter) -> Counter[str]:
    """Count the memories of the project and of `user` scope."""
    condition, values = _condition(wanted)
    query, counts = (
        f"SELECT kind, count(*) FROM memories WHERE {condition} GROUP BY kind",
        Counter[str](),
    )
    for journal in _journals(workspace):
        for kind, number in journal.rows(query, *values):
            counts[kind] += number
    return counts


def count_live(workspace: Workspace, thread: Thread, suggested: bool = False) -> int:
    """Count the live memories that a thread sees, at a cost that other threads' do not raise."""
    return sum(
        journal.value(
            f"SELECT count(*) {half} AND status = 'live' AND suggested = ?", *values, suggested
        )
        for half, values in _halves(thread)
        for journal in _journals(workspace)
    )


def newest_inherited(
    workspace: Workspace, thread: Thread, kind_names: Sequence[str], limit: int
) -> list[list[Memory]]:
    """Return, for each kind, the newest live memories that a thread sees and did not make."""
    searches = _halves(thread)
    if relations.sees_many(thread.journal, thread.id):  # then those come soon among the newest
        seen, values = _seen_from(thread)
        searches = [(f"FROM memories WHERE {seen}", values)]
    wanted = "status = 'live' AND suggested = 0 AND kind = ? AND thread IS NOT ?"
    by_kind, journals = [], _journals(workspace)
    for kind in kind_names:
        rows = [
            row
            for journal in journals
            for search, values in searches
            for row in journal.rows(
                f"SELECT * {search} AND {wanted} ORDER BY clock DESC LIMIT ?",
                *values,
                kind,
                thread.id,
                limit,
            )
        ]
        rows.sort(key=lambda row: row["clock"], reverse=True)
        by_kind.append([Memory(row) for row in rows[:limit]])
    return by_kind


def _halves(thread: Thread) -> list[Condition]:
    """Return `_seen_from` as two searches with an index each: what all threads see, and the rest."""
    seen, values = _seen_from(thread)
    return [
        ("FROM memories INDEXED BY memories_shared WHERE scope != 'branch'", []),
        (
            "FROM memories INDEXED BY memories_by_thread WHERE scope = 'branch'"
            f" AND thread IN (SELECT source FROM views WHERE viewer = ?) AND {seen}",
            [thread.id, *values],
        ),
    ]


def changed_since(journal: Journal, seq: int, limit: int = -1) -> list[str]:
    """Return the ids of the memories with an event that arrived after a cursor."""
    query = "SELECT DISTINCT +subject FROM events WHERE seq > ? AND kind LIKE 'memory%' LIMIT ?"
    return journal.column(query, seq, limit)
