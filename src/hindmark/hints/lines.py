"""How a past session reads, in a hint or a search result."""

from __future__ import annotations

import time

from hindmark import clock, ids, text
from hindmark.jsontext import Json
from hindmark.language import likeness


def when(moment: int) -> str:
    """Return a time and its age, with the weekday, since that is what people ask by."""
    day = time.strftime("%a", time.localtime(moment // clock.SECOND))
    return f"{day} {clock.local(moment)}, {clock.ago(moment)}"


def session_line(
    session: str, moment: int, where: str, details: Json, excerpt: str = "", width: int = 240
) -> str:
    """Return one line on a session: when and where it ran, what it was asked and how it ended."""
    about = ", ".join(filter(None, (when(moment), text.clip(where, 80))))
    asked, ended = (text.clip(details.get(part) or "", width) for part in ("asked", "ended"))
    said = "; ".join(filter(None, (asked and f'asked "{asked}"', ended and f"ended: {ended}")))
    line = f"Session {ids.short(session)} ({about}): {said}"
    return f'{line}; on this: "{excerpt}"' if excerpt and adds_to(line, excerpt) else line


def adds_to(known: str, said: str) -> bool:
    """Return whether over a fifth of a text's words are new. A last word that is cut is not."""
    own = likeness.wording(said.rpartition(" ")[0] if said.endswith("…") else said)
    return likeness.coverage(own, likeness.wording(known)) < 0.8
