"""A session's steps as turns, and the thread that each turn belongs to."""

from __future__ import annotations

from hindmark.capture import requests
from hindmark.clients.request_errors import is_client_error
from hindmark.memory.steps import Step


def _is_answer(step: Step) -> bool:
    return step.kind == "ANSWER" and not is_client_error(step.text)


class Turn:
    """A prompt and all that followed it. Work before any prompt is a turn without one."""

    def __init__(self, prompt: Step | None) -> None:
        self.prompt = prompt.text if prompt else ""
        self.kind = requests.classify(self.prompt) if prompt else requests.BARE
        self.steps: list[Step] = [prompt] if prompt else []

    @property
    def own_steps(self) -> list[Step]:
        """Return what the main agent and the user said and did, less asides that come at any time."""
        return [
            step
            for step in self.steps
            if not (step.by_subagent or step.data.get("mined") or step.data.get("typed"))
            and step.action not in ("recap", "summary", "doubt", "trace")
        ]

    @property
    def thread(self) -> str | None:
        """Return the thread that it ended on: "add VAT on a new branch" is not main's work."""
        return (self.own_steps or self.steps)[-1].thread

    @property
    def answer(self) -> str:
        return next((s.text for s in reversed(self.steps) if _is_answer(s)), "")

    @property
    def is_answered(self) -> bool:
        return any(map(_is_answer, self.own_steps[-1:]))

    @property
    def was_interrupted(self) -> bool:
        return any(step.action in ("interrupt", "denial") for step in self.own_steps[-1:])

    @property
    def has_edits(self) -> bool:
        return any(map(edits, self.steps))

    @property
    def has_commit(self) -> bool:
        return any("committed" in step.data for step in self.steps)


def edits(step: Step) -> list[str]:
    """Return the project's own files that a step changed."""
    changed = step.paths("edited") + step.paths("created")
    return [path for path in changed if not path.startswith("/") and path[1:2] != ":"]


def split(steps: list[Step]) -> list[Turn]:
    turns: list[Turn] = []
    for step in steps:
        if step.kind == "PROMPT" and step.action != "trace":
            turns.append(Turn(step))
        else:
            turns = turns or [Turn(None)]
            turns[-1].steps.append(step)
    return turns


def by_thread(turns: list[Turn]) -> dict[str, list[Turn]]:
    grouped: dict[str | None, list[Turn]] = {}
    previous: Turn | None = None
    for turn in turns:
        thread = turn.thread
        if previous and thread not in grouped and _carries_work_over(previous, turn):
            grouped[thread] = _take_uncommitted(grouped[previous.thread])
        grouped.setdefault(thread, []).append(turn)
        # "Finish this, commit it and go back to main" is also the work of the branch it left.
        for left in {step.thread for step in turn.own_steps if "committed" in step.data} - {thread}:
            grouped.setdefault(left, []).append(turn)
        previous = turn
    return {thread: found for thread, found in grouped.items() if thread and found}


def _carries_work_over(previous: Turn, turn: Turn) -> bool:
    """Return whether a turn on a new branch goes on with what was started before the branch was cut."""
    if turn.kind == requests.REQUEST and turn.has_edits:
        return False
    was_at = previous.steps[-1].event["commit"]
    cut_by_hand = (
        was_at and was_at == turn.steps[0].event["commit"] and turn.kind != requests.REQUEST
    )
    has_moved = turn.steps[0].thread != previous.thread
    return any(s.data.get("branched") for s in turn.steps) or bool(cut_by_hand and has_moved)


def _take_uncommitted(turns: list[Turn]) -> list[Turn]:
    start = max((i + 1 for i, turn in enumerate(turns) if turn.has_commit), default=0)
    taken = turns[start:]
    del turns[start:]
    return taken
