"""Every table, declared once. Purge, rebuild and salvage go by these declarations.

A table's columns are in its database's migrations, and the keys of `meta` are in meta.py.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from hindmark.store.database import Database, marks


class Derived(Enum):
    """What a table can be filled again from."""

    NO = auto()  # it is a record in its own right
    FROM_EVENTS = auto()  # emptied by a purge or a rebuild, and filled again from the events
    CACHE = auto()  # its owner keeps it in step with git, files, a remote or other tables


class Erased(Enum):
    """How a purge gets a text out of a table."""

    BY_ROW = auto()  # each row that holds the text is deleted
    BY_BLANKING = auto()  # the row stays and its text goes, in every project's journal
    BY_MARKER = auto()  # purge/find.py searches it, and a marker names what was found
    WITH_SOURCE = auto()  # it only repeats events, memories or messages, and goes when they do
    BY_OWN_CODE = auto()  # purge/ has code for this one


@dataclass(frozen=True)
class Table:
    name: str
    owner: str  # the package that writes it, and has its SQL
    derived: Derived
    text: tuple[str, ...] = ()  # the columns with users' words; a path or a branch's name is none
    erased: Erased = Erased.BY_ROW
    purged_by: tuple[str, ...] = ()  # a row goes once a marker names the id in one of these columns
    memory: str | None = None  # a row goes once the memory in this column does not exist
    project: str | None = None  # a row goes when the project in this column is forgotten


NO, FROM_EVENTS, CACHE = Derived
BY_ROW, BY_BLANKING, BY_MARKER, WITH_SOURCE, BY_OWN_CODE = Erased

JOURNAL = (
    Table("meta", "store", NO, ("value",), BY_OWN_CODE),
    Table("events", "store", NO, ("line",), BY_MARKER),
    # The ledger's files whose events the journal has.
    Table("segments", "store", CACHE),
    # Every id that a marker names, and every id that a receipt names.
    Table("purged", "store", NO),
    Table("published", "store", NO),
    # Sessions that have lost steps or messages to a purge, until their copies are erased too.
    Table("thinned", "store", NO),
    Table("memories", "memory", FROM_EVENTS, ("text", "why", "details"), WITH_SOURCE),
    Table("threads", "memory", FROM_EVENTS, ("name", "details"), WITH_SOURCE),
    Table("relations", "memory", FROM_EVENTS, ("retracted", "details"), WITH_SOURCE),
    # For each thread, the threads whose memories it inherits, and up to when.
    Table("views", "memory", FROM_EVENTS),
    Table("commits", "memory", FROM_EVENTS, ("details",), WITH_SOURCE),
    # Where each session left each thread.
    Table("states", "memory", FROM_EVENTS, ("state",), WITH_SOURCE),
    # This clone's branches, past and present, and the names that they had before.
    Table("branches", "memory", NO, ("work",), BY_OWN_CODE),
    Table("former_names", "memory", NO),
    Table("sessions", "memory", NO, purged_by=("id",)),
    # Which session made each recent call to the MCP server.
    Table("calls", "memory", NO, purged_by=("session",)),
    # Events from a remote or an import that have not been let in.
    Table("arrivals", "memory", CACHE, ("line",), BY_MARKER),
    # The remote's files and events, as it was last read.
    Table("remote_files", "sharing", CACHE),
    Table("remote_events", "sharing", CACHE),
    # Commits that a later commit on the same thread has undone.
    Table("reverts", "branches", NO),
    # Digests of the standing instructions in each session, to notice one that is repeated.
    Table("instructions", "capture", FROM_EVENTS),
    # Errors that a session got past, and how.
    Table("recoveries", "capture", FROM_EVENTS, ("sequel",), WITH_SOURCE),
    # What each session has been told, and the log of briefings and hints.
    Table("told", "context", NO, purged_by=("session",)),
    Table("injections", "context", NO, ("reason", "text"), BY_BLANKING, purged_by=("session",)),
    # The files and words that bring each memory to mind, and each rejection as it was parsed.
    Table("cues", "dead_ends", CACHE, ("cue",), WITH_SOURCE, memory="memory"),
    Table("dead_ends", "dead_ends", CACHE, ("needs", "idea"), WITH_SOURCE, memory="memory"),
    # A queue that triggers fill: memories saved or deleted since their cues were worked out.
    Table("uncued", "dead_ends", CACHE),
    # A queue that a trigger fills: memories that catch-up may still have to seek anchors for.
    Table("unsought", "anchors", CACHE, memory="memory"),
    # The anchors that it found.
    Table("found_anchors", "anchors", CACHE, memory="memory"),
    # A queue: memories written in mid-turn, to be anchored to the code as the turn leaves it.
    Table("unsettled", "anchors", NO, memory="memory"),
    # The last exact check of each anchor in each worktree.
    Table("checks", "anchors", CACHE, memory="memory"),
    # The code of anchors that no commit has, for the diff of a stale memory.
    Table("anchored_texts", "anchors", NO, ("text",), memory="memory"),
)

ARCHIVE = (
    Table("messages", "store", NO, ("text",), BY_MARKER, ("session", "source"), project="project"),
    # Forgetting a project deletes its row last, so that an interrupted attempt can be repeated.
    Table("projects", "store", NO),
    # How far each transcript has been read.
    Table("transcripts", "store", NO, project="project"),
    # When each project was seen at each folder, and what shows that a new store is an old project's.
    Table("tenancies", "store", NO, project="project"),
    Table("identities", "store", NO, project="project"),
    # Each request to a model in the last 90 days: its size and any error, and none of its words.
    Table("model_calls", "learning", NO, project="project"),
    Table("purged", "store", NO),
)

INDEX = (
    # How far each project's sessions, memories and bank have been indexed.
    Table("cursors", "store", CACHE),
    Table("projects", "store", CACHE, project="id"),
    Table("shelves", "search", CACHE, project="project"),
    Table("documents", "search", CACHE, ("details", "meanings"), BY_OWN_CODE),
    Table("passages", "search", CACHE, ("terms", "text"), BY_OWN_CODE),
    Table("frequencies", "search", CACHE, ("term",), BY_OWN_CODE),
    Table("postings", "search", CACHE, ("terms",), BY_OWN_CODE),
)

# What each blob of code imports and defines.
CODE_CACHE = (Table("facts", "code", CACHE),)

# The journal's tables whose rows are whole events, under the same columns.
OF_EVENTS = tuple(table.name for table in JOURNAL if table.erased is BY_MARKER)


def logs() -> list[Table]:
    """Return the journal's tables that log what sessions were told, which may quote any project."""
    return [table for table in JOURNAL if table.erased is BY_BLANKING]


