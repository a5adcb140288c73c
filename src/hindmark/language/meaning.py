"""What an English text means, as a vector: the sum of WordLlama's static embeddings of its words.

The `wordllama` package supplies the weights, and is never imported: with numpy and a tokenizer it
takes far longer to load than a hook may run. The weights are mapped into memory instead, so a
hook reads only the rows of the words that it meets.
"""

from __future__ import annotations

import json
import math
import mmap
import os
import struct
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec

from hindmark.errors import HindmarkError
from hindmark.language import terms, words

Vector = tuple[float, ...]  # empty for a text that has no words to go by

_WEIGHTS = "weights/l2_supercat_256.safetensors"
_TOKENIZER = "tokenizers/l2_supercat_tokenizer_config.json"
_WORD_START = "▁"
_ROW, _PACKED = struct.Struct("<256e"), struct.Struct("256b")
_LENGTH = 400  # of every vector, so that its elements round to one byte each
_MOST_WORDS, _LONGEST_WORD = 120, 24
_EVERYDAY_SHARE = 0.25  # English prose has over half, and other languages about a tenth


def _file(name: str) -> str:
    package = find_spec("wordllama")
    if not (package and package.origin):
        raise HindmarkError("the wordllama package is missing", "install Hindmark again")
    return os.path.join(os.path.dirname(package.origin), name)


def _mapped(name: str) -> mmap.mmap:
    with open(_file(name), "rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


@cache
def load() -> tuple[dict[str, int], memoryview]:
    """Return each token's number, and all the tokens' rows of weights."""
    with _mapped(_TOKENIZER) as source:
        # The list of merges is most of the file, and follows from the order of the tokens.
        start = source.find(b"{", source.find(b'"vocab"'))
        listed = source[start : source.find(b'"merges"', start)].decode()
    weights = memoryview(_mapped(_WEIGHTS))
    header = 8 + int.from_bytes(weights[:8], "little")
    return json.JSONDecoder().raw_decode(listed)[0], weights[header:]


def tokens(word: str) -> list[int]:
    """Return a word's tokens by byte-pair encoding, in which the commonest token is made first."""
    numbers = load()[0]
    if _WORD_START + word in numbers:
        return [numbers[_WORD_START + word]]
    pieces = [_WORD_START, *word]
    while joins := [
        (numbers[joined], place)
        for place in range(len(pieces) - 1)
        if (joined := pieces[place] + pieces[place + 1]) in numbers
    ]:
        place = min(joins)[1]
        pieces[place : place + 2] = [pieces[place] + pieces[place + 1]]
    return [numbers[piece] for piece in pieces]


def of_words(spellings: Iterable[str]) -> Vector:
    """Return the vector of some words in lower case. Each counts once, and only if it is telling."""
    kept = [
        word
        for word in dict.fromkeys(spellings)
        if word.isascii() and word.isalpha() and 1 < len(word) <= _LONGEST_WORD
        if word not in words.STOP_WORDS
    ]
    numbers = [number for word in kept[:_MOST_WORDS] for number in tokens(word)]
    rows = [_ROW.unpack_from(load()[1], number * _ROW.size) for number in numbers]
    summed = list(map(sum, zip(*rows, strict=True)))
    scale = _LENGTH / (math.hypot(*summed) or 1)
    return tuple([element * scale for element in summed])


def of_text(text: str) -> Vector:
    """Return the vector of a text, with each identifier split into its words."""
    return of_words(part for chunk in text.split() for part in terms.spellings(chunk)[0])


def packed(texts: Iterable[str]) -> bytes:
    """Return the vectors of some texts, as they are stored."""
    vectors = filter(None, map(of_text, texts))
    return b"".join(_PACKED.pack(*[max(-127, min(127, round(x))) for x in v]) for v in vectors)


def closeness(vector: Vector, stored: bytes) -> float:
    """Return a vector's greatest cosine with the stored ones: 1 for the same, about 0 if unrelated."""
    distances = (math.dist(vector, other) for other in _PACKED.iter_unpack(stored))
    return 1 - (min(distances) / _LENGTH) ** 2 / 2 if vector and stored else 0


def is_english(text: str) -> bool:
    """Return whether enough of a text is everyday English for its vector to be trusted."""
    # To these weights, any two texts of another language are alike.
    bare = (chunk.strip(".,;:!?\"'()") for chunk in text.split())
    prose = (word for word in bare if word.replace("'", "").isalpha() and not _is_name(word))
    found = words.split(" ".join(prose))
    everyday = sum(word in words.STOP_WORDS or word in words.COMMONPLACE for word in found)
    return everyday >= _EVERYDAY_SHARE * len(found)


def _is_name(word: str) -> bool:
    return word.isascii() and word[1:] != word[1:].lower()
