"""The `review` command."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from hindmark import ids, text
from hindmark.actions import callers, rules, show, undoing
from hindmark.actions import review as actions
from hindmark.cli import held as held_back
from hindmark.cli import output, review_pages, rule
from hindmark.cli.options import AsJson
from hindmark.errors import HindmarkError
from hindmark.guards.rules import states
from hindmark.jsontext import Json
from hindmark.memory import memories
from hindmark.memory.workspace import Workspace
from hindmark.sharing import held
from hindmark.upkeep import opening

Result = TypeVar("Result")
Verdict = Callable[[Workspace], object]

_DIFF_STYLES = {"+": "green", "-": "red"}


def review(*, accept: str | None = None, drop: str | None = None, json: AsJson = False) -> None:
    """Judge what a pull held, stale memories, near-duplicates, and what was learned or mined.

    Without a terminal, it only lists them.

    Parameters
    ----------
    accept
        Let in what is held under this id, or turn on a proposed rule.
    drop
        Keep it out of this clone for good.
    """
    if accept is not None or drop is not None:
        for verdict, prefix in (("accept", accept), ("drop", drop)):
            if prefix is not None and _use(partial(_is_proposed_rule, prefix=prefix)):
                (rule.on if verdict == "accept" else rule.off)(prefix)
            elif prefix is not None:
                held_back.judge(verdict, prefix)
        return
    waiting = _use(held.listing).items
    if callers.of_command().origin == "agent":  # who the text was kept from
        waiting = [item | {"text": ""} for item in waiting]
    if not json:
        held_back.go_through(waiting)
    listing = _use(actions.queue)
    if json:
        output.as_json(listing.as_json() | {"held": waiting})
    elif not listing.items:
        if not waiting:
            output.note("Nothing needs a review.")
    elif output.can_ask(yes=False):
        plain = [
            i
            for i in listing.items
            if i["learned"] and i["suggested"] and not (i["resembles"] or i["trial"])
        ]
        in_pages = plain if len(plain) > review_pages.PAGE // 2 else []
        others = [item for item in listing.items if item not in in_pages]
        if (not others or _go_through(others)) and in_pages:
            review_pages.go_through(in_pages, _go_through)
    else:
        for item in listing.items:
            _show(item, "")
        output.note(
            "Run it in a terminal, or use `confirm ID...`, `forget ID...` and `remember --replaces`."
        )


def _use(action: Callable[[Workspace], Result]) -> Result:
    """Run one action on the project, which is never held open while a person thinks."""
    return opening.with_workspace(callers.of_command(), action)


def _is_proposed_rule(workspace: Workspace, prefix: str) -> bool:
    found = memories.starting_with(workspace, prefix) if prefix.strip() else []
    return len(found) == 1 and any(
        s.name in states.WAITING for s in states.of(workspace, found).values()
    )


def _go_through(items: list[Json]) -> bool:
    """Ask about each item in turn, and return whether the user went on to the end."""
    judged: list[tuple[int, dict[str, Json]]] = []
    place = 0
    while place < len(items):
        item = _use(partial(_current, items[place]))
        if item is None:
            place += 1
            continue
        _show(item, f"{place + 1} of {len(items)}: ")
        for line in _use(partial(actions.changes_since, memory_id=item["id"])):
            output.say(f"  {line}", _DIFF_STYLES.get(line[:1], "dim"))
        choice = _choose(item, can_undo=bool(judged))
        if choice == "quit":
            break
        if choice == "undo":
            place, before = judged.pop()
            if items[place]["trial"]:
                _use(partial(rules.reopen, item=items[place]))
            _use(partial(undoing.undo, before=before))
            continue
        try:
            if verdict := _verdict(item, choice):
                judged.append((place, _use(partial(undoing.undoably, action=verdict))[1]))
        except HindmarkError as error:
            output.complain(error.message, error.hint)
            continue
        place += bool(verdict or choice == "skip")
        output.say()
    output.say(f"Judged {len(judged)} of {len(items)}")
    return place == len(items)


def _current(item: Json, workspace: Workspace) -> Json | None:
    """Return an item as it is now, or None if an earlier verdict has dealt with it."""
    now = show.show(workspace, item["id"])
    other = item["resembles"] and show.show(workspace, item["resembles"]["id"])
    now["resembles"] = other if other and other["status"] == "live" else None
    now["trial"] = item["trial"] if now["rule"] and now["rule"]["state"] in states.WAITING else None
    is_due = now["trial"] or now["stale"] or now["suggested"] or now["resembles"]
    return now if now["status"] == "live" and is_due else None


def _said(item: Json) -> str:
    return text.one_line(text.with_reason(item["text"], item["why"]))


def _show(item: Json, position: str) -> None:
    sort = "learned" if item["learned"] else "suggested"
    kind = f"{sort} {item['kind']}" if item["suggested"] else item["kind"]
    output.say(text.one_line(f"{position}{kind} {_named(item)}"), "bold")
    output.prose(f"  {_said(item)}", hang=0)
    if item["learned"]:
        times = f" (said in {len(item['evidence'])} sessions)" if item["evidence"][1:] else ""
        output.prose(f"  {output.quoted(item['learned'])}{times}", "dim")
    if item["trial"]:
        output.prose(f"  Proposed rule: it {rule.described(item)}", "yellow")
        rule.show_trial(item["trial"], "  ")
    if item["stale"]:
        output.prose(f"  May be stale: {item['stale']}", "yellow")
    if other := item["resembles"]:
        verb = "Contradicts" if item["conflicts_with"] == other["id"] else "Resembles"
        output.prose(f"  {verb} {_named(other)}: {_said(other)}", "yellow")


def _named(item: Json) -> str:
    author = f", from {item['author'].partition(' <')[0]}" if item["from_teammate"] else ""
    return f"{ids.short(item['id'])}, {output.age(item['time'])}{author}"


def _choose(item: Json, can_undo: bool) -> str:
    offered = ["keep", "edit", "replace", "forget", "skip", *["undo"] * can_undo, "quit"]
    longer = {"keep": "keep both", "replace": "replace the older"} if item["resembles"] else {}
    if item["trial"]:
        offered, longer = ["on", *offered], longer | {"on": "on", "keep": "keep, with the rule off"}
    question = ", ".join(f"[{c[0]}]{longer.get(c, c)[1:]}" for c in offered) + "?"
    while True:
        answer = output.ask(question).lower() or "skip"
        if chosen := [choice for choice in offered if choice.startswith(answer)]:
            return chosen[0]


def _verdict(item: Json, choice: str) -> Verdict | None:
    if item["trial"] and choice in ("on", "keep"):
        return partial(actions.judge_rule, memory_id=item["id"], is_on=choice == "on")
    if choice in ("keep", "forget"):
        return partial(actions.keep if choice == "keep" else actions.forget, memory_id=item["id"])
    if choice == "replace" and item["resembles"]:
        return partial(actions.prefer, memory_id=item["id"], other_id=item["resembles"]["id"])
    if choice == "edit":
        words = output.ask("Text (Enter keeps it):") or item["text"]
        why = output.ask("Why (Enter keeps it):") or None
        return partial(actions.edit, memory_id=item["id"], words=words, why=why)
    if choice == "replace" and (words := output.ask("What holds now (Enter goes back):")):
        why = output.ask("Why (optional):") or None
        return partial(actions.replace, memory_id=item["id"], words=words, why=why)
    return None
