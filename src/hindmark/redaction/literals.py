"""Telling what a value is: a stand-in for a secret, an ordinary word, or something made up."""

from __future__ import annotations

import re

_IDENTIFIER = r"(?:[A-Z_][A-Z0-9_]*+|[a-z_]{2,}+(?:[A-Z][a-z]{2,}+|_[a-z0-9]++)*+\d?|(?:[A-Z][a-z]{2,}+)++|\w)"
# Each must match a whole value: a password may start with any of these characters.
_STAND_IN = (
    r"\$\{.*\}[\w/.:-]*|\$?\{\{(?:.*\}\}.*|[.\w-]*)|\$\(.*\)|<[%?].*"
    r"|[#%]?\{(?:\d?|[A-Za-z_.]+\d?(?:[:!\[(].*)?)\}|<[A-Za-z][\w .:/|'-]*>"
    r"|\[[A-Za-z _-]+\]|%\w+%|%(?:\(\w+\))?[a-z]|@[A-Z_]+@|__\w+__|\$[A-Z_][A-Z_]+\d?|\$\d|f['\"].*\{.*"
    r"|!(?:secret|vault|Ref|Sub|ENV)|[\W_]+|(?i:x+|(?:your|insert|replace)[_ -][a-z_ -]+|[a-z_-]+[_-]here)"
    r"|[\w-]{0,12}(?:\.\.\.|…|\*{3,}|[xX]{4,})"
    r"|(?:~|\.{1,2})/[\w./-]+|/[a-z_.-]{2,}(?:/[\w.-]+)+/?|/Users/[\w./-]+|[A-Z]:\\.*|[a-z0-9+]+://.*|arn:.*"
    r"|(?:[a-z_.-]+/)+[a-z_-]+\.[a-z]{1,4}"
)
_VARIABLE = rf"\$(?:env:)?{_IDENTIFIER}(?:(?:->|[./:\[])[\w$'\"\]>./:-]*)?"
_KEYWORDS = frozenset(
    """true false none null nil undefined str string bytes int bool boolean number any unknown text
    required optional yes no on off await new write read inherit include omit same-origin secretstr
    lambda function async not typeof empty unset missing redacted hidden varchar enabled
    disabled""".split()
)
_CALL = r"[&*!(]?(?P<head>[A-Za-z_]\w*+(?:(?:\??\.|::?|->)\w++)*+)!?(?:<\w+>)?(?P<rest>[(\[{].*)"
_MEMBER = r"[&*!]?[A-Za-z_]\w*+(?:(?:\??\.|::|->)[A-Za-z_]\w*+)++(?<!\d\d)!?|[&*]{1,2}[a-z_]+"
# They are closed, go on in the next line, or start with a string.
_ARGUMENTS = (
    r"(?:\({0}\)|\[{0}\]|\{{{0}\}})".format(r"[\w\s.,:=*$&'\"()\[\]{}/+-]*?")
    + r"(?:$|[)\]}]|[\s.,;:?\[`'\"]|!(?!\w))"
    r"|(?:.* )?[(\[{]+\s*$|.* .*,\s*$|.[rbf]?['\"]|.[a-z_.]+[(\[, ]"
)
_TECHNICAL_TERM = (
    r"(?i)(?:sha|md|aes|rsa|hs|rs|es|ed|utf|base|oauth|argon|pbkdf|bcrypt|scram-sha|hmac-sha|tls|ipv"
    r"|x|v|fido|u?int|iso|rfc|python|auth)-?v?\d[\d.]*[a-z]{0,2}(?:-\w+)*"
    r"|\d{1,4}(?:-\d+)?\+?-?[a-z]+(?:-[a-z]+)*"
)
_LAST_CYRILLIC = "\u052f"  # later scripts put no space between a number and a word
_ID_PREFIX = (
    r"(?:toolu|srvtoolu|msg|req|call|resp|rs|fc|chatcmpl|asst|thread|run|file|session|user|org|cus"
    r"|price|prod|sub|evt|acct|pi|ch|cs|pk|dpl|prj|sha\d+)[_-]|SHA\d+:"
)


