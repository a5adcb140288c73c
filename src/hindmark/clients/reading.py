"""What the readers of all clients' transcripts have in common."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass

from hindmark import clock, files
from hindmark.clients.activity import Activity, Kind
from hindmark.jsontext import Json, as_list, as_object, as_text

_REMEMBERED_PROMPTS = 100


@dataclass(frozen=True)
class Opening:
    """Whose transcript it is. An empty `session` or `folder` cannot be told, so it is not read."""

    session: str
    folder: str
    is_fork: bool


class Reading:
    """Turns records into activity. It can stop, and go on from `context`, when `is_settled`.

    The context is stored as it is, so it holds ids and never what was said.
    """

    client = ""
    records_branch = True  # as it changes; otherwise git is asked what was checked out

    def __init__(self, session: str, context: Json) -> None:
        self.session = session
        self.context = context
        self._calls: dict[str, Json] = {}  # those that wait for their results
        self._said: Activity | None = None  # an answer, unless a tool call follows it

    @property
    def is_settled(self) -> bool:
        return not (self._calls or self._said)

    def feed(self, record: Json) -> Iterator[Activity]:
        raise NotImplementedError

    def finish(self) -> Iterator[Activity]:
        """Yield what was said last as the answer, since the turn or the file is over."""
        said, self._said = self._said, None
        if said:
            yield said

    def _remark(self) -> Iterator[Activity]:
        for said in self.finish():
            said.kind = "remark"
            yield said

    def _note_prompt(self, prompt: Activity, marks: list[str]) -> Activity:
        """Remember a prompt, with the ids by which a rewind to just before it would be known."""
        known = [*self.context.get("prompts", ()), [prompt.time, *marks]]
        self.context["prompts"] = known[-_REMEMBERED_PROMPTS:]
        return prompt

    def _prompts_since(self, mark: str) -> int:
        """Return how many prompts a rewind to a mark takes back."""
        known = self.context.get("prompts", ())
        return next((len(known) - n for n, prompt in enumerate(known) if mark in prompt[1:]), 0)

    def _rewind(self, rewind: Activity, count: int) -> Iterator[Activity]:
        """Take back the last few prompts, and tell of it."""
        known = self.context.get("prompts", [])
        if count > 0 and known:
            self.context["prompts"], undone = known[:-count], known[-count:]
            rewind.undone = [undone[0][0], undone[-1][0]]
            rewind.source = f"rewind:{rewind.source}"
            yield rewind

    def _timed(self, kind: Kind, stamp: str, text: str) -> Activity:
        activity = Activity(kind, self.client, self.session, text)
        # Records share a millisecond, and some have no time; the file's order must survive.
        moment = clock.parse(stamp) or 0
        if moment > clock.now() + clock.DAY:  # or every later record would follow it there
            moment = 0
        activity.time = self.context["time"] = max(moment, self.context.get("time", 0) + 1)
        return activity


def entries(folder: str) -> list[os.DirEntry[str]]:
    return sorted(files.entries(folder), key=lambda entry: entry.name)


def text_of(content: object) -> str:
    """Return a message's text, whether it is a string or a list of parts."""
    parts = (as_text(as_object(part).get("text")) for part in as_list(content))
    return as_text(content) or "\n".join(filter(None, parts))
