"""What an agent's answer says was done, remains, or waits on the user."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from hindmark import text
from hindmark.language import likeness, markdown, sentences, words

ELSEWHERE = "the turn ended: "  # opens an outcome that is not about what was asked

_CLOSING_LINES = 8
_CLOSING_STATEMENTS = 4
_SHORT = 40
_READER = frozenset(("you", "your", "if"))

_PLEASANTRY = re.compile(
    r"(?i)(?:(?:perfect|great|excellent|done|good|nice|sure|ok(?:ay)?|absolutely|exactly|right|got it"
    r"|all (?:done|set|clean)|clean|i see(?: the \w+)?"
    r"|(?:you raise an? )?(?:great|good|fair|excellent) (?:question|point|catch|idea|call|observation)"
    r"|you're (?:absolutely )?(?:right|correct|welcome))\W*$"
    r"|(?:here(?:'s| is| are)|let me|now i (?:have|see|understand)|no response requested)\b"
    r"|(?:\w+ )?(?:summary|changes|overview|results?|what\b)[\w' ]{0,25}:?$)"
)
_SUMMARY_LABEL = re.compile(r"(?i)^(?:summary(?: of \w+)?:|\d\.) (?=\S)")
_DANGLING = re.compile(
    r"(?i)\b(?:fixed|be|is|are|like|with|as|see|now|to|shows?|says?|follows|following|run):$"
)
_REMOVED = re.compile(r"(?i)^(?:here\b|what\b).{0,40}\b(removed|deleted|reverted|found|missing):?$")
_SIGNPOST = re.compile(r"(?i)^\W*(?:how|why|what)\b|\b(?:summary|overview|recap)\b")
_CHECKS_PASS = re.compile(
    r"(?i)\b(?:tests?|lint\w*|checks?)\b[^.]{0,30}\b(?:pass|clean|green)|^all green"
)
_DONE = re.compile(
    r"(?i)(?:(?:perfect|great|excellent|clean)\W+)?(?:all )?(?:done|fixed|pushed|committed|implemented"
    r"|added|updated|created|removed|resolved|i(?:'ve| have) (?:now |successfully )?[a-z]+ed)\b"
)
_ALL_DONE = re.compile(
    r"(?i)(?:(?:all|both|everything)\b(?: \w+){0,4} )?(?:done|fixed|implemented|completed?)"
    r"(?:$|[.!:]| and | [-–—])"
)
_ABOUT_TO = re.compile(
    r"(?i)(?:(?:now|first|so|ok(?:ay)?|good|great),? )?(?:let me(?! know)|let's|i need to|i'm going to"
    r"|(?<=now )i(?:'ll| will| can)|i'll (?:now|start|first|check|look|run))\b"
)
_REMAINING_LABEL = re.compile(
    r"(?i)(?:(?:suggested|recommended|possible) )?(?:next(?: steps?| up)?|remaining(?: \w+)?"
    r"|still (?:to do|open|missing|needed|left|todo|pending)|to-?dos?|left to do|outstanding(?: \w+)?"
    r"|what(?:'s| is)? (?:left|next|remains)(?: to do)?|not (?:yet )?done(?: yet)?)"
    r"(?: \([^)]{0,40}\))?(?::\s*|\s[-–—]\s|$)"
)
_REMAINING_SENTENCE = re.compile(
    r"(?i)^(?:next,? (?:i|we|you|is|up)\b|next, |(?:the|my|our) next (?:step|thing|task)|next step"
    r"|what remains|the remaining (?:work|step|task)|the only (?:thing|step) (?:left|remaining)"
    r"|you(?:'ll| will| may| might| still)+ (?:also |still )?(?:need|want|have) to|tomorrow\b)"
    r"|\b(?:(?:i|we) still (?:need|have) to|still needs?\b|remains? to be|(?:is|are) still (?:to do|missing|open)"
    r"|left to do|(?:i|we) (?:haven't|have not|didn't|did not) (?:yet|get to|started)"
    r"|not yet (?:implemented|done|wired|handled|written)|(?:is|comes) next\b)"
)
_HANDOVER = re.compile(
    r"(?i)(?<!not )(?<!n't )(?<!not yet )\bready (?:to (?:commit|merge|push|ship)|to be (?:committed|merged)"
    r"|for (?:you to|merge|merging))\b"
)
_VERDICT = re.compile(
    r"(?i)(?:(?:short answer|bottom line|in short|tl;dr|verdict|conclusion|(?:my )?recommendation): \S"
    r"|i(?:'d| would)? (?:recommend|suggest|skip|lean|go with|keep|leave)\b|my recommendation is)"
)
_ASKS_LEAVE = re.compile(r"(?i)(?:(?:do you )?want me|would you like|shall (?:i|we)|should i)\b")
_NOTHING = re.compile(r"(?i)(?:no|none|nothing)\b")
_COURTESY = re.compile(
    r"(?i)anything else|what (?:else|next)|what would you like (?:me )?to (?:do|work on|tackle)"
    r"|how can i help|make sense\?|any (?:other )?questions"
)
_OFFER = re.compile(
    r"(?i)(?:(?:do you )?want|would you like|shall|should|ready)(?: me| i| we| for you)?(?: to)?"
    r" (?:go ahead and |stage and |be )?(?:commit(?:ted)?|push)\b"
)
_UNFULFILLED = re.compile(r"(?i)\b(?:not|no|will|yet)\b|n['’]t\b|['’]ll\b")


def _with_tables(answer: str) -> list[markdown.Line]:
    """Return an answer's lines with each table as a list, less its header."""
    found, kept = markdown.lines(answer), []
    for before, line in zip([None, *found], found, strict=False):
        if line.role == "row" and before and before.role == "row":
            cells = [
                cell
                for cell in map(markdown.plain, line.text.split("|"))
                if cell and not cell.isdigit()
            ]
            kept += [markdown.Line("item", ": ".join(cells[:3]))] if cells else []
        elif markdown.is_prose(line):
            kept.append(line)
    return kept


