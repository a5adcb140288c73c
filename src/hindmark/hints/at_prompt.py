"""What a session is told at a prompt: past sessions, memories and skills, or nothing."""

from __future__ import annotations

from hindmark import clock, text
from hindmark.anchors import marks
from hindmark.clients.activity import Reply
from hindmark.clients.claude import skills as claude_skills
from hindmark.context import budget, memory_lines, told
from hindmark.hints import lines, offers
from hindmark.hints import pressure as hints_pressure
from hindmark.memory import threads
from hindmark.memory.workspace import Workspace
from hindmark.search import excerpts, memory_index, prompts, skill_routing, skills
from hindmark.store import catch_up_lock, database, faults
from hindmark.store import index as indexes
from hindmark.store.index import Index
from hindmark.store.project import Project

LAUNCH_FOLDER = "launch folder"  # tells catch-up of a subfolder, which may have its own skills
_PATIENCE = 0.02  # readers never wait for a writer, so this is only ever spent on a write
_MEMORIES_ON_THE_SPOT = 50
_EXCERPT = 200


class Choice:
    """What was found for one prompt."""

    def __init__(self) -> None:
        self.pressures: dict[str, str] = {}
        self.sessions: list[tuple[offers.Offer, str]] = []  # each with its excerpt
        self.more_sessions = 0
        self.memories: list[offers.Offer] = []
        self.skills: list[skills.Skill] = []
        self.is_behind = False  # the index lacks something that catch-up can give it


def add_to(
    reply: Reply, workspace: Workspace, prompt: str, launch_folder: str, spent: int = 0
) -> None:
    """`prompt` is redacted. A failure here costs the hints alone, never the rest of the reply."""
    try:
        choice = choose(workspace, prompt, launch_folder)
        if choice.pressures or choice.sessions or choice.memories or choice.skills:
            room = min(budget.PROMPT - spent, budget.REPLY - text.units(reply.context))
            said = _give(workspace, choice, room)
            reply.context = "\n".join(filter(None, (reply.context, said)))
        if choice.is_behind and workspace.settings["background"]:
            workspace.journal.put(LAUNCH_FOLDER, text.storable(launch_folder))
            catch_up_lock.launch(workspace.project)
    except Exception as error:
        faults.log("hints", error)


def choose(workspace: Workspace, prompt: str, launch_folder: str) -> Choice:
    choice, settings = Choice(), workspace.settings
    if settings["hints.hygiene"]:
        choice.pressures = hints_pressure.pressures(prompt)
    if settings["hints.sessions"] or settings["hints.memories"] or settings["hints.skills"]:
        try:
            with indexes.Index(_PATIENCE) as index:
                _look_up(choice, index, workspace, prompt, launch_folder)
        except (database.Error, indexes.Unusable, TimeoutError) as error:
            if indexes.is_broken(error):
                indexes.discard(_PATIENCE)
            elif not _is_busy(error):
                raise
            choice.is_behind = True
    return choice


def _is_busy(error: BaseException) -> bool:
    return isinstance(error, TimeoutError) or "BUSY" in getattr(error, "sqlite_errorname", "")


def skill_files(project: Project, launch_folder: str) -> skills.Found:
    return skills.Found(claude_skills.folders(project.root, project.main_folder, launch_folder))


def route(
    index: Index, workspace: Workspace, shelved: skills.Shelved, prompt: str
) -> list[skills.Skill]:
    if not (shelved.current and workspace.settings["hints.skills"]):
        return []
    vocabulary = workspace.settings.table("vocabulary")
    return skill_routing.route(index, shelved, prompt, vocabulary, workspace.project.id)


def _look_up(choice: Choice, index: Index, workspace: Workspace, prompt: str, folder: str) -> None:
    settings, query = workspace.settings, prompts.read(prompt, clock.now())
    known = told.items(workspace.journal, workspace.session)
    if settings["hints.sessions"]:
        found, choice.more_sessions = offers.sessions(
            index, workspace, query, told.compacted_at(known)
        )
        choice.sessions = [(offer, _excerpt(index, offer)) for offer in found]
        if found and not (query.signal or query.tickets) and not told.compacted_at(known):
            choice.sessions = _not_briefed(workspace, choice.sessions)
    if settings["hints.skills"]:
        shelved = skills.Shelved(index, skill_files(workspace.project, folder))
        choice.skills = route(index, workspace, shelved, prompt)
        choice.is_behind |= shelved.is_behind
    if settings["hints.memories"] and (query.has_subject or query.tickets):
        for place in workspace.with_user():
            try:
                choice.is_behind |= not memory_index.refresh(index, place, _MEMORIES_ON_THE_SPOT)
            except TimeoutError:  # catch-up is writing, and what is there already will do
                choice.is_behind = True
        choice.memories = offers.remembered(index, workspace, query, known)


def _not_briefed(
    workspace: Workspace, found: list[tuple[offers.Offer, str]]
) -> list[tuple[offers.Offer, str]]:
    """A prompt that goes on with the work matches the very turn that the briefing gave."""
    heard = told.briefings(workspace.journal, workspace.session or "")
    return [pair for pair in found if not heard or lines.adds_to(heard, pair[1])]


def _excerpt(index: Index, offer: offers.Offer) -> str:
    return excerpts.of(index, offer.hit, _EXCERPT)


def _give(workspace: Workspace, choice: Choice, room: int) -> str:
    past, kept = [], []
    for offer, excerpt in choice.sessions:
        document, where = offer.hit.document, f"in the project {offer.project}"
        if document.name == workspace.session:
            where = "this session, before it was compacted"
        elif not offer.project:
            thread = threads.get(workspace.journal, "".join(document.threads[-1:]))
            where = f"on {threads.marked(thread.name, thread.state)}" if thread else ""
        # How a running session ends is still in front of it.
        details = document.details | ({"ended": ""} if document.name == workspace.session else {})
        about = document.name, offer.hit.time, where, details
        past.append(lines.of_session(*about, excerpt, offer.reason))
        if document.name == workspace.session:  # it has more than one thing to be reminded of
            past[-1].item += f":{offer.hit.passage}"
    stale = marks.reasons(workspace, [offer.memory for offer in choice.memories if offer.memory])
    for offer in sorted(choice.memories, key=lambda offer: offer.hit.document.name in stale):
        document = offer.hit.document
        if memory := offer.memory:
            line = memory_lines.describe(
                memory, workspace.author, stale.get(memory.id), thread=threads.current(workspace)
            )
            kept.append(lines.Hint(memory.id, line, f"memory {memory.short_id}: {offer.reason}"))
        else:
            kept.append(lines.of_file(document.name, document.end, document.details, offer.reason))
    pressure = [lines.of_pressure(choice.pressures)] if choice.pressures else []
    groups = [pressure, kept, past, [lines.of_skill(skill) for skill in choice.skills]]
    return lines.give(
        workspace.journal, workspace.session or "", groups, room, choice.more_sessions
    )