def is_stand_in(value: str, quote: str = "") -> bool:
    """Return whether a value is a variable, placeholder, path or keyword, and so no secret."""
    if value.lower() in _KEYWORDS or "[redacted" in value[:12]:
        return True
    if re.fullmatch(_STAND_IN, value):
        return not (value[0] == "/" and is_generated(value))
    return quote != "'" and re.fullmatch(_VARIABLE, value) is not None


def is_code(value: str, line: str) -> bool:
    """Return whether an unquoted value is an expression. `line` is the value and what follows it."""
    if re.match(r"\$[({]|[(\[{]+(?:$|['\"]|[a-z_]+[:,]?$)", value):
        return True
    if re.fullmatch(_MEMBER, value.lstrip("(")):
        return not _is_scrambled(value) and not has_random_run(value)
    call = re.fullmatch(_CALL, line)
    if not call or call.start("rest") > len(value):
        return False
    if re.match(r".(?:['\"`][\w .:/-]{2,}['\"`$ {]|[)\]}](?![\w!@#]))", call["rest"]):
        return True
    is_closed = re.match(_ARGUMENTS, call["rest"])
    head = call["head"].lower() if call["head"].isupper() else call["head"]
    return bool(is_closed) and (
        _share_in_words(head) >= 0.6 or is_identifier(head) or "_" in head.strip("_")
    )


def is_mixed(value: str) -> bool:
    """Return whether a value has both letters and digits."""
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def is_made_up(value: str) -> bool:
    """Return whether a value in prose is no word, number, file name or term of the trade."""
    if len(value) < 6 or " " in value or max(value) > _LAST_CYRILLIC or is_identifier(value):
        return False
    if re.fullmatch(
        rf"{_TECHNICAL_TERM}|[\w./-]+\.[a-z]{{1,4}}(?::[\d:-]+)?|\S+@\S+\.[a-z]+", value
    ):
        return False
    has_symbol = re.search(r"[A-Za-z][!@#$%^&*+~]+[A-Za-z]", value) is not None
    return is_mixed(value) or has_symbol or _is_scrambled(value)


def is_identifier(value: str) -> bool:
    """Return whether a value reads as a name in code: `S3_BUCKET`, `TestRefreshOAuth2Provider`."""
    if re.fullmatch(r"[A-Z][A-Z0-9]{0,11}(?:_[A-Z0-9]{1,12})+", value):
        return True
    words = r"[A-Za-z\d]+?\d(?:[A-Z][a-z]{2,}){2,}|Test[A-Z][a-z]{2}\w+|[a-z]+(?:_[a-z]+\d*){2,}"
    return len(value) < 80 and re.fullmatch(words, value) is not None


def is_generated(value: str) -> bool:
    """Return whether a value is long, has both cases, and has too few words for an identifier."""
    if len(value) < 20 or value in (value.lower(), value.upper()) or is_public_id(value):
        return False
    if any(map(str.isdigit, value)):
        return _share_in_words(value) < 0.45 or _is_scrambled(value)
    return _is_scrambled(value)


def is_public_id(value: str) -> bool:
    """Return whether a value starts as the ids of well-known services' objects do."""
    return re.match(_ID_PREFIX, value) is not None


def has_random_run(value: str) -> bool:
    """Return whether a value holds a UUID, or 16 letters and digits that spell no words."""
    runs = [run for run in re.findall(r"[A-Za-z0-9]{16,}", value) if not is_identifier(run)]
    if any(len(re.findall(r"\d+", run)) > 1 or _is_scrambled(run) for run in runs):
        return True
    return re.search(r"-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-", value) is not None


def is_hash(value: str) -> bool:
    """Return whether a value has the form of a git object id or a SHA-256 digest."""
    return len(value) in (40, 64) and not value.strip("0123456789abcdef")


def _share_in_words(value: str) -> float:
    return sum(map(len, re.findall(r"[a-z]{3,}", value))) / len(value)


def _is_scrambled(value: str) -> bool:
    """Return whether a value changes between cases and digits more often than words do."""
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    is_one_case = value in (value.lower(), value.upper())
    return not is_one_case and len(pieces) >= 4 and sum(map(len, pieces)) < 3 * len(pieces)
