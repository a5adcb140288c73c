"""A rejection as the phrases that a proposal of the same idea would have to echo.

"Storing JWTs in localStorage" has a means (localStorage) and a setting (JWTs). "Retrying failed
payments" has an action for its means. Each word comes with the others that could stand for it.
"""

from __future__ import annotations

from hindmark import words
from hindmark.recall import proposals, terms, thesaurus
from hindmark.recall.proposals import PREPOSITIONS, Word
from hindmark.recall.stems import stem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class Concept(TypedDict):
        forms: list[str]
        weight: float
        is_name: bool
        initials: str

    class Phrase(TypedDict):
        preposition: str
        concepts: list[Concept]
        weight: float
        is_verb: bool
        is_named: bool

    class Idea(TypedDict):
        phrases: list[Phrase]  # the means first
        verbs: list[str]  # such as "remove", which usually keeps what follows from being proposed
        reason: list[str]
        is_general: bool  # it was rejected for what it is, whatever it would be used for
        literal: list[str]  # the words of the command that it spells out, if it does


def _stems(listed: str) -> frozenset[str]:
    return frozenset(map(stem, listed.split()))


# A word that the thesaurus does not know is taken to be rarer than one that it does.
_NAME, _RARE, _PLAIN, _COMMON = 2.0, 1.3, 1.0, 0.4
_MAX_WORDS = 16
_REASONS = (
    " because ",
    " since ",
    " as it ",
    " due to ",
    " but ",
    " which ",
    " so ",
    " — ",
    " - ",
    ": ",
)
_VERDICTS = (
    " was ",
    " were ",
    " is ",
    " are ",
    " did ",
    " didn't ",
    " does ",
    " doesn't ",
    " won't ",
)
_KEPT = (
    " instead of ",
    " rather than ",
    " in favour of ",
    " in favor of ",
    " in place of ",
    ", use ",
)
_FRAMING = _stems(
    """reject rejection tried try considered evaluated decided against abandoned ruled avoid dont
    never use adopt introduce add approach idea option proposal based style install bring instead"""
)
# Verbs that only carry their object.
_LIGHT = _stems(
    """store keep put move switch migrate replace swap run make build write implement do have go
    let allow set give serve handle manage host rely pass call create convert turn"""
)
_GENERIC = _stems(
    "library package crate framework tool service layer system solution logic directly"
)
_EVERYDAY_ACRONYMS = _stems("api ui ci db id url http json html css sql cli pr os io csv pdf")
_NAME_ENDINGS = ("js", "css", "db")  # which people add and leave off as they please
_INSTRUMENTS = ("with", "using", "via", "into", "through")
_MEANS = frozenset("to with using via in into as by through on onto inside".split())
_FLAWS = _stems(
    """unmaintained abandoned deprecated archived licence license licensing gpl agpl cve vulnerable
    vulnerability maintainer maintained bundle"""
)


def of(text: str, why: str) -> Idea:
    subject, rest = _subject(text)
    reason = [word.stem for word in proposals.words_of(f"{rest} {why}"[:600]) if word.is_content]
    phrases = _phrases(subject)
    means = _means(phrases)
    for phrase in phrases:  # SSR for server-side rendering
        initials = "".join(concept["initials"] for concept in phrase["concepts"])
        if len(initials) > 2 and initials not in words.STOP_WORDS | words.COMMONPLACE:
            for concept in phrase["concepts"]:
                concept["forms"].append(stem(initials))
    names = [c for c in means["concepts"] if c["is_name"]] if means else []
    if means and names and len(names) < len(means["concepts"]):  # "UUID keys" are UUIDs for keys
        phrases.append(_phrase("for", [c for c in means["concepts"] if not c["is_name"]]))
        means["concepts"] = names
    for phrase in phrases:
        heaviest = max(concept["weight"] for concept in phrase["concepts"])
        phrase["weight"] = 1.5 if phrase is means else min(heaviest, _PLAIN)
        phrase["is_named"] = heaviest == _NAME
    verbs = [form for p in phrases for c in p["concepts"][:1] for form in c["forms"]]
    return {
        "phrases": sorted(phrases, key=lambda phrase: phrase is not means),
        "verbs": verbs,
        "reason": reason,
        "is_general": not _FLAWS.isdisjoint(reason),
        "literal": _literal(subject),
    }


def cues(idea: Idea) -> dict[str, float]:
    """A proposal has at least one of these."""
    found = {word.lstrip("-"): _PLAIN for word in idea["literal"]}
    for concept in (c for phrase in idea["phrases"][:1] for c in phrase["concepts"]):
        found |= dict.fromkeys(concept["forms"], concept["weight"])
    return found


def _subject(text: str) -> tuple[str, str]:
    """What was rejected, and the rest, which says why or what was kept."""
    first, *later = proposals.sentences(text[:1_000]) or [""]
    label, colon, after = first.partition(": ")
    if colon and all(stem(w) in _FRAMING or w in ("dead", "end", "no") for w in words.split(label)):
        first = after
    lowered = "".join(c.lower()[0] for c in first).replace("’", "'")
    ends = (lowered.find(mark) for mark in (*_REASONS, *_VERDICTS, *_KEPT))
    cut = min((end for end in ends if end > 0 and _phrases(first[:end])), default=len(first))
    return first[:cut], " ".join([first[cut:], *later])


