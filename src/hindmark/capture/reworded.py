"""Knowing a stored prompt or answer again when another version of Hindmark worded it.

A spoken step's id is a digest of its text, so other rules of redaction or of wrappers give another.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, partial

from hindmark import clock
from hindmark.capture.drafts import SPOKEN, Draft
from hindmark.clients import wrappers
from hindmark.memory import steps
from hindmark.memory.steps import Step
from hindmark.redaction import redact
from hindmark.store.journal import Journal

_GAP = rf"{re.escape(redact.MARK)}|…"  # where a secret was removed, or a long text was cut
_SPOKEN_KEYS = tuple(f"{kind}:" for kind in SPOKEN)
_SAME_MOMENT = 3 * clock.SECOND


def without_stored(journal: Journal, drafts: Sequence[Draft]) -> list[Draft]:
    """Return the drafts, less those that are stored with other parts redacted."""
    spoken = [draft for draft in drafts if draft["keys"][0].startswith(_SPOKEN_KEYS)]
    ids = [{steps.id_for(journal, key) for key in draft["keys"]} for draft in spoken]
    new = [draft for draft, own in zip(spoken, ids, strict=True) if not any(map(journal.has, own))]
    # Each stored step answers for one draft at most, and first for the one that has its id.
    claimed: set[str] = set().union(*ids)
    stored, known = cache(partial(steps.spoken_in, journal)), set()
    wrapped = cache(partial(_wrapped_prompts, journal))
    for draft in new:
        # One of the two must have had something removed.
        holding = "" if redact.MARK in draft["data"]["text"] else redact.MARK
        rewrapped = wrapped(draft["session"]) if draft["data"]["step"] == "PROMPT" else []
        for step in stored(draft["session"], holding) + rewrapped:
            if step.id not in claimed and _is_same(draft, step):
                claimed.add(step.id)
                known.add(draft["keys"][0])
                break
    return [draft for draft in drafts if draft["keys"][0] not in known]


def _wrapped_prompts(journal: Journal, session: str) -> list[Step]:
    """Return the prompts that were stored with a client's wrapper around the person's words."""
    prompts = steps.spoken_in(journal, session, '"PROMPT"')
    return [step for step in prompts if _wording(step) not in ("", step.text)]


def _wording(step: Step) -> str:
    return wrappers.stored_part(step.text) if step.kind == "PROMPT" else step.text


def _is_same(draft: Draft, step: Step) -> bool:
    """Return whether a draft and a step share a turn, and differ only in what was redacted."""
    data = draft["data"]
    turns = {data.get("turn"), step.data.get("turn")} - {None}
    if len(turns) > 1 and step.action != "summary":
        return False
    if any(data.get(field) != step.data.get(field) for field in ("step", "action", "agent")):
        return False
    ours, theirs = _pieces(data["text"]), _pieces(_wording(step) or step.text)
    start, longer_start = sorted((ours[0], theirs[0]), key=len)
    end, longer_end = sorted((ours[-1], theirs[-1]), key=len)
    if not (longer_start.startswith(start) and longer_end.endswith(end)):
        return False
    if start or end:
        return True
    # A text that is all secret would fit any other.
    is_same_moment = abs(draft["time"] - step.time) < _SAME_MOMENT
    return is_same_moment or ours == _pieces(redact.redact(step.text))


def _pieces(text: str) -> list[str]:
    """Return the parts of a text that no redaction took, without their spacing."""
    return re.split(_GAP, "".join(text.split()))
