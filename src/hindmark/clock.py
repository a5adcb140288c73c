"""Time, as microseconds since 1970, and its spellings."""

from __future__ import annotations

import threading
import time
from datetime import UTC, datetime

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR


_pretended = threading.local()


def now() -> int:
    return getattr(_pretended, "moment", None) or time.time_ns() // 1000


def pretend(moment: int | None) -> None:
    """Stop this thread's clock at a moment of the past, until it is given None."""
    _pretended.moment = moment


def stamp(moment: int) -> str:
    """RFC 3339 in UTC. Stamps sort as text."""
    seconds = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment // SECOND))
    return f"{seconds}.{moment % SECOND // 1000:03}Z"


def parse(text: str) -> int | None:
    try:
        moment = datetime.fromisoformat(text)
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
    return round(seconds * SECOND) if seconds >= 0 else None


def ago(moment: int) -> str:
    """Return a moment's age in words. What would round to "24 hours" is "1 day"."""
    elapsed = now() - moment
    for unit, size, least, smaller in (
        ("year", 365 * DAY, 2, 30 * DAY),
        ("month", 30 * DAY, 2, DAY),
        ("week", 7 * DAY, 2, DAY),
        ("day", DAY, 1, HOUR),
        ("hour", HOUR, 1, MINUTE),
        ("minute", MINUTE, 1, 0),
    ):
        if elapsed + smaller // 2 >= size * least:
            count = (elapsed + size // 2) // size
            return f"{count} {unit}{'s' if count > 1 else ''} ago"
    return "just now"


def local(moment: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment // SECOND))


def day_of(moment: int) -> str:
    return local(moment)[:10]
