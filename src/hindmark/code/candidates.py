"""Which files may define a name, judged from their lines, so that few need to be parsed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from hindmark.code import languages, sources
from hindmark.code.checkout import Checkout

_MAX_PARSED = 8
_COMMONPLACE = 100  # files; a name that is in more is vocabulary rather than a subject
_KEYWORD = (
    r"(?:def|class|function|interface|type|enum|record|struct|union|trait|fn|func|macro_rules!)"
)
# Lines that may define NAME. They only choose the files to parse, so they err towards yes.
_DEFINING_LINES = {
    "python": r"\s*(?:async )?(?:def|class|type) +NAME\b|(?:\w+, )*NAME\b[\w, ]*[:=]|\s+NAME(?: =|:.* =)",
    "javascript": rf".*\b(?:{_KEYWORD}|const|let|var)[ *]+NAME\b"
    r"|\s*(?:[a-z]+ )*[*#]?NAME\??(?:<.*>)? ?\((?:$|.*\)\s*(?:[{:]))"
    r"|.*\bNAME\s*[:=]\s*(?:async|function|\(|\w+ =>)|\s*static .*NAME",
    "go": r"(?:func(?: \(.*?\))?|type|const|var) NAME\b|\tNAME(?:$|\s+[^:\s]|\(.*\) \S)",
    "rust": rf".*\b(?:{_KEYWORD}|const|static|mut) +NAME\b",
    "java": rf".*\b{_KEYWORD} +NAME\b|(?!\s*(?:return|throw)\b)[^=]*[\w>\]] NAME\s*[(=;]|\s*NAME[,;(]",
}


def for_unique(checkout: Checkout, names: list[str]) -> dict[str, list[str]]:
    """Return the files to parse for each dotted name, leaving out names that are plainly not unique."""
    found: dict[str, list[str]] = {name: [] for name in names}
    words = {name: name.rpartition(".")[2] for name in names}
    mentioned: Counter[str] = Counter()
    declared: Counter[str] = Counter()
    for path in checkout.code_containing(set(words.values())) if names else ():
        try:
            data = sources.read(checkout.root, path)
            present = [name for name in found if words[name].encode() in data]
            code = sources.as_text(path, data) if present else ""
        except sources.Unreadable:
            continue
        for name in present:
            if not _has_owner(path, code, name) or not _occurs(words[name], code):
                continue
            mentioned[name] += 1
            if line := next(defining_lines(path, code, words[name]), None):
                found[name].append(path)
                declared[name] += bool(re.search(rf"\b{_KEYWORD} {re.escape(name)}\b", line))
            if (
                declared[name] > 2
                or len(found[name]) > _MAX_PARSED
                or mentioned[name] > _COMMONPLACE
            ):
                del found[name]
        if not found:
            break
    return found


def defining_lines(path: str, code: str, word: str) -> Iterator[str]:
    grammar = languages.grammar_of(path)
    if grammar is None:
        return
    defining = re.compile(
        _DEFINING_LINES[languages.family(grammar)].replace("NAME", re.escape(word))
    )
    position = code.find(word)
    while position >= 0:
        start, end = code.rfind("\n", 0, position) + 1, code.find("\n", position)
        end = len(code) if end < 0 else end
        if defining.match(line := code[start : min(end, start + 300)]):
            yield line
        position = code.find(word, end + 1)


def _has_owner(path: str, code: str, name: str) -> bool:
    owner = name.rpartition(".")[0].rpartition(".")[2]
    return owner in path or owner in code


def _occurs(word: str, code: str) -> bool:
    # Looking behind only after the word lets the search skip ahead to it, which is far quicker.
    escaped = re.escape(word)
    return re.search(rf"{escaped}(?!\w)(?<!\w{escaped})", code) is not None
