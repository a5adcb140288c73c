"""Reducing a word to its stem, with Snowball's Porter and Russian stemmers."""

from __future__ import annotations

import threading

import snowballstemmer

VERSION = "snowball 3"

# The later "english" stemmer keeps the plural of an acronym without vowels, such as JWTs.
_ENGLISH, _RUSSIAN = snowballstemmer.stemmer("porter"), snowballstemmer.stemmer("russian")
_IN_USE = threading.Lock()  # a stemmer keeps the word that it is working on
# No ending gives these away, and the past is what questions here are about.
_IRREGULAR = dict(
    pair.split(">")
    for pair in """began>begin begun>begin bought>buy broke>break broken>break brought>bring built>build
    came>come caught>catch children>child chose>choose chosen>choose drawn>draw drew>draw
    drove>drive ate>eat fell>fall felt>feel flew>fly forgot>forget forgotten>forget found>find
    froze>freeze frozen>freeze gave>give given>give grew>grow grown>grow heard>hear held>hold
    hid>hide hidden>hide hung>hang indices>index kept>keep knew>know led>lead lost>lose made>make
    meant>mean met>meet overridden>override overrode>override overwritten>overwrite
    overwrote>overwrite paid>pay ran>run rebuilt>rebuild rewritten>rewrite rewrote>rewrite said>say
    saw>see seen>see sent>send shown>show sold>sell spent>spend spoke>speak taken>take
    taught>teach threw>throw thrown>throw told>tell took>take understood>understand
    written>write wrote>write""".split()
)


def stem(word: str) -> str:
    """Return the stem of a word that is in lower case and has no accents."""
    if len(word) < 3 or not word.isalpha():
        return word
    stemmer = _ENGLISH if word.isascii() else _RUSSIAN  # which leaves other scripts as they are
    with _IN_USE:
        return str(stemmer.stemWord(_IRREGULAR.get(word, word)))
