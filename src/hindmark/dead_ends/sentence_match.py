"""Whether a sentence echoes a rejected idea: its means, its setting, and nothing in their place."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from hindmark.dead_ends import proposals
from hindmark.dead_ends.phrases import SLIGHT, Concept, Phrase
from hindmark.dead_ends.proposals import CLIPPED, DEFINITE, Word
from hindmark.dead_ends.rejection import Idea
from hindmark.language import words
from hindmark.language.stems import stem

_REACH = 14  # words on either side of the means
_LONG = 60  # words
_NEARBY = 2  # sentences
_TESTED = 4  # concepts
_PRONOUNS = frozenset("it them this that those these there one".split())
_ALIKE = {"into": "in", "inside": "in", "within": "in", "onto": "on", "using": "with"}
_PACKAGING = frozenset("library package crate gem framework toolkit lib sdk js rs py".split())
_MACHINERY = frozenset(
    "layer loop logic step mechanism helper decorator wrapper middleware".split()
)
_ADVERBS = frozenset("instead directly everywhere first later today please too".split())
_BENEFITS = frozenset("speed performance simplicity safety free good real example".split())
# What a sentence has where the idea has a phrase.
_SAME, _OTHER, _NOTHING = "same", "other", "nothing"


def _has(word: Word, concept: Concept) -> bool:
    if not word.forms.isdisjoint(concept["forms"]):
        return True
    own = concept["forms"][0]
    if own[:CLIPPED] != word.stem[:CLIPPED] or concept["is_name"] or " " in own:
        return False
    return own.startswith(word.stem) or word.stem.startswith(own)


def _is_exactly(word: Word, concept: Concept) -> bool:
    return not word.forms.isdisjoint(concept["forms"][: concept["exact"]])


def _is_literally(word: Word, concept: Concept) -> bool:
    return concept["forms"][0] in word.forms or stem(concept["spelling"]) in word.forms


def _in(word: Word, phrase: Phrase) -> bool:
    return any(_has(word, concept) for concept in phrase["concepts"])


def _is_telling(word: Word) -> bool:
    plain = (word.spelling, word.spelling.removesuffix("s"))
    is_filler = word.spelling in _PACKAGING or word.spelling in proposals.SUGGESTING
    is_filler |= word.stem in proposals.SWAPPING
    return word.is_content and not is_filler and words.COMMONPLACE.isdisjoint(plain)


def _is_everyday(word: Word) -> bool:
    return word.spelling in words.COMMONPLACE or word.spelling in words.STOP_WORDS


def _essence(phrase: Phrase) -> list[Concept]:
    """Return a phrase's telling words, or all of them if it has none."""
    telling = [concept for concept in phrase["concepts"] if concept["weight"] >= 1]
    return telling or [c for c in phrase["concepts"] if c["weight"] > SLIGHT] or phrase["concepts"]


def needs(idea: Idea) -> list[list[list[str]]]:
    """Return the forms that any proposal of the idea has, for the quick test in `proposals.has_any`."""
    phrases = idea["phrases"]
    if not phrases:
        return []
    means = [phrases[0], *([phrases[idea["verb"]]] if idea["verb"] else [])]
    ways = [essence[:-1] if essence[2:] else essence for essence in map(_essence, means)]
    ways += [_tool_names(phrases[0])] if idea["tool"] else []
    acted_on = []
    if not idea["tool"] and any(phrase["is_needed"] for phrase in phrases):
        wanted = [
            c for p in phrases if p["is_needed"] for c in _essence(p)[-1:] + p["concepts"][-1:]
        ]
        wanted += [c for p in phrases if p["preposition"] == "for" for c in p["concepts"]]
        acted_on = [[form for concept in wanted for form in concept["forms"]]]
    return [
        [[*c["forms"], proposals.clipped(c["forms"][0])] for c in way[:_TESTED]] + acted_on
        for way in ways
    ]


def _tool_names(means: Phrase) -> list[Concept]:
    return [concept for concept in means["concepts"] if concept["is_name"]] or _essence(means)[:1]


class Proposal(NamedTuple):
    share: float  # how much of the idea it has, from 0 to 1
    shared: str  # the words that they have in common
    prose: str = ""  # the words around those, less paths and code


