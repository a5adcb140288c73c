"""What a prompt asks for, and whether it looks back. The cues are English."""

from __future__ import annotations

import itertools

from hindmark.language import date_ranges, sentences, words
from hindmark.language.stems import stem
from hindmark.search import queries
from hindmark.search.queries import Query

_MAX_TICKETS = 5
_PAST_TENSE = frozenset("did was were had happened earlier worked went said made".split())
_RECAPS = frozenset("recap summary summarise summarize overview continue resume pick left".split())
# A prompt that opens with one of these, or holds one of the next, says what is to be done.
_ORDERS = frozenset(
    """add change create default delete deploy display export filter fix generate implement make
    move release remove return run schedule select send set ship sort update use write""".split()
)
_PLANS = frozenset("will ll should must shall going tomorrow".split())
_POINTERS = frozenset("it that this these those them why how".split())
_BEFORE_A_VALUE = ("than", "to", "for", "of", "before", "after")  # "a chart of last week's sales"

_NUMBERED = ("pr", "mr", "pull", "request", "issue", "issues", "ticket", "bug")
_STANDARDS = frozenset("UTF SHA ISO AES RSA GPT UTC GMT CRC HTTP TLS BSD GPL IEEE BASE".split())
_LOG_OPENINGS = ("    ", "\t", ">", "$ ", "# ", "//", "[", "{", "+", "|", "<")
_LOG_WORDS = ("ERROR", "WARN", "INFO", "DEBUG", "FATAL", "Traceback", "Error:", "Exception")


def read(prompt: str, now: int) -> Query:
    """Return a prompt's query. Only the person's own words can look back: every log line has a date."""
    own = own_words(prompt)
    query = _asked(own, now)
    if query.signal:
        query.narrower = _narrowed(query, own)
    if own.split() != (chunks := queries.ends(prompt).split()):
        if query.signal and query.has_subject and not query.narrower:
            query.narrower = query.copy()
        query.add(chunks, query.ignored)
    query.tickets = dict(_tickets(chunks)[:_MAX_TICKETS])
    query.is_open = bool(query.signal) and not query.tickets and _is_open(query, own)
    return query


def own_words(prompt: str) -> str:
    """Return a prompt less code and logs. A line that asks a question stays, whatever it quotes."""
    lines = queries.ends("\n".join(prompt.split("```")[::2])).splitlines()
    return "\n".join(line for line in lines if line.endswith("?") or not _is_pasted(line))


def _is_pasted(line: str) -> bool:
    is_code = line.rstrip().endswith((";", "{", "}")) or " = " in line
    has_seconds = any(len(part) == 2 and part.isdigit() for part in line.split(":")[1:-1])
    is_stamped = has_seconds or (line[:4].isdigit() and line[10:11] == "T")
    is_log = line.startswith(_LOG_OPENINGS) or any(word in line for word in _LOG_WORDS)
    return is_code or is_stamped or is_log


def _asked(own: str, now: int) -> Query:
    chunks = own.split()
    query = queries.dated(chunks, now)
    if query.period and not _looks_back(query, query.period, own):
        return queries.plain(own)
    if query.period:
        named = " ".join(chunks[place] for place in sorted(query.period.places))
        query.signal = named.strip(".,;:!?")
    return query


def _looks_back(query: Query, period: date_ranges.Period, own: str) -> bool:
    """Return whether a date is when some work was done, and not a deadline or a value in the program."""
    first, spellings = min(period.places), []
    # Only the date's own sentence has a say.
    for spellings in map(date_ranges.words_of, sentences.statements(own)):
        if first < len(spellings):
            break
        first -= len(spellings)
    before = next((word for word in reversed(spellings[:first]) if word != "the"), "")
    is_all = len(period.places) + 1 >= len(own.split())
    is_recap = not _RECAPS.isdisjoint(spellings) and not query.has_subject
    if query.signal or is_all or is_recap or _is_past_tense(spellings):
        return True
    is_order = not (_ORDERS.isdisjoint(spellings[:2]) and _PLANS.isdisjoint(spellings))
    if period.is_past:
        return not (is_order and before in _BEFORE_A_VALUE)
    return query.has_subject and not is_order and "today" not in spellings


def _is_past_tense(spellings: list[str]) -> bool:
    return not _PAST_TENSE.isdisjoint(spellings) or any(
        who in ("we", "i", "you", "get", "got") and verb.endswith(("ed", "done")) and verb != "need"
        for who, verb in itertools.pairwise(spellings)
    )


def _is_open(query: Query, own: str) -> bool:
    """Return whether a prompt asks about the past at large, as "Where were we?" does."""
    if query.period:
        return not query.has_subject
    return not query.terms and _POINTERS.isdisjoint(words.split(own))


def _narrowed(query: Query, own: str) -> Query | None:
    """Return the one question that looks back, where the prompt says other things too."""
    several = sentences.statements(own)
    for sentence in several if len(several) > 1 else ():
        if sentence.endswith("?") and query.signal.lower() in sentence.lower():
            narrower = queries.Query()
            narrower.period, narrower.signal = query.period, query.signal
            narrower.add(sentence.split(), query.ignored)
            return narrower if narrower.has_subject else None
    return None


def _tickets(chunks: list[str]) -> list[tuple[str, list[str]]]:
    """Return each ticket or pull request that is named, and the phrases that would name it too."""
    found, before = {}, ""
    for piece in " ".join(chunks).replace("/", " ").replace("#", " #").split():
        name = piece.strip(".,;:!?()[]\"'`*").removesuffix("'s")
        key, _, number = name.partition("-")
        if key.isupper() and key.isalnum() and key[0].isalpha() and number.isdecimal():
            if len(key) > 1 and key not in _STANDARDS:
                found[name] = [f"{key}{number}".lower()]
        elif (number := name.removeprefix("#")).isdecimal() and number.isascii():
            # "Fix #2" and "issue 2" are more often items in a list.
            is_long = len(number) > 1 and (name[0] == "#" or before in _NUMBERED)
            if number[0] != "0" and (is_long or before in ("pr", "mr", "pull")):
                phrases = [f"{stem(noun)} {number}" for noun in _NUMBERED]
                found["#" + number] = phrases + ["#" + number] * (len(number) > 1)
        before = name.lower()
    return list(found.items())
