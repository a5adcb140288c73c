"""A rejection as the phrases that a proposal of the same idea would have to echo.

"Storing JWTs in localStorage" has a means (localStorage) and a setting (JWTs). "Retrying failed
payments" has an action for its means.
"""

from __future__ import annotations

from typing import TypedDict

from hindmark.dead_ends import proposals
from hindmark.dead_ends.phrases import (
    FRAMING,
    LIGHT,
    NEUTRAL,
    PLAIN,
    PLATFORMS,
    SLIGHT,
    Concept,
    Phrase,
    join,
    new_phrase,
    phrases_of,
    stems,
)
from hindmark.language import sentences, words


class Idea(TypedDict):
    phrases: list[Phrase]  # the means first
    verbs: list[str]  # such as "remove", which usually keeps what follows from being proposed
    reason: list[str]
    is_general: bool  # it was rejected for what it is, whatever it would be used for
    tool: str  # whether its means is one: "special", "general" in its uses, or ""
    verb: int  # a phrase that can stand as the means if nothing else is in its place, or 0
    literal: list[str]  # the words of the command that it spells out, if it does


# Where a rejection turns from what was rejected to why, to the verdict, or to what was kept.
_TURNING = """because, since, as it, due to, but, which, so, —, -, to fix, to avoid, was, were,
    is, are, did, didn't, does, doesn't, won't, made, caused, broke, failed to, led to, turned out,
    instead of, rather than, in favour of, in favor of, in place of"""
_TURNS = (": ", " (", ", use ", *(f" {turn.strip()} " for turn in _TURNING.split(",")))
_ALL_PURPOSE = stems(
    """redis sqlite elasticsearch s3 lambda localstorage uuid sms email yaml xml toml jwt bash excel
    slack gpu cdn llm md5 base64 nginx pandas"""
)
_PLACES = ("in", "into", "as", "on", "to")
_INSTRUMENTS = ("with", "using", "via", "into", "through")
_MEANS = frozenset("to with using via in into as by through on onto inside".split())
_FLAWS = stems(
    """unmaintained abandoned deprecated archived licence license licensing gpl agpl cve vulnerable
    vulnerability maintainer maintained bundle"""
)


def parse(text: str, why: str) -> Idea:
    subject, rest = _subject(text)
    reason = [word.stem for word in proposals.words_of(f"{rest} {why}"[:600]) if word.is_content]
    phrases = phrases_of(subject)
    if subject.lower().startswith("making ") and phrases and phrases[0]["concepts"][1:]:
        phrases.insert(1, new_phrase("as", [phrases[0]["concepts"].pop()]))  # making emails unique
    means = _means(phrases, subject)
    for phrase in phrases:  # SSR for server-side rendering
        initials = "".join(concept["initials"] for concept in phrase["concepts"])
        if len(initials) > 2 and initials not in words.STOP_WORDS | words.COMMONPLACE:
            join(phrase["concepts"], initials)
    acted_on = next((phrase for phrase in phrases if not phrase["is_verb"]), None)
    acted_on = next((p for p in phrases[1:2] if not p["preposition"]), acted_on)
    if acted_on and acted_on is not means and not acted_on["preposition"]:
        acted_on["is_needed"] = True
    if means and (rest_of_it := _narrow(means)):
        phrases.append(new_phrase("for", rest_of_it))
    for phrase in phrases:
        phrase["is_named"] = all(concept["is_name"] for concept in phrase["concepts"])
    verbs = [form for p in phrases for c in p["concepts"][:1] for form in c["forms"]]
    phrases.sort(key=lambda phrase: phrase is not means)
    tool = _tool(means) if means else ""
    is_for_one_thing = any(p["is_needed"] for p in phrases) and phrases[0]["preposition"] == "in"
    return {
        "phrases": phrases,
        "verb": _telling_verb(phrases),
        "verbs": verbs,
        "reason": reason,
        "is_general": not _FLAWS.isdisjoint(reason),
        "tool": "general" if tool and is_for_one_thing else tool,
        "literal": _literal(subject),
    }


def _telling_verb(phrases: list[Phrase]) -> int:
    """Return the place of a verb that can stand as the means, or 0."""
    # Whoever caches the results is half way to "caching them in Redis". Not so whoever parses HTML.
    is_placed = (
        any(phrase["is_needed"] for phrase in phrases) and phrases[0]["preposition"] in _PLACES
    )
    for place, phrase in enumerate(phrases):
        if place and phrase["is_verb"] and is_placed:
            return 0 if phrase["concepts"][0]["forms"][0] in NEUTRAL else place
    return 0


