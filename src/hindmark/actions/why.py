"""Why a file or a line is as it is: from blame to commits, sessions and memories."""

from __future__ import annotations

import os

from hindmark import ids, text
from hindmark.actions import commits, related
from hindmark.capture import provenance
from hindmark.code import anchors, authorship
from hindmark.code.authorship import Authorship
from hindmark.errors import HindmarkError
from hindmark.git import blame
from hindmark.jsontext import Json
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.upkeep import anchors as anchor_upkeep

_BODY = 4_000


def why(workspace: Workspace, named: str, folder: str, most_commits: int, most: int) -> Json:
    """A listing of memories, with the `changes` that made the lines, newest first."""
    project = workspace.project
    place = authorship.trace(project.root, project.relative(named, folder))
    if os.path.isdir(os.path.join(project.root, place.path)):
        raise HindmarkError(f"{place.path} is a folder", "name a file in it")
    anchor_upkeep.refresh(workspace)
    on_file = related.memories_on(workspace, place.path)
    if not (place.commits or on_file):
        anchors.make(project.root, place.path)  # for its error, which suggests a near name
    changes = _uncommitted(workspace, place)
    changes += [_committed(workspace, place, commit) for commit in place.commits[:most_commits]]
    items = _ranked(place, on_file, changes)
    older = len(place.commits[most_commits:])
    remarks = [text.storable(place.remark)] if place.remark else []
    if not (items or any(change["sessions"] for change in changes)):
        what = "these commits" if older else "it"
        remarks.append(f"No session or memory is known to be behind {what}.")
    return {
        "items": items[:most],
        "omitted": len(items[most:]),
        "path": text.storable(place.path),
        "lines": list(place.span) if place.span else None,
        "symbols": place.symbols,
        "changes": changes,
        "changes_omitted": older,
        "remarks": remarks,
    }


def _uncommitted(workspace: Workspace, place: Authorship) -> list[Json]:
    repository = workspace.project.repository
    is_pending = place.uncommitted or repository is None or repository.shares_head
    turns = provenance.of_uncommitted(workspace, text.storable(place.path)) if is_pending else {}
    sessions = [commits.session_item(workspace, *pair) for pair in turns.items()]
    if not sessions:
        return []
    latest = max(turn["time"] for session in sessions for turn in session["turns"])
    change = {"id": None, "kind": "uncommitted", "time": latest, "lines": place.uncommitted}
    return [change | {"sessions": sessions, "memories": []}]


def _committed(workspace: Workspace, place: Authorship, commit: blame.Commit) -> Json:
    root = workspace.project.root
    found = provenance.of_commit(workspace, commit.id, commit.path)
    squashed = [written for written in found.originals if written.id != commit.id]
    if place.span and commit.lines == 1 and len(squashed) > 1:
        source = authorship.before_squash(root, commit, squashed[-1].id)
        if source and source.id in (written.id for written in squashed):
            own = provenance.of_commit(workspace, source.id, source.path)
            found.originals, found.turns, found.memories = own.originals, own.turns, own.memories
    item = commits.item(workspace, found)
    del item["files"]
    return item | {
        "body": redact.head(blame.body(root, commit.id), _BODY),
        "author": commit.author,
        "path": text.storable(commit.path),
        "lines": commit.lines,
    }


def _ranked(place: Authorship, on_file: list[Json], changes: list[Json]) -> list[Json]:
    """Return the memories' items, each with its `reason`. Each change keeps only the ids of its own."""
    ranked: dict[str, tuple[int, Json]] = {}

    def offer(item: Json, rank: int, reason: str) -> None:
        if item["id"] not in ranked or rank < ranked[item["id"]][0]:
            ranked[item["id"]] = rank, item | {"reason": reason}

    path = text.storable(place.path)
    for item in on_file:
        for at in item["anchors"]:
            if at["path"] != path:
                if path.startswith(at["path"] + "/"):
                    offer(item, 3, f"about {at['path']}/")
            elif not at["symbol"]:
                offer(item, 1, "about this file")
            elif not place.span or at["symbol"] in place.symbols:
                offer(item, 0, f"about {at['symbol']}")
    for change in changes:
        for item in change["memories"]:
            if not item["anchors"]:  # otherwise those say what it is about
                offer(item, 2, f"written with {change['id'][:7]}")
        change["memories"] = [item["id"] for item in change["memories"]]

    def order(entry: tuple[int, Json]) -> tuple[bool, bool, bool, int]:
        rank, item = entry
        return item["status"] != "live", item["suggested"], bool(item["stale"]), rank

    return [item for _, item in sorted(ranked.values(), key=order)]


def heading(found: Json) -> str:
    lines = "-".join(map(str, dict.fromkeys(found["lines"] or ())))
    names = found["symbols"]
    innermost = [name for name in names if not any(n.startswith(name + ".") for n in names)]
    place = f"{found['path']}:{lines}" if lines else str(found["path"])
    return f"{place}, in {text.some(innermost, 3)}" if innermost else place


def title(change: Json, age: str) -> str:
    if change["kind"] == "uncommitted":
        return f"Not committed yet ({age})"
    made_from = text.some([commit[:7] for commit in change["made_from"]], 3)
    facts = [
        change["author"].partition(" <")[0],
        age,
        change["thread"] and f"on {change['thread']}",
    ]
    facts.append(made_from and f"made from {made_from}")
    return f"Commit {change['id'][:7]}: {change['text']} ({', '.join(filter(None, facts))})"


def story(change: Json, most_turns: int) -> tuple[list[tuple[str, str]], int]:
    """What was said around a change, under labels, and how many turns are left out."""
    labelled = [("Message", change.get("body", ""))]
    # The sessions are ranked by evidence, so what is left out is the last ones' earliest turns.
    turns: list[tuple[str, Json]] = []
    for session in change["sessions"]:
        if room := most_turns - len(turns):
            turns += [(session["id"], turn) for turn in session["turns"][-room:]]
    left_out = sum(len(session["turns"]) for session in change["sessions"]) - len(turns)
    previous = None
    for name, turn in turns:
        labelled += [("Session", ids.short(name))] if name != previous else []
        labelled += [("Asked", turn["prompt"]), *(("Reasoning", r) for r in turn["reasoning"])]
        labelled.append(("Answered", turn["answer"]))
        previous = name
    return [(label, words) for label, words in labelled if words], left_out
