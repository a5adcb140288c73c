"""Secrets that can be told by what they are called: `PASSWORD=...`, `"api_key": "..."`.

Code and prose name passwords and tokens all the time, so both sides are judged: the name must
mean the secret itself, and the value must look like a literal. A value that is plainly generated
only has to stand near such a name.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

TRIGGERS = ("pass", "pw", "secret", "token", "key", "credential", "auth")

_NAME = re.compile(
    r"(?i)(?=[aceklmpst][aceinoprwu])"  # only spares trying each word at every place
    r"(?P<word>pass(?:word|wd|phrase)|(?<=[_.-])(?:pass|pwd?)(?![a-z])|(?<=;)pwd|secret|token"
    r"|credentials?|(?<![a-z])(?<!\w )auth(?![a-z_.-])|(?<=_)auth(?![a-z_.-])"
    r"|(?:api|access|private|signing|encryption|account|master|license|app|auth)[ _.-]?key"
    r"|(?P<vague>key|(?-i:\b(?:pass|pwd)\b)))"
    r"(?P<rest>(?:[_.-]|(?-i:[A-Z0-9]))[\w-]{0,30}|(?![a-rt-z]))"
)
_LINK = re.compile(
    r"""(?:\*\*|\\?["'`]\]?)?(?::[ ]?(?:str|string))?[ \t]{0,20}(?::=|=>|=(?!=)|:(?!:))(?:\*\*(?= ))?"""
    r"""[ \t]{0,20}|>|(?: (?:for|of) [\w .@-]{1,40}?)?(?P<verb> (?:is|was)[ :]{1,2})|["'], ?(?=["'])| """
)
_VALUE = re.compile(
    r"""\\"(?P<escaped>[^"\\\n]+)\\"|[br]?"(?P<double>(?:[^"\\\n]|\\.){1,4000})\""""
    r"""|[br]?'(?P<single>[^'\n]{1,4000})'|`(?P<ticked>[^`\s]{1,4000})`"""
    r"""|["']?(?P<bare>[^\s"'`<]{1,200}(?:(?<=\w\w)['<]\w\w[^\s"'`<]{0,50}){0,3})"""
)
# Only the start of a bare value is judged, which bounds the work at each name.
_LONG = 150
_REMAINDER = re.compile(r"(?:[\w+/=.~%-]*[\w=])?")
_NEXT_FIELD = re.compile(r"[;&,][\w -]{1,30}=|\\n")
_ABOUT_THE_SECRET = re.compile(
    r"(?i)(?:path|file|dir|name|id|ids|url|uri|type|count|len|length|size|limit|ttl|expiry|expires"
    r"|_at|time|timeout|seconds|header|field|prefix|endpoint|env|var|arn|ref|usage|budget|policy"
    r"|hash|stdin|mode|method|provider|helper|error|enabled|required|pattern|label|\.\w{1,4})$"
)
_REFERENCE = re.compile(
    r"""[$<{\[(%]|\*(?:\*|[a-z_]*$)|\.\.\.|…|(?:~|\.{0,2})/[\w.-]+/|[a-z]+://"""
    r"|[A-Za-z_][\w.:]*[(\[](?!.*[)\]][\w!@#])"
    r"|[A-Za-z_]+(?:\.[A-Za-z_]+)+$|(?:[a-z_.-]+/)+[a-z_-]+\.[a-z]{1,4}$"
    r"|(?i:(?:true|false|none|null|nil|undefined|str|string|bytes|int|bool|any|required|optional"
    r"|yes|no|on|off|await|new|write|read|inherit|include|omit|same-origin|secretstr)$)"
)
_NAMES_A_SECRET = re.compile(r"(?i)(?=[a-z_]*$).*?(?:pass|pwd|secret|token|key|cred)")

# A long run of token characters later in the line, or opening the next after a colon.
_NEARBY = re.compile(
    r"""(?:[^\n]{0,40}?|[^\n]{0,30}[:|]\r?\n[ \t`"']{0,20})(?<![\w+/.])(\w[\w+/-]{19,200}=*)"""
)
_KNOWN_IDENTIFIER = re.compile(r"(?:toolu|msg|req|call)_|sha\d+-")
_WORD = re.compile(r"[a-z]{3,}")
_UNBROKEN = re.compile(r"(?=[A-Za-z]{0,40}\d)[A-Za-z0-9]{16}|[0-9a-f]{8}-[0-9a-f]{4}-")


def spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each named secret."""
    position = 0
    while name := _NAME.search(text, position):
        position = name.end("word")
        if _ABOUT_THE_SECRET.search(name["rest"]):
            continue
        if span := _assigned(text, name) or _nearby(text, name):
            start, position = span
            if position - start > _LONG and (remainder := _REMAINDER.match(text, position)):
                position = remainder.end()
            yield start, position


def _nearby(text: str, name: re.Match[str]) -> tuple[int, int] | None:
    found = _NEARBY.match(text, name.end())
    # A name whose value is already gone must not claim the next one: redaction is repeatable.
    is_unclaimed = found and "[redacted]" not in found[0]
    return found.span(1) if found and is_unclaimed and _is_generated(found[1]) else None


def _is_generated(value: str) -> bool:
    """Both cases and digits, and too few words for an identifier. Hashes have only one case."""
    if len(value) < 20 or value in (value.lower(), value.upper()) or _KNOWN_IDENTIFIER.match(value):
        return False
    in_words = sum(len(word[0]) for word in _WORD.finditer(value))
    return any(map(str.isdigit, value)) and in_words < len(value) * 0.45


def _assigned(text: str, name: re.Match[str]) -> tuple[int, int] | None:
    link = _LINK.match(text, name.end())
    value = link and _VALUE.match(text, link.end())
    if not (link and value and value.lastgroup):
        return None
    start, end = value.span(value.lastgroup)
    quoted = value.lastgroup != "bare"
    if not quoted:
        field = _NEXT_FIELD.search(text[start:end])
        literal = text[start : start + field.start()] if field else text[start:end]
        end = start + len(literal.rstrip(".,;)}]\\"))
    before = text[max(name.start() - 30, 0) : name.start()].rpartition(" ")[2]
    ends_line = text[end : end + 1] in ("", "\n", "\r", ";", "&")
    joint = "is" if link["verb"] else "," if "," in link[0] else link[0]
    if joint == " " and before.startswith("--"):
        joint = "flag"
    if not _is_literal(text[start:end], joint, quoted):
        return None
    if name["vague"]:
        is_secret = _is_vague_secret(name["word"], joint, text[start:end])
    else:
        is_secret = _is_secret(name["word"], joint, text[start:end], quoted, ends_line)
    return (start, end) if is_secret else None


def _is_mixed(value: str) -> bool:
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _is_literal(value: str, joint: str, quoted: bool) -> bool:
    if len(value) < 3 or "[redacted" in value[:12] or (value[0] == "-" and joint != "="):
        return False
    if not _REFERENCE.match(value) or (value[0] == "/" and _is_generated(value)):
        return True
    return quoted and _is_mixed(value) and value[0] not in "$<{[/~."


def _is_vague_secret(word: str, joint: str, value: str) -> bool:
    """Most keys index something, and most passes are tests, so the value has to tell."""
    if joint in (" ", "is", ",") or " " in value:
        return False
    if word.islower() and word != "key":
        return _is_mixed(value) and len(value) >= 6 and not {"_", ".", "/"} & set(value)
    return word == "KEY" and _UNBROKEN.search(value) is not None


def _is_secret(word: str, joint: str, value: str, quoted: bool, ends_line: bool) -> bool:
    is_password = word.lower().startswith(("pass", "pw"))
    is_random = " " not in value and _is_mixed(value) and len(value) >= (6 if is_password else 8)
    if joint == " ":  # prose: "the token 4f9c..."; a hash or a path there is more likely itself
        is_hash = not value.strip("0123456789abcdef") and len(value) in (40, 64)
        long_enough = is_password or len(value) >= 20
        return is_random and long_enough and not is_hash and not {"/", "."} & set(value)
    if joint == "is":
        return is_random or (is_password and quoted and not _NAMES_A_SECRET.match(value))
    if joint == ">":
        return is_random
    if joint == ",":  # a variable and its default, unless this is a list of variables
        return word.isupper() and is_random and not value.isupper()
    if quoted:
        return is_password or is_random or (" " not in value and len(value) >= 8)
    if word.isupper() and joint == "=":  # an environment variable
        return is_password or is_random or (len(value) >= 8 and not value.isdigit())
    if _NAMES_A_SECRET.match(value):  # `password=password` passes a variable along
        return False
    if is_random or (len(value) >= 24 and value.isalpha()):
        return True
    return is_password and (joint == "=" or ends_line or any(map(str.isdigit, value)))
