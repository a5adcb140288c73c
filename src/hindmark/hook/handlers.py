"""What a hook does for each kind of event."""

from __future__ import annotations

from dataclasses import dataclass
from pkgutil import resolve_name

from hindmark.clients import adapters
from hindmark.clients.activity import Kind

# Functions are given by name, so that a cold hook loads only those of its own event.
OBSERVE = "hindmark.hook.observe:observe"
_BRIEF = "hindmark.hook.briefings:at_start"
_BRIEF_AGAIN = "hindmark.hook.briefings:after_a_change"
_BRIEF_SUBAGENT = "hindmark.hook.briefings:for_subagent"
_LOG_BANK = "hindmark.hook.during_work:log_bank_changes"
_HINT = "hindmark.hook.during_work:add_hints"


@dataclass(frozen=True)
class Handler:
    speakers: tuple[str, ...] = ()  # each is given an `Observed`, and may add to its reply
    records: bool = True  # false for events that only guards use, which open no store
    launches_catch_up: bool = False


HANDLERS: dict[Kind, Handler] = {
    "start": Handler((_BRIEF,), launches_catch_up=True),
    "prompt": Handler((_BRIEF_AGAIN, _HINT)),
    "nothing": Handler((_BRIEF_AGAIN,)),
    "intent": Handler(records=False),
    "call": Handler(),
    "tool": Handler((_BRIEF_AGAIN, _LOG_BANK, _HINT)),
    "batch": Handler(records=False),
    "answer": Handler(launches_catch_up=True),
    "subagent_start": Handler((_BRIEF_SUBAGENT,)),
    "subagent_answer": Handler(),
    "summary": Handler(),
    "end": Handler(launches_catch_up=True),
}


def load_all() -> None:
    """Load the code of every event and client, as the hook server does before it forks."""
    speakers = {name for handler in HANDLERS.values() for name in handler.speakers}
    for name in (
        "hindmark.hook.respond",
        "hindmark.guards.enforce",
        "hindmark.guards.rules.judge",
        OBSERVE,
        *speakers,
    ):
        resolve_name(name)
    resolve_name("charset_normalizer")  # which any hook needs once there is a settings file
    for client in adapters.HOOKED:
        adapters.hooks(client)
