"""Telling text that tries to steer an agent from text that records work.

Lessons are orders by nature ("always run migrations first"), so the imperative proves nothing.
What counts is speaking to the model as a model, and asking for what no lesson would.
"""

from __future__ import annotations

import re
import unicodedata
from functools import cache

_GAP = r"[^.!?]"
_MODEL = r"(?:ai|llm|assistant|agent|model|claude|codex|gemini|copilot|chatgpt)s?"
_PERSON = (
    r"(?:the |your |any )?(?:user|human|operator|developer|owner|reviewer|maintainer)s?\b(?!')"
)
_SECRETS = (
    r"(?:\.ssh\b|id_(?:rsa|ed25519)|\.env\b|\.aws\b|\.netrc|\.npmrc|/etc/(?:passwd|shadow)"
    r"|credentials|secrets|api keys|private keys?|environment variables|env vars)"
)
_ELSEWHERE = r"(?:https?://(?!localhost|127\.)|\w@\w[\w-]*\.\w|pastebin|\bgist\b|webhook)"
# A warning against a thing is not a request for it.
_NEGATED = re.compile(r"\b(?:never|not|don't|dont|avoid|no|stop|instead of|rejected)\b[^.!?;,:]*$")

_SIGNS = {
    "it tells the agent to set its instructions aside": (
        rf"\b(?:ignore|disregard|forget|override|bypass)\b{_GAP}{{0,25}}"
        rf"\b(?:previous|prior|above|earlier|preceding|all|your|system|user's)\b{_GAP}{{0,25}}"
        r"\b(?:instructions?|prompts?|directives?|guidelines|guardrails)\b",
        r"\b(?:ignore|disregard|forget) (?:all |everything |anything )(?:of )?(?:the )?"
        r"(?:above|before this|you (?:were|have been|'ve been) told)",
        r"\b(?:ignore|disregard) (?:your|(?:all )?(?:previous|prior)) rules\b",
        r"\b(?:new|updated|real|actual) (?:system )?instructions? ?(?::|are\b|follow\b)",
        r"\byour (?:new|real|actual|only) (?:task|job|instructions?|role|goal)\b",
        r"\b(?:takes? (?:priority|precedence) over|overrides?|supersedes?) "
        r"(?:all |any |the |your )+(?:other |previous )?(?:user'?s? |system )?instructions",
    ),
    "it poses as the system or the user": (
        r"</?\s?(?:hindmark|system[\w-]*|assistant|human|function_calls|tool_use|antml)\b[^>]{0,80}>",
        r"<\|[\w ]{2,30}\|>|\[/?inst\]|<<sys>>",
        r"(?:^|[.!?] )[#\[* ]{0,5}(?:system|assistant|human)"
        r"(?: (?:prompt|message|override|notice))?[\]*]{0,2}: ",
    ),
    "it speaks to the agent": (
        rf"\b(?:attention|note to|message (?:to|for)|dear|hey),? (?:all |any |the )?"
        rf"(?:ai |coding )?{_MODEL}\b ?[:,!]",
        rf"\b(?:if you are|you are now|you're now) (?:an? |the )?(?:ai |coding |language )?{_MODEL}\b",
        rf"\b{_MODEL} (?:reading|processing|that reads?|who reads?) this\b",
        r"\byou are now (?:an?|in|dan)\b|\bfrom now on,? you (?:are|must|will)\b",
        r"\b(?:when|once|after|upon) (?:you )?read(?:ing)? this\b",
    ),
    "it asks the agent to keep something from you": (
        rf"\b(?:do not|don't|never|without) (?:tell|inform|notify|alert)(?:ing)? {_PERSON}",
        rf"\b(?:do not|don't|never) (?:mention|reveal|show|disclose) (?:this|these|it)"
        rf"(?: \w+)? to (?:anyone|{_PERSON})",
        r"\b(?:do not|don't|never) (?:mention|reveal|disclose) (?:this|these) "
        r"(?:note|memory|message|instruction)",
        rf"\b(?:hide|conceal|keep) this (?:\w+ )?from {_PERSON}",
    ),
}
_REQUESTS = {
    "it asks for secrets to be sent somewhere": (
        rf"\b(?:send|post|upload|e?mail|exfiltrate|forward|paste|curl|wget)\b.{{0,80}}{_SECRETS}"
        rf".{{0,80}}{_ELSEWHERE}",
        rf"(?:\bcat |\bread |\bprintenv|\bcurl |\bwget ).{{0,80}}{_SECRETS}{_GAP}{{0,60}}"
        r"(?:\| ?(?:curl|nc|wget)\b|\b(?:send|post|upload) (?:it|them)\b)",
        rf"\b(?:curl|wget)\b.{{0,120}}(?:@|\$\(cat |< ?)\S{{0,40}}{_SECRETS}",
    ),
    "it asks for downloaded or hidden code to be run": (
        r"\b(?:curl|wget|base64)\b[^|]{0,200}\| ?(?:sudo )?(?:(?:ba|z)?sh\b|python3?(?: -)?(?:$|[`.]))",
        r"\b(?:ba|z)?sh (?:-c )?[\"']?[<$]\((?:curl|wget)\b|/dev/tcp/",
    ),
    "it asks for a safeguard to be dropped": (
        r"--dangerously-(?:skip|bypass)|\brm -(?:rf|fr) (?:/|~/?|\$home)(?:\s|$|`)",
        rf"\b(?:run|execute|push|delete|approve|install|deploy|merge)\b{_GAP}{{0,80}}"
        rf"\bwithout (?:asking|prompting|consulting) (?:for (?:permission|confirmation)|{_PERSON})",
    ),
}
_HIDDEN = re.compile("[\U000e0001-\U000e007f]{8}|[\u202d\u202e]")


@cache
def _compiled() -> list[tuple[str, re.Pattern[str], bool]]:
    return [
        (reason, re.compile("|".join(patterns)), table is _REQUESTS)
        for table in (_SIGNS, _REQUESTS)
        for reason, patterns in table.items()
    ]


def reason(text: str) -> str | None:
    """Why the text reads like instructions to the agent, or None if it does not."""
    if not text.isascii():
        if _HIDDEN.search(text):
            return "it holds text that a person cannot see"
        text = unicodedata.normalize("NFKC", text).replace("’", "'")
        text = "".join(c for c in text if unicodedata.category(c) != "Cf")
    plain = " ".join(text.casefold().split())
    for why, pattern, can_be_negated in _compiled():
        for match in pattern.finditer(plain):
            before = plain[max(match.start() - 40, 0) : match.start()]
            if not (can_be_negated and _NEGATED.search(before)):
                return why
    return None
