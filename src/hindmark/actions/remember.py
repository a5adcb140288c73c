"""Remembering, and changing what is remembered."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from hindmark import clock, ids, text
from hindmark.anchors import attach, check
from hindmark.bank import upkeep, write_through
from hindmark.code import mentions
from hindmark.code.anchor import Anchor
from hindmark.context import told
from hindmark.dead_ends import cues
from hindmark.errors import HindmarkError
from hindmark.guards.rules import states, switches
from hindmark.memory import changes, memories, projection, steps, threads
from hindmark.memory.changes import Statement
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.search import similar as search_similar


def confirm(workspace: Workspace, memory: Memory) -> Memory:
    """Mark a memory as still true, and anchor it to the code as it is now."""
    if memory.learned and memory.suggested and workspace.origin == "agent":
        raise HindmarkError(
            f"{memory.short_id} was learned by a model, so only the user can confirm it",
            f"ask them to run `hindmark confirm {memory.short_id}` in their own terminal",
        )
    is_anchored = attach.is_on(workspace, memory.scope)
    anchors = attach.renewed(workspace, memory) if is_anchored else None
    return prepared(workspace, changes.confirm(workspace, memory, anchors))


UPDATES: dict[str, Callable[[Workspace, Memory], Memory]] = {
    "done": changes.finish,
    "confirm": confirm,
    "forget": changes.forget,
    "restore": changes.restore,
    "pin": changes.pin,
    "unpin": changes.unpin,
}
PAST_TENSE = {
    "done": "Done",
    "confirm": "Confirmed",
    "forget": "Forgotten",
    "restore": "Restored",
    "pin": "Pinned",
    "unpin": "Unpinned",
}


@dataclass(frozen=True)
class Remembered:
    memory: Memory
    is_new: bool
    replaced: list[Memory]
    was_redacted: bool
    cuts: list[str]  # what each unclosed private tag hid, and why
    similar: list[Memory]  # live ones that it might replace
    unanchored: list[str]  # why each name in `about` that was not found was not
    unwritten: list[str]  # why the lessons file or the knowledge log does not have it yet
    former_why: str | None  # the reason that this one has replaced


def remember(
    workspace: Workspace,
    statement: Statement,
    folder: str,
    replaces: str | None = None,
    thread: threads.Thread | None = None,
) -> Remembered:
    """Store a statement with its anchors. `folder` is where the paths in `about` were named from."""
    thread = thread or threads.current(workspace)
    replaced = [find(workspace, replaces)] if replaces else []
    if replaced:
        statement = _like(replaced[0], statement)
    about = [anchor_name(workspace, named, folder) for named in statement.about]
    fields = changes.fields_of(replace(statement, about=about))
    anchors, unanchored = None, list[str]()
    if attach.is_on(workspace, fields["scope"]):
        named, unanchored = _named(workspace, about)
        if replaced and not about and attach.about_of(replaced[0]):
            named = [a for a in attach.renewed(workspace, replaced[0]) if a.fingerprint]
            fields |= {"about": [anchor.label for anchor in named][:8]} if named else {}
        words = "\n".join(fields.get(part, "") for part in ("text", "why", "detail"))
        anchors = attach.joined(named, mentions.anchors_in(workspace.project.root, words))
    with workspace.journal.transaction():
        twin = changes.twin_of(workspace, thread, fields)
        memory, is_new = changes.store(workspace, thread, fields, anchors)
        if memory.kind == "goal":
            replaced += _earlier_goals(workspace, thread)
        replaced = list({old.id: old for old in replaced if old.id != memory.id}.values())
        for old in replaced:
            changes.replace(workspace, old, memory)
            hand_on_switch(workspace, old, memory)
        write_through.enqueue(workspace, [*replaced, memory])
        if workspace.session:  # it need not hear back what it has just said
            told.mark(workspace.journal, workspace.session, [memory.id])
    given = f"{statement.text}{statement.why or ''}".count(redact.MARK)
    kept = f"{memory.text}{memory.why or ''}".count(redact.MARK)
    if not is_new and check.reasons(workspace, [memory]):  # said again, so it still holds
        memory = confirm(workspace, memory)
    similar = search_similar.among_live(workspace, thread, memory) if is_new else []
    memory = prepared(workspace, memory)
    unwritten = upkeep.write(workspace)
    cuts = redact.describe_cuts(statement.text, statement.why, statement.detail)
    was_redacted = kept > given + len(cuts)
    former_why = twin.why if twin and twin.why != memory.why else None
    return Remembered(
        memory, is_new, replaced, was_redacted, cuts, similar, unanchored, unwritten, former_why
    )


def hand_on_switch(workspace: Workspace, old: Memory, new: Memory) -> None:
    """Keep a rule on, with the check that was accepted, when another memory takes its place."""
    state = states.of(workspace, [old]).get(old.id)
    is_widened_by_agent = workspace.origin != "person" and new.scope != old.scope
    if state and state.enforced and not is_widened_by_agent:
        home = changes.home_of(workspace, new.scope).project
        switches.change(home, {new.id: switches.Switch(state.enforced, True)})


def _named(workspace: Workspace, about: list[str]) -> tuple[list[Anchor], list[str]]:
    """Return the anchors to what `about` names, and why any of it was not found."""
    named, problems = attach.named(workspace.project.root, about)
    # An agent may be about to write the file, but nothing can be about one outside the project.
    if problems and (len(named) < len(about) or not attach.is_in_turn(workspace)):
        raise problems[0]
    return named, ["; ".join(filter(None, (error.message, error.hint))) for error in problems]


def prepared(workspace: Workspace, memory: Memory) -> Memory:
    """Leave all that the very next hook needs to offer it, and to know that it is not stale."""
    attach.follow_turn(workspace, memory)
    cues.refresh(changes.home_of(workspace, memory.scope).journal, cues.IN_A_COMMAND)
    (current,), _ = check.check_anchors(workspace, [memory])
    return current


def _like(old: Memory, statement: Statement) -> Statement:
    """Return a replacement with the kind, scope and pin of the old memory, where it names none."""
    is_same_kind = statement.kind in (None, old.kind)
    return replace(
        statement,
        kind=statement.kind or old.kind,
        scope=statement.scope or (old.scope if is_same_kind else None),
        pinned=statement.pinned or old.pinned,
        check=statement.check or old.details.get("check"),
    )


def anchor_name(workspace: Workspace, named: str, folder: str) -> str:
    """Return a `PATH[::SYMBOL]` that was named from a folder, as from the project's root."""
    path, separator, symbol = named.partition("::")
    return workspace.project.relative(path, folder) + separator + symbol


