"""The time that some English words speak of, in the user's time zone and always in the past."""

from __future__ import annotations

import time

from hindmark.clock import DAY, HOUR, MINUTE, SECOND

_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_SHORT_DAYS = {name[:3]: n for n, name in enumerate(_WEEKDAYS)} | {"tues": 1, "thur": 3, "thurs": 3}
_MONTH_NAMES = """january february march april may june july august september october november
    december""".split()
_MONTHS = {name[:size]: n for n, name in enumerate(_MONTH_NAMES, 1) for size in (3, 9)} | {
    "sept": 9
}
_NUMBERS = {
    word: n for n, word in enumerate("one two three four five six seven eight nine ten".split(), 1)
} | {"a": 1, "an": 1, "couple": 2, "few": 3, "several": 4}
_VAGUE = ("couple", "few", "several")
_UNITS = {"minute": MINUTE, "min": MINUTE, "hour": HOUR, "day": DAY, "week": 7 * DAY}
_UNITS |= {"month": 30 * DAY, "year": 365 * DAY}
_TIMES_OF_DAY = {"morning": 9, "noon": 12, "lunch": 12, "afternoon": 15, "evening": 20, "night": 22}
_LAST = ("last", "previous", "past")
_WITHIN = ("in", "during", "since", "from", "of", "early", "late", "mid", "this", *_LAST)
_UP_TO = ("to", "and", "or", "through", "-")
_AHEAD = ("next", "every", "each", "by", "until", "coming")


class Period:
    """The time from `start` up to `end`. `focus` is the moment, where a time of day was given."""

    def __init__(self, start: int, end: int, first: int, last: int, is_past: bool = False) -> None:
        self.start = start
        self.end = end
        self.focus: int | None = None
        self.places = set(range(first, last + 1))  # of the words that said it
        self.is_past = is_past  # "yesterday" can only look back, while "on Friday" may not
        self.lacks_year = False

    def years_earlier(self, count: int) -> Period:
        def shifted(moment: int) -> int:
            year, month, day, hour, minute = _local(moment)[:5]
            return _at(year - count, month, day, hour, minute)

        earlier = Period(shifted(self.start), shifted(self.end), 0, 0, self.is_past)
        earlier.focus, earlier.places = self.focus and shifted(self.focus), self.places
        return earlier

    def holds(self, start: int, end: int) -> bool:
        return start < self.end and end >= self.start


def words_of(text: str) -> list[str]:
    """Return each of `text.split()` in lower case, without the punctuation around it."""
    return [
        word.strip(".,;:!?()[]\"'“”").removesuffix("'s").removesuffix("’s")
        for word in text.lower().split()
    ]


def find(words: list[str], now: int) -> Period | None:
    """Return the first time that the words name."""
    padded = [*words, "", "", "", ""]  # so that looking to either side needs no bounds
    try:
        if period := _first(padded, range(len(words)), now):
            return _refined(_extended(period, padded, now), padded, now)
    except (OverflowError, ValueError, OSError):  # a year that this system cannot count
        pass
    return None


def _first(words: list[str], places: range, now: int) -> Period | None:
    for place in places:
        for read in (_relative, _counted, _weekday, _calendar, _ordinal):
            period = read(words, place, now)
            if period and words[min(period.places) - 1] not in _AHEAD:
                return period
    return None


def _extended(period: Period, words: list[str], now: int) -> Period:
    """Extend a period to its other end ("Monday to Friday"), or narrow it ("last week on Tuesday")."""
    last = max(period.places)
    link, following = words[last + 1 : last + 3]
    if words[last] == "week" and (day := following if link == "on" else link) in _WEEKDAYS:
        start, end = _days(period.start, _local(period.start).tm_wday - _WEEKDAYS.index(day))
        return Period(start, end, min(period.places), last + 1 + (link == "on"), period.is_past)
    if link in _UP_TO and (other := _first(words, range(last + 2, last + 4), now)):
        if words[last] in _WEEKDAYS and period.start > other.start:  # "Friday to Monday"
            period.start = _days(period.start, 7)[0]
        period.start, period.end = min(period.start, other.start), max(period.end, other.end)
        period.places |= set(range(last, max(other.places) + 1))
    return period


