"""Decisions, rejections, corrections, deferred work and checkpoints in a session's turns.

Each is found by the shape of the exchange, since phrases such as "instead of" are mostly noise.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from hindmark import text
from hindmark.capture import answers, options, requests, state
from hindmark.capture.turns import Turn
from hindmark.jsontext import as_list, as_object, as_text
from hindmark.language import markdown, sentences
from hindmark.memory.steps import Step

_REFUSAL = re.compile(
    r"(?i)(?:no+|nope|nah)\b[\s,.!:;-]+(?!problem|worries|idea|rush)|(?=don'?t\b|do not\b)"
)
_PUT_OFF_HEADING = re.compile(
    r"(?i)(?:deferred|follow-?ups?|future work|for later|left for later)(?: (?:work|items?|tasks?))?"
    r"(?: \([^)]{0,60}\))?:?$"
)
_PUT_OFF = re.compile(
    r"(?i)(?:let'?s |we(?:'ll| will| can) )?(?:leave|defer|postpone|park|do|handle|tackle|fix) "
    r"(.{8,160}?) (?:(?:for |until )?later|(?:in|for|to) (?:a|another|the next) (?:\w+[ -]){0,2}(?:up|pr))\W*$"
)
_MENDING = re.compile(
    r"(?i)review\b|(?:fix|address|resolve|add)\b.{0,80}\b(?:review|issues|comments|feedback|tests?|lint\w*|conflicts?)\b"
)
_REWORDING = re.compile(
    r"(?i)(?:update|improve|reword|clarify|fix)\b.{0,80}\b(?:messages?|wording|typos?|docs|readme)$"
)
_ADOPTING = re.compile(r"(?i)(?:[\w-]+: )?(?:adopt|drop|keep|migrate|store|switch|use)\b")
# Between ways that have names in words. One name in the code for another is only an edit.
_CONTRAST = re.compile(
    r"(?i)\b(?:instead of|rather than|in favou?r of|because) \w"
    r"|\b(?:from \w[^.]{0,60} to|replace \w[^.]{0,60} with) \w"
)
_HOW_MUCH_NOW = re.compile(r"(?i)\b(?:quick (?:fix|win)|for now|(?:phase|step) \d|effort)\b")
_WHAT_NOW = re.compile(
    r"(?i)\b(?:you prefer|would you like|your preference|sounds? (?:good|right|best))"
)
_ERRAND = re.compile(
    r"(?i)\b(?:subagents?|this session|investigate|debugging|what next|start with|tackle)\b"
)
_RUNS_A_COMMAND = re.compile(
    r"(?i)^(?:(?:re-?)?run|reset|restart|restore|retry|clear|kill)\b.{0,40}`\w+ [^`]+`"
)
_NOT_NOW = re.compile(
    r"(?i)\b(?:for now|(?:not|just) now|yet|later|(?:let'?s|we'll|wait and) (?:see|wait))\b"
)
_STANDING = re.compile(
    r"(?i)(?:always|never|don'?t|do not|make sure|remember to|be sure|use|prefer|avoid|keep|stop"
    r"|no more|only use|from now on)\b"
)


@dataclass(frozen=True)
class Finding:
    """Something mined from a step. `kind` is the memory to suggest, or None if it is only a step."""

    source: Step
    action: str
    text: str
    kind: str | None = None
    why: str = ""
    key: str = ""  # set where findings in different sessions are one and the same


def find(turns: list[Turn]) -> Iterator[Finding]:
    about, previous = "", None
    for turn in turns:
        if turn.prompt and previous:
            yield from _reply(turn, previous, about)
        if turn.kind in (requests.REQUEST, requests.QUESTION):
            about = requests.gist(turn.prompt, 170)
            about = about if requests.has_ask(about) or about == turn.prompt else ""  # a paste
        for step in turn.steps:
            if not (step.data.get("mined") or step.by_subagent):
                yield from _in_step(step, about)
        previous = turn
    yield from _finished_task_lists([step for turn in turns for step in turn.steps])


def _reply(turn: Turn, previous: Turn, about: str) -> Iterator[Finding]:
    prompt = turn.steps[0]
    if choice := options.choice(turn.prompt, previous.answer):
        is_specific = requests.substance(choice.question) >= 3 or "`" in choice.question
        is_telling = is_specific and not _WHAT_NOW.search(choice.question)
        subject = f'Asked "{text.clip(choice.question, 160)}"' if is_telling else f'On "{about}"'
        finding = _decision(prompt, subject if is_telling or about else "Of the options", choice)
        # Choosing what the agent does next is not a decision about the project.
        is_errand = (
            choice.chosen.endswith("?")
            or _ERRAND.search(f"{choice.question} {choice.chosen}")
            or _RUNS_A_COMMAND.match(choice.chosen)
            or _HOW_MUCH_NOW.search(choice.chosen)
        )
        yield replace(finding, kind=None) if is_errand or not (is_telling or about) else finding
    elif refusal := _REFUSAL.match(turn.prompt):
        refused = requests.gist(turn.prompt[refusal.end() :].partition("\n")[0], 220)
        proposal = answers.question(previous.answer)
        is_offer = proposal and " or " not in proposal and not answers.offer_in(proposal)
        gives_reason = requests.classify(refused) == requests.REQUEST and "is fine" not in refused
        is_final = gives_reason and not _NOT_NOW.search(refused)
        if is_offer and is_final and requests.substance(proposal) >= 2:
            why = f'the user said "{refused}"'
            yield Finding(prompt, "rejection", f'The offer "{proposal}"', "rejection", why)
        elif requests.substance(refused) >= 1:
            yield Finding(prompt, "correction", f"Corrected by the user: {refused}")


def _decision(source: Step, subject: str, choice: options.Choice) -> Finding:
    others = f" (not: {'; '.join(choice.others)})" if choice.others else ""
    words = f"{subject}, the user chose: {choice.worded()}{others}"
    return Finding(source, "decision", words, "decision", choice.reason)


def _plan_of(step: Step) -> str:
    if step.action == "plan":
        return step.text
    return requests.plan_in(step.text) if step.kind == "PROMPT" else ""


def _in_step(step: Step, about: str) -> Iterator[Finding]:
    if plan := _plan_of(step):
        title, purpose = requests.plan_title(plan), requests.plan_decision(plan)
        words = f"Approved plan: {title}. {purpose}".strip().rstrip(".") + "."
        # What a plan built, the code shows. What lasts is a choice of one way over another.
        is_choice = _CONTRAST.search(words) or (purpose and _ADOPTING.match(title))
        is_lasting = is_choice and not (_MENDING.match(title) or _REWORDING.match(title))
        yield Finding(step, "decision", words, "decision" if is_lasting else None)
        yield from _put_off_in_list(step, plan)
    elif step.action == "choice":
        yield from _answered_questions(step)
    elif step.action == "denial" and requests.classify(step.text or "no") == requests.REQUEST:
        denied = text.clip(as_text(step.data.get("denied")), 100)
        words = f'{denied}, while working on "{about}"' if about else denied
        why = f'the user said "{requests.gist(step.text, 220)}"'
        # A refused call is mostly only badly timed, so the user's words must be a rule that stands
        # alone. What they say of a command, such as "don't push", is about that moment even then.
        is_rule = any(map(_STANDING.match, _sentences(step.text)))
        is_clear = is_rule and not denied.startswith("`")
        is_lasting = is_clear and not _NOT_NOW.search(step.text)
        yield Finding(step, "rejection", words, "rejection" if is_lasting else None, why)
    elif step.kind == "ANSWER":
        yield from _put_off_in_list(step, step.text)
    elif step.kind == "PROMPT":
        for sentence in _sentences(step.text):
            put_off = _PUT_OFF.match(sentence)
            if put_off and requests.substance(put_off[1]) >= 2:
                yield Finding(step, "deferred", f"Left for later: {put_off[1]}", "todo")


def _answered_questions(step: Step) -> Iterator[Finding]:
    for asked in map(as_object, as_list(step.data.get("choices"))):
        question, answer = as_text(asked.get("question")), as_text(asked.get("answer"))
        offered = {as_text(pair[0]): as_text(pair[-1]) for pair in as_list(asked.get("options"))}
        chosen = f"{answer} ({text.clip(offered[answer], 120)})" if offered.get(answer) else answer
        others = [label for label in offered if label not in answer]
        finding = _decision(
            step, f'Asked "{text.clip(question, 160)}"', options.Choice(chosen, others, question)
        )
        is_routine = requests.classify(question) in (requests.CHORE, requests.BARE)
        yield replace(finding, kind=None) if is_routine else finding


def _put_off_in_list(step: Step, words: str) -> Iterator[Finding]:
    found = markdown.lines(words)
    for index, line in enumerate(found):
        if line.role != "item" and _PUT_OFF_HEADING.match(line.text):
            for item in markdown.items_after(found, index)[:3]:
                if requests.substance(item) >= 3:
                    yield Finding(
                        step, "deferred", f"Left for later: {text.clip(item, 220)}", "todo"
                    )


def _finished_task_lists(steps: list[Step]) -> Iterator[Finding]:
    updates = [step for step in steps if step.action == "tasks" and not step.by_subagent]
    reported = None
    for count, step in enumerate(updates, 1):
        tasks = [task for task in state.tasks(updates[:count]) if task["status"] != "dropped"]
        titles = [task["text"] for task in tasks]
        if tasks and titles != reported and all(task["status"] == "done" for task in tasks):
            reported = titles
            yield Finding(step, "checkpoint", f"Finished: {text.some(titles, 4, '; ')}")


def _sentences(prompt: str) -> list[str]:
    own = [line for line in markdown.lines(prompt) if line.role in ("text", "item")]
    return [requests.without_filler(s) for line in own for s in sentences.split(line.text)]


def instructions(turns: list[Turn]) -> Iterator[tuple[Step, str]]:
    """Yield the user's sentences that could be standing rules. Repetition decides if they are."""
    for turn in turns:
        if turn.prompt and not requests.plan_in(turn.prompt):
            for sentence in _sentences(turn.prompt):
                is_rule = _STANDING.match(sentence) and not sentence.endswith("?")
                if is_rule and len(sentence) <= 240 and requests.substance(sentence) >= 2:
                    yield turn.steps[0], sentence