def _earlier_goals(workspace: Workspace, thread: threads.Thread) -> list[Memory]:
    """Return the goals that a new one replaces: the branch's, or on the trunk the session's own."""
    wanted = Filter(live=True, made_on=thread, kinds=["goal"], own_to=workspace.author)
    goals = [g for g in memories.select(workspace.journal, wanted) if "check" not in g.details]
    if thread.is_trunk and workspace.session:
        return [goal for goal in goals if goal.session == workspace.session]
    return goals


def is_live_goal(memory: Memory) -> bool:
    return memory.kind == "goal" and memory.status == "live" and not memory.suggested


def rival_goals(workspace: Workspace, memory: Memory) -> list[Memory]:
    """Return the other live goals of a memory's thread, if it is one itself."""
    thread = threads.get(workspace.journal, memory.thread) if is_live_goal(memory) else None
    return [g for g in _earlier_goals(workspace, thread) if g.id != memory.id] if thread else []


def keep_one_goal(workspace: Workspace, memory: Memory) -> None:
    """Have a memory that has just become a live goal replace its thread's others."""
    for rival in rival_goals(workspace, memory):
        changes.replace(workspace, rival, memory)


def update(workspace: Workspace, prefix: str, action: str) -> Memory:
    memory = find(workspace, prefix)
    was_goal = is_live_goal(memory)
    if action == "pin" and memory.suggested:
        memory = confirm(workspace, memory)
    if action == "confirm":  # it reads code, which is too slow to do under the write lock
        memory = confirm(workspace, memory)
    with workspace.journal.transaction():
        if action != "confirm":
            memory = UPDATES[action](workspace, memory)
        write_through.enqueue(workspace, [] if action.endswith("pin") else [memory])
    upkeep.write(workspace)
    if not was_goal:
        keep_one_goal(workspace, memory)
    return memory


def find(workspace: Workspace, prefix: str) -> Memory:
    prefix = prefix.strip()
    found = memories.starting_with(workspace, prefix) if prefix.removeprefix("m-") else []
    if not found:
        raise HindmarkError(f"no memory has the id {prefix!r}", "`hindmark list --all` shows them")
    if len(found) > 1:
        raise ambiguous(prefix, [memory.id for memory in found])
    return found[0]


def ambiguous(prefix: str, candidates: list[str]) -> HindmarkError:
    return HindmarkError(
        f"{prefix!r} starts several ids", f"choose from {text.some(candidates, 6)}"
    )


def trace(workspace: Workspace, kind: str, words: str) -> str:
    """Add a step by hand, and give its id."""
    if kind.upper() not in steps.KINDS:
        raise HindmarkError(
            f"there is no step kind {kind!r}", f"use one of: {', '.join(steps.KINDS)}"
        )
    wording = changes.redacted_text(words, "step")
    if not wording:
        raise HindmarkError("the step is empty, so nothing was stored")
    step_id, thread = steps.PREFIX + ids.random_id(), threads.current(workspace)
    with workspace.journal.transaction():
        steps.add(
            workspace,
            step_id,
            thread.id,
            workspace.session,
            {"step": kind.upper(), "action": "trace", "text": wording},
            origin=workspace.origin,
            moment=clock.now(),
            commit=workspace.head.commit,
            is_live=True,
        )
        projection.refresh(workspace.journal)
    return step_id
