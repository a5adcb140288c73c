"""Secrets that can be told by what they are assigned to: `PASSWORD=...`, `"api_key": "..."`.

Code and prose name passwords and tokens all the time, so both sides are judged: the name must
mean the secret itself, and the value must look like a literal.
"""

from __future__ import annotations

from hindmark.patterns import Pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

TRIGGERS = ("pass", "pwd", "secret", "token", "key", "credential", "auth")

_NAME = Pattern(
    r"(?i)(?P<word>pass(?:word|wd|phrase)|(?<=[_.-])(?:pass|pwd)|(?<=;)pwd|secret|token"
    r"|credentials?|(?<![a-z])(?<!\w )auth(?![a-z_.-])|(?<=_)auth(?![a-z_.-])"
    r"|(?:api|access|private|signing|encryption|account|master|license|app|auth)[ _.-]?key"
    r"|(?-i:_KEY))"
    r"(?P<rest>(?:[_.-]|(?-i:[A-Z0-9]))[\w-]{0,30}|)"
    r"""(?P<link>\\?["'`]?\]?(?::[ ]?(?:str|string))?[ \t]{0,20}(?::=|=>|=(?!=)|:(?!:))[ \t]{0,20}"""
    r"|>|[ ](?:is|was)[ :]{1,2}|[ ])"
)
_VALUE = Pattern(
    r"""\\"(?P<escaped>[^"\\\n]+)\\"|"(?P<double>(?:[^"\\\n]|\\.)+)"|'(?P<single>[^'\n]+)'"""
    r"""|`(?P<ticked>[^`\s]+)`|["']?(?P<bare>[^\s"'`<]{1,4000})"""
)
_NEXT_FIELD = Pattern(r"[;&,][\w -]{1,30}=|\\n")
_ABOUT_THE_SECRET = Pattern(
    r"(?i)(?:path|file|dir|name|id|ids|url|uri|type|count|len|length|size|limit|ttl|expiry|expires"
    r"|_at|time|timeout|seconds|header|field|prefix|endpoint|env|var|arn|ref|usage|budget|policy"
    r"|hash|stdin|mode|method|provider|helper|error|enabled|required|pattern|label|\.\w{1,4})$"
)
_REFERENCE = Pattern(
    r"""[$<{\[(*%]|\.\.\.|…|(?:~|\.{0,2})/[\w.-]+/|[A-Za-z_][\w.:]*[(\[]|[a-z]+://"""
    r"|[A-Za-z_]+(?:\.[A-Za-z_]+)+$|(?:[a-z_.-]+/)+[a-z_-]+\.[a-z]{1,4}$"
    r"|(?i:(?:true|false|none|null|nil|undefined|str|string|bytes|int|bool|any|required|optional"
    r"|yes|no|on|off|await|new|write|read|inherit|include|omit|same-origin|secretstr)$)"
)
_NAMES_A_SECRET = Pattern(r"(?i)[a-z_]*(?:pass|pwd|secret|token|key|cred)[a-z_]*$")


def spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each assigned secret."""
    position = 0
    while name := _NAME.search(text, position):
        position = name.end("word")
        if _ABOUT_THE_SECRET.search(name["rest"]):
            continue
        value = _VALUE.match(text, name.end())
        if not value or not value.lastgroup:
            continue
        start, end = value.span(value.lastgroup)
        quoted = value.lastgroup != "bare"
        if not quoted:
            field = _NEXT_FIELD.search(text[start:end])
            literal = text[start : start + field.start()] if field else text[start:end]
            end = start + len(literal.rstrip(".,;)}]\\"))
        before = text[max(name.start() - 30, 0) : name.start()].rpartition(" ")[2]
        ends_line = text[end : end + 1] in ("", "\n", "\r", ";", "&")
        link = name["link"]
        if link == " " and before.startswith("--"):
            link = "flag"
        if _is_secret(name["word"], link, text[start:end], quoted, ends_line):
            position = end
            yield start, end


def _is_secret(word: str, link: str, value: str, quoted: bool, ends_line: bool) -> bool:
    is_password = word.lower().startswith(("pass", "pwd"))
    if len(value) < 3 or value.startswith(("[redacted", "-")):
        return False
    has_digit = any(character.isdigit() for character in value)
    is_mixed = has_digit and any(character.isalpha() for character in value)
    if _REFERENCE.match(value) and not (quoted and is_mixed and value[0] not in "$<{[/~."):
        return False
    is_random = " " not in value and is_mixed and len(value) >= (6 if is_password else 8)
    if link == " ":  # prose: "the token 4f9c..."; a hash or a path there is more likely itself
        is_hash = not value.strip("0123456789abcdef") and len(value) in (40, 64)
        long_enough = is_password or len(value) >= 20
        return is_random and long_enough and not is_hash and not {"/", "."} & set(value)
    if link.startswith((" is", " was")):
        return is_random or (is_password and quoted and not _NAMES_A_SECRET.match(value))
    if link == ">":
        return is_random
    if quoted:
        return is_password or is_random or (" " not in value and len(value) >= 8)
    if word.isupper() and link == "=":  # an environment variable
        return is_password or is_random or (len(value) >= 8 and not value.isdigit())
    if is_random or (len(value) >= 24 and value.isalpha() and not _NAMES_A_SECRET.match(value)):
        return True
    if _NAMES_A_SECRET.match(value):  # `password=password` passes a variable along
        return False
    return is_password and (link == "=" or ends_line or has_digit)
