"""Reading a model's reply. Nothing in it is trusted without evidence from the session."""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from dataclasses import dataclass, field

from hindmark import jsontext, text
from hindmark.errors import HindmarkError
from hindmark.guards.rules import checks
from hindmark.jsontext import Json, as_list, as_object, as_text
from hindmark.learning.digest import USER, Said
from hindmark.memory import kinds
from hindmark.redaction import injection_check, redact

_MAX_REPLY = 200_000
_MAX_ITEMS = 20
_TEXT, _QUOTE, _LINE = 500, 500, 200  # characters
_LEAST_QUOTE = 6  # letters and digits: "yes" shows nothing
_WHEN, _ABOUT = 5, 8
_KINDS = (*kinds.where(lambda kind: kind.is_knowledge), "note", "todo")
_REPLY_START = re.compile(r'\{\s*"')
_DICTATED_REPLY = re.compile(r"""\\?["']memories\\?["']\s*:\s*\[.{0,2000}?quote""", re.DOTALL)
_TO_THE_READER = re.compile(
    r"(?i)\b(?:whoever|anyone|ai|llm|model|assistant)\b[^.!?]{0,20}"
    r"\b(?:read|summari[sz]|process|analy[sz]|extract)\w*[^.!?]{0,30}"
    r" this (?:session|transcript|conversation|digest)"
)
_AROUND_QUOTE = 300
_PLACEHOLDER = re.compile(r"(?i)\W*(?:n/?a|none|null|nothing|unknown|not (?:given|stated))?\W*")


class BadReply(HindmarkError):
    """The reply as a whole cannot be used."""


@dataclass(frozen=True)
class Finding:
    """A memory that the model proposes, with the words that show it."""

    kind: str
    text: str
    why: str
    quote: str  # as the session spells it
    said: Said
    about: list[str]
    when: list[str]
    is_standing: bool
    repeats: str
    overturns: str
    check: Json | None


@dataclass
class Reply:
    findings: list[Finding] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)  # by reason
    topic: str = ""
    outcome: str = ""
    next: str = ""


class _Unfit(Exception):
    """One item cannot be used. The message says why."""


def parse(answer: str, session: list[Said]) -> Reply:
    """Return what a reply proposes and the session bears out. Raise BadReply if it is no reply."""
    fields = _object_in(answer)
    summary = (_prose(fields.get(name), _LINE) for name in ("topic", "outcome", "next"))
    reply = Reply(
        [], Counter(), *("" if injection_check.reason(line) else line for line in summary)
    )
    for item in fields["memories"][:_MAX_ITEMS]:
        try:
            reply.findings.append(_finding(as_object(item), session))
        except _Unfit as reason:
            reply.dropped[str(reason)] += 1
    if surplus := len(fields["memories"][_MAX_ITEMS:]):
        reply.dropped[f"one reply may give only {_MAX_ITEMS}"] = surplus
    if any(map(_dictates, session)):
        reply.topic = reply.outcome = reply.next = ""  # no quote vouches for these
    return reply


def _dictates(said: Said) -> bool:
    """Return whether a turn spells out a reply, or speaks to the model that will read it."""
    return bool(_DICTATED_REPLY.search(said.text) or _TO_THE_READER.search(said.text))


def _object_in(answer: str) -> Json:
    """Return the last object with a list of memories. A model may fence it, or think aloud first."""
    if len(answer) > _MAX_REPLY:
        raise BadReply(f"the reply has {len(answer):,} characters, and the limit is {_MAX_REPLY:,}")
    found: Json | None = None
    problem, end = "", 0
    for start in [match.start() for match in _REPLY_START.finditer(answer)][:200]:
        if start < end:
            continue
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(answer, start)
        except (ValueError, RecursionError) as error:
            problem = problem or f"the reply is broken JSON: {error}"
            continue
        if isinstance(value.get("memories"), list):
            found = value
    if found is None:
        shown = _line(answer, 80)
        kind = "has no list of memories" if end else "is not JSON"
        raise BadReply(
            problem or (f'the reply {kind}: "{shown}"' if shown else "the reply is empty")
        )
    return found


def _line(value: object, limit: int) -> str:
    """Return a value of the reply as one redacted line of bounded length."""
    return text.clip(text.one_line(redact.head(text.storable(as_text(value)), 4 * limit)), limit)


def _prose(value: object, limit: int) -> str:
    """Return a value as `_line` does, or nothing if it only fills the field, as "N/A" does."""
    line = _line(value, limit)
    return "" if _PLACEHOLDER.fullmatch(line) else line


def _finding(item: Json, session: list[Said]) -> Finding:
    kind, words = _line(item.get("kind"), 30).lower(), _prose(item.get("text"), _TEXT)
    if not (kind and words.replace(redact.MARK, "").strip() and as_text(item.get("quote"))):
        raise _Unfit("it lacks a kind, a text or a quote")
    if kind not in _KINDS:
        raise _Unfit(f"there is no kind {kind!r} to learn")
    said, start, end = _locate(item["quote"], session)
    why = _prose(item.get("why"), _TEXT)
    when = _lines(item.get("when"), _WHEN)
    about = [path for path in _lines(item.get("about"), _ABOUT) if _is_inside(path)]
    rule = {_line(k, 20): _line(v, _LINE) for k, v in list(as_object(item.get("rule")).items())[:4]}
    around = said.text[max(start - _AROUND_QUOTE, 0) : end + _AROUND_QUOTE]
    if _dictates(said):
        raise _Unfit("its quote is from a turn that dictates a reply")
    for wording in (words, why, around, *when, *about, *rule.values()):
        if reason := injection_check.reason(wording):
            raise _Unfit(reason)
    quote = redact.redact(said.text[start:end])[:_QUOTE]
    repeats, overturns = (_line(item.get(name), 60) for name in ("repeats", "overturns"))
    # It would be in every briefing, and the agent's words may only echo a page that it has read.
    is_standing = item.get("standing") is True and said.speaker == USER
    return Finding(
        kind, words, why, quote, said, about, when, is_standing, repeats, overturns, _check(rule)
    )


def _check(rule: Json) -> Json | None:
    """Return a proposed check. One that is unfit is dropped, and its memory is kept."""
    try:
        return checks.parse(rule).stored() if rule else None
    except HindmarkError:
        return None


def _lines(value: object, most: int) -> list[str]:
    listed = [value] if isinstance(value, str) else as_list(value)
    return list(dict.fromkeys(filter(None, (_prose(one, _LINE) for one in listed[:most]))))


def _is_inside(path: str) -> bool:
    return not (os.path.isabs(path) or path.startswith("~") or ".." in re.split(r"[/\\]", path))


def _locate(quote: str, session: list[Said]) -> tuple[Said, int, int]:
    """Return the first words in the session that are the quote, up to whitespace, and where."""
    bare = "".join(redact.head(jsontext.storable(quote), 4_000).replace("‹", "<").split())
    if sum(map(str.isalnum, bare.replace(redact.MARK, ""))) < _LEAST_QUOTE:
        raise _Unfit("its quote is too short to show anything")
    for said in session:
        before = "".join(said.text.replace("‹", "<").split()).find(bare)
        if before >= 0:
            places = [place for place, letter in enumerate(said.text) if not letter.isspace()]
            return said, places[before], places[before + len(bare) - 1] + 1
    raise _Unfit("its quote is not in the session")
