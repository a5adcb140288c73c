"""What a prompt asks for. The word lists are English; in other languages only its shape tells."""

from __future__ import annotations

import re

from hindmark import text
from hindmark.clients import wrappers
from hindmark.language import markdown, sentences, words

REQUEST, QUESTION, CHORE, BARE = "request", "question", "chore", "bare"

_PLAN_OPENING = "implement the following plan"
_JUDGED_CHARACTERS = 1_500
_BARE_WORDS = 8
_REPLY_WORDS = 4
_STEM = 6  # letters, as a rough stem in any language
_NAME = re.compile(r"[`/_#\d]|\w\.\w|[a-z][A-Z]")

# Words that ask for something without saying what.
_EMPTY = frozenset(
    """add address ahead alright apply awesome bit carry change changes check continue cool
    create current everything excellent fine finish first fix fixed good great hello hey hi hm
    hmm huh implement issue issues keep last later left look looks lgtm make minor new next
    nice nope oh open option perfect pick proceed quick ready remaining rest resume retry run
    second see sorry sounds start step steps stop stuff sure take third try two um update use
    wait work working works bye morning today tomorrow day call enough""".split()
)
_CHORES = frozenset(
    """checkout commit commits committing push pushed pr prs merge merging rebase rebasing squash amend
    lint linter linting linters fmt reformat prettier ruff eslint golangci mypy typecheck
    review reviews reviewer conflict conflicts stash nit nitpick nitpicks ship pull""".split()
)
# Words that come with a chore and add nothing to it.
_CHORE_COMPANY = frozenset(
    """better main master origin upstream remote branch draft request comment comments feedback copilot
    bugbot github gh git message description resolve resolved resolution errors error warnings
    code diff tests test ci build format latest local staged files npm mise uv yarn pnpm cargo
    name base onto thread threads respond reply mark write suite green pass passes""".split()
)
_ABOUT_GIT = frozenset(("origin", "branch", "upstream", "main", "master"))
_AUTHORING = frozenset("add fix implement create write remove delete refactor rename build".split())
_WRITING_TESTS = re.compile(r"(?i)\b(?:add|write|create) (?:\w+ ){0,2}tests?\b")
_PAPERWORK = re.compile(
    r"(?i)^\W*(?:\w+\W+){0,3}(?:(?:file|open|create|raise) an? (?:\w+ )?(?:issue|ticket)"
    r"|(?:update|write|edit) the (?:pr|pull request) (?:description|title))\b"
)
_ROUTINE = re.compile(
    r"(?i)^\W*(?:\w+\W+){0,3}(?:re-?)?run (?:all |the )*(?:\w+ )?(?:tests?|suite|build)\b"
)
_FILLER = re.compile(
    r"(?i)^(?:(?:ok(?:ay)?|so|hm+|um+|erm|ah|oh|hey|hi|well|yeah|yep|yes|great|good|cool|nice|"
    r"thanks|perfect|alright|now|and|but|also|then|please|sorry|question)\b[\s,.:!-]+){1,6}"
)
_ASKING = re.compile(
    r"(?i)^(?:(?:can|could|would|will) (?:you|we) (?:please )?"
    r"(?:explain|show|tell|list|describe|summari[sz]e|remind)\b|(?:what|why|how|where|when|who|which"
    r"|explain|is|are|was|were|does|did|has|have (?:we|you|i)|do (?:we|you|i)|isn't|should)\b)"
)
_WANTING = re.compile(
    r"(?i)\b(?:(?:can|could|would) (?:you|we)|please|let'?s|i(?:'d| would)? (?:like|want|need)"
    r"|we (?:should|need|could)|should be|consider)\b|\?$"
    r"|^(?:add|fix|make|write|update|remove|change|implement|investigate|create|use|move)\b"
)
_NOISE = re.compile(
    r"(?i)^(?:(?:low|medium|high|critical) severity|\[(?:image|pasted text)[^\]]*\])$"
)
_LONG_PATH = re.compile(r"(?<![\w:/.~})-])@?~?(?:/[\w.@-]+){2,}/([\w.@-]+)")
_GENERIC_HEADING = re.compile(
    r"(?i)(?:implementation )?(?:plan|context|summary|overview|goal|problem|background|objective)s?:?$"
)
_APPROACH = re.compile(
    r"(?i)(?:chosen |proposed )?(?:approach|design|decisions?|solution|strategy)\b"
)
_AIM = re.compile(r"(?i)(?:summary|overview|goal|objective)s?\b")
_DECIDING = re.compile(
    r"(?i)(?:[\w-]+: )?(?:add|adopt|change|convert|drop|introduce|keep|make|merge|migrate|move|remove"
    r"|rename|replace|rewrite|split|store|switch|use)\b"
)
_PLAN_LABEL = re.compile(
    r"(?i)^(?:implementation )?plan(?: to|:| [-–—])\s*|\s+(?:[-–—] )?(?:implementation )?plan$"
)


def classify(prompt: str) -> str:
    """Return whether a prompt is a request, a question, a chore, or bare: meaningless alone."""
    if plan_in(prompt):
        return REQUEST
    prompt = prompt[:_JUDGED_CHARACTERS]
    subject, spoken = topic_words(prompt), words.split(prompt)
    if _is_chore(prompt, subject, spoken):
        return CHORE
    statements = [s for line in markdown.lines(prompt) for s in sentences.split(line.text)]
    asks = [_FILLER.sub("", s) for s in statements if _WANTING.search(s) or s is statements[0]]
    if asks and all(_ASKING.match(s) for s in asks) and (subject or len(spoken) > _BARE_WORDS):
        return QUESTION
    is_lone_target = len(subject) == 1 and not _AUTHORING.isdisjoint(spoken[:3])
    is_brief = len(spoken) <= _BARE_WORDS or not subject
    return BARE if _substance(subject) < 2 and is_brief and not is_lone_target else REQUEST


