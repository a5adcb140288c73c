"""What the words of a shell command stand for: options' values, and paths."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator
from itertools import islice, pairwise

_MAX_EXPANSIONS = 2_000
_ALTERNATIVES = re.compile(r"\{([^{}]*,[^{}]*)\}")


def option_values(words: list[str], *options: str) -> list[str]:
    """Return the values of the given options, as in `-o VALUE` and `--output=VALUE`."""
    apart = [value for option, value in pairwise(words) if option in options]
    joined = (word.partition("=") for word in words)
    return apart + [value for option, _, value in joined if option in options and value]


def option_letters(words: list[str]) -> str:
    """Return the letters of a command's short options."""
    return "".join(word[1:] for word in words if word.startswith("-") and word[1:].isalpha())


def expanded(word: str) -> str:
    """Return a word with the home folder and the current folder filled in."""
    home = word.replace("${HOME}", "~").replace("$HOME", "~")
    return os.path.expanduser(home).replace("${PWD}", ".").replace("$PWD", ".")


def spellings(word: str) -> list[str]:
    """Return the words that braces stand for: `a{,.b}` is `a` and `a.b`."""
    match = _ALTERNATIVES.search(word) if "{" in word else None
    if not match:
        return [word]
    return [word[: match.start()] + part + word[match.end() :] for part in match[1].split(",")]


def paths_of(word: str, folder: str) -> Iterator[str]:
    """Yield the absolute paths that a word may mean in a folder."""
    for spelling in filter(None, map(expanded, spellings(word))):
        found = []
        if any(mark in spelling for mark in "*?["):
            found = list(islice(glob.iglob(spelling, root_dir=folder), _MAX_EXPANSIONS))
        # A pattern that matches nothing here may do so where it runs, after a `cd $DIR`.
        # `$TMPDIR/a` may be anywhere, so only its name can be judged.
        start = os.sep if spelling.startswith(("$", "`")) else folder
        yield from (os.path.join(start, name) for name in found or [spelling])
