"""The subject of a rejection as phrases of weighted words, each with the others that can stand for it."""

from __future__ import annotations

from itertools import pairwise, takewhile
from typing import TypedDict

from hindmark.dead_ends import proposals, thesaurus
from hindmark.dead_ends.proposals import PREPOSITIONS, Word
from hindmark.language import terms, words
from hindmark.language.stems import stem


class Concept(TypedDict):
    forms: list[str]  # its own first
    spelling: str
    joined: list[str]  # single words for it together with its neighbours: datepicker, SSR
    exact: int  # how many of them mean the same; the rest only may
    weight: float
    is_name: bool
    is_ours: bool  # a path or an identifier, which says where and not what
    initials: str


class Phrase(TypedDict):
    preposition: str
    concepts: list[Concept]
    is_verb: bool
    is_needed: bool  # what is acted on: to do the same to something else is another idea
    is_named: bool


def stems(listed: str) -> frozenset[str]:
    return frozenset(map(stem, listed.split()))


# A word that the thesaurus does not know is taken to be rarer than one that it does.
_NAME, _RARE, PLAIN, _COMMON, SLIGHT = 2.0, 1.3, 1.0, 0.4, 0.2
_MAX_WORDS = 16
# By spelling: their stems are also those of "ads" and "optional".
FRAMING = frozenset(
    """reject rejected rejection tried try trying consider considered evaluated decided against abandoned
    ruled avoid dont never use used using adopt adopting introduce introducing add adding approach idea
    option proposal based style install installing bring bringing instead""".split()
)
# Verbs that only carry their object.
LIGHT = stems(
    """store keep put move switch migrate replace swap run make build write implement do have go
    let allow set give serve handle manage host rely pass call create convert turn wrap send offer provide"""
)
NEUTRAL = stems("rewrite port render parse read load save test deploy process validate split merge")
_GENERIC = stems(
    "library package crate framework tool service layer system solution logic directly"
)
# A project that has one of these has it for many things, so that to name it proposes nothing.
PLATFORMS = stems(
    """git github database db python node java go rust ruby php javascript typescript react vue
    angular django rails spring flask laravel postgres postgresql mysql docker aws azure gcp linux
    windows android ios browser npm hibernate jest pytest webpack vite"""
)
# Words that people leave out when they say the same thing again.
_INCIDENTAL = stems(
    """old existing legacy full whole entire failed failing automatically automatic nightly uploaded
    public internal shared big large heavy slow dedicated external managed hosted generic simple"""
)
_CONTAINERS = stems("table file directory folder size instance state code networking block")
_EVERYDAY_ACRONYMS = stems("api ui ci db id url http json html css sql cli pr os io csv pdf")
_NAME_ENDINGS = ("js", "css", "db")  # which people add and leave off as they please


def phrases_of(subject: str) -> list[Phrase]:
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
        elif word.spelling in ("the", "a", "an") and phrases and not is_new:  # lazy loading the map
            preposition, is_new = "", True
        parts = [word, *takewhile(lambda part: part.continues_name, found[place + 1 :])]
        is_name = any(part.spelling in names for part in parts)
        is_said = word.is_content or pair or is_name or word.spelling == "own"
        if not is_said or word.spelling in FRAMING or count >= _MAX_WORDS:
            continue
        is_verb = not (phrases or has_verb or is_name) and _is_verb(found, place)
        is_verb &= not pair or not word.spelling.endswith("ed")  # a stored procedure
        has_verb |= is_verb
        if is_verb and word.stem in LIGHT and not pair:
            continue
        if is_new or is_verb:
            phrases.append(new_phrase(preposition, [], is_verb))
        pair = "" if parts[1:] else pair
        is_name &= word.spelling not in _NAME_ENDINGS
        phrases[-1]["concepts"].append(_concept(parts, pair, is_name, is_verb))
        is_new, count, taken = is_verb, count + 1, place + max(len(parts) - 1, bool(pair))
    for phrase in phrases:
        _weigh_together(phrase["concepts"])
    return phrases


def _weigh_together(concepts: list[Concept]) -> None:
    for place, (concept, following) in enumerate(pairwise(concepts)):
        # "Git submodules" and "a database trigger" only say where the thing lives.
        has_more = any(later["weight"] >= PLAIN for later in concepts[place + 1 :])
        is_title = concept["is_name"] and following["is_name"]  # React Query
        if concept["forms"][0] in PLATFORMS and has_more and not is_title:
            concept["weight"], concept["is_name"] = SLIGHT, False
        elif following["forms"][0] in _CONTAINERS and following is concepts[-1]:
            following["weight"] = SLIGHT
        join([concept, following], concept["spelling"] + following["spelling"])


