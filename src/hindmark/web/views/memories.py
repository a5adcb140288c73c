"""Finding, reading and changing memories."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields

from starlette.responses import Response

from hindmark import text
from hindmark.actions import items, memory_filter, memory_history, remember, revise
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory import kinds, threads
from hindmark.memory.changes import Statement
from hindmark.memory.memories import Memory
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.web import rendering
from hindmark.web.visit import Visit, redirect

_PAGE = 50
_BLANK = dict.fromkeys(("text", "why", "kind", "scope", "about", "pinned"), "")


def listing(visit: Visit, workspace: Workspace) -> Response:
    given = visit.query | {"words": visit.query.get("q", "")}
    names = [field.name for field in fields(memory_filter.Filter)]
    wanted = memory_filter.Filter(**{name: given[name] for name in names if given.get(name)})
    skip = visit.number("skip", 0)
    found, kinds = memory_filter.select(workspace, wanted, skip, _PAGE)
    if skip and found.omitted and not found.items:  # the last of its page has just gone
        return redirect(visit.here(skip=(found.omitted - 1) // _PAGE * _PAGE or None))
    return visit.page(
        workspace,
        "memories",
        found=found,
        kinds=kinds,
        wanted=wanted,
        is_filtered=wanted != memory_filter.Filter(),
        states=memory_filter.STATES,
        threads=threads.select(workspace.journal),
        skip=skip,
        page=_PAGE,
        mark=rendering.marker(wanted.words),
    )


def _item(visit: Visit, workspace: Workspace) -> Json:
    return items.memory_item(workspace, remember.find(workspace, visit.named["memory"]))


def detail(visit: Visit, workspace: Workspace) -> Response:
    item = _item(visit, workspace)
    return visit.page(
        workspace,
        "memory",
        memory=item,
        history=memory_history.entries_of(workspace, item["id"]),
        diffs=memory_history.code_changes(workspace, item["id"]) if item["stale"] else [],
    )


def blank_form(visit: Visit, workspace: Workspace) -> Response:
    return _form(visit, workspace, None, {"kind": visit.query.get("kind") or kinds.DEFAULT})


def filled_form(visit: Visit, workspace: Workspace) -> Response:
    item = _item(visit, workspace)
    return _form(visit, workspace, item, item | {"why": item["why"] or ""})


def _form(
    visit: Visit,
    workspace: Workspace,
    memory: Json | None,
    typed: Json,
    error: HindmarkError | None = None,
) -> Response:
    is_stale = memory and memory["stale"]
    return visit.page(
        workspace,
        "memory_form",
        400 if error else 200,
        memory=memory,
        typed=_BLANK | typed,
        error=error,
        diffs=memory_history.code_changes(workspace, memory["id"]) if memory and is_stale else [],
    )


def _statement(visit: Visit) -> Statement:
    typed = _BLANK | visit.form
    return Statement(
        typed["text"],
        typed["kind"] or None,
        typed["why"],
        typed["scope"] or None,
        about=[name.strip() for name in typed["about"].split(",") if name.strip()],
        pinned=bool(typed["pinned"]),
    )


def add(visit: Visit, workspace: Workspace) -> Response:
    def action() -> tuple[str, Memory]:
        result = remember.remember(workspace, _statement(visit), workspace.project.root)
        remarks = [f"it resembles {other.short_id}" for other in result.similar[:1]]
        remarks += [f"it replaces {other.short_id}" for other in result.replaced]
        return "; ".join(["Remembered", *remarks, *result.unwritten]), result.memory

    return _saved(visit, workspace, None, action, visit.url("memories"))


def edit(visit: Visit, workspace: Workspace) -> Response:
    item = _item(visit, workspace)

    def action() -> tuple[str, Memory]:
        typed = _statement(visit)
        edit = revise.Edit(typed.text, typed.why, typed.kind, typed.scope)
        return "Saved", revise.revise(workspace, item["id"], edit)

    return _saved(visit, workspace, item, action, visit.url("memories", item["id"]))


def _saved(
    visit: Visit,
    workspace: Workspace,
    item: Json | None,
    action: Callable[[], tuple[str, Memory]],
    before: str,
) -> Response:
    """What was typed comes back with any error, so that it is never lost."""
    saved = []

    def said() -> str:
        words, memory = action()
        saved.append(memory.id)
        typed = visit.form.get("text", "") + visit.form.get("why", "")
        cuts = redact.describe_cuts(visit.form.get("text"), visit.form.get("why"))
        marks = f"{memory.text}{memory.why}".count(redact.MARK) - typed.count(redact.MARK)
        return "; ".join([words, *cuts]) + "; a secret was removed" * (marks > len(cuts))

    try:
        visit.change(workspace, said, visit.back(before))
    except HindmarkError as error:
        return _form(visit, workspace, item, visit.form, error)
    return redirect(visit.back(visit.url("memories", saved[0])))


def rescope(visit: Visit, workspace: Workspace) -> Response:
    """A memory that moves to or from `user` scope gets a new id."""
    ids = [remember.find(workspace, visit.named["memory"]).id]

    def action() -> str:
        memory = revise.revise(workspace, ids[0], revise.Edit(scope=visit.form.get("scope", "")))
        ids.append(memory.id)
        return f"Moved to {memory.scope} scope"

    visit.change(workspace, action, visit.url("memories", ids[0]))
    return redirect(visit.url("memories", ids[-1]))


def update(visit: Visit, workspace: Workspace) -> Response:
    verb, back = visit.named["action"], visit.back(visit.url("memories", visit.named["memory"]))
    if verb not in remember.UPDATES:
        raise HindmarkError(f"there is no action {verb!r}")

    def action() -> str:
        memory = remember.update(workspace, visit.named["memory"], verb)
        return f"{remember.PAST_TENSE[verb]}: {text.clip(text.one_line(memory.text), 60)}"

    visit.change(workspace, action, back)
    return redirect(back)
