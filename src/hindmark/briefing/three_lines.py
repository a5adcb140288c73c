"""Phase, In progress and Next."""

from __future__ import annotations

from dataclasses import dataclass

from hindmark import clock, text
from hindmark.anchors import marks
from hindmark.briefing import git_cache, news
from hindmark.briefing.situation import FADES_AFTER, Situation, Standing
from hindmark.context import budget, memory_lines
from hindmark.git import facts
from hindmark.jsontext import Json
from hindmark.language import likeness, words
from hindmark.memory import memories, threads
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.states import Exchange
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace

_TODOS = 3
_BRANCH_PREFIXES = frozenset("feat feature fix bugfix hotfix chore wip dev worktree".split())
_ENDINGS = {"cut": "stopped mid-turn", "interrupted": "interrupted by the user"}


class Line:
    """A label and parts. Short of room, the longest parts are cut first, so each is still there."""

    def __init__(self, label: str, parts: list[str], suffix: str = "") -> None:
        self.label = label
        self.parts = [budget.inert(part) for part in parts if part]
        self.suffix = budget.inert(suffix)

    def render(self, room: int) -> str:
        suffix = f" ({budget.fit(self.suffix, room // 2)})" if self.suffix else ""
        room -= len(self.label) + 2 + text.units(suffix)
        parts = self.parts[: max(room // 28, 1)]
        shares = share([text.units(part) for part in parts], room - 2 * (len(parts) - 1))
        return f"{self.label}: {'; '.join(map(budget.fit, parts, shares))}{suffix}"


def share(wanted: list[int], room: int) -> list[int]:
    """Split room evenly, passing on what the small do not need."""
    given = [0] * len(wanted)
    for done, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        given[index] = min(wanted[index], room // (len(wanted) - done))
        room -= given[index]
    return given


@dataclass
class ThreeLines:
    lines: list[Line]
    shown: list[Memory]  # memories that they already give

    def render(self, room: int) -> list[str]:
        wanted = [text.units(line.render(room)) for line in self.lines]
        shares = share(wanted, room - len(self.lines))
        return [
            line.render(room if given == whole else given)
            for line, given, whole in zip(self.lines, shares, wanted, strict=True)
        ]


def compose(workspace: Workspace, thread: Thread, situation: Situation) -> ThreeLines:
    lead = situation.lead
    has_faded = bool(lead and thread.is_trunk and clock.now() - lead.state["time"] > FADES_AFTER)
    goals = _stated(workspace, thread, None if has_faded else lead, "goal", 1)
    todos = _stated(workspace, thread, None if has_faded else lead, "todo", _TODOS)
    lines = []
    if lead and has_faded:
        lines = [
            Line("Last done", [exchange(lead.state["request"])], clock.ago(lead.state["time"]))
        ]
        lead = None
    if lead or goals or todos:
        phase = _phase(workspace, thread, goals, situation if lead else None)
        progress = lines[0] if lines else _progress(lead, phase)
        lines = [phase, progress, _next(lead, todos, marks.reasons(workspace, todos))]
    # One that had to be cut is given whole further down.
    return ThreeLines(lines, [m for m in goals + todos if len(m.text) <= 160 and not m.why])


def _stated(
    workspace: Workspace, thread: Thread, lead: Standing | None, kind: str, limit: int
) -> list[Memory]:
    """Return the reader's own newest memories of a kind on a thread."""
    # On the trunk, where unrelated work runs side by side, another session's do not count.
    own = lead.state["sessions"] if thread.is_trunk and lead else None
    wanted = Filter(
        live=True,
        made_on=thread,
        kinds=[kind],
        own_to=workspace.author,
        sessions=own,
        or_sessionless=True,
    )
    return memories.select(workspace.journal, wanted, limit)


def _phase(
    workspace: Workspace, thread: Thread, goals: list[Memory], situation: Situation | None
) -> Line:
    repository, trunk = workspace.project.repository, threads.trunk(workspace).name
    is_branch, subjects = thread.type == "branch", None
    if (
        repository and is_branch and not thread.details.get("ended")
    ):  # its name may be another's now
        subjects = git_cache.subjects_ahead(workspace, repository, thread.name, trunk)
    place = "" if thread.name == threads.NO_GIT else news.place(thread)
    if subjects and thread.state == "open":
        more = "+" if len(subjects) >= facts.MAX_COMMITS else ""
        place += (
            f", {text.count(len(subjects), 'commit').replace(' ', more + ' ')} ahead of {trunk}"
        )
    topic = situation.lead.state["topic"] if situation and situation.lead else ""
    phase = (
        (goals and text.clip(goals[0].text, 300))
        or (situation and situation.plan)
        or (is_branch and _from_branch(thread.name, subjects or [], topic))
        or topic
        or "unknown"
    )
    return Line("Phase", [phase], place)


def _from_branch(name: str, subjects: list[str], topic: str) -> str:
    """A name such as `fix/a` says too little to stand alone."""
    named = [word for word in words.split(name.rpartition("/")[2]) if word not in _BRANCH_PREFIXES]
    title = " ".join(named)
    if subjects:
        # The first commit tends to say what the branch is for, and the last how far it has come.
        ends = dict.fromkeys(text.clip(s, 90) for s in (subjects[-1], *subjects[1:2], subjects[0]))
        wording = "; ".join(ends)
        return wording if set(named) <= set(words.split(wording)) else f"{title}: {wording}"
    says_enough = sum(word.isalpha() for word in named) >= 3
    return title if says_enough or not topic else ""


def exchange(pair: Exchange | None) -> str:
    return " → ".join(_exchange_parts(pair))


def _exchange_parts(pair: Exchange | None) -> list[str]:
    if pair is None:
        return []
    asked = f'"{pair["asked"]}"' if pair["asked"] else ""
    reply = pair.get("reply", "")
    return [part for part in (asked, reply if asked else _alone(reply), pair["outcome"]) if part]


def _alone(reply: str) -> str:
    """Return a reply as it reads with no request before it, so that it is not taken for one."""
    is_bare = reply.startswith('then "') and '" to "' not in reply
    return "replied " * is_bare + reply.removeprefix("then ").removeprefix("then, ")


def brief_exchange(pair: Exchange | None, room: int) -> str:
    """Each part gets its share, so that a long request does not crowd out what came of it."""
    parts = _exchange_parts(pair and {**pair, "asked": text.clip(pair["asked"], 110)})
    shares = share([len(part) for part in parts], room - 3 * (len(parts) - 1))
    return " → ".join(map(text.clip, parts, shares))


def _progress(lead: Standing | None, phase: Line) -> Line:
    if lead is None:
        return Line("In progress", ["nothing recorded"])
    state = lead.state
    said = _exchange_parts(state["request"])
    if len(said) > 1 and [budget.inert(said[0][1:-1])] == phase.parts:
        said = [_alone(said[1]), *said[2:]]  # the line above has just given the request
    request, afterwards = " → ".join(said), brief_exchange(state["afterwards"], 360)
    parts = [f"nothing; finished: {request}" if lead.is_finished else request]
    parts += [_red_run(run) for run in lead.red[-2:]]
    if lead.uncommitted:
        parts.append(f"uncommitted: {text.some(lead.uncommitted, 5)}")
    parts.append(afterwards and f"then {afterwards}")
    when = [clock.ago(state["time"]), "" if lead.is_running else _ENDINGS.get(lead.ending, "")]
    when.append("that session is still running" if lead.is_running else "")
    return Line("In progress", parts if any(parts) else ["unknown"], ", ".join(filter(None, when)))


def _red_run(run: Json) -> str:
    names = ", ".join(map(str, run.get("names", [])[:2]))
    failed = f"{run['failures']} failed" if run.get("failures") else ""
    details = [": ".join(filter(None, (failed, text.clip(names, 90))))]
    details.append("outdated: edited since" if run["outdated"] else "")
    wording = "; ".join(filter(None, details))
    command = text.clip(str(run.get("command")), 90)
    return f"`{command}` failed {clock.ago(run['time'])}" + (f" ({wording})" if wording else "")


def _next(lead: Standing | None, todos: list[Memory], stale: dict[str, str]) -> Line:
    parts = [
        f"{text.clip(todo.text, 160)} ({todo.short_id}{memory_lines.mark(stale.get(todo.id), 60)})"
        for todo in reversed(todos)
    ]
    if lead:
        parts += next_steps(lead, [todo.text for todo in todos])
    if lead and not parts:
        if lead.is_finished:
            parts = ["nothing was left open"]
        elif lead.ending == "cut" and not lead.is_running:
            parts = ["the last request was left without an answer"]
        elif lead.state["ending"] == "done" and not lead.red:
            parts = ["none stated; the last answer reports its part done"]
    return Line("Next", parts or ["unknown"])


def next_steps(standing: Standing, known: list[str]) -> list[str]:
    state, steps = standing.state, []
    seen = [likeness.wording(step).keys() for step in known]
    for step in state["tasks"][:4] + state["remaining"]:
        wording = likeness.wording(step).keys()
        if not wording or not any(
            earlier and (wording <= earlier or earlier <= wording) for earlier in seen
        ):
            steps.append(step)
            seen.append(wording)
    if len(state["tasks"]) > 4:
        steps.append(text.count(len(state["tasks"]) - 4, "more task"))
    return [*steps, f"Waiting on you: {standing.question}"] if standing.question else steps


def other_session(standing: Standing) -> Line:
    state = standing.state
    parts = [state["plan"] or " → ".join(_exchange_parts(state["request"])[:1])]
    parts += [_red_run(run) for run in standing.red[-1:]]
    if standing.uncommitted:
        parts.append(f"uncommitted: {text.some(standing.uncommitted, 3)}")
    parts += [
        step if step.startswith("Waiting") else f"next: {step}"
        for step in next_steps(standing, [])[:1]
    ]
    status = "running" if standing.is_running else _ENDINGS.get(standing.ending, "")
    when = (f"session {state['sessions'][0][:8]}", clock.ago(state["time"]), status)
    return Line("Also unfinished", parts, ", ".join(filter(None, when)))
