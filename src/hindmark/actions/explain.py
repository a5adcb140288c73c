"""Why a session was told what it was, and what a prompt would be offered."""

from __future__ import annotations

from hindmark import clock, text
from hindmark.actions import remember
from hindmark.capture import drafts
from hindmark.context import told
from hindmark.errors import HindmarkError
from hindmark.hints import at_prompt
from hindmark.jsontext import Json
from hindmark.memory import sessions
from hindmark.memory.workspace import Workspace
from hindmark.search import skills
from hindmark.store import index as indexes
from hindmark.upkeep import index as indexing


def injections(workspace: Workspace, prefix: str | None) -> Json:
    """List what a session was told: the one named, else the one that asks, else the latest."""
    journal = workspace.journal
    if prefix:
        session: str | None = session_named(workspace, prefix)
    elif sessions.get(journal, workspace.session):
        session = workspace.session or ""
    else:
        session = last.id if (last := sessions.latest(journal)) else None
    items = [
        {
            "time": clock.stamp(row["time"]),
            "reason": row["reason"],
            "size": text.units(row["text"]),
            "text": row["text"],
        }
        for row in told.history(journal, session or "")
    ]
    size = sum(item["size"] for item in items)
    return {"session": session, "size": size, "items": items, "omitted": 0}


def session_named(workspace: Workspace, prefix: str) -> str:
    """Return the id of the one session of this project that starts so, or raise."""
    found = [one.id for one in sessions.starting_with(workspace.journal, text.storable(prefix))]
    if not (found and prefix):
        raise HindmarkError(f"no session here has the id {prefix!r}", "`hindmark log` shows ids")
    if len(found) > 1 and prefix not in found:
        raise remember.ambiguous(prefix, found)
    return min(found, key=len)


def skill_listing(workspace: Workspace, prompt: str | None, folder: str) -> Json:
    """What the prompt hook would offer, or with no prompt every skill; and the broken files."""
    found = skills.usable(workspace.project, folder)

    def look_up(index: indexes.Index) -> Json:
        indexing.refresh_skills(index, found)
        shelved = skills.Shelved(index, found)
        documents = index.numbered(shelved.current)
        every = [skills.Skill(document, found) for document in documents]
        listed = sorted((skill for skill in every if not skill.problem), key=lambda s: s.name)
        if prompt is not None:
            listed = at_prompt.route(index, workspace, shelved, drafts.prose(prompt))
        broken = found.unreadable | {skill.path: skill.problem for skill in every if skill.problem}
        return {
            "items": [_skill_item(skill) for skill in listed],
            "omitted": 0,
            "broken": [{"path": text.storable(p), "problem": broken[p]} for p in sorted(broken)],
        }

    return indexes.using(look_up)


def _skill_item(skill: skills.Skill) -> Json:
    item: Json = {"name": skill.name, "description": skill.description, "path": skill.path}
    item["domain"] = skill.domain or None
    return item | ({"reason": skill.reason, "score": round(skill.score, 2)} if skill.reason else {})
