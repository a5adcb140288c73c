"""A session as text: the archive's prose and the journal's steps, each thing once."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from hindmark import text
from hindmark.briefing import trace
from hindmark.capture import answers, requests, turns
from hindmark.clients import wrappers
from hindmark.clients.request_errors import is_client_error
from hindmark.jsontext import Json
from hindmark.memory import states, steps
from hindmark.search import prompts
from hindmark.store.archive import Archive
from hindmark.store.journal import Journal

_TURN_OPENING = 200  # characters
_SPOKEN = {"PROMPT": "user", "ANSWER": "assistant"}
_NOTES = {"subagent": "subagent", "summary": "summary", "recap": "summary"}
_UNFINISHED = {"interrupted": "interrupted", "cut": "cut short"}


@dataclass(frozen=True)
class Entry:
    time: int
    role: str  # user, assistant, subagent, summary or action
    text: str


@dataclass(frozen=True)
class Conversation:
    entries: list[Entry]
    threads: list[str]  # the latest last
    branch: str | None
    has_edits: bool


def read(journal: Journal | None, archive: Archive, project: str, session: str) -> Conversation:
    """Return a project's part of a session, from both the archive and the journal."""
    # The archive has whole texts, but only the journal knows a session without a transcript.
    messages = archive.conversation_in(project, session)
    own = steps.of_session(journal, session) if journal else []
    entries = [Entry(m.time, "subagent" if m.agent else m.role, m.text) for m in messages]
    archived, done = {_opening(message.text) for message in messages}, set()
    for step in own:
        role = _NOTES.get(step.action) or (not step.action and _SPOKEN.get(step.kind))
        if role and _opening(step.text) not in archived:
            entries.append(Entry(step.time, role, step.text))
        elif not role and (wording := _action(step)) and wording not in done:
            done.add(wording)
            entries.append(Entry(step.time, "action", wording))
    threads = dict.fromkeys(step.thread for step in reversed(own) if step.thread)
    branch = next((message.branch for message in reversed(messages) if message.branch), None)
    has_edits = any(step.paths("edited") or step.paths("created") for step in own)
    entries = sorted(_standing(entries, own), key=lambda entry: entry.time)
    return Conversation(entries, list(threads)[::-1], branch, has_edits)


def _standing(entries: list[Entry], own: list[steps.Step]) -> Iterator[Entry]:
    """Leave out the turns that were rewound, and what a client said in the user's name."""
    is_undone = turns.undone_test(own)
    for entry in entries:
        wording = wrappers.stored_part(entry.text) if entry.role == "user" else entry.text
        if wording and not is_undone(entry.time, entry.role == "user"):
            yield Entry(entry.time, entry.role, wording)


def _opening(wording: str) -> str:
    return "".join(wording[:600].split())[:200]


def _action(step: steps.Step) -> str:
    if step.action in ("doubt", "interrupt", "rewind", "tasks") or step.data.get("mined"):
        return ""  # these repeat the prose, or say nothing
    described = trace.describe(step)
    if step.action == "command":
        named = [
            p for role in ("edited", "created") for p in step.paths(role) if p not in described
        ]
        return " ".join([described, *named])
    return described


def by_turn(entries: list[Entry]) -> list[list[Entry]]:
    """Return the entries of each turn. All but the first are sure to open with a prompt."""
    found: list[list[Entry]] = []
    for entry in entries:
        if entry.role == "user" or not found:
            found.append([])
        found[-1].append(entry)
    return found


def account(journal: Journal | None, session: str, conversation: Conversation) -> Json:
    """Return what was asked, how it ended, and the time and first words of each turn."""
    asked = [entry for entry in conversation.entries if entry.role == "user"]
    kinds = requests.REQUEST, requests.QUESTION
    real = (entry.text for entry in asked if requests.classify(entry.text) in kinds)
    worded = (entry.text for entry in asked if requests.topic_words(entry.text))
    opening = next(real, "") or next(worded, "")
    state = next(iter(states.of_session(journal, session)), None) if journal else None
    warnings, ended = _ending(journal, state) if journal and state else ("", "")
    if not ended:
        said = [e.text for e in conversation.entries if e.role in ("assistant", "subagent")]
        said = [answer for answer in said if not is_client_error(answer)]
        ended = answers.outcome(said[-1]) or text.clip(text.one_line(said[-1]), 220) if said else ""
    ended = ended.removeprefix(answers.ELSEWHERE)  # it is labelled as the end already
    # The gist of a teammate's prompt must keep the name that a pull put before it.
    name = opening.partition(") ")[0] + ") " if opening.startswith("(from ") else ""
    return {
        "asked": text.clip(name, 50) + requests.gist(opening.removeprefix(name)) if opening else "",
        "ended": f"[{warnings}] " * bool(warnings) + (ended or "no answer was recorded"),
        "branch": conversation.branch,
        "turns": [[first.time, _first_words(first)] for first, *_ in by_turn(conversation.entries)],
        "only_recalls": bool(asked) and not conversation.has_edits and all(map(_recalls, asked)),
    }


def _first_words(entry: Entry) -> str:
    words = text.one_line(entry.text[: 4 * _TURN_OPENING]) if entry.role == "user" else ""
    return text.clip(words, _TURN_OPENING)


def _recalls(prompt: Entry) -> bool:
    return "?" in prompt.text and bool(prompts.read(prompt.text, prompt.time).signal)


def _ending(journal: Journal, state: states.State) -> tuple[str, str]:
    """Return a session's warnings, and the outcome of its last real request."""
    # A closing "commit it" says less.
    # A state that carries on from another session may quote it, and that one may be purged.
    exchanges = (state["request"], state["afterwards"]) if len(state["sessions"]) == 1 else ()
    outcomes = [exchange["outcome"] for exchange in exchanges if exchange]
    warnings = [
        _UNFINISHED.get(states.ending(journal, state)),
        "tests failing" if state["red"] else None,
    ]
    outcome = ". Then: ".join(dict.fromkeys(filter(None, outcomes)))
    return ", ".join(filter(None, warnings)), outcome


def warnings_of(journal: Journal, session: str) -> str:
    """Return what was amiss when a session ended, such as "interrupted, tests failing"."""
    state = next(iter(states.of_session(journal, session)), None)
    return _ending(journal, state)[0] if state else ""