def is_reply(prompt: str, doings: str) -> bool:
    """Return whether a short prompt, in any language, only says to go on.

    A request names something, and so its words come back in what the agent then does and says.
    """
    spoken = words.split(prompt[:_JUDGED_CHARACTERS])
    length = _substance([word for word in spoken if len(word) > 2 or not word.isascii()])
    if length > _REPLY_WORDS or _NAME.search(prompt) or _WANTING.search(prompt):
        return False
    if any(len(word) > 2 and word in words.STOP_WORDS for word in spoken):
        return False  # it is English, which `classify` can judge
    subject, doings = topic_words(prompt), doings.casefold()
    echoed = sum(word[:_STEM] in doings for word in subject)
    return not echoed or ("," in prompt and 2 * echoed <= len(subject))


def _is_chore(prompt: str, subject: list[str], spoken: list[str]) -> bool:
    if _WRITING_TESTS.search(prompt):
        return False
    if _PAPERWORK.match(prompt) and len(spoken) < 30:
        return True
    beyond = [word for word in subject if word not in _CHORES and word not in _CHORE_COMPANY]
    if _CHORES.intersection(spoken[:12]) or _ROUTINE.match(prompt):
        return _substance(beyond) <= (3 if spoken[0] in _CHORES else 1)
    return not beyond and not _ABOUT_GIT.isdisjoint(subject)


def topic_words(prompt: str) -> list[str]:
    found = words.keywords(prompt[:_JUDGED_CHARACTERS])
    return [word for word in found if word not in _EMPTY and not word.isdigit()]


def _substance(subject: list[str]) -> int:
    """Count the words. Chinese and Japanese have no spaces, so three characters count as one."""
    return sum(max(len(word) // 3, 1) if word[-1] >= "\u3040" else 1 for word in subject)


def substance(prompt: str) -> int:
    return _substance(topic_words(prompt))


def gist(prompt: str, limit: int = 200) -> str:
    """Return the prompt in the person's own words: its opening, and the sentence that asks."""
    if plan := plan_in(prompt):
        return f"Implement the plan: {plan_title(plan)}"
    if pasted := wrappers.first_paste(prompt):
        return _gist_with_paste(wrappers.without_pastes(prompt), pasted, limit)
    found = [line for line in markdown.lines(prompt) if line.text and not _NOISE.match(line.text)]
    own = [line for line in found if markdown.is_prose(line)] or found
    statements = [_LONG_PATH.sub(r"\1", s) for line in own for s in sentences.split(line.text)]
    statements = (
        [_FILLER.sub("", statements[0]), *statements[1:]]
        if statements
        else [text.one_line(prompt.strip("`"))]
    )
    whole = " ".join(statements).strip() or text.one_line(prompt)
    if len(whole) <= limit:
        return whole
    asking = next((i for i, sentence in enumerate(statements) if _WANTING.search(sentence)), 0)
    if len(" ".join(statements[:asking])) <= limit // 2:
        return text.clip(whole, limit)
    request = text.clip(" ".join(statements[asking : asking + 2]), limit * 3 // 5)
    opening = text.clip(" ".join(statements[:asking]), limit - len(request) - 1)
    return f"{opening} {request}"


def _gist_with_paste(typed: str, pasted: str, limit: int) -> str:
    """Return what was typed, and if that says little, the start of what was pasted, marked as such."""
    own = gist(typed, limit)
    if substance(typed) >= _REPLY_WORDS:
        return own
    return text.clip(f"{own} [pasted: {gist(pasted, limit * 2 // 3)}]".lstrip(), limit)


def plan_in(prompt: str) -> str:
    """Return the plan in the prompt that a client sends when one is approved in a cleared context."""
    is_plan = prompt[: len(_PLAN_OPENING)].lower() == _PLAN_OPENING
    return prompt[len(_PLAN_OPENING) :].lstrip(": \n") if is_plan else ""


def plan_title(plan: str) -> str:
    for line in markdown.lines(plan):
        if line.text and not _GENERIC_HEADING.match(line.text):
            title = line.text if line.role == "heading" else sentences.split(line.text)[0]
            return text.clip(_PLAN_LABEL.sub("", title).rstrip(".:"), 140)
    return "an untitled plan"


def plan_decision(plan: str) -> str:
    """Return what a plan settles. Its context is left out: once the plan is done, that is untrue."""
    found, sections = markdown.lines(plan), {}
    heading = ""
    for index, line in enumerate(found[1:], 1):
        if line.role == "heading":
            heading = line.text
        elif line.role == "text" and heading not in sections:
            items = markdown.items_after(found, index) if line.text.endswith(":") else []
            sections[heading] = " ".join([line.text, "; ".join(items)]).strip(": ")
    approach = [opening for name, opening in sections.items() if _APPROACH.match(name)]
    aims = [
        opening
        for name, opening in sections.items()
        if not name or (_AIM.match(name) and _DECIDING.match(opening))
    ]
    return text.clip(next(iter(aims + approach), ""), 320)


def has_ask(prompt: str) -> bool:
    statements = (s for line in markdown.lines(prompt) for s in sentences.split(line.text))
    return any(_WANTING.search(_FILLER.sub("", sentence)) for sentence in statements)


def without_filler(sentence: str) -> str:
    return _FILLER.sub("", sentence)
