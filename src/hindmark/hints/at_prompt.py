"""Hints about what a prompt says: past sessions, memories, skills, and pressure in its wording."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from hindmark import clock, ids, text
from hindmark.anchors import marks
from hindmark.bank import written_out
from hindmark.context import memory_lines, told
from hindmark.hints import lines, offers, pressure, skill_use
from hindmark.hints.hint import Hint, Occasion
from hindmark.memory import threads
from hindmark.memory.workspace import Workspace
from hindmark.search import excerpts, session_memories, skill_routing, skills
from hindmark.store.index import Index

_EXCERPT, _BRIEF_EXCERPT = 200, 120


def pressure_check(occasion: Occasion) -> list[Hint]:
    """Return one line if the prompt leans on pressure rather than on merits."""
    if not (found := pressure.pressures(occasion.prompt)):
        return []
    kinds, shown = " and ".join(found), "; ".join(found.values())
    line = (
        f"Prompt check: the wording uses {kinds}. That is not evidence; the merits are unchanged."
    )
    return [Hint(f"pressure:{ids.digest(shown)}", line, f"prompt check: {shown}")]


def matching_memories(occasion: Occasion) -> list[Hint]:
    """Return the memories, and files of the client's own memory, that match the prompt."""
    workspace, query = occasion.workspace, occasion.query
    if not (query.has_subject or query.tickets):
        return []
    occasion.index_new_memories()
    found = offers.remembered(occasion.index, workspace, occasion.prompt, query, occasion.known)
    stale = marks.reasons(workspace, [offer.memory for offer in found if offer.memory])
    found.sort(key=lambda offer: offer.document.name in stale)
    return [_of_memory(workspace, offer, stale.get(offer.document.name)) for offer in found]


def _of_memory(workspace: Workspace, offer: offers.Remembered, stale: str | None) -> Hint:
    document = offer.document
    if memory := offer.memory:
        reader = threads.current(workspace)
        line = memory_lines.describe(memory, workspace.author, stale, thread=reader)
        return Hint(memory.id, line, f"memory {memory.short_id}: {offer.reason}", subject=memory.id)
    about = f"{document.details['path']}, {clock.ago(document.end)}"
    line = f"Note: {text.clip(document.details['text'], 300)} ({about})"
    return Hint(document.name, line, f"note {ids.short(document.name)}: {offer.reason}")


def past_sessions(occasion: Occasion) -> list[Hint]:
    """Return the earlier sessions that the prompt asks about or strongly matches."""
    workspace, query = occasion.workspace, occasion.query
    compacted_at = told.compacted_at(occasion.known)
    found, more = offers.sessions(occasion.index, workspace, query, compacted_at)
    occasion.left_out += more
    quoted = [(offer, excerpts.of_hit(occasion.index, offer.hit, _EXCERPT)) for offer in found]
    if found and not (query.signal or query.tickets or compacted_at):
        # A prompt that goes on with the work matches the very turn that the briefing gave.
        heard = told.briefings(workspace.journal, workspace.session or "") + occasion.said
        quoted = [pair for pair in quoted if not heard or lines.adds_to(heard, pair[1].text)]
    return [_of_session(occasion, offer, excerpt) for offer, excerpt in quoted]


def _of_session(occasion: Occasion, offer: offers.Offer, excerpt: excerpts.Excerpt) -> Hint:
    workspace = occasion.workspace
    document, where = offer.hit.document, f"in the project {offer.project}"
    item, details = f"session:{document.name}", document.details
    if document.name == workspace.session:
        where = "this session, before it was compacted"
        # It has more than one thing to be reminded of, and how it ends is still in front of it.
        item, details = f"{item}:{offer.hit.passage}", details | {"ended": ""}
    elif not offer.project:
        thread = threads.get(workspace.journal, "".join(document.threads[-1:]))
        where = f"on {threads.marked(thread.name, thread.state)}" if thread else ""
    about = document.name, offer.hit.time, where, details
    learned = [] if offer.project else _learned_in(occasion, offer)
    line = lines.session_line(*about, excerpt, learned)
    # Where room is short, what matched goes before how the session began and ended.
    shorter = replace(excerpt, text=text.clip(excerpt.text, _BRIEF_EXCERPT))
    brief = lines.session_line(*about, shorter, width=60 if excerpt.text else 80)
    reason = f"session {ids.short(document.name)}: {offer.reason}"
    return Hint(item, line, reason, brief, subject=document.name)


def _learned_in(occasion: Occasion, offer: offers.Offer) -> list[str]:
    """Return what was learned from an offered session, less what the hearer has otherwise."""
    workspace = occasion.workspace
    found = session_memories.of_hit(workspace, offer.hit, threads.current(workspace))
    heard = occasion.known | occasion.subjects | written_out.ids(workspace) if found else set()
    return [lines.learned_phrase(item) for item in found if item["id"] not in heard]


def fitting_skills(occasion: Occasion) -> list[Hint]:
    """Return the skills that fit the prompt."""
    found = skills.usable(occasion.workspace.project, occasion.launch_folder)
    shelved = skills.Shelved(occasion.index, found)
    occasion.is_behind |= shelved.is_behind
    return list(map(_of_skill, route(occasion.index, occasion.workspace, shelved, occasion.prompt)))


def _of_skill(skill: skills.Skill) -> Hint:
    line, brief = (
        f"Skill that may fit: {skill.name} ({skill.path}): {text.clip(skill.description, width)}"
        for width in (160, 60)
    )
    reason = f"skill {skill.name}: {skill.reason}"
    return Hint(skill_use.offer_item(skill), line, reason, brief, subject=skill.name)


def route(
    index: Index, workspace: Workspace, shelved: skills.Shelved, prompt: str
) -> list[skills.Skill]:
    """Return the skills to offer for a prompt, best first."""
    if not (shelved.current and workspace.settings["hints.skills"]):
        return []
    vocabulary = workspace.settings.table("vocabulary")
    project, is_unwanted = (
        workspace.project.id,
        partial(skill_use.is_passed_over, workspace.journal),
    )
    return skill_routing.route(index, shelved, prompt, vocabulary, project, is_unwanted)
