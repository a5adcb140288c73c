"""The date that an entry starts with, however it is spelled."""

from __future__ import annotations

import re
import time

from hindmark import clock

# Each month in English, German, French, Spanish, Portuguese, Italian, Dutch and Russian.
_MONTHS = """january jan januar janvier janv enero ene janeiro gennaio januari января
    february feb februar février févr febrero fevereiro fev febbraio februari февраля
    march mar märz mars marzo março maart марта
    april apr avril avr abril abr aprile апреля
    may mai mayo maio maggio mei мая
    june jun juni juin junio junho giugno июня
    july jul juli juillet juil julio julho luglio июля
    august aug août agosto ago augustus августа
    september sep sept septembre septiembre setembro settembre сентября
    october oct oktober okt octobre octubre outubro ottobre октября
    november nov novembre noviembre novembro ноября
    december dec dezember dez décembre déc diciembre dic dezembro dicembre декабря"""
_MONTH = {name: n for n, row in enumerate(_MONTHS.split("\n"), 1) for name in row.split()}
_JOINING = frozenset("st nd rd th er of de t at 年 月 日 년 월 일".split())
_LEADING = frozenset(
    """session day date on log entry update monday tuesday wednesday thursday friday saturday
    sunday mon tue tues wed thu thur thurs fri sat sun""".split()
)
_RUN = re.compile(r"\d+|[^\W\d_]+")
_LOOKED_AT = 60
_PLANNED = 90 * clock.DAY


class Date:
    """A date in a text. `latest` is the last moment that it may mean: 03/04 may be two days."""

    def __init__(self, readings: list[tuple[int, int]], start: int, end: int) -> None:
        self.latest = max(last for _, last in readings)
        self.moment = max(readings)[0]
        self.start, self.end = start, end  # in the text

    def rest(self, text: str) -> str:
        """Return what the entry says besides its date."""
        before = text[: self.start].rstrip(" [(,:-–—")
        is_lead_in = all(w.isdigit() or w.lower() in _LEADING for w, _, _ in _tokens(before))
        after = text[self.end :].lstrip(" ]).,:-–—·|：")
        return after if is_lead_in else f"{before} {after}".strip()


def find(text: str, is_heading: bool = False, order: str = "") -> Date | None:
    """Return the date that a text starts with, or that a heading holds. `order` is `dm`, `md` or ""."""
    opening = text[: 200 if is_heading else _LOOKED_AT]
    if not any(map(str.isdecimal, opening)):
        return None
    tokens = [token for token in _tokens(opening) if token[0] not in _JOINING]
    for place, (word, start, _) in enumerate(tokens[:-2]):
        days = _days(text, tokens[place : place + 3], order)
        if days:
            return _with_time(text, days, start, tokens[place + 2][2], tokens[place + 3 :])
        if not is_heading and word not in _LEADING:
            break
    return _without_year(text, [token for token in tokens if token[0] not in _LEADING])


def _without_year(text: str, tokens: list[tuple[str, int, int]]) -> Date | None:
    """Read a date such as `Dec 18:` as the last such day, unless the next is near enough to be a plan."""
    day = next((int(w) for w, _, _ in tokens[:2] if w.isdecimal() and len(w) < 3), 0)
    month = next((_MONTH[w] for w, _, _ in tokens[:2] if w in _MONTH), 0)
    if not (month and 0 < day <= 31):
        return None
    start, end = tokens[0][1], tokens[1][2]
    if text.startswith(("st", "nd", "rd", "th"), end):
        end += 2
    if text[end:].lstrip()[:1] not in ":-–—()]·|":  # `May 3 workers` is no date
        return None
    horizon = time.localtime((clock.now() + _PLANNED) // clock.SECOND)
    is_beyond = (month, day) > (horizon.tm_mon, horizon.tm_mday)
    year = horizon.tm_year - 1 if is_beyond else horizon.tm_year
    return _with_time(text, [(year, month, day)], start, end, [])


def order_in(texts: list[str]) -> str:
    """Return `dm` or `md` if one of a file's dates shows which comes first, and otherwise ""."""
    orders = set()
    for text in (text for text in texts if any(map(str.isdecimal, text[:24]))):
        numbers = [word for word, _, _ in _tokens(text[:24]) if word.isdecimal()][:3]
        if len(numbers) == 3 and len(numbers[0]) < 3 and find(text, True):
            first, second = int(numbers[0]), int(numbers[1])
            if first > 12:
                orders.add("dm")
            elif 12 < second < 32:
                orders.add("md")
    return orders.pop() if len(orders) == 1 else ""


def _tokens(text: str) -> list[tuple[str, int, int]]:
    """Return the runs of digits or of letters, with where each starts and ends."""
    return [(run[0].lower(), *run.span()) for run in _RUN.finditer(text)]


def _days(text: str, three: list[tuple[str, int, int]], order: str) -> list[tuple[int, int, int]]:
    words = [word for word, _, _ in three]
    first, second, third = (int(w) if w.isdecimal() else _MONTH.get(w, 0) for w in words)
    marks = text[three[0][2] : three[1][1]], text[three[1][2] : three[2][1]]
    if not (first and second and third and words[2].isdecimal()):
        return []
    if len(words[0]) == 4 and words[0].isdecimal():
        readings = [(first, second, third)]
    elif len(words[2]) != 4 and not (len(words[2]) == 2 and marks == ("/", "/")):
        return []  # 1.2.10 is a version
    else:
        year = third if third > 99 else 2000 + third
        both = {"dm": (year, second, first), "md": (year, first, second)}
        if words[0] in _MONTH:
            order = "md"
        elif words[1] in _MONTH or marks[0].startswith("."):
            order = "dm"
        readings = [both[order]] if order else list(dict.fromkeys(both.values()))
    return [(y, m, d) for y, m, d in readings if 1990 < y < 2100 and m <= 12 and d <= 31]


def _with_time(
    text: str,
    days: list[tuple[int, int, int]],
    start: int,
    end: int,
    after: list[tuple[str, int, int]],
) -> Date:
    hour, minute, length, offset = 0, 0, clock.DAY, None
    words = [word for word, _, _ in after]
    is_timed = len(after) > 1 and text[after[0][2] : after[1][1]] == ":"
    if is_timed and words[0].isdecimal() and words[1].isdecimal() and int(words[0]) < 24:
        hour, minute, length, end = int(words[0]), int(words[1]) % 60, clock.MINUTE, after[1][2]
        for word, first, last in after[2:]:
            mark = text[end:first]
            if word in ("am", "pm"):
                hour = hour % 12 + 12 * (word == "pm")
            elif word in ("z", "utc", "gmt"):
                offset = 0
            elif mark in ("+", "-", " +", " -") and word.isdecimal() and len(word) in (2, 4):
                offset = int(mark.strip() + word[:2])
                length = clock.HOUR  # which covers a zone's odd half hour
            elif not (mark in (":", ".") and word.isdecimal()):
                break
            end = last
    moments = [_moment((*day, hour, minute), offset) for day in days]
    past = [moment for moment in moments if moment <= clock.now()] or moments
    if text.startswith(("日", "일"), end):
        end += 1
    return Date([(moment, moment + length) for moment in past], start, end)


def _moment(parts: tuple[int, int, int, int, int], offset: int | None) -> int:
    seconds = int(time.mktime((*parts, 0, 0, 0, -1)))
    if offset is not None:
        seconds += time.localtime(seconds).tm_gmtoff - offset * 3600
    return seconds * clock.SECOND
