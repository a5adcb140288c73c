"""Porter's stemmer. The hook needs a prompt's stems, and can afford no library for them."""

from __future__ import annotations

from functools import lru_cache


def _table(pairs: str) -> dict[str, str]:
    return {old: new for old, _, new in (pair.partition(">") for pair in pairs.split())}


# Each step's endings, and how many syllables must be left. A step stops at its longest ending.
_STEPS = (
    (
        _table(
            """ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble alli>al entli>ent eli>e
            ousli>ous ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous
            aliti>al iviti>ive biliti>ble logi>log"""
        ),
        1,
    ),
    (_table("icate>ic ative alize>al iciti>ic ical>ic ful ness"), 1),
    (_table("al ance ence er ic able ible ant ement ment ent ion ou ism ate iti ous ive ize"), 2),
)
# No ending gives these away, and the past is what questions here are about.
_IRREGULAR = _table(
    """began>begin begun>begin bought>buy broke>break broken>break brought>bring built>build
    came>come caught>catch children>child chose>choose chosen>choose drawn>draw drew>draw
    drove>drive ate>eat fell>fall felt>feel flew>fly forgot>forget forgotten>forget found>find
    froze>freeze frozen>freeze gave>give given>give grew>grow grown>grow heard>hear held>hold
    hid>hide hidden>hide hung>hang indices>index kept>keep knew>know led>lead lost>lose made>make
    meant>mean met>meet overridden>override overrode>override overwritten>overwrite
    overwrote>overwrite paid>pay ran>run rebuilt>rebuild rewritten>rewrite rewrote>rewrite said>say
    saw>see seen>see sent>send shown>show sold>sell spent>spend spoke>speak taken>take
    taught>teach threw>throw thrown>throw told>tell took>take understood>understand
    written>write wrote>write"""
)
_SLAVIC_ENDINGS = "ами ями ого его ому ему ых их ов ев ам ям ах ях ом ем".split()


@lru_cache(50_000)
def stem(word: str) -> str:
    """`word` is in lower case, without accents."""
    if len(word) < 3 or not word.isalpha():
        return word
    if not word.isascii():
        return _without_case_ending(word) if "а" <= word[-1] <= "я" else word
    word = _without_inflection(_IRREGULAR.get(word, word))
    for endings, syllables in _STEPS:
        for start in range(max(len(word) - 7, 1), len(word) - 1):
            root, ending = word[:start], word[start:]
            if ending in endings:
                if _measure(root) >= syllables and (ending != "ion" or root[-1] in "st"):
                    word = root + endings[ending]
                break
    if word[-1] == "e" and _measure(word[:-1]) > _ends_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word


def _without_inflection(word: str) -> str:
    if word.endswith(("sses", "ies")):
        word = word[:-2]
    elif word[-1] == "s" and word[-2] != "s":
        word = word[:-1]
    if word.endswith("eed"):
        word = word[:-1] if _measure(word[:-3]) else word
    elif word.endswith(("ed", "ing")):
        root = word[: -2 if word[-1] == "d" else -3]
        shape = _shape(root)
        if "v" in shape:
            if root.endswith(("at", "bl", "iz")) or (_measure(root) == 1 and _ends_short(root)):
                root += "e"
            elif root[-2:] == root[-1] * 2 and shape[-1] == "c" and root[-1] not in "lsz":
                root = root[:-1]
            word = root
    return word[:-1] + "i" if word[-1] == "y" and "v" in _shape(word[:-1]) else word


def _shape(word: str) -> str:
    """Consonants and vowels, as c and v."""
    shape = ""
    for letter in word:
        shape += "v" if letter in "aeiou" or (letter == "y" and shape[-1:] == "c") else "c"
    return shape


def _measure(word: str) -> int:
    return _shape(word).count("vc")


def _ends_short(word: str) -> bool:
    return _shape(word).endswith("cvc") and word[-1] not in "wxy"


def _without_case_ending(word: str) -> str:
    roots = (word.removesuffix(ending) for ending in _SLAVIC_ENDINGS if word.endswith(ending))
    root = next(roots, word).rstrip("аеиоуыьэюя")
    return root if len(root) > 2 else word
