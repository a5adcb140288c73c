"""Keeping at home the words that a memory or a thread no longer has.

Someone who rewords a memory or renames a branch before a push does not expect the old words to go.
"""

from __future__ import annotations

from hindmark.store import events
from hindmark.store.events import Event
from hindmark.store.journal import Journal

_WORDS = {"memory": ("text", "why", "detail", "about", "anchors"), "thread": ("name",)}


def current(journal: Journal, event: Event) -> Event:
    """Return an event with the words that later events have put in place of its own."""
    fields = _WORDS.get(event["kind"].partition(".")[0], ())
    data = dict(event["data"])
    has_words = not data.keys().isdisjoint(fields)
    history = journal.about(event["subject"] or "", [events.MEMORY]) if has_words else []
    for change in (e for e in history if (e["clock"], e["id"]) > (event["clock"], event["id"])):
        data |= {n: change["data"][n] for n in fields if n in data and n in change["data"]}
    return {**event, "data": data}


def is_same_event(one: Event, other: Event) -> bool:
    """Return whether two events are the same, whichever words each has."""
    return {**one, "data": {}} == {**other, "data": {}}
