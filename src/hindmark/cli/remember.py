"""The commands that write memories."""

from __future__ import annotations

import sys

from hindmark import files
from hindmark import text as texts
from hindmark.actions import callers, items
from hindmark.actions import remember as actions
from hindmark.cli import output
from hindmark.cli.options import AsJson, Reason, Said
from hindmark.code.anchor import Anchor
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory.changes import MAX_CHARACTERS, Statement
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
    _store(Statement(read_words(text), kind, why, scope, about or [], pinned=pin), replaces, json)


def goal(text: Said, /, *, json: AsJson = False) -> None:
    """State what this branch is for, replacing its earlier goal."""
    _store(Statement(read_words(text), "goal"), None, json)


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
    _store(Statement(read_words(text), "milestone", detail=detail, planned=planned), None, json)


def read_words(text: str) -> str:
    """Return the words of an argument, or those on standard input for `-`."""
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
