"""How a past session reads, in a hint or a search result."""

from __future__ import annotations

import time
from collections.abc import Sequence

from hindmark import clock, ids, text
from hindmark.jsontext import Json
from hindmark.language import likeness
from hindmark.search.excerpts import Excerpt


def when(moment: int) -> str:
    """Return a time and its age, with the weekday, since that is what people ask by."""
    day = time.strftime("%a", time.localtime(moment // clock.SECOND))
    return f"{day} {clock.local(moment)}, {clock.ago(moment)}"


def session_line(
    session: str,
    moment: int,
    where: str,
    details: Json,
    excerpt: Excerpt,
    learned: Sequence[str] = (),
    width: int = 240,
) -> str:
    """Return one line on a session: what matched, what was learned, and how it began and ended."""
    turn = f"turn {excerpt.turn} of {excerpt.turns}" if excerpt.turns > 1 and excerpt.text else ""
    about = ", ".join(filter(None, (when(moment), text.clip(where, 80), turn)))
    asked, ended = (text.clip(details.get(part) or "", width) for part in ("asked", "ended"))
    whole = [asked and f'asked "{asked}"', ended and f"ended: {ended}"]
    matched = []
    # With a reply to it, an excerpt is worth repeating: the reply may take it back.
    if excerpt.text and (excerpt.reply or adds_to(" ".join(whole), excerpt.text)):
        reply = text.clip(excerpt.reply, width)
        matched = [f'on this: "{excerpt.text}"', reply and f'the user then said: "{reply}"']
    said = "; ".join(filter(None, (*matched, *(f"learned: {one}" for one in learned), *whole)))
    return f"Session {ids.short(session)} ({about}): {said}"


def learned_phrase(item: Json) -> str:
    """Return a memory of a session, given its `id`, `kind`, `text` and `suggested`, in a few words."""
    marks = [ids.short(item["id"]), "unconfirmed " * item["suggested"] + item["kind"]]
    return f"{text.clip(item['text'], 200)} ({', '.join(marks)})"


def adds_to(known: str, said: str) -> bool:
    """Return whether over a fifth of a text's words are new. A last word that is cut is not."""
    own = likeness.wording(said.rpartition(" ")[0] if said.endswith("…") else said)
    return likeness.coverage(own, likeness.wording(known)) < 0.8
