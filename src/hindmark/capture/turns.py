"""A session's steps as turns, and the thread that each turn belongs to."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable

from hindmark import clock
from hindmark.capture import requests
from hindmark.clients import wrappers
from hindmark.clients.request_errors import is_client_error
from hindmark.jsontext import as_list
from hindmark.memory.steps import Step

_LAG = clock.MINUTE  # between a hook and the transcript's record of the same prompt


def is_answer(step: Step) -> bool:
    return step.kind == "ANSWER" and not is_client_error(step.text)


class Turn:
    """A prompt and all that followed it. Work before any prompt is a turn without one."""

    def __init__(self, prompt: Step | None) -> None:
        self.prompt = wrappers.stored_part(prompt.text) if prompt else ""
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
        return next((s.text for s in reversed(self.steps) if is_answer(s)), "")

    @property
    def is_answered(self) -> bool:
        return any(map(is_answer, self.own_steps[-1:]))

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
    """Return a session's turns, less those that the user took back."""
    turns = _all_turns(steps)
    undone = _undone(turns, steps)
    turns = [turn for turn in turns if turn not in undone]
    for turn in turns[1:]:
        if turn.kind == requests.REQUEST and requests.is_reply(turn.prompt, _doings(turn)):
            turn.kind = requests.BARE
    return turns


def undone_test(steps: list[Step]) -> Callable[[int, bool], bool]:
    """Return a test of whether what was said at a moment, as a prompt or not, was taken back."""
    turns = _all_turns(steps) if any(step.action == "rewind" for step in steps) else []
    undone = {turns.index(turn) for turn in _undone(turns, steps)}
    starts = [turn.steps[0].time for turn in turns]

    def is_undone(moment: int, is_prompt: bool) -> bool:
        return (_prompted_at(turns, moment) if is_prompt else bisect(starts, moment) - 1) in undone

    return is_undone


def _all_turns(steps: list[Step]) -> list[Turn]:
    turns: list[Turn] = []
    for step in steps:
        if step.kind != "PROMPT" or step.action == "trace":
            if step.action != "rewind":
                turns = turns or [Turn(None)]
                turns[-1].steps.append(step)
        elif wrappers.stored_part(step.text):  # an earlier version took more for a person's words
            turns.append(Turn(step))
    return turns


def _undone(turns: list[Turn], steps: list[Step]) -> set[Turn]:
    """Return the turns that were rewound. A rewind takes back no commit, so a turn with one stands."""
    found: set[Turn] = set()
    for step in steps:
        moments = as_list(step.data.get("undone")) if step.action == "rewind" else []
        places = [_prompted_at(turns, moment) for moment in moments if isinstance(moment, int)]
        if len(places) == 2 and min(places) >= 0:
            found.update(turn for turn in turns[places[0] : places[1] + 1] if not turn.has_commit)
    return found


def _prompted_at(turns: list[Turn], moment: int) -> int:
    """Return the index of the turn whose prompt came at about a moment, or -1."""
    gaps = [(abs(turn.steps[0].time - moment), n) for n, turn in enumerate(turns) if turn.prompt]
    return min([*gaps, (_LAG, -1)])[1]


def _doings(turn: Turn) -> str:
    return " ".join(" ".join([step.text, *edits(step)]) for step in turn.steps[1:])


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
