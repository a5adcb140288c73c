"""What a hook does for each kind of event."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from hindmark import files
from hindmark.clients import adapters
from hindmark.clients.activity import Kind
from hindmark.redaction import redact, secret_shapes

if TYPE_CHECKING:
    from hindmark.hook.observe import Observed

# Functions are given by name, so that a cold hook loads only those that it will run.
OBSERVE = "hindmark.hook.observe:observe"
MAY_RECORD = "hindmark.hook.above_repositories:may_record"


@dataclass(frozen=True)
class Speaker:
    function: str  # it is given an `Observed`, and may add to its reply
    applies: Callable[[Observed], object] = bool


@dataclass(frozen=True)
class Handler:
    speakers: tuple[Speaker, ...] = ()
    records: bool = True  # false for events that only guards use, which open no store
    launches_catch_up: bool = False


_BRIEF = Speaker("hindmark.hook.briefings:at_start")
_BRIEF_SUBAGENT = Speaker("hindmark.hook.briefings:for_subagent")
_BRIEF_AGAIN = Speaker(
    "hindmark.hook.briefings:after_a_change",
    lambda seen: seen.previous_thread or seen.activity.compacted_at,
)
_LOG_BANK = Speaker(
    "hindmark.hook.bank_log:log_changes", lambda seen: seen.workspace.settings["bank.log"]
)
_HAND_ON = Speaker(
    "hindmark.hook.above_repositories:hand_on", lambda seen: not seen.workspace.project.repository
)
_HINT = Speaker("hindmark.hook.hinting:add_hints", lambda seen: seen.draft)
_NOTE_SKILL = Speaker(
    "hindmark.hook.hinting:note_skill_use",
    lambda seen: seen.draft or (seen.activity.tool and seen.activity.tool.text),
)

_LOADED_ON_DEMAND = """hindmark.hook.respond hindmark.guards.enforce hindmark.guards.rules.judge
    hindmark.branches.track hindmark.branches.examine""".split()

HANDLERS: dict[Kind, Handler] = {
    "start": Handler((_BRIEF,), launches_catch_up=True),
    "prompt": Handler((_BRIEF_AGAIN, _NOTE_SKILL, _HINT)),
    "nothing": Handler((_BRIEF_AGAIN,)),
    "intent": Handler(records=False),
    "call": Handler(),
    "tool": Handler((_BRIEF_AGAIN, _LOG_BANK, _NOTE_SKILL, _HINT)),
    "batch": Handler(records=False),
    "answer": Handler((_HAND_ON,), launches_catch_up=True),
    "subagent_start": Handler((_BRIEF_SUBAGENT,)),
    "subagent_answer": Handler(),
    "summary": Handler(),
    "end": Handler(launches_catch_up=True),
}


def load_all() -> None:
    """Load all that hooks may need, as the hook server does once before it forks."""
    speakers = {speaker.function for handler in HANDLERS.values() for speaker in handler.speakers}
    hints = {source.function for source in resolve_name("hindmark.hints.pipeline:SOURCES")}
    for name in (OBSERVE, *speakers, *hints, *_LOADED_ON_DEMAND):
        resolve_name(name)
    resolve_name("hindmark.language.meaning:load")()
    for client in adapters.HOOKED:
        adapters.hooks(client)
    files.decode(b"enabled = true")  # loads the library that reads settings files, and its codecs
    # Redaction compiles a pattern when it first needs it, which each worker would do anew.
    for shape in secret_shapes.SHAPES.values():
        re.compile(shape.pattern)
    redact.redact('password = "sample", token: sample\nCheck the token first, then the key.')
