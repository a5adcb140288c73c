"""Paths and symbols that the bank names and the project no longer has."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from hindmark.bank import layout, lessons, outline, state, topics
from hindmark.bank.findings import File, Finding
from hindmark.code import sources
from hindmark.code.checkout import Checkout
from hindmark.git import documents

_NOT_OURS = re.compile(r"\b[a-z]{2,10}://\S+|(?<!\S)@\S+")
_TOKEN = re.compile(r"`([^`]+)`|\]\(([^)#\s]+)|(?<![\w/.~$*{<-])([\w.][\w./-]*(?:::[\w.]+)?)")
_PATH = re.compile(r"(?:\./)?((?:\.\./)*[\w.][\w./@\[\]-]*?)(?:::([\w.]+)(?:\(\))?|:\d+(?:-\d+)?)?")
_EXTENSION = re.compile(r"\w\.[A-Za-z]\w{0,5}$")
_SYMBOL = re.compile(r"(?:\w+\.)*([A-Za-z_]\w{2,})(\(.*\))?", re.ASCII)
_CODE_LIKE = re.compile(r"_|[a-z\d][A-Z]|^[A-Z][a-z]")
_MAX_SYMBOLS = 500
_REMEDY = "correct the name, or delete the statement"


@dataclass(frozen=True)
class _Mention:
    file: str
    line: int
    name: str
    is_marked: bool  # as code or as a link
    is_planned: bool


def missing(root: str, bank: list[File]) -> Iterator[Finding]:
    checkout = Checkout(root)
    mentions = [mention for file in bank for mention in _mentions(file)]
    gone_paths = dict(_paths(checkout, mentions))
    symbols = [mention for mention in mentions if mention not in gone_paths and mention.is_marked]
    reported = set()
    for mention, problem in (gone_paths | dict(_symbols(checkout, symbols))).items():
        if (mention.file, problem) not in reported:
            reported.add((mention.file, problem))
            yield Finding(mention.file, mention.line, "missing", problem, _REMEDY)


def _mentions(file: File) -> Iterator[_Mention]:
    """Yield the names in a file, but for history and rejections, which rightly name what is gone."""
    rejected = lessons.lines_of(e for e in file.entries if e.kind == topics.REJECTION)
    for block in file.outline.blocks:
        entry = block.dated
        is_past = (entry and state.is_logged(entry)) or block.topic == topics.DONE
        if block.kind == outline.CODE or block.line in rejected:
            continue
        if is_past and file.role in layout.STATE:
            continue
        is_planned = block.topic == topics.NEXT or block.is_ticked is False
        for number in range(block.line, block.end):
            for token in _TOKEN.finditer(_NOT_OURS.sub(" ", file.outline.prose[number])):
                name = token[1] or token[2] or token[3].rstrip(".-")
                yield _Mention(file.path, number + 1, name, not token[3], is_planned)


def _endings(paths: list[str]) -> set[str]:
    """Return every way of naming the files and their folders by a run of their parts."""
    found = set()
    for path in paths:
        parts = path.split("/")
        found |= {"/".join(parts[a:b]) for b in range(1, len(parts) + 1) for a in range(b)}
    return found


def _paths(checkout: Checkout, mentions: list[_Mention]) -> Iterator[tuple[_Mention, str]]:
    named = {}
    for mention in mentions:
        match = _PATH.fullmatch(mention.name)
        if match and ("/" in match[1] or _EXTENSION.search(match[1])):
            named[mention] = match[1].rstrip("/"), match[2]
    if not named:
        return
    present = [path for path in checkout.paths if checkout.has(path)]
    known = _endings(present)
    absent = {}
    for mention, (path, symbol) in named.items():
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(mention.file), path))
        path = beside if path.startswith("../") else path
        if path.startswith(".."):
            continue
        if not (path in known or checkout.has(path) or checkout.has(beside)):
            absent[mention] = path
        elif symbol and path in present:
            code = sources.text_or_nothing(checkout.root, path)
            if code and not re.search(rf"\b{re.escape(symbol.rpartition('.')[2])}\b", code):
                yield mention, f"{path} no longer has {symbol}"
    is_git = bool(checkout.repository and absent)
    deleted = documents.deleted_paths(checkout.root) if is_git else set()
    once = _endings([*deleted, *(set(checkout.paths) - set(present))])
    ignored = documents.ignored(checkout.root, sorted(set(absent.values()))) if is_git else set()
    for mention, path in absent.items():
        # Without history to go by, only what is plainly meant as one of the project's files.
        is_plain = "/" in path and _EXTENSION.search(path) and not mention.is_planned
        is_ours = mention.is_marked and "." not in path.partition("/")[0][1:]
        if path in ignored:
            continue
        if path in once:
            yield mention, f"{path} no longer exists"
        elif is_plain and (is_ours or checkout.has(path.partition("/")[0])):
            yield mention, f"{path} does not exist"


def _symbols(checkout: Checkout, mentions: list[_Mention]) -> Iterator[tuple[_Mention, str]]:
    """Yield the symbols that the code once had and has lost. Others may be a library's, or planned."""
    named = {}
    for mention in mentions if checkout.repository else ():
        match = _SYMBOL.fullmatch(mention.name)
        if match and (match[2] or _CODE_LIKE.search(match[1])):
            named[mention] = match[1]
    words = list(dict.fromkeys(named.values()))[:_MAX_SYMBOLS]
    present = documents.words_in_code(checkout.root, words) if words else None
    absent = set() if present is None else set(words) - present
    if absent:
        removed = documents.removed_code(checkout.root, "|".join(sorted(absent)))
        gone = absent.intersection(re.findall(r"\w+", removed))
        yield from (
            (m, f"{word} is no longer in the code") for m, word in named.items() if word in gone
        )
