"""Where one session's work on one thread stands, inferred from its turns."""

from __future__ import annotations

from itertools import takewhile

from hindmark import text
from hindmark.capture import answers, caveats, options, requests, test_runs, topic
from hindmark.capture import turns as turning
from hindmark.capture.requests import BARE, CHORE, QUESTION, REQUEST
from hindmark.capture.turns import Turn
from hindmark.jsontext import Json, as_list, as_object, as_text
from hindmark.language import likeness, sentences, words
from hindmark.memory.states import CHORES, IDLE, TALK, WORK, Exchange, State
from hindmark.memory.steps import Step

RULES = 2  # raise it with any change to what is inferred, so that stored states are made again

_COURTESY = 120  # the longest answer that may be no more than "you're welcome"
_EARLIER_TURNS = 4
_SAME_OPENING = 30
_MAX_RUNS = 8
_SAID = 0.6  # of a task's words
_MAX_FILES = 200
_REPORTS = (".md", ".txt", ".log", ".out", ".json", ".csv", ".diff", ".patch")
_IN_DOUBT = " (unticked)"


def infer(session: str, turns: list[Turn], thread: str, before: State | None) -> State:
    """Return a session's state on a thread. `before` is the one that "carry on" would refer to."""
    steps = [s for turn in turns for s in turn.steps if s.thread == thread or not s.by_subagent]
    works = any(step.kind == "ACT" for step in steps)
    if not (turns[0].kind == BARE and works):
        before = None
    exchanges, ranks = _exchanges(turns, before)
    real = max(range(len(ranks)), key=lambda i: (ranks[i], i), default=0)
    told = [i for i in range(len(exchanges) - 1) if _is_worth_telling(exchanges, i, ranks[i])]
    last = turns[-1]
    asked = (_question(last.answer) or answers.handover(last.answer)) if last.is_answered else ""
    red, green = _test_runs(steps, before["red"] if before else [])
    edited = [path for step in reversed(steps) for path in turning.edits(step)]
    weights = [*map(_weight, turns), WORK if before else TALK if edited or red else IDLE]
    return {
        "sessions": [session, *(before["sessions"][:20] if before else [])],
        "worktree": as_text((last.own_steps or last.steps)[-1].data.get("worktree")),
        "time": steps[-1].time,
        "clock": steps[-1].event["clock"],
        "weight": max(weights) if _counts(turns) else IDLE,
        "plan": _plan(steps) or (before["plan"] if before else ""),
        "topic": topic.describe(turns) or (before["topic"] if before else ""),
        "request": exchanges[real] if exchanges else None,
        "afterwards": exchanges[-1] if real < len(exchanges) - 1 else None,
        "earlier": [exchanges[i] for i in told if i < real][-_EARLIER_TURNS:],
        "between": [exchanges[i] for i in told if i > real][-_EARLIER_TURNS:],
        "ending": _ending(last),
        "red": red,
        "green": green,
        "edited": list(dict.fromkeys(edited + (before["edited"] if before else [])))[:_MAX_FILES],
        "edited_at": max((step.time for step in steps if turning.edits(step)), default=0),
        "committed_at": max((step.time for step in steps if "committed" in step.data), default=0),
        "tasks": _open_tasks(steps),
        "remaining": _remaining(turns),
        "question": asked,
        "offer": answers.offer_in(asked),
        "doubts": [doubt for turn in turns[-2:] for doubt in caveats.doubts(turn.answer)][-2:],
    }


def _counts(turns: list[Turn]) -> bool:
    """Return whether a session can be where the work stands. A script's must have changed code."""
    prompts = [turn.steps[0] for turn in turns if turn.prompt]
    if prompts and all(prompt.data.get("unattended") for prompt in prompts):
        return any(turn.has_commit or any(map(_changes_code, turn.steps)) for turn in turns)
    return any(turn.own_steps for turn in turns)


def _changes_code(step: Step) -> bool:
    """Return whether a step changed the project by more than writing out a report or a log."""
    reports = {path for path in step.paths("created") if path.lower().endswith(_REPORTS)}
    return not reports.issuperset(turning.edits(step))


def _is_worth_telling(exchanges: list[Exchange], index: int, rank: int) -> bool:
    """Return whether an exchange has an outcome, or is a request that was cut off and not resent."""
    exchange, following = exchanges[index : index + 2]
    is_sent_again = following["asked"].startswith(exchange["asked"][:_SAME_OPENING])
    return bool(exchange["outcome"]) or (rank == WORK and not is_sent_again)