def _narrow(means: Phrase) -> list[Concept]:
    """Narrow the means to what sets it apart, and return the rest: "UUID keys" are UUIDs, for keys."""
    concepts = means["concepts"]
    telling = [concept for concept in concepts if concept["weight"] >= PLAIN]
    if telling and telling[0]["is_name"]:  # whereas "wildcard CORS" is a way to use CORS
        means["concepts"] = [concept for concept in concepts if concept["is_name"]]
    return [concept for concept in concepts if concept not in means["concepts"]]


def _tool(means: Phrase) -> str:
    concepts = means["concepts"]
    lead = next((concept for concept in concepts if concept["weight"] >= PLAIN), None)
    if lead is None or means["is_verb"]:
        return ""
    if means["is_named"]:
        is_general = all(concept["forms"][0] in PLATFORMS | _ALL_PURPOSE for concept in concepts)
        is_english = concepts[0]["spelling"].endswith(("ion", "ance", "ence", "ics", "ment"))
        is_ours = lead["is_ours"] or lead["spelling"].endswith(("service", "manager", "controller"))
        return "general" if is_general or is_ours or is_english else "special"
    is_alone = sum(concept["weight"] > SLIGHT for concept in concepts) == 1
    is_rare = is_alone or (lead["weight"] > PLAIN and len(concepts) == 2)
    return "general" if is_rare and means["preposition"] in ("", "to", "into") else ""


def cues(idea: Idea) -> dict[str, float]:
    """Return the weighted terms of which any proposal of the idea has at least one."""
    found = {word.lstrip("-"): PLAIN for word in idea["literal"]}
    leading = [phrase for n, phrase in enumerate(idea["phrases"]) if n in (0, idea["verb"])]
    for phrase in leading:  # the first of its weightiest words, which no proposal leaves out
        concept = max(phrase["concepts"], key=lambda concept: min(concept["weight"], PLAIN))
        found |= dict.fromkeys(concept["forms"], concept["weight"])
    return found


def _subject(text: str) -> tuple[str, str]:
    """Return what was rejected, and the rest, which says why or what was kept."""
    first, *later = sentences.statements(text[:1_000]) or [""]
    label, colon, after = first.partition(": ")
    if colon and all(w in FRAMING or w in ("dead", "end", "no") for w in words.split(label)):
        first = after
    first = _without_lead_in(first)
    lowered = "".join(c.lower()[0] for c in first).replace("’", "'")
    ends = (lowered.find(mark) for mark in _TURNS)
    cut = min((end for end in ends if end > 0 and phrases_of(first[:end])), default=len(first))
    return first[:cut], " ".join([first[cut:], *later])


def _without_lead_in(sentence: str) -> str:
    """Return the sentence less such a start as "The team decided not to" or "It is not worth"."""
    chunks, start = sentence.split(), 0
    for place, chunk in enumerate(chunk.lower() for chunk in chunks[:-1]):
        if chunk in FRAMING or chunk in ("not", "no", "worth"):
            start = place + 1
        elif start == place and start and chunk in ("to", "of"):
            start += 1
        elif chunk not in words.STOP_WORDS and chunk != "team":
            break
    # A word stays in front: it marks an order's verb, and a capital after it marks a name.
    is_order = start > 0 and chunks[start - 1].lower() in ("not", "never", "to")
    return " ".join(["not" if is_order else "use", *chunks[start:]]) if start else sentence


def _means(phrases: list[Phrase], subject: str) -> Phrase | None:
    """Return the phrase without which a proposal is of something else."""

    def has_name(phrase: Phrase) -> bool:
        return any(concept["is_name"] for concept in phrase["concepts"])

    if not phrases:
        return None
    first, opening = phrases[0], {word.stem for word in proposals.words_of(subject)[:3]}
    is_carried, is_swap = bool(opening & LIGHT), bool(opening & proposals.SWAPPING)
    later = [phrase for phrase in phrases[1:] if not phrase["concepts"][0]["is_ours"]]
    named = [p for p in later if p["preposition"] in _MEANS and has_name(p)]
    named = named or [p for p in later if p["preposition"] == "to" and is_swap]
    named = named or [p for p in later if p["preposition"] in _INSTRUMENTS]
    is_its_own = not first["is_verb"] and [p["preposition"] for p in phrases[1:2]] == ["for"]
    if named and not is_its_own:
        return named[-1]
    # In "storing images in the database", nobody objects to the images.
    is_placed = is_carried and not first["preposition"] and not first["is_verb"]
    places = [p for p in later[:1] if p["preposition"] not in ("for", "of") and is_placed]
    return places[0] if places and not first["concepts"][-1]["is_name"] else first


def _literal(subject: str) -> list[str]:
    quoted = [span.split() for span in subject.split("`")[1::2]]
    options = [w.strip("`,.;:\"'") for w in subject.split() if w.lstrip("`").startswith("--")]
    return next((span for span in quoted if len(span) > 1), [w for w in options if len(w) > 3])
