"""What learning has found, in groups that can be judged together, and what it has sent."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from itertools import groupby, islice

from hindmark import clock, text
from hindmark.actions import concerns, items
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json, as_list, as_text
from hindmark.language import words
from hindmark.language.stems import stem
from hindmark.learning import calls, standing, waiting
from hindmark.memory import memories, readings, states
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.workspace import Workspace
from hindmark.store import archive as archives

SHELVES = ("waiting", "conflicts", "confirmed")
GROUPINGS = ("topic", "session")
_LISTED = 10
_EVERYWHERE = 0.3  # a word that a larger share of many memories have is no topic
_MANY = 30


@dataclass(frozen=True)
class Page:
    counts: dict[str, int]  # by shelf
    total: int  # of those wanted
    groups: list[
        Json
    ]  # each with a `title`, any `session`, its whole `size` and the page's `items`


def select(workspace: Workspace, shelf: str, by: str, typed: str, skip: int, limit: int) -> Page:
    """Return a page of the live learned memories. A conflict's item has its `rival`."""
    for value, allowed in ((shelf, SHELVES), (by, GROUPINGS)):
        if value not in allowed:
            raise HindmarkError(f"there is no view {value!r}", f"use one of: {', '.join(allowed)}")
    found = memories.select(workspace.journal, Filter(statuses=["live"], learned=True))
    rivals = concerns.contradicted(workspace, [memory for memory in found if memory.suggested])
    shelves: dict[str, list[Memory]] = {name: [] for name in SHELVES}
    for memory in found:
        name = "waiting" if memory.suggested else "confirmed"
        shelves["conflicts" if memory.id in rivals else name].append(memory)
    wanted = [memory for memory in shelves[shelf] if _holds(memory, typed)]
    keys = _topics(wanted) if by == "topic" else {m.id: m.evidence[0].session for m in wanted}
    sizes = Counter(keys.values())
    places = {key: n for n, key in enumerate(sizes)}  # the group with the newest first
    if by == "topic":
        places = {key: -size if key else 0 for key, size in sizes.items()}
    wanted.sort(key=lambda m: (places[keys[m.id]], keys[m.id], -len(m.evidence)))
    listed = items.memory_items(workspace, wanted[skip : skip + limit])
    for item in listed:
        rival = rivals.get(item["id"])
        item["rival"] = rival and items.memory_item(workspace, rival)
    groups = [
        {
            "title": topic_of(workspace, key) if by == "session" else key,
            "session": key if by == "session" else None,
            "size": sizes[key],
            "items": list(own),
        }
        for key, own in groupby(listed, lambda item: keys[item["id"]])
    ]
    return Page({name: len(own) for name, own in shelves.items()}, len(wanted), groups)


def _holds(memory: Memory, typed: str) -> bool:
    wanted = typed.casefold().split()
    if not wanted:
        return True
    said = " ".join([memory.text, memory.why or "", *(one.quote for one in memory.evidence)])
    return all(word in said.casefold() for word in wanted)


def _topics(found: list[Memory]) -> dict[str, str]:
    """Return, by memory, the word of its subject that most others share, or nothing if none does."""
    spelled: dict[str, str] = {}
    weights: dict[str, dict[str, int]] = {}
    for memory in found:
        cues = [*as_list(memory.details.get("when")), *as_list(memory.details.get("about"))]
        # A word that also says when the memory matters is likelier to be its subject.
        stressed = {stem(word) for word in words.keywords(" ".join(map(as_text, cues)))}
        own = weights[memory.id] = {}
        for word in words.keywords(memory.text[:500]):
            if not (word.isdecimal() or {word, stem(word)} & words.COMMONPLACE):
                own[stem(word)] = 3 if stem(word) in stressed else 1
                spelled.setdefault(stem(word), word)
    shared = Counter(term for own in weights.values() for term in own)
    most = max(len(found) * _EVERYWHERE, _MANY)
    chosen = {
        name: max(
            (
                (shared[term] * weight, term)
                for term, weight in own.items()
                if 1 < shared[term] <= most
            ),
            default=(0, ""),
        )[1]
        for name, own in weights.items()
    }
    sizes = Counter(chosen.values())
    return {
        name: spelled[term] if term and sizes[term] > 1 else "" for name, term in chosen.items()
    }


def topic_of(workspace: Workspace, session: str) -> str:
    """Return what a session was about, in a model's words if one has read it."""
    reading = readings.latest(workspace.journal, session)
    inferred = (state["topic"] for state in states.of_session(workspace.journal, session))
    return text.clip((reading and reading.topic) or next(inferred, ""), 160)


def progress(workspace: Workspace) -> Json:
    """Return where learning stands, with the `next` sessions, the latest `calls` and the last `failure`."""
    figures = standing.of(workspace)
    with archives.without_creating() as archive:
        made = calls.of_project(archive, workspace.project.id)
        unread = readings.unread_sessions(workspace.journal, states.TALK)
        upcoming = [
            {
                "session": one.session,
                "topic": topic_of(workspace, one.session),
                "time": clock.stamp(one.time),
                "remark": _why_it_waits(one, calls.may_retry(archive, one.session)),
            }
            for one in waiting.of_sessions(workspace, archive, islice(unread, _LISTED))
        ]

    def item(call: calls.Call) -> Json:
        topic = topic_of(workspace, call.session)
        return vars(call) | {"time": clock.stamp(call.time), "topic": topic}

    return figures | {
        "next": upcoming[: figures["waiting"]],
        "calls": [item(call) for call in made[:_LISTED]],
        "failure": next((item(call) for call in made if call.error), None),
    }


def _why_it_waits(one: waiting.Waiting, may_retry: bool) -> str:
    if not one.is_over:
        return "still under way"
    if not one.is_worth_a_call:
        return "read only on request"
    return "" if may_retry else "its last request failed"