def _weight(turn: Turn) -> int:
    if turn.kind == CHORE:
        return CHORES
    if turn.kind == REQUEST or turn.has_edits:
        return WORK
    if turn.kind == QUESTION:
        return TALK
    # Whatever the prompt, an agent that ran tests or planned tasks was at work.
    has_acted = any(step.kind == "ACT" or step.action == "tasks" for step in turn.steps)
    return TALK if has_acted or answers.remaining(turn.answer) else IDLE


def _exchanges(turns: list[Turn], before: State | None) -> tuple[list[Exchange], list[int]]:
    """Return each request with its outcome, and how much each weighs."""
    exchanges: list[Exchange] = [before["request"].copy()] if before and before["request"] else []
    ranks = [WORK] * len(exchanges)
    for previous, turn in zip([None, *turns], turns, strict=False):
        subject = requests.topic_words(turn.prompt) if turn.kind != BARE else []
        known, answer = previous.answer if previous else "", _answer_to(turn, subject)
        outcome = answers.outcome(answer, subject, previous=known) if turn.is_answered else ""
        if outcome and answers.about_to(answer):
            outcome = f"so far: {outcome.removeprefix(answers.ELSEWHERE)}"
        chosen = options.choice(turn.prompt, previous.answer) if previous else None
        if exchanges and (chosen or turn.kind == BARE):
            acted = turn.has_edits or answers.sounds_done(turn.answer)
            is_pending = turn is turns[-1] and not turn.answer
            is_lengthy = len(turn.own_steps) > 2 or len(turn.answer) > _COURTESY
            if not (chosen or acted or is_pending or is_lengthy):
                continue
            # "Yes" or "do 2" means nothing alone, so it is given with what led to it.
            asked = "" if chosen else answers.question(known)
            request = exchanges[-1]["asked"]
            taken_up = f"{chosen.question} {chosen.chosen}" if chosen else asked
            request = "" if _has_moved_on(request, taken_up, turn) else request
            reply = _reply(turn, asked, chosen)
            exchanges.append({"asked": request, "reply": reply, "outcome": outcome})
            is_work = (chosen or acted) and (ranks[-1] != CHORES or WORK not in ranks)
            is_work = (is_work and not answers.offer_in(asked)) or turn.has_edits
            ranks.append(WORK if is_work else CHORES if answers.offer_in(asked) else ranks[-1])
        elif turn.kind == BARE and outcome:  # what it replied to is not on record
            exchanges.append({"asked": "", "outcome": outcome})
            ranks.append(_weight(turn))
        elif turn.kind != BARE:
            exchanges.append({"asked": requests.gist(turn.prompt), "outcome": outcome})
            ranks.append(_weight(turn))
    return exchanges, ranks


def _answer_to(turn: Turn, subject: list[str]) -> str:
    """Return a turn's answer to its prompt. Later ones may be to a notice, or to another agent."""
    found, has_acted = "", False
    for step in turn.steps:
        has_acted |= step.kind == "ACT"
        if turning.is_answer(step):
            is_about_it = not subject or not set(subject).isdisjoint(words.split(step.text))
            found = step.text if has_acted or is_about_it or not found else found
            has_acted = False
    return found


def _has_moved_on(request: str, question: str, turn: Turn) -> bool:
    """Return whether a reply took up a question that has a subject other than the request's."""
    subject = likeness.wording(" ".join(requests.topic_words(request)))
    following = likeness.wording(f"{question} {answers.outcome(turn.answer)}")
    is_commit = answers.offer_in(question)
    return not is_commit and requests.substance(question) > 1 and not subject.keys() & following


def _reply(turn: Turn, asked: str, chosen: options.Choice | None) -> str:
    """Describe a bare reply with the question that it answered, which may be far from the request."""
    if chosen:
        return f"then, of the options offered, chose {chosen.worded(110)}"
    quoted = f'"{text.clip(text.one_line(turn.prompt), 60)}"' if turn.prompt else ""
    return quoted and (f'then {quoted} to "{text.clip(asked, 130)}"' if asked else f"then {quoted}")


def _plan(steps: list[Step]) -> str:
    for step in reversed(steps):
        plan = step.text if step.action == "plan" and not step.data.get("mined") else ""
        if plan := plan or (requests.plan_in(step.text) if step.kind == "PROMPT" else ""):
            return requests.plan_title(plan)
    return ""


