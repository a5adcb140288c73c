"""What in a text looks like a file's name or an identifier. No file is read to say so."""

from __future__ import annotations

import re
from collections.abc import Iterator

MAX_NAMES = 12
_MAX_TEXT = 20_000
_URL = re.compile(r"\b[a-z]{2,10}://\S+")
_TOKEN = re.compile(r"`([^`\n]+)`|(?:[\w$@+~./-]|::)+(\()?")
_FILE_NAME = re.compile(r"[^/]/|\.[A-Za-z]\w*$|^[A-Z][a-z]+file$")
_IDENTIFIER = re.compile(r"(?:[^\W\d]|\$)[\w$]*(?:(?:\.|::)[\w$]+)*")
_CODE_LIKE = re.compile(r"_|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|\w\w(?:\.|::)\w\w")
# In backticks these are nearly always branches, commands or values.
_NOT_SYMBOLS = frozenset(
    "main master trunk dev develop test build lint run install default true false none null self this".split()
)


def in_text(text: str) -> tuple[list[str], list[str]]:
    """Return the file names, and the identifiers."""
    file_names, identifiers = [], []
    for token, is_marked in _tokens(_URL.sub(" ", text[:_MAX_TEXT])):
        if _FILE_NAME.search(token.partition("::")[0]):
            file_names.append(token)
        is_code = is_marked or _CODE_LIKE.search(token)
        if is_code and len(token) > 2 and _IDENTIFIER.fullmatch(token):
            identifiers.append(token)
    return list(dict.fromkeys(file_names))[: 4 * MAX_NAMES], list(dict.fromkeys(identifiers))


def _tokens(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each word or path, and whether backticks or a call mark it as code."""
    for match in _TOKEN.finditer(text):
        if quoted := match[1]:
            yield quoted, quoted.lower() not in _NOT_SYMBOLS
            yield from _tokens(quoted)
        else:
            is_plural = text.startswith(("s)", "es)"), match.end())  # "file(s)"
            yield match[0].rstrip("(.:-"), bool(match[2]) and not is_plural