def join(concepts: list[Concept], word: str) -> None:
    """Let one word stand for all of these."""
    for concept in concepts:
        concept["forms"].insert(1, stem(word))
        concept["joined"].append(stem(word))
        concept["exact"] += 1


def new_phrase(preposition: str, concepts: list[Concept], is_verb: bool = False) -> Phrase:
    return {
        "preposition": preposition,
        "concepts": concepts,
        "is_needed": False,
        "is_verb": is_verb,
        "is_named": False,
    }


def _known_pair(two: list[Word]) -> str:
    """Return the term that these make, if they make one, as in "regular expression"."""
    pair = " ".join(word.stem for word in two)
    return pair if len(two) == 2 and any(thesaurus.others(pair)) else ""


def _is_verb(found: list[Word], place: int) -> bool:
    spelling, before = found[place].spelling, [word.spelling for word in found[:place]]
    is_ordered = before[-1:] in (["t"], ["not"], ["never"])
    has_object = [w.spelling for w in found[place + 1 : place + 2]] in (["the"], ["all"], ["a"])
    is_light = found[place].stem in LIGHT and place + 1 < len(found)
    return spelling.endswith("ing") or is_ordered or has_object or is_light


def _names(subject: str) -> set[str]:
    """Return the words that are spelled as names or as code."""
    found, chunks = set(), subject.split()
    for place, chunk in enumerate(chunks):
        bare = chunk.strip("(),.:;\"'")
        # A capital at the start marks a name in "Redis for sessions", but not in "Soft deletes".
        is_alone = [c for c in chunks[1:2] if c not in PREPOSITIONS] == [] and not bare.endswith(
            "ing"
        )
        is_titled = "".join(chunks[1:2]).istitle() and not bare.endswith("ing")  # Firebase Auth
        has_capital = any(c.isupper() for c in bare[0 if place or is_alone or is_titled else 1 :])
        is_code = any(mark in bare for mark in "`_.@") or (
            bare[:1].isalpha() and bare[-1:].isdigit()
        )
        has_capital &= place > 0 or stem(bare.lower()) not in NEUTRAL
        if has_capital or is_code or bare.startswith("--"):
            found.update(terms.spellings(bare)[0])
    return {
        word
        for word in found
        if stem(word) not in _EVERYDAY_ACRONYMS and len(word) > 1 and not terms.is_unspaced(word[0])
    } - PREPOSITIONS


def _concept(parts: list[Word], pair: str, is_name: bool, is_verb: bool) -> Concept:
    """Return the concept of one word, of the two in a `pair`, or of all the parts of a name."""
    word, spellings = parts[0], [part.spelling for part in parts]
    own = [pair or stem("".join(spellings)), *(() if pair else sorted(word.wholes))]
    if spellings[1:] and spellings[-1] in _NAME_ENDINGS:
        own.insert(0, stem("".join(spellings[:-1])))
    is_mere_name = is_name and not pair and "".join(spellings) in words.COMMONPLACE  # COPY
    known = [] if is_mere_name else [thesaurus.others(term, word.spelling) for term in own]
    exact = own + [other for same, _ in known for other in same]
    exact += [stem(word.spelling + ending) for ending in _NAME_ENDINGS if is_name]
    forms = exact + [other for _, looser in known for other in looser]
    plain = (word.spelling, word.stem, word.spelling.removesuffix("s"))
    weight = _NAME if is_name else PLAIN if forms != own else _RARE
    if not (is_name or is_verb or pair):
        is_common = word.spelling in _NAME_ENDINGS or not words.COMMONPLACE.isdisjoint(plain)
        weight = SLIGHT if word.stem in _GENERIC | _INCIDENTAL else _COMMON if is_common else weight
    return {
        "forms": list(dict.fromkeys(forms)),
        "spelling": "".join(spellings),
        "joined": [],
        "exact": len(set(exact)),
        "weight": weight,
        "is_name": is_name,
        "is_ours": word.is_code,
        "initials": "".join(part[0] for part in (pair or word.stem).split()),
    }