def empty_derived(journal: Database) -> None:
    """Empty the tables that are derived from the events. Call inside a transaction."""
    for table in JOURNAL:
        if table.derived is FROM_EVENTS:
            journal.run(f"DELETE FROM {table.name}")


def delete_purged(opened: Database, declared: Sequence[Table]) -> None:
    """Delete the rows of whatever the markers name. Call inside a transaction."""
    for table in declared:
        for column in table.purged_by:
            opened.run(f"DELETE FROM {table.name} WHERE {column} IN purged")


def delete_about_memory(journal: Database, memory_id: str) -> None:
    """Delete the rows about one memory. Call inside a transaction."""
    for table in JOURNAL:
        if table.memory:
            journal.run(f"DELETE FROM {table.name} WHERE {table.memory} = ?", memory_id)


def delete_about_gone_memories(journal: Database) -> None:
    """Delete the rows about memories that do not exist. Call inside a transaction."""
    for table in JOURNAL:
        if table.memory:
            gone = f"{table.memory} NOT IN (SELECT id FROM memories)"
            journal.run(f"DELETE FROM {table.name} WHERE {gone}")


def delete_of_projects(opened: Database, declared: Sequence[Table], ids: Sequence[str]) -> None:
    """Delete some projects' rows from the archive or the index. Call inside a transaction."""
    for table in declared:
        if table.project:
            opened.run(f"DELETE FROM {table.name} WHERE {table.project} IN ({marks(ids)})", *ids)
