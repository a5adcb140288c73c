"""What happened in a session, in terms that belong to no client.

Hooks and transcripts both become these values. Their text is raw: capture redacts it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from hindmark.jsontext import Json

Kind = Literal[
    "start",  # `text` says why: startup, resume, fork, clear or compact
    "end",  # `text` says why
    "prompt",  # a person's words
    "answer",  # the agent's last words in a turn
    "remark",  # its words on the way there
    "thought",
    "tool",  # a call that has ended
    "call",  # a call to Hindmark's own server that is about to be made
    "intent",  # any other call that is about to be made, and can still be stopped
    "batch",  # all the calls of one model turn have ended
    "subagent_start",
    "subagent_answer",
    "summary",  # of a compaction
    "recap",  # the client's own note on where things stand
    "interrupt",
    "rewind",  # the user took some turns back
    "nothing",  # the session is alive, but this is not worth a step
]
Action = Literal[
    "read", "search", "edit", "command", "tasks", "plan", "choice", "delegate", "own", "other"
]
Ruling = Literal[
    "deny",  # the call is not made, and the agent hears why
    "confirm",  # the user decides; a client that cannot ask denies
    "tell",  # the agent hears the reason with its calls' results
    "resume",  # the agent hears the reason instead of stopping
]


@dataclass(frozen=True)
class Change:
    """Text that an edit would put in the place of other text."""

    path: str
    old: str | None  # None is the whole file, as it is now
    new: str


@dataclass(eq=False)
class Tool:
    """One call of a tool."""

    id: str
    name: str
    action: Action = "other"
    paths: list[str] = field(default_factory=list)
    text: str = ""  # the command, pattern, plan or description
    output: str = ""  # judged, never stored whole
    failed: bool = False
    finished: bool = True  # false for a command left in the background or cut short
    by_user: bool = False  # typed by the user; its exit status is not reported
    has_status: bool = True  # false where the client did not say whether a command failed
    created: bool = False
    denial: str | None = None  # the user's reason, which may be empty
    # These two are stored as they are. A task is {id, text, status}, and may lack the last two.
    tasks: list[Json] = field(default_factory=list)
    # A choice is {question, answer, options: [[label, description]]}.
    choices: list[Json] = field(default_factory=list)
    replaces_tasks: bool = False
    changes: list[Change] = field(default_factory=list)  # judged, never stored
    retires: str = ""  # the memory that a call to Hindmark's own server would forget or replace


@dataclass(eq=False)
class Activity:
    """One thing that happened in a session."""

    kind: Kind
    client: str
    session: str
    text: str = ""
    tool: Tool | None = None
    turn: str | None = None
    place: str | None = None  # where turns have no ids: tells the same words apart
    agent: str | None = None  # a subagent's id
    folder: str = ""
    time: int = 0
    is_attended: bool = True  # a person is there, rather than a script
    # Known to hooks only.
    event: str = ""  # the client's name for it, which a reply must repeat
    launch_folder: str = ""
    transcript: str | None = None
    process: int | None = None
    is_resumed: bool = False  # a hook has already kept this turn from ending
    compacted_at: int = 0  # where no event tells of it: when the context was last cut down
    # Known to transcripts only.
    source: str | None = None  # the record's id, which a fork's copy shares
    branch: str | None = None
    undone: list[int] = field(default_factory=list)  # times of a rewind's first and last prompts


@dataclass(frozen=True)
class Verdict:
    guard: str
    ruling: Ruling
    reason: str


@dataclass
class Reply:
    """What a hook says back: `context` to the model, `notice` to the user, and a guard's verdict."""

    context: str = ""
    notice: str = ""
    verdict: Verdict | None = None
    told: list[str] = field(default_factory=list)  # the items that `context` holds
    # Writes to the journal that would be false if the reply never reached the client.
    once_delivered: list[Callable[[], None]] = field(default_factory=list)
