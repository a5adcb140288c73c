"""Joining a reply such as "let's do 2" to the options that were offered."""

from __future__ import annotations

import re
from dataclasses import dataclass

from hindmark import text
from hindmark.capture import requests
from hindmark.language import markdown, sentences

_NAMED = re.compile(r"(?i:option|approach|alternative) ([A-F1-6])\b[\s:.)|–—-]*(.*)")
_LETTERED = re.compile(r"\(?([A-F1-6])[.):]\s+(.+)")
_ALTERNATIVES = re.compile(
    r"(?i)\b(?:options?|approach(?:es)?|alternatives?|ways|prefer(?:ence)?|either)\b|^which\b"
    r"|\bwhich\b[^.]*\?"
)
_MENU_LEAD = re.compile(r"(?i)(?:(?:do you )?want|would you like|shall|should) (?:me to|i|we):$")
_LINES_AFTER_A_MENU = 6
_PICK = re.compile(
    r"(?i:(?:(?:let'?s|i(?:'d| would)?|we|can (?:you|we)|think|it|to|do|go|with|for|use|try|like|prefer"
    r"|pick|take|choose|implement|should|please|just|the)\s+){0,7}(?:option\s+|approach\s+|#)?)"
    r"([A-F1-6]|(?<=option )[a-f]|[a-f]$)(?=$|[\s,.!;:)])(?![.,]\d)"
)
_SEVERAL = re.compile(
    r"(?i)\s*(?:(?:,|and|\+|&|or)\s*(?:option\s+)?(?-i:[A-F1-6])\b|too\b|as well|also\b)"
)
_ENDS_PICK = re.compile(
    r"(?i)\s*(?:$|[,.!;:)-]|(?:for|please|then|but|and|because|since|is|sounds|seems)\b)"
)
_POINT = re.compile(r"\d[.):]\s*\S")
_DESCRIPTION = re.compile(r" [-–—] |: ")
_REASON = re.compile(r"(?i)\b(?:because|since)\s+([^\n.]{8,200})")


@dataclass(frozen=True)
class Choice:
    """The option that the user chose, the `others`, and the agent's `question` that they answered."""

    chosen: str
    others: list[str]
    question: str
    reason: str = ""
    proviso: str = ""  # what else the user said, which may change the option

    def worded(self, limit: int = 220) -> str:
        """Return the option as it was taken."""
        added = f', adding "{text.clip(self.proviso, limit)}"' if self.proviso else ""
        return text.clip(self.chosen, limit) + added


def choice(prompt: str, previous_answer: str) -> Choice | None:
    reply = requests.without_filler(prompt.strip())
    pick = _PICK.match(reply)
    if not pick or _SEVERAL.match(reply, pick.end()) or not _ENDS_PICK.match(reply, pick.end()):
        return None
    if is_no_pick(prompt):
        return None
    options = offered(previous_answer, is_named="option" in pick[0].lower())
    chosen = options.pop(pick[1].upper(), None)
    if not chosen or not options:
        return None
    reason = _REASON.search(reply)
    others = [label(other) for other in options.values()]
    rest = text.one_line(_REASON.sub("", reply[pick.end() :], 1)).strip(" ,.!;:)-")
    proviso = rest if requests.substance(rest) else ""
    return Choice(chosen, others, _framing(previous_answer), reason[1] if reason else "", proviso)


def is_no_pick(prompt: str) -> bool:
    """Return whether a reply that names an option only asks about it, or answers point by point."""
    reply = requests.without_filler(prompt.strip())
    if _POINT.match(reply):
        return True
    return "".join(sentences.split(reply.partition("\n")[0])[:1]).endswith("?")


def _framing(answer: str) -> str:
    """Return the most telling of the questions around the options."""
    prose = [line.text for line in markdown.lines(answer) if line.role in ("text", "heading")]
    asked = [s for line in prose for s in sentences.split(line) if s.endswith("?")]
    return max(asked, key=requests.substance, default="").removeprefix("Question: ")


def label(option: str) -> str:
    """Return an option's name, without the description that follows it."""
    name = _DESCRIPTION.split(option)[0]
    return text.clip(name if len(name.split()) > 1 else option, 70)


def offered(answer: str, is_named: bool = False) -> dict[str, str]:
    """Return the alternatives in an answer, by number or letter. A list of steps or findings is not.

    A menu that closes the answer comes before an earlier "Option 2", unless that `is_named`.
    """
    found = markdown.lines(answer)
    named: dict[str, str] = {}
    for index, line in enumerate(found):
        if (option := _NAMED.match(line.text)) and option[1] not in named:
            after = next((later.text for later in found[index + 1 :] if later.text), "")
            is_bare_name = len(option[2]) < 50 and after and not _NAMED.match(after)
            described = f"{option[2].rstrip(':')}: {after}" if is_bare_name else option[2]
            named[option[1]] = described.strip(": ")
    menu = _last_list_if_menu(found)
    is_closing = "1" in menu and "1" in named and menu[max(menu)] in found[-1].text
    return named if len(named) > 1 and (is_named or not is_closing) else menu


def asks_to_choose(question: str) -> bool:
    return " or " in question or bool(_ALTERNATIVES.search(question))


def _last_list_if_menu(found: list[markdown.Line]) -> dict[str, str]:
    """Return the last list's options if it is a menu: a number refers to the nearest list."""
    listed: dict[str, str] = {}
    first = last = 0
    for index, line in enumerate(found):
        marker = line.marker if line.role == "item" and line.marker[0].isdigit() else ""
        if option := None if line.is_nested else _LETTERED.match(f"{marker} {line.text}".strip()):
            if option[1] in "1A":
                listed, first = {}, index
            description = option[2].replace(" | ", ": ") if line.role == "row" else option[2]
            listed[option[1]], last = description.rstrip(".:"), index
    if not listed:
        return {}
    lead = "".join(sentences.split(found[first - 1].text)[-1:]) if first else ""
    closing = [
        description for description in sentences.split(found[-1].text) if description.endswith("?")
    ]
    after = found[markdown.list_end(found, last) :]
    is_introduced = lead.endswith("?") or _ALTERNATIVES.search(lead) or _MENU_LEAD.search(lead)
    is_last = not after and lead.endswith(":")
    is_asked_about = (
        any(map(_ALTERNATIVES.search, closing))
        and len(after) <= _LINES_AFTER_A_MENU
        and all(line.role != "heading" for line in after)
    )
    return listed if is_introduced or is_last or is_asked_about else {}
