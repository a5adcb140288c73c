"""What has happened to a memory, and to the code that it is about."""

from __future__ import annotations

import difflib
from dataclasses import replace
from itertools import dropwhile

from hindmark.actions import remember
from hindmark.anchors import marks, texts
from hindmark.code import anchors, staleness
from hindmark.git.process import GitError
from hindmark.jsontext import Json, as_text
from hindmark.memory import changes, memories
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact

# What it is called when a field is set, and when it is cleared.
_SWITCHES = {
    "forgotten": ("forgotten", "restored"),
    "replaced_by": ("replaced", "restored"),
    "pinned": ("pinned", "unpinned"),
    "done": ("marked done", "reopened"),
    "suggested": ("made a suggestion again", "confirmed"),
    "confirmed": ("confirmed", "unconfirmed"),
}


def entries_of(workspace: Workspace, memory_id: str) -> list[Json]:
    """Return `what` happened to a memory, newest first, with any `text` and `why` that it replaced."""
    memory = remember.find(workspace, memory_id)
    fields: Json = {}
    entries = []
    history = changes.home_of(workspace, memory.scope).journal.about(memory.id)
    for event in dropwhile(lambda event: event["kind"] != "memory", history):
        if event["kind"] not in ("memory", "memory.change"):
            continue
        data = event["data"]
        changed = {k: v for k, v in data.items() if (v or None) != (fields.get(k) or None)}
        first = "suggested" if data.get("suggested") else "remembered"
        first = "learned" if data.get("learned") else first
        if what := _described(changed) if fields else [first]:
            entry: Json = {"what": what, "replaced_by": as_text(changed.get("replaced_by"))}
            entry |= {
                name: name in changed and as_text(fields.get(name)) for name in ("text", "why")
            }
            entry |= {"time": event["time"], "origin": event["origin"], "author": event["author"]}
            entries.append(entry | {"session": event["session"]})
        fields |= data
    return entries[::-1]


def _described(changed: Json) -> list[str]:
    phrases = ["reworded"] if changed.keys() & {"text", "why", "detail"} else []
    phrases += [f"made a {as_text(changed['kind'])}"] if "kind" in changed else []
    phrases += [f"moved to {as_text(changed['scope'])} scope"] if "scope" in changed else []
    phrases += [names[not changed[field]] for field, names in _SWITCHES.items() if field in changed]
    phrases += ["given other files or symbols"] if "about" in changed else []
    phrases += ["given a check"] if "check" in changed else []
    phrases += ["said again" for name in changed if name.startswith(memories.EVIDENCE)]
    phrases += [f"written to {as_text(changed['written_to'])}"] if "written_to" in changed else []
    if not phrases and "anchors" in changed:
        return ["anchored again"]
    return list(dict.fromkeys(phrases))


def code_changes(workspace: Workspace, memory_id: str, context: int = 3) -> list[Json]:
    """Return, for each anchor that has changed or gone, the `lines` of a diff from the code as it was.

    Its `commit` is None if that code was uncommitted.
    """
    root, memory = workspace.project.root, remember.find(workspace, memory_id)
    found = []
    for anchor in marks.anchors_of(workspace.journal, [memory]).get(memory.id, []):
        verdict = staleness.check(root, anchor)
        if not verdict.is_stale:
            continue
        try:
            then, commit = texts.then(workspace.journal, root, anchor)
            now = anchors.text_now(root, replace(anchor, path=verdict.path or ""))
        except GitError:
            continue
        # A file that may hold secrets has no text now, and its old text is not shown either.
        if now is None and verdict.state == "gone" and anchor.symbol:
            now = ""
        if then is not None and now is not None:
            old, new = (redact.redact(version).splitlines() for version in (then, now))
            lines = list(difflib.unified_diff(old, new, n=context, lineterm=""))[2:]
            item = {"label": anchor.label, "commit": commit, "lines": lines}
            found.append(item | {"state": verdict.state})
    return found
