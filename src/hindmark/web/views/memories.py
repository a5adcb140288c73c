"""Finding, reading and changing memories."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields

from starlette.responses import Response

from hindmark import text
from hindmark.actions import items, memory_filter, memory_history, remember, revise
from hindmark.bank import write_through
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory import changes, kinds, threads
from hindmark.memory.memories import Memory
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.web import forms, rendering
from hindmark.web.visit import UNCHANGED, Visit, redirect

_PAGE = 50
_KNOWN = "Already remembered"


def listing(visit: Visit, workspace: Workspace) -> Response:
    given = visit.query | {"words": visit.query.get("q", "").strip()}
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


def _memory(visit: Visit, workspace: Workspace) -> Memory:
    return remember.find(workspace, visit.named["memory"])


def _diffs(workspace: Workspace, item: Json | None) -> list[Json]:
    return memory_history.code_changes(workspace, item["id"]) if item and item["stale"] else []


def detail(visit: Visit, workspace: Workspace) -> Response:
    memory = _memory(visit, workspace)
    item = items.memory_item(workspace, memory)
    return visit.page(
        workspace,
        "memory",
        memory=item,
        branch=revise.branch_for(workspace, memory),
        history=memory_history.entries_of(workspace, memory.id),
        diffs=_diffs(workspace, item),
    )


def blank_form(visit: Visit, workspace: Workspace) -> Response:
    return _form(visit, workspace, None, {"kind": visit.query.get("kind") or kinds.DEFAULT})


def filled_form(visit: Visit, workspace: Workspace) -> Response:
    memory = _memory(visit, workspace)
    if memory.status != "live" or not revise.is_editable(workspace, memory):
        return redirect(visit.url("memories", memory.id))  # which says why
    fields = forms.fields_of(items.memory_item(workspace, memory))
    return _form(visit, workspace, memory, fields | forms.digests(fields))


def _form(
    visit: Visit,
    workspace: Workspace,
    memory: Memory | None,
    typed: dict[str, str],
    error: HindmarkError | None = None,
) -> Response:
    item = items.memory_item(workspace, memory) if memory else None
    return visit.page(
        workspace,
        "memory_form",
        400 if error else 200,
        memory=item,
        branch=revise.branch_for(workspace, memory) if memory else _thread(visit, workspace),
        typed=forms.BLANK | typed,
        error=error,
        diffs=_diffs(workspace, item),
    )


def _thread(visit: Visit, workspace: Workspace) -> threads.Thread:
    return items.thread_named(workspace, visit.query.get("thread"))


def add(visit: Visit, workspace: Workspace) -> Response:
    statement, thread = forms.statement_of(visit.form), _thread(visit, workspace)

    def action() -> tuple[str, Memory]:
        vetted = changes.fields_of(statement)
        if twin := changes.twin_of(workspace, thread, vetted):
            visit.spare_rules(workspace, twin.id)
            if twin.status == "live" and twin.why and vetted.get("why", twin.why) != twin.why:
                said = f"{twin.short_id} says this already, because {text.clip(twin.why, 200)}"
                raise HindmarkError(said.rstrip("."), "edit it to change its reason.")
        result = remember.remember(workspace, statement, workspace.project.root, thread=thread)
        remarks = [f"it resembles {other.short_id}" for other in result.similar[:1]]
        remarks += [f"it replaces {other.short_id}" for other in result.replaced]
        remarks += [f"its reason was: {result.former_why}"] if result.former_why else []
        opening = "Remembered" if result.is_new else _KNOWN
        return "; ".join([opening, *remarks, *result.unwritten]), result.memory

    return _saved(visit, workspace, None, action, visit.url("memories"))


def edit(visit: Visit, workspace: Workspace) -> Response:
    memory = _memory(visit, workspace)
    item = items.memory_item(workspace, memory)
    now = forms.fields_of(item)

    def action() -> tuple[str, Memory]:
        visit.spare_rules(workspace, memory.id)
        if clashes := forms.clashes(visit.form, now):
            visit.form = visit.form | forms.digests(clashes)
            told = "; ".join(
                f"{name}: “{text.clip(value, 300)}”" for name, value in clashes.items()
            )
            hint = "save again to put yours in its place."
            raise HindmarkError(f"it was changed elsewhere meanwhile, to {told}", hint)
        typed = forms.changed(visit.form, now)
        if typed.get("kind", memory.kind) != "milestone":  # its box is hidden, but may be ticked
            typed.pop("planned", None)
        if not (typed or item["stale"] or memory.suggested):
            return UNCHANGED, memory
        saved = revise.revise(workspace, memory.id, forms.edit_of(typed))
        return "; ".join(["Saved", *write_through.unfinished(workspace.journal)]), saved

    return _saved(visit, workspace, memory, action, visit.url("memories", memory.id))


def _saved(
    visit: Visit,
    workspace: Workspace,
    edited: Memory | None,
    action: Callable[[], tuple[str, Memory]],
    before: str,
) -> Response:
    """Run a form's action. What was typed comes back with any error, so that it is never lost."""
    saved = []

    def said() -> str:
        words, memory = action()
        saved.append(memory.id)
        typed = visit.form.get("text", "") + visit.form.get("why", "")
        cuts = redact.describe_cuts(visit.form.get("text"), visit.form.get("why"))
        marks = f"{memory.text}{memory.why}".count(redact.MARK) - typed.count(redact.MARK)
        return "; ".join([words, *cuts]) + "; a secret was removed" * (marks > len(cuts))

    try:
        visit.change(workspace, said, visit.back(before), otherwise=UNCHANGED if edited else _KNOWN)
    except HindmarkError as error:
        return _form(visit, workspace, edited, visit.form, error)
    return redirect(visit.back(visit.url("memories", saved[0])))


def rescope(visit: Visit, workspace: Workspace) -> Response:
    """Give a memory another scope, and go on to its page: a move may give it another id."""
    old, scope = _memory(visit, workspace), visit.form.get("scope", "")
    visit.spare_rules(workspace, old.id)
    ids = [old.id]

    def action() -> str:
        is_away = scope == "branch" and revise.branch_for(workspace, old).id != old.thread
        if scope != old.scope or is_away:
            ids.append(revise.revise(workspace, old.id, revise.Edit(scope=scope)).id)
        return f"Moved to {scope} scope"

    visit.change(workspace, action, visit.url("memories", old.id))
    return redirect(visit.url("memories", ids[-1]))


def update(visit: Visit, workspace: Workspace) -> Response:
    verb, back = visit.named["action"], visit.back(visit.url("memories", visit.named["memory"]))
    if verb not in remember.UPDATES:
        raise HindmarkError(f"there is no action {verb!r}")
    visit.spare_rules(workspace, visit.named["memory"])

    def action() -> str:
        memory = remember.update(workspace, visit.named["memory"], verb)
        return f"{remember.PAST_TENSE[verb]}: {text.clip(text.one_line(memory.text), 60)}"

    visit.change(workspace, action, back)
    return redirect(back)