def strongest(
    idea: Idea, sentences: list[list[Word]], is_package: bool, most: int
) -> Proposal | None:
    """Return the best proposal of an idea, among the first `most` mentions of its means."""
    phrases, verb = idea["phrases"], idea["verb"]
    readings = [idea]
    if verb:
        reordered = [phrases[verb], *phrases[verb + 1 :], *phrases[:verb]]
        readings.append({**idea, "phrases": reordered, "tool": ""})
    found = (e for reading in readings for e in _echoes(reading, sentences, is_package, most))
    proposed = (
        Proposal(
            echo.share(), echo.spelled, " ".join(w.spelling for w in echo.near if not w.is_code)
        )
        for echo in found
        if echo.proposes(is_package)
    )
    return max(proposed, default=None)


def _echoes(
    idea: Idea, sentences: list[list[Word]], is_package: bool, most: int
) -> Iterator[_Echo]:
    concepts = idea["phrases"][0]["concepts"]
    forms = {form for concept in concepts for form in concept["forms"]}
    # A plan or a pasted log has some other word for everything, sooner or later.
    is_long = sum(map(len, sentences)) > _LONG
    reach, nearby = (_REACH // 2, 0) if is_long or is_package else (_REACH, _NEARBY)
    for number, sentence in enumerate(sentences):
        for place, word in enumerate(sentence):
            if word.forms.isdisjoint(forms) or not _is_proposed(word, idea):
                continue
            is_literal = any(_is_literally(word, concept) for concept in concepts)
            is_alone = word.stem in forms  # rather than one of a pair
            if is_alone and not is_literal and (word.spelling.endswith("ed") or word.is_in_name):
                continue
            near = sentence[max(place - reach, 0) : place + reach + 1]
            if not is_long or _could_spell_half(idea, near):
                around = sentences[max(number - nearby, 0) : number + nearby]
                others = [w for other in around if other is not sentence for w in other]
                echo = _Echo(idea, word, near, others)
                if not is_long or echo.share(_is_literally) >= 0.5:
                    yield echo
            if (most := most - 1) == 0:
                return


def _could_spell_half(idea: Idea, near: list[Word]) -> bool:
    """Return whether the words have half of the idea literally, wherever in them it stands."""
    forms = set().union(*(word.forms for word in near))
    concepts = [concept for phrase in idea["phrases"] for concept in phrase["concepts"]]
    found = [c for c in concepts if c["forms"][0] in forms or stem(c["spelling"]) in forms]
    return sum(c["weight"] for c in found) / sum(c["weight"] for c in concepts) >= 0.5


def _is_proposed(word: Word, idea: Idea) -> bool:
    return not word.held_by or word.held_by in idea["verbs"]


class _Echo:
    """One mention of an idea's means, with the words around it and the `others` in nearby sentences."""

    def __init__(self, idea: Idea, mention: Word, near: list[Word], others: list[Word]) -> None:
        self.idea, self.mention, self.near = idea, mention, near
        self.means, *self.setting = phrases = idea["phrases"]
        self.clause = [word for word in near if word.clause == mention.clause]
        self.naming = [w for w in self.clause if _is_proposed(w, idea) and _in(w, self.means)]
        concepts = [concept for phrase in phrases for concept in phrase["concepts"]]
        whole: Phrase = {**self.means, "concepts": concepts}
        shared = [word for word in near if _in(word, whole)]
        self.spelled = " ".join(dict.fromkeys(w.spelling for w in shared if w.is_content))
        self.foreign = [
            word
            for word in self.clause
            if word not in shared and _is_telling(word) and word.stem not in idea["reason"]
        ]
        # "Sessions get lost. Let's keep them in Redis."
        looks_back = self.means["is_named"] or any(w.spelling in _PRONOUNS for w in self.clause)
        # No word counts twice, unless it is the very one that the rejection has.
        own = {concept["forms"][0] for phrase in self.setting for concept in phrase["concepts"]}
        self.context = [
            word
            for word in near + others * looks_back
            if not _in(word, self.means) or not own.isdisjoint(word.forms)
        ]

    def share(self, has: Callable[[Word, Concept], bool] = _has) -> float:
        """Return how much of the idea is there, by weight."""
        concepts = [concept for phrase in self.idea["phrases"] for concept in phrase["concepts"]]
        heard = self.naming + self.context
        found = sum(c["weight"] for c in concepts if any(has(word, c) for word in heard))
        return found / sum(concept["weight"] for concept in concepts)

    def proposes(self, is_package: bool) -> bool:
        answers = [self._answer(phrase) for phrase in self.setting]
        if self._takes_up_the_tool(is_package, answers):
            return True
        if is_package or not self._has_means():
            return False
        if not self.setting:
            return self._stands_alone()
        paired = list(zip(self.setting, answers, strict=True))
        needed = [answer for phrase, answer in paired if phrase["is_needed"]]
        if needed and needed != [_SAME] and not (needed == [_NOTHING] and self._acts_on_setting()):
            return False
        if self._is_loose() and not self._has_exact_setting() and len(self.naming) < 2:
            return False
        if self.means["is_named"]:
            return _SAME in ([answer for p, answer in paired if not p["is_verb"]] or answers)
        is_enough = self.share() >= 0.5 if _SAME in answers else self._names_a_technique()
        return is_enough and _OTHER not in answers

    def _is_loose(self) -> bool:
        return not all(any(_is_exactly(w, c) for w in self.naming) for c in _essence(self.means))

    def _has_exact_setting(self) -> bool:
        """Return whether a word of the setting is there exactly, since two guesses make no match."""
        concepts = [concept for phrase in self.setting for concept in _essence(phrase)]
        return any(_is_exactly(word, concept) for word in self.context for concept in concepts)

    def _names_a_technique(self) -> bool:
        """Return whether it spells out a term, such as "optimistic locking", that needs no setting."""
        essence = _essence(self.means)
        is_term = len(essence) > 1 or " " in essence[0]["forms"][0]
        is_spelled_out = len(self.naming) > 1 or not self.mention.spelling.isalpha()
        is_new = self.mention.article not in DEFINITE
        return is_term and is_spelled_out and is_new and essence[0]["weight"] >= 1

    def _names_its_object(self) -> bool:
        """Return whether it is a verb that says itself what it acts on, unlike "cache them"."""
        after = self.clause[self.clause.index(self.mention) + 1 :]
        is_direct = bool(after) and (after[0].is_content or after[0].spelling in ("a", "an"))
        return self.means["is_verb"] and is_direct and not self.mention.article

    def _acts_on_setting(self) -> bool:
        """Return whether its verb acts on the purpose: "poll the orders" for "polling for orders"."""
        after = self.clause[self.clause.index(self.mention) + 1 :]
        target = next((word for word in after if word.is_content), None)
        is_direct = target is not None and target.preposition == self.mention.preposition
        purposes = [phrase for phrase in self.setting if phrase["preposition"] == "for"]
        has_it = target is not None and any(_in(target, phrase) for phrase in purposes)
        return self.means["is_verb"] and is_direct and has_it

    def _beside(self, word: Word, step: int) -> Word | None:
        place = self.near.index(word) + step if word in self.near else -1
        is_inside = 0 <= place < len(self.near) and self.near[place].clause == word.clause
        return self.near[place] if is_inside else None

    def _spelling_beside(self, word: Word, step: int) -> str:
        beside = self._beside(word, step)
        return beside.spelling if beside else ""

    def _has_means(self) -> bool:
        named = [any(_has(word, c) for word in self.naming) for c in _essence(self.means)]
        # "Blue-green" is whole without "deploys".
        is_shortened = len(named) > 2 and all(named[:-1]) and self.share(_is_literally) > 0.5
        if not (all(named) or is_shortened):
            return False
        # "The queue" is the one that the project has, not the broker that was rejected.
        if (
            self._is_loose()
            and len(self.naming) < 2
            and self.mention.article in DEFINITE
            and not self.means["is_verb"]
        ):
            return self.mention.preposition in ("in", "into", "as")
        # In "a vendor field", and "the log viewer", the action's word only describes a thing.
        is_thing = self._spelling_beside(self.mention, -1) in ("a", "an", *DEFINITE - {"that"})
        if self.means["is_verb"] and is_thing:
            is_there = self.mention.article in DEFINITE and not self.mention.preposition
            return not (is_there or self._goes_on(self.mention, but=_MACHINERY))
        # "Copy the helper" has nothing to do with COPY.
        is_everyday = _is_everyday(self.mention) and not self._is_loose()
        return self.mention.is_capitalised or not (self.means["is_named"] and is_everyday)

    def _stands_alone(self) -> bool:
        """Return whether it proposes an idea with no setting, as not every use of its word does."""
        if _essence(self.means)[0]["weight"] < 1:  # everyday words, as in "default exports"
            return any(
                self._beside(word, 1) in self.naming and _has(word, self.means["concepts"][0])
                for word in self.naming
            )
        if len(_essence(self.means)) > 1 or len(self.naming) > 1:
            # "Merge" can stand for either word of "squash merging", but not for both.
            is_one_word = len({word.stem for word in self.naming}) == 1
            if is_one_word and self.mention.stem not in self.means["concepts"][0]["joined"]:
                return False
            return self.share() >= 0.65
        return self.mention.is_adopted and self._beside(self.mention, 1) not in self.foreign

    def _answer(self, phrase: Phrase) -> str:
        """Return whether the sentence has this phrase, something else in its place, or nothing."""
        context, concepts = self.context, phrase["concepts"]
        if phrase["preposition"] == "from":  # the way back is another idea
            context = [word for word in context if word.preposition not in ("to", "into")]
        if phrase["is_verb"] or (phrase["is_needed"] and self._names_its_object()):
            context = [word for word in context if word in self.clause]
        if phrase["is_needed"] and any(p["preposition"] == "from" for p in self.setting):
            context = [word for word in context if word.preposition != "from"]
        found = [[word for word in context if _has(word, concept)] for concept in concepts]
        essence = _essence(phrase)
        if phrase["is_needed"]:  # "the request id" has a word of "request bodies", but is no body
            essence = [c for c in concepts if c["weight"] > SLIGHT][-1:] or essence
            if not any(found[concepts.index(c)] for c in essence) and essence[0]["weight"] < 1:
                essence = _essence(phrase)[-1:]
        if not any(matches for c, matches in zip(concepts, found, strict=True) if c in essence):
            slots = {_ALIKE.get(phrase["preposition"], phrase["preposition"])}
            slots |= {"for"} if phrase is self.setting[0] else set()
            taken = {_ALIKE.get(word.preposition, word.preposition) for word in self.foreign}
            return _OTHER if phrase["preposition"] and slots & taken else _NOTHING
        lacking = {n for n, c in enumerate(concepts) if not found[n] and c["weight"] > SLIGHT}
        has_rival = any(
            all(self._is_rival(self._beside(word, step)) for word in matches)
            for place, matches in enumerate(found)
            for step in ((-1, 1) if phrase["is_needed"] else (-1,))
            if matches and place + step in lacking
        )
        # "The check" may be "TLS verification", or any other.
        is_vague = lacking and not any(
            _is_telling(word) or _is_literally(word, concept)
            for concept, matches in zip(concepts, found, strict=True)
            for word in matches
        )
        return _OTHER if has_rival else _NOTHING if is_vague else _SAME

    def _is_rival(self, word: Word | None) -> bool:
        if word is None or word.opens_clause or word.spelling in _ADVERBS:
            return False
        return word in self.foreign

    def _goes_on(self, word: Word, but: frozenset[str] = _PACKAGING) -> bool:
        """Return whether it only describes the word after it, which is none of the idea's."""
        after = self._beside(word, 1)
        is_filler = self._spelling_beside(word, 1) in (*but, *_ADVERBS)
        is_own = after and any(_in(after, phrase) for phrase in self.idea["phrases"])
        return bool(after and after.is_content and not is_filler and not is_own)

    def _takes_up_the_tool(self, is_package: bool, answers: list[str]) -> bool:
        """Return whether it adopts the rejected tool by its name, as in "let's try Redis"."""
        names = _tool_names(self.means)
        own = [[word for word in self.naming if _is_exactly(word, name)] for name in names]
        if not (self.idea["tool"] and all(own)):
            return False
        if _is_everyday(self.mention) and not (is_package or own[0][0].is_adopted):
            return False
        if is_package:  # its name often says more than the tool's: biscuit-auth
            return self.near[0] in own[0] or len(self.foreign) < 2
        first, last = own[0][0], own[-1][-1]
        purposes = [
            word
            for word in self.clause
            if word.preposition == "for" and word.is_content and word.spelling not in _BENEFITS
            if not any(_in(word, phrase) for phrase in self.idea["phrases"])
        ]
        is_for_other = bool(purposes) and _SAME not in answers and bool(self.setting)
        if self.idea["tool"] == "general":
            is_for_other |= _OTHER in answers or any(w.preposition for w in self.foreign)
            is_for_other |= bool(self.foreign) and bool(first.preposition)
        if is_for_other and not self.idea["is_general"]:
            return False
        before = self._beside(first, -1)
        if before and before.is_capitalised and before in self.foreign:  # Sarah Jenkins
            return False
        if not self.means["is_named"] or self.idea["tool"] == "general":
            return first.is_adopted and not self._goes_on(last)
        # "The Redis client" is there already, and "a moment" is no name.
        article = self._spelling_beside(first, -1)
        if article in DEFINITE:
            return first.is_capitalised and first.is_adopted
        if article in ("a", "an"):
            is_made = first.preposition or self.clause[0].spelling in ("write", "create")
            return first.is_capitalised or (bool(is_made) and self._goes_on(last))
        is_spelled_so = first.is_capitalised and last.is_capitalised
        return first.is_adopted or is_spelled_so or bool(first.preposition)
