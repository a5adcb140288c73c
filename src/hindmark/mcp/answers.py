"""What each MCP tool does with its arguments, and says back."""

from __future__ import annotations

from hindmark import ids
from hindmark.actions import (
    briefs,
    commits,
    items,
    projects,
    remember,
    review,
    search,
    session_parts,
    threads,
)
from hindmark.anchors import marks
from hindmark.briefing import project_lines, trace
from hindmark.context import budget, memory_lines
from hindmark.errors import HindmarkError
from hindmark.guards.rules import checks, states
from hindmark.jsontext import Json
from hindmark.mcp import code, replies
from hindmark.memory import kinds
from hindmark.memory.changes import Statement
from hindmark.memory.threads import marked
from hindmark.memory.workspace import Workspace

_PAGE_HITS = 8


def save(workspace: Workspace, given: Json) -> str:
    statement = Statement(
        given["text"],
        given.get("kind"),
        given.get("why"),
        given.get("scope"),
        given.get("about", []),
        pinned=given.get("pin", False),
        planned=given.get("planned", False),
        check=checks.parse(given["rule"]).stored() if given.get("rule") else None,
        when=given.get("when", []),
    )
    _spare_rule(workspace, given.get("replaces"))
    result = remember.remember(workspace, statement, workspace.project.root, given.get("replaces"))
    memory = result.memory
    text = f"{'Remembered' if result.is_new else 'Already remembered'} as {memory.short_id}"
    text += f" ({memory.kind}, {memory.scope} scope)"
    text += "".join(f"; it replaces {old.short_id}" for old in result.replaced)
    text += "; this reason replaces its earlier one" if result.former_why else ""
    text += "; a secret in it was redacted" if result.was_redacted else ""
    text += "; its rule waits until the user turns it on" if statement.check else ""
    text += "".join(f"; {cut}" for cut in result.cuts)
    return f"{text}\n{replies.framed(code.remarks(workspace, result))}".strip()


def _spare_rule(workspace: Workspace, prefix: str | None) -> None:
    """Refuse to retire a rule that is on, unless a hook has put that question to the user."""
    if prefix and not workspace.session:
        memory = remember.find(workspace, prefix)
        if any(state.enforced for state in states.of(workspace, [memory]).values()):
            raise HindmarkError(
                f"{memory.short_id} is a rule that is on", "ask the user to lift it"
            )


def recall(workspace: Workspace, given: Json) -> str:
    page = given.get("page", 1)
    if given.get("id"):
        shown = commits.show(workspace, given["id"], workspace.settings["across_projects"])
        if given.get("query") and shown["kind"] == "session":
            return replies.framed(replies.details(session_parts.around(shown, given["query"])))
        return replies.paged(replies.details(shown), page)
    if given.get("review"):
        return replies.paged(code.review_lines(workspace), page) or "Nothing needs a review."
    is_listable = given.get("kind") in (None, *kinds.NAMES)
    if given.keys() & {"query", "since", "until", "all_projects"} or not is_listable:
        return _search(workspace, given, page)
    everything = given.get("all", False)
    found = items.select_memories(workspace, given.get("kind"), given.get("thread"), everything)
    lines, stale = [], marks.reasons(workspace, found)
    reader = None if everything else items.thread_named(workspace, given.get("thread"))
    for memory in found:
        line = memory_lines.describe(memory, workspace.author, stale.get(memory.id), thread=reader)
        item = items.memory_item(workspace, memory) if everything else None
        place = item and marked(item["thread"], item["thread_state"])
        lines.append(f"{line} [{item['status']}, on {place}]" if item else line)
    return replies.paged(lines, page) or "No memories match."


def _search(workspace: Workspace, given: Json, page: int) -> str:
    if given.get("all_projects") and not workspace.settings["across_projects"]:
        raise HindmarkError(
            "the user has not allowed recall across projects",
            "they can with `hindmark config set across_projects true`",
        )
    filters = {name: given.get(name) for name in ("kind", "thread", "since", "until")}
    request = search.Request(
        given.get("query", ""),
        **filters,
        all_projects=given.get("all_projects", False),
        limit=page * _PAGE_HITS,
    )
    listing = search.search(workspace, request)
    lines = [replies.hit_line(item) for item in listing.items[(page - 1) * _PAGE_HITS :]]
    more = [f"{listing.omitted:,} more: ask for page {page + 1}."] if listing.omitted else []
    return replies.framed(lines + more) if lines else "Nothing matches."


def brief(workspace: Workspace, given: Json) -> str:
    if given.get("depth") == 3:
        thread = items.thread_named(workspace, given.get("thread"))
        return trace.page(workspace.journal, thread, given.get("page", 1))
    briefing = briefs.brief(workspace, given.get("depth"), given.get("thread"))
    return briefing.message.framed() or "Nothing is recorded for this thread yet."


def update(workspace: Workspace, given: Json) -> str:
    if (given["action"] == "edit") != ("text" in given):
        raise HindmarkError("the action edit needs `text`, and no other takes it")
    if given["action"] == "edit":
        return f"{review.edit(workspace, given['id'], given['text']).short_id}: edited"
    _spare_rule(workspace, given["id"] if given["action"] in ("forget", "done") else None)
    memory = remember.update(workspace, given["id"], given["action"])
    return f"{ids.short(memory.id)}: {remember.PAST_TENSE[given['action']].lower()}"


def manage_threads(workspace: Workspace, given: Json) -> str:
    action, name = given.get("action", "list"), given.get("name")
    if action == "list":
        return replies.paged(
            [replies.thread_line(item) for item in threads.listing(workspace).items],
            given.get("page", 1),
        )
    changes = {
        "new": lambda: threads.start(workspace, name or "", given.get("purpose")),
        "switch": lambda: threads.switch(workspace, name),
        "merge": lambda: threads.merge(workspace, name, None),
        "reject": lambda: threads.reject(workspace, name, given.get("why", "")),
    }
    return budget.inert(changes[action]()[1])


def list_projects(workspace: Workspace, given: Json) -> str:
    lines = project_lines.for_model(projects.for_agent(workspace), workspace.settings)
    return replies.paged(lines, given.get("page", 1))


def explain_code(workspace: Workspace, given: Json) -> str:
    return replies.framed(code.ACTIONS[given["action"]](workspace, given["path"]))
