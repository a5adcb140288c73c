"""How fully a sentence echoes a rejected idea: its means, its setting, and nothing in their place."""

from __future__ import annotations

from hindmark import words
from hindmark.recall import proposals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindmark.recall.ideas import Concept, Idea, Phrase
    from hindmark.recall.proposals import Word

# Of an idea's weight. A name says much by itself; everyday words only say something together.
_ENOUGH_NAMED, _ENOUGH = 0.65, 0.78
_RIVAL = 0.25  # off that, for each place in which the sentence says something else
_REACH = 12  # words on either side of the means
_NEARBY = 2  # sentences
_PRONOUNS = frozenset("it them this that those these there".split())
_ALIKE = {
    "into": "in",
    "inside": "in",
    "within": "in",
    "onto": "on",
    "using": "with",
    "via": "with",
}
_PACKAGING = frozenset("library package crate gem framework toolkit lib sdk js rs py".split())


def _has(word: Word, concept: Concept) -> bool:
    return not word.forms.isdisjoint(concept["forms"])


def _in(word: Word, phrase: Phrase) -> bool:
    return any(_has(word, concept) for concept in phrase["concepts"])


def _is_telling(word: Word) -> bool:
    plain = (word.spelling, word.spelling.removesuffix("s"))
    is_filler = word.spelling in _PACKAGING or word.spelling in proposals.SUGGESTING
    return word.is_content and not is_filler and words.COMMONPLACE.isdisjoint(plain)


def strongest(idea: Idea, sentences: list[list[Word]], is_package: bool) -> tuple[float, str]:
    """By how much the best sentence is enough, and in which words. Negative if none is."""
    forms = {form for concept in idea["phrases"][0]["concepts"] for form in concept["forms"]}
    best = -1.0, ""
    for number, sentence in enumerate(sentences):
        for place, word in enumerate(sentence):
            if not word.forms.isdisjoint(forms) and _is_proposed(word, idea):
                near = sentence[max(place - _REACH, 0) : place + _REACH + 1]
                around = sentences[max(number - _NEARBY, 0) : number + _NEARBY]
                others = [w for other in around if other is not sentence for w in other]
                echo = _Echo(idea, near, [] if is_package else others[-4 * _REACH :])
                best = max(best, (echo.margin(is_package), echo.spelled))
    return best


def _is_proposed(word: Word, idea: Idea) -> bool:
    return not word.held_by or word.held_by in idea["verbs"]


class _Echo:
    """`said` is the words around one mention of the means, and `others` the sentences beside it."""

    def __init__(self, idea: Idea, said: list[Word], others: list[Word]) -> None:
        self.idea, self.said, self.others = idea, said, others
        self.means, *self.setting = idea["phrases"]
        proposed = [word for word in said if _is_proposed(word, idea)]
        self.naming = [word for word in proposed if _in(word, self.means)]
        shared = [word for word in said if any(_in(word, phrase) for phrase in idea["phrases"])]
        self.spelled = " ".join(dict.fromkeys(w.spelling for w in shared if w.is_content))
        self.foreign = [
            word
            for word in proposed
            if word not in shared and _is_telling(word) and word.stem not in idea["reason"]
        ]

    def margin(self, is_package: bool) -> float:
        phrases, is_named = self.idea["phrases"], self.means["is_named"]
        # "Sessions get lost. Let's keep them in Redis."
        looks_back = is_named or any(word.spelling in _PRONOUNS for word in self.said)
        rest = [word for word in self.said if word not in self.naming] + self.others * looks_back
        shares = [_share(self.means, self.naming), *(_share(p, rest) for p in self.setting)]
        rivals = [self._has_rival(p, share) for p, share in zip(phrases, shares, strict=True)]
        # Part of a setting is enough to point at it.
        counted = [shares[0], *(share**0.5 for share in shares[1:])]
        weights = [phrase["weight"] for phrase in phrases]
        score = sum(c * w for c, w in zip(counted, weights, strict=True)) / sum(weights)
        lacks_name = not is_named and any(
            concept["is_name"] and not any(_has(word, concept) for word in rest)
            for phrase in self.setting[:1]
            for concept in phrase["concepts"]
        )
        if shares[0] <= 0.5 - is_named / 100 or lacks_name or not self._stands_alone():
            score = 0
        margin = score - _RIVAL * sum(rivals) - (_ENOUGH_NAMED if is_named else _ENOUGH)
        is_for_other = any(rivals[1:]) or any(w.preposition for w in self.foreign)
        if self._is_adopted(is_package) and (self.idea["is_general"] or not is_for_other):
            return max(margin, 0)
        return margin

    def _beside(self, word: Word, step: int) -> Word | None:
        place = self.said.index(word) + step
        is_inside = 0 <= place < len(self.said)
        return (
            self.said[place]
            if is_inside and not self.said[max(place, place - step)].opens_clause
            else None
        )

    def _stands_alone(self) -> bool:
        """An idea of one word is not proposed by every use of that word."""
        if self.setting or sum(c["weight"] >= 1 for c in self.means["concepts"]) > 1:
            return True
        return any(
            word.is_capitalised or (word.is_adopted and self._beside(word, 1) not in self.foreign)
            for word in self.naming
        )

    def _has_rival(self, phrase: Phrase, share: float) -> bool:
        """Whether something else stands where the idea has this phrase, or a part of it."""
        if not share and phrase["is_verb"]:
            return next((word for word in self.said if word.is_content), None) in self.foreign
        if not share:
            slot = _ALIKE.get(phrase["preposition"], phrase["preposition"])
            return any(_ALIKE.get(w.preposition, w.preposition) == slot for w in self.foreign)
        concepts = phrase["concepts"]
        found = [[word for word in self.said if _has(word, concept)] for concept in concepts]
        lacking = {
            n for n, concept in enumerate(concepts) if concept["weight"] >= 1 and not found[n]
        }
        return any(
            self._beside(word, step) in self.foreign
            for place, matches in enumerate(found)
            for step in (-1, 1)
            if place + step in lacking
            for word in matches
        )

    def _is_adopted(self, is_package: bool) -> bool:
        """Whether it takes up the rejected tool by its name, as in "let's try Redis"."""
        concepts = self.means["concepts"]
        names = [concept for concept in concepts if concept["is_name"]] or concepts[:1]
        own = [[word for word in self.naming if _has(word, name)] for name in names]
        is_rare = len(concepts) == 1 or names[0]["weight"] > 1
        is_distinct = self.means["is_named"] or (
            is_rare and self.means["preposition"] in ("", "to")
        )
        if self.means["is_verb"] or not (all(own) and is_distinct and names[0]["weight"] >= 1):
            return False
        if is_package:  # its name often says more than the tool's: biscuit-auth
            return self.said[0] in own[0] or len(self.foreign) < 2
        after = self._beside(max((w for matches in own for w in matches), key=self.said.index), 1)
        goes_on = after and after.is_content and after not in self.naming
        is_whole = not (after and goes_on) or after.spelling in (*_PACKAGING, "instead")
        return is_whole and any(word.is_adopted for word in self.naming)


def _share(phrase: Phrase, said: list[Word]) -> float:
    concepts = phrase["concepts"]
    if phrase["preposition"] == "from":  # the way back is another idea
        said = [word for word in said if word.preposition not in ("to", "into")]
    weights = [concept["weight"] for concept in concepts]
    found = [c["weight"] for c in concepts if any(_has(word, c) for word in said)]
    is_only_common = max(found, default=0) < min(max(weights), 1)
    return 0 if is_only_common else sum(found) / sum(weights)
