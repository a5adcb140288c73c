"""A session as a model gets to read it: its redacted prose, with no tool output."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from hindmark import text
from hindmark.capture import requests
from hindmark.clients import wrappers
from hindmark.clients.request_errors import is_client_error
from hindmark.jsontext import as_list, as_object, as_text
from hindmark.memory import steps
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.store.archive import Archive
from hindmark.upkeep import conversations

USER, ASSISTANT = "user", "assistant"
PART = 40_000  # characters of digest in one request
_PROMPT, _ANSWER, _REMARK = 6_000, 2_000, 600  # what is longer is shortened in the middle
_LEAST_REMARK = 130  # a shorter one only announces a tool call
_SLIGHT = 2_000  # characters, too few for a request of their own
_CONTEXT = 300  # characters on each side of a quote
_CORRECTING = re.compile(
    r"(?i)\b(?:no(?! problem| worries| rush)|nope|not|don['’]?t|never|always|only|instead|prefer)\b"
)
_OWN_TAG = re.compile(r"(?i)<(?=\s*/?\s*(?:user|assistant|session|known)\b)")


@dataclass(frozen=True)
class Said:
    """One person's or agent's words, whole."""

    time: int
    speaker: str
    text: str
    note: str = ""  # what they were said about, such as a refused call
    limit: int = _PROMPT  # how much of it a digest holds; 0 leaves it out


def of_session(workspace: Workspace, archive: Archive, session: str) -> list[Said]:
    """Return all that the user and the main agent said in this project's part of a session."""
    journal = workspace.journal
    entries = conversations.read(journal, archive, workspace.project.id, session).entries
    found = [
        Said(entry.time, entry.role, wrappers.without_pastes(entry.text, "[pasted text]"))
        for entry in entries
        if entry.role == USER or (entry.role == ASSISTANT and not is_client_error(entry.text))
    ]
    found += [said for step in steps.made_here(journal, session) for said in _in_step(step)]
    found.sort(key=lambda said: said.time)
    following = [*(said.speaker for said in found[1:]), USER]
    return [_limited(said, after) for said, after in zip(found, following, strict=False)]


def _in_step(step: steps.Step) -> Iterator[Said]:
    """Yield the words that reach a transcript as a tool's call or result, and not as a message."""
    if step.data.get("mined"):
        return
    if step.action == "denial" and step.text:
        yield Said(step.time, USER, step.text, f"refusing {as_text(step.data.get('denied'))}")
    elif step.action == "plan" and step.text and not step.by_subagent:
        yield Said(step.time, ASSISTANT, step.text, "a plan that was approved")
    for asked in map(as_object, as_list(step.data.get("choices"))):
        offered = (": ".join(filter(None, map(as_text, o))) for o in as_list(asked.get("options")))
        question = "\n- ".join([as_text(asked.get("question")), *offered])
        yield Said(step.time, ASSISTANT, question, "a question")
        yield Said(step.time, USER, as_text(asked.get("answer")), "answering it")


def _limited(said: Said, next_speaker: str) -> Said:
    if said.speaker == USER:
        return said
    if next_speaker == USER or said.note:
        return replace(said, limit=_ANSWER)
    return replace(said, limit=_REMARK if len(said.text) > _LEAST_REMARK else 0)


def around(session: list[Said], quote: str) -> list[Said]:
    """Return the words that hold a quote, with those before and after, each cut to its nearest part."""
    for place, said in enumerate(session):
        if (start := said.text.find(quote)) >= 0:
            before = [replace(one, text=_ending(one.text)) for one in session[:place][-1:]]
            after = [
                replace(one, text=text.clip(one.text, _CONTEXT)) for one in session[place + 1 :][:1]
            ]
            rest = text.clip(said.text[start:], len(quote) + _CONTEXT)
            return [*before, replace(said, text=_ending(said.text[:start]) + rest), *after]
    return []


def _ending(words: str) -> str:
    return words if len(words) <= _CONTEXT else f"…{words[-_CONTEXT:]}"


def has_substance(unread: list[Said]) -> bool:
    """Return whether there is more than greetings, thanks, and chores that were quickly done."""
    if sum(min(len(said.text), said.limit) for said in unread) > _SLIGHT:
        return True
    return any(said.speaker == USER and (said.note or _may_teach(said.text)) for said in unread)


def _may_teach(prompt: str) -> bool:
    """Return whether a prompt asks for something, or corrects, as "never push to main" does."""
    if requests.classify(prompt) in (requests.REQUEST, requests.QUESTION):
        return True
    return bool(_CORRECTING.search(prompt) and requests.substance(prompt))


def inert(words: str) -> str:
    """Return words that cannot open or close one of the request's own elements."""
    return _OWN_TAG.sub("‹", text.visible(words))


def render(said: Said) -> str:
    """Return one element of a digest. Rules of redaction may be newer than what was stored."""
    if not said.limit:
        return ""
    words, half = redact.redact(said.text), said.limit // 2
    if len(words) > said.limit:
        words = f"{words[:half]} […] {words[-half:]}"
    note = text.one_line(redact.head(said.note, 200)).replace('"', "'").replace(">", "›")
    opening = f'{said.speaker} note="{inert(note)}"' if note else said.speaker
    return f"<{opening}>{inert(words)}</{said.speaker}>\n"


def parts(unread: list[Said]) -> list[list[Said]]:
    """Split a session into parts that each fit a request, if possible before a user's turn."""
    found: list[list[Said]] = []
    size = 0
    for said in unread:
        length = len(render(said))
        room = PART * 0.8 if said.speaker == USER and not said.note else PART
        if not found or (size + length > room and said.time > found[-1][-1].time):
            found.append([])
            size = 0
        found[-1].append(said)
        size += length
    if found[1:] and size < _SLIGHT:
        found[-2:] = [found[-2] + found[-1]]
    return found
