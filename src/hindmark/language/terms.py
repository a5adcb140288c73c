"""Text as the terms that it is indexed and found by.

An identifier gives its parts in order, so that `getUser`, `get_user` and "get user" find each
other, and its whole as an extra, so that the exact spelling ranks first. Scripts that have no
spaces give each pair of characters, and each single one as an extra.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from hindmark.language import stems
from hindmark.language.stems import stem

# Raise the number with any change to the terms that a text gives: stored terms are then made again.
VERSION = f"2, {stems.VERSION}"

_LONGEST = 64  # beyond this it is data, not a word
_UNSPACED = (
    ("\u0e00", "\u0eff"),  # Thai and Lao
    ("\u3040", "\u9fff"),  # kana and Han
    ("\uac00", "\ud7af"),  # Hangul, whose particles are joined to their words
    ("\U00020000", "\U0003ffff"),
)
_ACCENT = re.compile("(?<![иИ])[\u0300-\u036f]")  # й is a letter, which Russian endings hold
_STROKED = str.maketrans("øłđıØŁĐ", "oldiOLD")


def indexed(text: str) -> str:
    """Return the terms in order, a bar, and the extras, each term with a space on both sides."""
    found = [(_cached_terms if len(chunk) <= _LONGEST else _terms)(chunk) for chunk in text.split()]
    return f" {''.join([pair[0] for pair in found])}| {''.join([pair[1] for pair in found])}"


def _terms(chunk: str) -> tuple[str, str]:
    parts, extras = spellings(chunk)
    extras += dict.fromkeys(c for part in parts if is_unspaced(part[0]) and part[1:] for c in part)
    return "".join(stem(p) + " " for p in parts), "".join(stem(e) + " " for e in extras)


_cached_terms = lru_cache(100_000)(_terms)


def phrase(text: str) -> str:
    """Return the terms that `indexed` holds wherever a text has these words in this order."""
    return indexed(text).partition("|")[0].strip()


def spellings(chunk: str) -> tuple[list[str], list[str]]:
    """Return the parts and the extras of some text that has no spaces, folded but not stemmed."""
    if chunk.isascii() and chunk.isalpha() and chunk[1:].islower():
        return [chunk[:_LONGEST].lower()], []
    parts: list[str] = []
    extras: list[str] = []
    for name in _names(chunk if chunk.isascii() else _folded(chunk)):
        if is_unspaced(name[0]):
            parts += [name[i : i + 2] for i in range(max(len(name) - 1, 1))]
            continue
        pieces = [piece.casefold()[:_LONGEST] for piece in _pieces(name)]
        parts += pieces
        if pieces and len(name) <= _LONGEST:
            extras += _wholes(name, pieces)
    return parts, extras


def is_unspaced(character: str) -> bool:
    return character >= "\u0e00" and any(low <= character <= high for low, high in _UNSPACED)


def _folded(chunk: str) -> str:
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", chunk)).translate(_STROKED)
    plain = unicodedata.normalize("NFC", bare)
    return "".join(c if c.isascii() or unicodedata.category(c)[0] in "LMN" else " " for c in plain)


def _names(chunk: str) -> list[str]:
    """Split at punctuation, but for what can be inside a name, and where the script changes."""
    kept, was_unspaced = [], False
    for c in chunk:
        if is_unspaced(c) != was_unspaced:
            kept.append(" ")
            was_unspaced = not was_unspaced
        kept.append(c if c.isalnum() or c in "_-.+#" or c > "\x7f" else " ")
    return "".join(kept).split()


def _pieces(name: str) -> list[str]:
    kept = []
    for place, c in enumerate(name):
        if c.isupper() and place:
            before, after = name[place - 1], name[place + 1 : place + 3]
            # HTTPServer is two words, and URLs is one.
            if before.islower() or (after.isalpha() and after.islower() and len(after) == 2):
                kept.append(" ")
        kept.append(" " if c in "_-.+#" else c)
    return "".join(kept).split()


def _wholes(name: str, pieces: list[str]) -> list[str]:
    name = name.rstrip(".").lower()
    if name.endswith(("++", "#")) and len(pieces) == 1:
        return [pieces[0] + ("sharp" if name[-1] == "#" else "++")]
    if pieces[-1].isdigit() and name.endswith("#" + pieces[-1]):
        return ["#" + pieces[-1]]
    if name == "." + pieces[0] and name[1].isalpha():  # as people spell .env and .NET out
        return ["dot" + pieces[0]]
    if len(pieces) == 1:
        return []
    # Each side of a dot is a name too: `store.saveAll` holds `saveAll`.
    sides = ["".join(_pieces(side)).casefold() for side in name.split(".")]
    return list(dict.fromkeys(w for w in ["".join(pieces), *sides] if w and w not in pieces))