def _phrases(subject: str) -> list[Phrase]:
    names, found = _names(subject), proposals.words_of(subject)
    phrases: list[Phrase] = []
    preposition, is_new, has_verb, count = "", True, False, 0
    taken = -1
    for place, word in enumerate(found):
        if place <= taken:  # the second word of a term
            continue
        pair = _known_pair(found[place : place + 2])
        if word.spelling in PREPOSITIONS:
            preposition, is_new = word.spelling, True
        is_said = word.is_content or pair or word.spelling in ("own", *names)
        is_said = is_said and not (phrases and not is_new and word.spelling in _NAME_ENDINGS[:1])
        if not is_said or word.stem in _FRAMING or count >= _MAX_WORDS:
            continue
        is_verb = not (phrases or has_verb or word.spelling in names) and _is_verb(found, place)
        has_verb |= is_verb
        if is_verb and word.stem in _LIGHT and not pair:
            continue
        if is_new or is_verb:
            phrases.append(_phrase(preposition, [], is_verb))
        phrases[-1]["concepts"].append(_concept(word, pair, word.spelling in names, is_verb))
        is_new, count, taken = is_verb, count + 1, place + bool(pair)
    return phrases


def _phrase(preposition: str, concepts: list[Concept], is_verb: bool = False) -> Phrase:
    return {
        "preposition": preposition,
        "concepts": concepts,
        "weight": 0,
        "is_verb": is_verb,
        "is_named": False,
    }


def _known_pair(two: list[Word]) -> str:
    """The term that these make, if they make one, as in "regular expression"."""
    pair = " ".join(word.stem for word in two)
    return pair if len(two) == 2 and thesaurus.others(pair) else ""


def _is_verb(found: list[Word], place: int) -> bool:
    spelling, before = found[place].spelling, [word.spelling for word in found[:place]]
    is_ordered = before[-1:] in (["t"], ["not"], ["never"])
    has_object = [w.spelling for w in found[place + 1 : place + 2]] in (["the"], ["all"], ["a"])
    is_light = found[place].stem in _LIGHT and place + 1 < len(found)
    return spelling.endswith("ing") or is_ordered or has_object or is_light


def _names(subject: str) -> set[str]:
    """The words that are spelled as names or as code."""
    found, chunks = set(), subject.split()
    for place, chunk in enumerate(chunks):
        bare = chunk.strip("(),.:;\"'")
        # A capital at the start marks a name in "Redis for sessions", but not in "Soft deletes".
        is_alone = [c for c in chunks[1:2] if c not in PREPOSITIONS] == [] and not bare.endswith(
            "ing"
        )
        has_capital = any(c.isupper() for c in bare[0 if place or is_alone else 1 :])
        is_code = any(mark in bare for mark in "`_.@") or (
            bare[:1].isalpha() and bare[-1:].isdigit()
        )
        if has_capital or is_code or bare.startswith("--"):
            found.update(terms.spellings(bare)[0])
    return {
        word for word in found if stem(word) not in _EVERYDAY_ACRONYMS and len(word) > 1
    } - PREPOSITIONS


def _concept(word: Word, pair: str, is_name: bool, is_verb: bool) -> Concept:
    own = [pair] if pair else [form for form in sorted(word.forms) if " " not in form]
    forms = own + [other for term in own for other in thesaurus.others(term)]
    forms += [stem(word.spelling + ending) for ending in _NAME_ENDINGS if is_name]
    is_name &= word.spelling not in _NAME_ENDINGS
    is_common = (
        word.stem in _GENERIC
        or word.spelling in _NAME_ENDINGS
        or not words.COMMONPLACE.isdisjoint(
            (word.spelling, word.stem, word.spelling.removesuffix("s"))
        )
    )
    weight = _NAME if is_name else _PLAIN if forms != own else _RARE
    weight = _COMMON if is_common and not (is_name or is_verb or pair) else weight
    return {
        "forms": list(dict.fromkeys(forms)),
        "weight": weight,
        "is_name": is_name,
        "initials": "".join(part[0] for part in (pair or word.stem).split()),
    }


def _means(phrases: list[Phrase]) -> Phrase | None:
    """The phrase without which a proposal is of something else."""

    def has_name(phrase: Phrase) -> bool:
        return any(concept["is_name"] for concept in phrase["concepts"])

    if not phrases:
        return None
    first = phrases[0]
    named = [p for p in phrases[1:] if p["preposition"] in _MEANS and has_name(p)]
    named = named or [p for p in phrases[1:] if p["preposition"] in _INSTRUMENTS]
    is_its_own = not first["is_verb"] and [p["preposition"] for p in phrases[1:2]] == ["for"]
    return named[-1] if named and not is_its_own else first


def _literal(subject: str) -> list[str]:
    quoted = [span.split() for span in subject.split("`")[1::2]]
    options = [w.strip("`,.;:\"'") for w in subject.split() if w.lstrip("`").startswith("--")]
    return next((span for span in quoted if len(span) > 1), [w for w in options if len(w) > 3])
