"""Finding the memory that already says what a model has found."""

from __future__ import annotations

from hindmark.dead_ends import proposals
from hindmark.language import likeness, words
from hindmark.language.stems import stem
from hindmark.learning.reply import Finding
from hindmark.memory import fold, memories
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.workspace import Workspace

_ARTICLES = ("a", "an", "the")
_LIKE_FORGOTTEN = 0.75  # the share of their words that two texts have in common
_LIKE_WITH_SAME_QUOTE = 0.3
_COMPARED = 500


def find(
    workspace: Workspace, session: str, finding: Finding, named: Memory | None, new: list[str]
) -> Memory | None:
    """Return a finding's twin: a live one if there is any, or else one that was forgotten.

    `named` is the memory that the model says it repeats, and `new` are those of this same reading.
    """
    mark, spelled = fold.fingerprint(finding.text), _spelled(finding.text)
    wording = likeness.wording(finding.text)

    def is_twin(memory: Memory) -> bool:
        if named and memory.id == named.id:
            return True
        has_quote = any(
            e.session == session and _overlap(e.quote, finding.quote) for e in memory.evidence
        )
        is_forgotten = memory.status == "forgotten"
        is_same = fold.fingerprint(memory.text) == mark
        if is_forgotten and (has_quote or is_same):
            return True
        alike = likeness.between(wording, likeness.wording(memory.text))
        is_same_kind = memory.kind == finding.kind
        if has_quote and is_same_kind and alike >= _LIKE_WITH_SAME_QUOTE and memory.id not in new:
            return True  # the same words read again, and worded otherwise
        is_like_forgotten = is_forgotten and bool(memory.evidence) and alike >= _LIKE_FORGOTTEN
        is_alike = (
            is_same or is_like_forgotten or (is_same_kind and _spelled(memory.text) == spelled)
        )
        return is_alike and not _are_opposed(memory, finding)

    found = [*filter(None, [named]), *_candidates(workspace, session, mark, wording)]
    order = {"live": 0, "forgotten": 1}
    return min(filter(is_twin, found), key=lambda m: order.get(m.status, 2), default=None)


def _candidates(
    workspace: Workspace, session: str, mark: str, wording: likeness.Wording
) -> list[Memory]:
    """Return the few memories that could be a twin, since comparing thousands takes seconds."""
    touched = workspace.journal.select("session = ? AND +kind LIKE 'memory%'", session)
    starts, forgotten = likeness.word_starts(wording), Filter(statuses=["forgotten"])
    return [
        *memories.everywhere(workspace, Filter(fingerprints=[mark])),
        *memories.select(workspace.journal, Filter(ids=[e["subject"] or "" for e in touched])),
        *memories.with_word_starts(workspace, Filter(), starts, len(starts) * 0.8, _COMPARED),
        *memories.with_word_starts(workspace, forgotten, starts, len(starts) * 0.4, _COMPARED),
    ]


def _are_opposed(one: Memory, other: Finding) -> bool:
    """Return whether either asks for what the other refuses, and they refuse nothing in common."""
    (wanted, refused), (other_wanted, other_refused) = _stance(one), _stance(other)
    return refused.isdisjoint(other_refused) and bool(
        wanted & other_refused or other_wanted & refused
    )


def _stance(statement: Memory | Finding) -> tuple[set[str], set[str]]:
    """Return the stems of what a statement asks for, and of what it refuses."""
    sentences = proposals.read(statement.text[:1_000], is_plan=True)
    said = [word for sentence in sentences for word in sentence if word.is_content]
    if statement.kind == "rejection":
        return set(), {word.stem for word in said}
    refused = {word.stem for word in said if word.held_by == proposals.REFUSED}
    wanted = {word.stem for word in said if word.held_by != proposals.REFUSED}
    return wanted - refused, refused - wanted


def _spelled(sentence: str) -> list[str]:
    """Return a text's stems in order, which tells "tabs, not spaces" from "spaces, not tabs"."""
    return [stem(word) for word in words.split(sentence[:1_000]) if word not in _ARTICLES]


def _overlap(one: str, other: str) -> bool:
    one, other = "".join(one.split()), "".join(other.split())
    return one in other or other in one