def _question(answer: str) -> str:
    """Return an answer's closing question, with its options if it is one such as "Which way?"."""
    asked = answers.question(answer)
    offered = (
        options.offered(answer) if options.asks_to_choose(asked) and " / " not in asked else {}
    )
    named = " / ".join(f"{key}: {options.label(option)}" for key, option in offered.items())
    return f"{asked} ({text.clip(named, 240)})" if named else asked


def _ending(last: Turn) -> str:
    if last.was_interrupted:
        return "interrupted"
    if last.prompt and not last.is_answered:
        return "cut"
    if answers.about_to(last.answer):
        return "answered"
    return "done" if answers.sounds_done(last.answer) else "answered"


def _remaining(turns: list[Turn]) -> list[str]:
    """Return what the latest work left to do. A chore or a question since does not use it up."""
    for turn in reversed(turns):
        recap = next((step.text for step in reversed(turn.steps) if step.action == "recap"), "")
        answer = _answer_to(turn, requests.topic_words(turn.prompt))
        left = answers.remaining(turn.answer) or answers.remaining(answer)
        left = _next_in_recap(recap) if recap else left
        if turn is turns[-1] and turn.is_answered and not left and answers.about_to(turn.answer):
            left = [f'it had just said "{answers.about_to(turn.answer)}"']
        if left or recap or _weight(turn) == WORK:
            return left
    return []


def _next_in_recap(recap: str) -> list[str]:
    """Return the next action, on which a client's recap closes."""
    closing = sentences.split(text.one_line(recap))[-1]
    if closing.lower().startswith(("no next", "nothing", "no further")):
        return []
    return answers.remaining(recap) or [text.clip(closing.rstrip("."), 200)]


def _test_runs(steps: list[Step], inherited: list[Json]) -> tuple[list[Json], list[Json]]:
    """Return the runs that are still red, and the latest green ones."""
    red = [dict(run) for run in inherited]
    green: list[Json] = []
    for step in steps:
        if turning.edits(step):
            for run in red:
                run["outdated"] = True
        if (run := as_object(step.data.get("tests"))) and test_runs.is_founded(run):
            run = run | {"time": step.time, "seen_live": bool(step.event["commit"])}
            red = [earlier for earlier in red if not test_runs.covers(run, earlier)]
            (green if run.get("passed") else red).append(run)
    return red[-_MAX_RUNS:], green[-_MAX_RUNS:]


def _open_tasks(steps: list[Step]) -> list[str]:
    """Return the tasks that are not ticked, less those that the agent has since said it did.

    If it has since worked and reported without a word of one, that one may be done, and says so.
    """
    left = [task for task in tasks(steps) if task["status"] in ("open", "doing")]
    since = list(takewhile(lambda step: step.action != "tasks", reversed(steps)))[::-1]
    has_acted = False
    for step in since if left else ():
        has_acted |= step.kind == "ACT"
        if step.kind == "ANSWER" and has_acted:
            left = _left_after(step.text, left)
    return [task["text"] + _IN_DOUBT * task.get("is_in_doubt", False) for task in left]


def _left_after(answer: str, left: list[Json]) -> list[Json]:
    """Return the tasks that an answer leaves open, when the list is older than the work."""
    told = likeness.wording(" ".join(answers.reported(answer)))
    shares = [likeness.coverage(likeness.wording(task["text"]), told) for task in left]
    asked = answers.question(answer)
    is_waiting = asked and not answers.offer_in(asked)
    goes_on = answers.remaining(answer) or answers.about_to(answer) or is_waiting
    untold = likeness.wording(answer).keys() - told.keys()
    # "Done", with no word of any one task, is about them all.
    is_all_done = answers.says_all_is_done(answer) and max(shares, default=0) < _SAID
    kept = []
    for task, share in zip(left, shares, strict=True):
        is_open = bool(goes_on or untold & likeness.wording(task["text"]).keys())
        if share < _SAID and (is_open or not is_all_done):
            kept.append(task | {"is_in_doubt": not is_open})
    return kept


def tasks(steps: list[Step]) -> list[Json]:
    """Return the main agent's task list after these steps, those under way first."""
    known: dict[str, Json] = {}
    for step in steps:
        if step.action == "tasks" and not (step.by_subagent and step.data.get("whole")):
            if step.data.get("whole"):
                known = {}
            for task in map(as_object, as_list(step.data.get("tasks"))):
                known.setdefault(str(task.get("id")), {"text": "", "status": "open"}).update(task)
    named = [task for task in known.values() if task["text"]]
    return sorted(named, key=lambda task: task["status"] != "doing")