def outcome(answer: str, subject: Sequence[str] = (), limit: int = 240, previous: str = "") -> str:
    """Return the answer's first statements that say something, and the advice that it comes to.

    An answer may sum up the whole session. Its own part is found by `subject`, the request's
    words, and by leaving out what the `previous` answer had told already.
    """
    statements = list(_statements(_with_tables(answer)))
    # A short one, such as "All tests pass", is news each time.
    repeated = {told for told in _statements(_with_tables(previous)) if len(told) > _SHORT}
    statements = [told for told in statements if told not in repeated] or statements
    kept = _first(statements, limit)
    if _shared(" ".join(kept), subject) < 2 <= len(subject) // 3:
        # The request's words also come back in advice, which is addressed to the user.
        reports = [told for told in statements if _READER.isdisjoint(words.split(told))]
        best = max(reports, key=lambda statement: _shared(statement, subject), default="")
        if _shared(best, subject) >= 3 and not _is_in_opening(best, answer):
            kept = _first(statements[statements.index(best) :], limit)
    told = text.clip(" ".join(kept).rstrip("."), limit)
    verdict = text.clip(_verdict(statements), limit * 2 // 3)
    if verdict[:_SHORT] not in told:
        told = f"{text.clip(kept[0], limit - len(verdict) - 1)} {verdict}"
    # A long turn moves on, and its last message need not be about what was asked.
    is_elsewhere = told and len(subject) > 2 and not _shared(answer, subject)
    return ELSEWHERE + told if is_elsewhere else told


def _is_in_opening(statement: str, answer: str) -> bool:
    """Return whether a statement is in the first paragraph, which is read from its start."""
    return any(statement in line.text for line in markdown.prose(answer)[:1])


def _verdict(statements: list[str]) -> str:
    """Return the advice that an answer closes on. Of many, each is about one point and none sums up."""
    advice = [statement for statement in statements if _VERDICT.match(statement)]
    is_closing = 0 < len(advice) <= 2 and advice[-1] in statements[-_CLOSING_STATEMENTS:]
    return advice[-1].rstrip(".") if is_closing else ""


def _shared(statement: str, subject: Sequence[str]) -> int:
    return len(set(subject).intersection(words.split(statement)))


def _first(statements: list[str], limit: int) -> list[str]:
    kept: list[str] = []
    for statement in statements:
        length = len(" ".join(kept))
        is_enough = length > limit // 3 and not all(map(_CHECKS_PASS.search, kept))
        if length >= limit or (is_enough and length + len(statement) > limit):
            break
        kept.append(statement if statement[-1] in ".!。…" else statement + ".")
    return kept


def _statements(found: list[markdown.Line]) -> Iterator[str]:
    """Yield the sentences about what was done or found, each lead-in joined to its list."""
    listed_until = 0
    for index, line in enumerate(found):
        if index < listed_until or (line.is_nested and line.role == "item"):
            continue
        for sentence in sentences.split(_SUMMARY_LABEL.sub("", line.text)):
            if _REMAINING_LABEL.match(sentence):
                return
            is_next = _is_remaining(sentence) or _ABOUT_TO.match(sentence)
            if removal := _REMOVED.search(sentence):  # without it, the list would read as added
                sentence = f"{removal[1].capitalize()}:"
            if sentence.endswith("?") or _ASKS_LEAVE.match(sentence):
                listed_until = markdown.list_end(found, index)  # a menu, not what was done
                continue
            if is_next or _PLEASANTRY.match(sentence) or _HANDOVER.search(sentence):
                continue
            is_label = line.role == "heading" or sentence.endswith(":")
            items = markdown.items_after(found, index) if is_label and line.role != "item" else []
            # A short label means nothing without its list, and a long heading says it all.
            says_enough = len(sentence.partition(" (")[0].split()) > 4
            says_enough = says_enough and not (is_label and _SIGNPOST.search(sentence))
            if items and not (line.role == "heading" and says_enough):
                yield f"{sentence.rstrip(':')}: {'; '.join(text.clip(i, 110) for i in items)}"
            elif not is_label or (says_enough and not _DANGLING.search(sentence)):
                yield sentence.rstrip(":")
            listed_until = markdown.list_end(found, index) if items else listed_until


def about_to(answer: str) -> str:
    """Return the move that the agent announced last, if the turn went no further."""
    found = markdown.prose(answer)
    last = sentences.split(found[-1].text)[-1:] if found and found[-1].role == "text" else []
    return last[0].rstrip(".:") if last and _ABOUT_TO.match(last[0]) else ""


def _is_remaining(sentence: str) -> bool:
    is_statement = not sentence.endswith("?") and not _NOTHING.match(sentence)
    return is_statement and bool(_REMAINING_SENTENCE.search(sentence))


def remaining(answer: str) -> list[str]:
    """Return what the answer says is still to do."""
    found, left = markdown.prose(answer), []
    for index, line in enumerate(found):
        own = sentences.split(line.text)
        for position, sentence in enumerate(own):
            if label := _REMAINING_LABEL.match(sentence):
                rest = " ".join([sentence[label.end() :], *own[position + 1 :]]).strip()
                following = [after.text for after in found[index + 1 : index + 2]]
                listed = [rest] if rest else markdown.items_after(found, index) or following
                left += [item for item in listed if item and not _NOTHING.match(item)]
                break
            # Higher up in a long answer, such a sentence is part of an explanation.
            if index >= len(found) - _CLOSING_LINES and _is_remaining(sentence):
                items = markdown.items_after(found, index) if sentence.endswith(":") else []
                left.append(" ".join([sentence, "; ".join(items)]).strip())
    distinct = dict.fromkeys(text.clip(item.rstrip(".:"), 200) for item in left)
    return [item for item in distinct if not item.endswith("?")][:5]


def question(answer: str) -> str:
    """Return the question that the answer closes on. Its list may follow, and then one remark."""
    found = [line for line in markdown.prose(answer) if line.role != "code"]
    starts = [n for n, line in enumerate(found) if not (n and _is_listed(line))]
    if not starts or (found[-1].role == "heading" and not _ASKS_LEAVE.match(found[-1].text)):
        return ""
    if asked := _question_at(found, starts[-1]):
        return asked
    last, before = starts[-1], starts[-2:-1]
    is_remark = last == len(found) - 1 and not _asks(found[last].text)
    is_lead_in = found[last].text.endswith(":") and last < len(found) - 1
    if not before or not (is_remark or is_lead_in):
        return ""
    earlier = _question_at(found, before[0])
    if is_lead_in:
        is_adjacent = before[0] == last - 1 and found[last].role == found[before[0]].role == "text"
        return _with_list(earlier, _items(found, last)) if earlier and is_adjacent else ""
    has_list = last - before[0] > 1 and found[before[0]].role != "heading"
    return earlier if has_list or _ASKS_LEAVE.search(earlier) else ""


def _asks(sentence: str) -> bool:
    return sentence.endswith(("?", "？")) and not _COURTESY.search(sentence)


def _is_listed(line: markdown.Line) -> bool:
    """Return whether a line is an item of a list, or an indented part of one."""
    return line.role == "item" or (line.is_nested and line.role == "text")


def _items(found: list[markdown.Line], index: int) -> list[str]:
    listed = [line for line in found[index + 1 :] if line.role == "item" or not line.is_nested]
    return markdown.items_after([found[index], *listed], 0)


def _with_list(asked: str, items: list[str]) -> str:
    return text.clip(f"{asked} {' / '.join(text.clip(item, 90) for item in items)}", 300)


def _question_at(found: list[markdown.Line], index: int) -> str:
    line, items = found[index], _items(found, index)
    own = sentences.split(line.text)
    lead = "".join(own[-1:])
    asked = [i for i, sentence in enumerate(own) if _asks(sentence)]
    if items and asked and asked[-1] >= len(own) - 2:
        return _with_list(" ".join(own[max(asked[0] - 1, 0) :]), items)
    if items and (_asks(items[-1]) or _ASKS_LEAVE.match(lead)):
        return _with_list(line.text, items)
    if items or not asked or asked[-1] < len(own) - 3:
        return ""
    context = _antecedent(own[asked[0]], own[: asked[0]])
    return text.clip(" ".join([context, *own[asked[0] : asked[-1] + 1]]).strip(), 300)


def _antecedent(asked: str, before: list[str]) -> str:
    """Return what "Shall I close it?" is about: the last sentence that speaks of closing, or the last."""
    if not before or len(asked) >= 60 or not {"it", "that"} & set(words.split(asked)):
        return ""
    subject = likeness.wording(asked).keys()
    on_topic = [s for s in before[-3:] if subject & likeness.wording(s).keys()]
    return text.clip((on_topic or before)[-1], 140)


def handover(answer: str) -> str:
    """Return a closing such as "Ready to merge", which waits on the user as a question does."""
    closing = (s for line in markdown.prose(answer)[-3:] for s in sentences.split(line.text))
    return text.clip(next(filter(_HANDOVER.search, closing), "").rstrip(".:!"), 200)


def offer_in(asked: str) -> str:
    """Return `commit` or `push` if that is all that a question offers: git can tell when it is done."""
    offer = _OFFER.search(asked)
    if not offer or " or " in asked[offer.end() :]:
        return ""
    return "push" if "push" in asked[offer.start() :].lower() else "commit"


def reported(answer: str) -> list[str]:
    """Return the statements in which an answer tells of what is so, less those that deny or promise."""
    statements = _statements(_with_tables(answer))
    return [told for told in statements if not _UNFULFILLED.search(told)]


def says_all_is_done(answer: str) -> bool:
    """Return whether an answer opens by saying that the work is done, and not some part of it."""
    opening = [s for line in markdown.prose(answer)[:1] for s in sentences.split(line.text)][:2]
    return any(_ALL_DONE.match(told) and not _UNFULFILLED.search(told) for told in opening)


def sounds_done(answer: str) -> bool:
    opening = " ".join(line.text for line in markdown.prose(answer)[:1])
    return bool(_DONE.match(opening) or _CHECKS_PASS.search(opening))
