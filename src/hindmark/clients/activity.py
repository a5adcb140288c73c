"""What happened in a session, in terms that belong to no client.

Hooks and transcripts both become these values. Their text is raw: capture redacts it.
"""

from __future__ import annotations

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


class Tool:
    def __init__(self, call_id: str, name: str) -> None:
        self.id = call_id
        self.name = name
        self.action: Action = "other"
        self.paths: list[str] = []
        self.text = ""  # the command, pattern, plan or description
        self.output = ""  # judged, never stored whole
        self.failed = False
        self.finished = True  # false for a command left in the background or cut short
        self.by_user = False  # typed by the user; its exit status is not reported
        self.has_status = True  # false where the client did not say whether a command failed
        self.created = False
        self.denial: str | None = None  # the user's reason, which may be empty
        self.tasks: list[Json] = []  # {id, text, status}; either of the last two may be missing
        self.replaces_tasks = False
        self.choices: list[Json] = []  # {question, answer, options: [[label, description]]}


class Activity:
    def __init__(self, kind: Kind, client: str, session: str, text: str = "") -> None:
        self.kind = kind
        self.client = client
        self.session = session
        self.text = text
        self.tool: Tool | None = None
        self.turn: str | None = None
        self.place: str | None = None  # where turns have no ids: tells the same words apart
        self.agent: str | None = None  # a subagent's id
        self.folder = ""
        self.time = 0
        # Known to hooks only.
        self.event = ""  # the client's name for it, which a reply must repeat
        self.launch_folder = ""
        self.transcript: str | None = None
        self.process: int | None = None
        self.batch_follows = False  # without it, each call is a batch of its own
        self.is_attended = True  # a person is there, rather than a script
        self.is_resumed = False  # a hook has already kept this turn from ending
        self.compacted_at = 0  # where no event tells of it: when the context was last cut down
        # Known to transcripts only.
        self.source: str | None = None  # the record's id, which a fork's copy shares
        self.branch: str | None = None


class Verdict:
    def __init__(self, guard: str, ruling: Ruling, reason: str) -> None:
        self.guard = guard
        self.ruling = ruling
        self.reason = reason


class Reply:
    """What a hook says back: `context` to the model, `notice` to the user, and a guard's verdict."""

    def __init__(self, context: str = "", notice: str = "") -> None:
        self.context = context
        self.notice = notice
        self.verdict: Verdict | None = None
