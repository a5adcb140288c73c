"""The commands that write memories."""

from __future__ import annotations

import os
import sys

from hindmark import files, ids
from hindmark import text as texts
from hindmark.actions import callers, concerns, items, review, show, write_out
from hindmark.actions import remember as actions
from hindmark.cli import output
from hindmark.cli.options import AsJson, Id, MoreIds, Reason, Said
from hindmark.code.anchor import Anchor
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory.changes import MAX_CHARACTERS, Statement
from hindmark.memory.memories import Memory
from hindmark.memory.workspace import Workspace
from hindmark.upkeep import opening


def remember(
    text: Said,
    /,
    *,
    kind: str | None = None,
    why: Reason = None,
    scope: str | None = None,
    about: list[str] | None = None,
    replaces: str | None = None,
    pin: bool = False,
    json: AsJson = False,
) -> None:
    """Save something for later sessions.

    Parameters
    ----------
    kind
        goal, decision, rejection, lesson, todo, milestone, or note (the default).
    why
        The reason.
    scope
        branch, project or user. Lessons and rejections default to project, the rest to branch.
    about
        A file or `PATH::SYMBOL` that it concerns. May be repeated.
    replaces
        The id of a memory that this one supersedes, and whose kind, scope and pin it keeps.
    pin
        Put it first in every briefing.
    """
    _store(Statement(_read(text), kind, why, scope, about or [], pinned=pin), replaces, json)


def goal(text: Said, /, *, json: AsJson = False) -> None:
    """State what this branch is for, replacing its earlier goal."""
    _store(Statement(_read(text), "goal"), None, json)


def milestone(
    text: Said, /, *, detail: str | None = None, planned: bool = False, json: AsJson = False
) -> None:
    """Record a milestone.

    Parameters
    ----------
    detail
        A longer account, which `show` prints.
    planned
        It is not reached yet; tick it later with `done`.
    """
    _store(Statement(_read(text), "milestone", detail=detail, planned=planned), None, json)


def trace(kind: str, text: Said, /, *, json: AsJson = False) -> None:
    """Add a step to this thread's trace.

    Parameters
    ----------
    kind
        OBSERVE, THINK, ACT, NOTE, PROMPT or ANSWER.
    """
    words = _read(text)
    item = opening.with_workspace(
        callers.of_command(), lambda w: show.show(w, actions.trace(w, kind, words))
    )
    if json:
        output.as_json(item)
    else:
        output.say(f"Traced {ids.short(item['id'])} on {item['thread']}")


def done(id: Id, /, *, json: AsJson = False) -> None:
    """Close a todo or a goal, or tick a planned milestone."""
    _update(id, "done", json)


def confirm(id: Id, /, *more: MoreIds, to: str | None = None, json: AsJson = False) -> None:
    """Accept a suggestion, or say that a memory still holds for the code as it is now.

    Parameters
    ----------
    to
        Also append it to this file, such as CLAUDE.md or AGENTS.md, and stop saying it.
    """
    _update_all([id, *more], "confirm", json, to)


def forget(id: Id, /, *more: MoreIds, json: AsJson = False) -> None:
    """Hide a memory, until `restore` brings it back."""
    _update_all([id, *more], "forget", json)


def restore(id: Id, /, *, json: AsJson = False) -> None:
    """Bring back a memory that was forgotten, replaced or done."""
    _update(id, "restore", json)


def pin(id: Id, /, *, json: AsJson = False) -> None:
    """Put a memory first in every briefing."""
    _update(id, "pin", json)


def unpin(id: Id, /, *, json: AsJson = False) -> None:
    """Take the pin off a memory."""
    _update(id, "unpin", json)


def _read(text: str) -> str:
    if text.startswith("--") and len(text.split()) == 1:  # a statement may start with an option
        raise HindmarkError(f"there is no option {text}", "add --help to see what is accepted")
    return files.decode(sys.stdin.buffer.read(100 * MAX_CHARACTERS)) if text == "-" else text


def _store(statement: Statement, replaces: str | None, json: bool) -> None:
    caller = callers.of_command()

    def store(workspace: Workspace) -> tuple[actions.Remembered, Json]:
        result = actions.remember(workspace, statement, caller.folder, replaces)
        item, *similar = items.memory_items(workspace, [result.memory, *result.similar])
        return result, item | ({"similar": similar} if similar else {})

    may_be_milestone = bool(replaces) or (statement.kind or "").lower() == "milestone"
    result, item = opening.with_workspace(
        caller, store, needs_steps=may_be_milestone
    )  # for its parent
    if result.was_redacted:
        output.note("A secret in it was redacted.")
    for cut in result.cuts:
        output.note(f"Not all of it was stored: {cut}.")
    for cause in result.unanchored:
        output.note(f"Not anchored yet: {cause}")
    for problem in result.unwritten:
        output.note(f"Stored, but not yet written everywhere: {problem}")
    if json:
        output.as_json(item)
        return
    where = {
        "branch": f"on {item['thread']}",
        "project": "for the project",
        "user": "for all your projects",
    }
    verb = "Remembered" if result.is_new else "Already remembered"
    output.say(f"{verb} {result.memory.short_id} as a {item['kind']} {where[item['scope']]}")
    if result.former_why:
        output.say(f"Its reason was: {texts.one_line(result.former_why)}")
    for old in result.replaced:
        output.say(f"It replaces {old.short_id}: {texts.clip(texts.one_line(old.text), 80)}")
    if item["anchors"]:
        output.say(f"It is about {texts.some([Anchor.parse(a).label for a in item['anchors']], 4)}")
    for other in result.similar:
        output.say(f"It resembles {other.short_id}: {texts.clip(texts.one_line(other.text), 80)}")
    if result.similar:
        first = result.similar[0].short_id
        output.note(f"If it supersedes that, repeat the command with --replaces {first}")


def _update(prefix: str, action: str, json: bool) -> None:
    _update_all([prefix], action, json)


def _update_all(prefixes: list[str], action: str, json: bool, file: str | None = None) -> None:
    """Change memories and print them: as JSON, one is an object and several are a listing."""

    rivals: dict[str, Memory] = {}

    def update(workspace: Workspace) -> list[Json]:
        if action == "confirm":
            named = (actions.find(workspace, prefix) for prefix in prefixes)
            rivals.update(concerns.contradicted(workspace, [m for m in named if m.suggested]))
        if file is None:
            return items.memory_items(workspace, review.judge_all(workspace, prefixes, action))
        path = os.path.abspath(os.path.expanduser(file))
        found = dict.fromkeys(actions.find(workspace, prefix).id for prefix in prefixes)
        return items.memory_items(
            workspace, [write_out.confirm_to(workspace, m, path) for m in found]
        )

    changed = opening.with_workspace(callers.of_command(), update, needs_steps=False)
    for memory_id, rival in rivals.items():
        output.note(
            f"{ids.short(memory_id)} contradicts {rival.short_id}, and sessions are now told both."
            f" `hindmark forget {rival.short_id}` drops the older one."
        )
    if json:
        output.as_json({"items": changed, "omitted": 0} if prefixes[1:] else changed[0])
        return
    for item in changed:
        summary = texts.clip(texts.one_line(item["text"]), 80)
        output.say(f"{actions.PAST_TENSE[action]} {ids.short(item['id'])}: {summary}")
    if file:
        output.say(f"Written to {file}. Hindmark leaves it unsaid while that file says it.")