def _at(year: int, month: int, day: int, hour: int = 0, minute: int = 0) -> int:
    """Return the moment of a local date and time. Any field may overflow into the next."""
    return int(time.mktime((year, month, day, hour, minute, 0, 0, 0, -1))) * SECOND


def _local(moment: int) -> time.struct_time:
    return time.localtime(moment // SECOND)


def _days(now: int, back: int, length: int = 1) -> tuple[int, int]:
    year, month, day = _local(now)[:3]
    return _at(year, month, day - back), _at(year, month, day - back + length)


def _unit_back(now: int, unit: str, count: int) -> tuple[int, int]:
    """Return the calendar day, week, month or year that is so many before this one."""
    today = _local(now)
    if unit == "year":
        return _at(today.tm_year - count, 1, 1), _at(today.tm_year - count + 1, 1, 1)
    if unit == "month":
        month = today.tm_mon - count
        return _at(today.tm_year, month, 1), _at(today.tm_year, month + 1, 1)
    return _days(now, today.tm_wday + 7 * count, 7) if unit == "week" else _days(now, count)


def _relative(words: list[str], place: int, now: int) -> Period | None:
    word, before = words[place], words[place - 1]
    if word == "yesterday":
        is_earlier = (words[place - 2], before) == ("day", "before")
        return Period(*_days(now, 1 + is_earlier), place - 2 * is_earlier, place, True)
    if word == "today" or (before == "this" and word in _TIMES_OF_DAY):
        return Period(*_days(now, 0), place, place)
    if word == "weekend" and before == "the":
        return Period(*_days(now, _local(now).tm_wday + 2, 2), place - 1, place)
    if before not in ("this", *_LAST):
        return None
    is_last = before != "this"
    if word == "night":
        return Period(
            _days(now, 1)[0] + 17 * HOUR, _days(now, 0)[0] + 5 * HOUR, place - 1, place, True
        )
    if word == "weekend":
        return Period(*_days(now, _local(now).tm_wday + 2, 2), place - 1, place, is_last)
    if word not in ("week", "month", "year") or words[place + 1] == "of":
        return None
    if before == "past" or (is_last and words[place - 2] == "the"):
        return Period(now - _UNITS[word], now, place - 1, place)
    return Period(*_unit_back(now, word, is_last), place - 1, place, is_last)


def _counted(words: list[str], place: int, now: int) -> Period | None:
    """Read a counted period, such as "3 days ago", "a couple of weeks back" or "the last 10 days"."""
    unit = words[place].removesuffix("s")
    if unit not in _UNITS:
        return None
    first = place - 1 - (words[place - 1] == "of")
    count = _NUMBERS.get(words[first]) or _number(words[first], 1, 999)
    if count and words[first - 1] in _LAST:
        return Period(now - count * _UNITS[unit], now, first - 1, place)
    if not count or words[place + 1] not in ("ago", "back"):
        return None
    size, slack = _UNITS[unit], count // 2 + 1 if words[first] in _VAGUE else 0
    if size < DAY:
        period = Period(now - 2 * count * size - HOUR, now, first, place + 1, True)
        period.focus = now - count * size
        return period
    start = _unit_back(now, unit, count + slack)[0]
    end = _unit_back(now, unit, max(count - slack, 1))[1]
    if unit != "day":  # nobody counts weeks exactly
        middle = now - count * size
        start, end = min(start, middle - size // 2), max(end, middle + size // 2)
    return Period(start, end, first, place + 1, words[place + 1] == "ago")


def _weekday(words: list[str], place: int, now: int) -> Period | None:
    # Sat, sun and wed are words too, so a short name needs "last" or "on".
    is_short = words[place - 1] in ("on", *_LAST) and words[place] in _SHORT_DAYS
    if not (is_short or words[place] in _WEEKDAYS):
        return None
    after = words[place + 1 : place + 3]
    if any(word in _MONTHS for word in after) and any(map(_day_number, after)):
        return None  # the date that follows says more
    back = _local(now).tm_wday - _SHORT_DAYS[words[place][:3]]
    if after == ["last", "week"]:
        return Period(*_days(now, back + 7), place, place + 2, True)
    is_last = words[place - 1] in _LAST
    back = back % 7 or (0 if words[place - 1] == "this" else 7)
    return Period(*_days(now, back), place - is_last, place, is_last)


def _calendar(words: list[str], place: int, now: int) -> Period | None:
    word, before = words[place], words[place - 1]
    if word[4:5] in ("-", "/") and word[:4].isdecimal():
        return _numeric(word, place)
    if before in ("in", "during", "since") and (year := _number(word, 1990, _local(now).tm_year)):
        return Period(_at(year, 1, 1), _at(year + 1, 1, 1), place, place)
    if word not in _MONTHS:
        return None
    month, first, last = _MONTHS[word], place, place
    if day := _day_number(words[place + 1]):
        last += 1
    elif day := _day_number(words[place - 1 - (before == "of")]):
        first -= 1 + (before == "of")
    year = _number(words[last + 1], 1970, 2999)
    is_verb = word == "may" and first < place and before.isdecimal()  # "step 3 may fail"
    if not year and (is_verb or not day) and words[first - 1] not in (*_WITHIN, "on"):
        return None
    last, lacks_year = last + bool(year), not year
    if not year:
        year = _local(now).tm_year
        is_this_month = before == "last" and month == _local(now).tm_mon
        year -= _at(year, month, day or 1) > now or is_this_month
    end = _at(year, month, day + 1) if day else _at(year, month + 1, 1)
    period = Period(_at(year, month, day or 1), end, first, last, before == "last")
    period.lacks_year = lacks_year and before != "this"
    return period


def _ordinal(words: list[str], place: int, now: int) -> Period | None:
    """Read a day of the month, as in "on the 3rd" but not "on the 3rd line"."""
    day = 0 if words[place].isdecimal() else _day_number(words[place])
    is_alone = words[place + 1] in ("", "at", "about", "with", "and", "to", "we", "i", "when")
    if not (day and is_alone and words[place - 1] == "the" and words[place - 2] in ("on", "since")):
        return None
    year, month = _local(now)[:2]
    starts = (_at(year, month - back, day) for back in range(3))
    start = next(start for start in starts if start <= now and _local(start).tm_mday == day)
    return Period(*_days(start, 0), place - 1, place)


def _numeric(word: str, place: int) -> Period | None:
    """Read a date in digits, if its year comes first: 01/02/2026 means two different days."""
    year, month, day, *_ = [*word.partition("t")[0].replace("/", "-").split("-"), "", ""]
    is_an_id = len(word.partition("t")[0]) > len("2026-01-31")
    if is_an_id or not (_number(year, 1970, 2999) and _number(month, 1, 12)):
        return None
    if not day:
        return Period(
            _at(int(year), int(month), 1), _at(int(year), int(month) + 1, 1), place, place
        )
    start = _at(int(year), int(month), _number(day, 1, 31))
    if _local(start).tm_mon != int(month):
        return None
    return Period(*_days(start, 0), place, place)


def _refined(period: Period, words: list[str], now: int) -> Period:
    """Adjust a period for a "since" before it, or a time of day near it."""
    first, last = min(period.places), max(period.places)
    if words[first - 1] == "since":
        period.end, period.lacks_year = now, False
    elif period.end - period.start <= DAY + HOUR and period.focus is None:
        for place in (*range(last, last + 4), *range(max(first - 3, 0), first)):
            if found := _time_of_day(words[place], words[place + 1]):
                period.focus = _at(*_local(period.start)[:3], *found)
                period.places |= {place, place + (words[place + 1] in ("am", "pm"))}
                break
    return period


def _time_of_day(word: str, following: str) -> tuple[int, int] | None:
    if word in _TIMES_OF_DAY:
        return _TIMES_OF_DAY[word], 0
    half = next((h for h in ("am", "pm") if word.endswith(h) or following == h), "")
    hour, _, minute = word.removesuffix(half).partition(":")
    if not (hour.isdecimal() and len(hour) < 3 and int(hour) < 24 and (half or minute)):
        return None
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    return hours, _number(minute[:2], 0, 59)


def _day_number(word: str) -> int:
    return _number(word[:-2] if word.endswith(("st", "nd", "rd", "th")) else word, 1, 31)


def _number(word: str, lowest: int, highest: int) -> int:
    """Return the word as a number in the given range, or zero if it is none."""
    is_number = word.isdecimal() and len(word) < 5
    return int(word) if is_number and lowest <= int(word) <= highest else 0
