"""Running the everyday commands without the parser, whose import takes longer than their work.

Only the plainest spelling is read here: words, `--flag` and `--option VALUE`. Anything else, and
so every mistake and `--help`, is left to the parser. A test holds the two to the same reading.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import partial

from hindmark.cli import commands

# These import the types of their options for the type checker alone, since those load the parser.
_MODULES = ("cli.remember:", "cli.browse:", "cli.recall:", "cli.show:")
_TEXTS = ("str | None", "Thread", "Reason")


def covers(name: str) -> bool:
    return commands.TARGETS.get(name, "").startswith(_MODULES)


def read(arguments: list[str]) -> Callable[[], int | None] | None:
    """The call that the arguments ask for, or None if they need the parser."""
    if not covers("".join(arguments[:1])):
        return None
    command = commands.load(arguments[0])
    signature = inspect.signature(command)
    try:
        words, options = _split(signature, arguments[1:])
        signature.bind(*words, **options)
    except (LookupError, TypeError, ValueError):
        return None
    return partial(command, *words, **options)


def _split(signature: inspect.Signature, given: list[str]) -> tuple[list[str], dict[str, object]]:
    known = {
        "--" + one.name.replace("_", "-"): one
        for one in signature.parameters.values()
        if one.kind is one.KEYWORD_ONLY
    }
    words: list[str] = []
    options: dict[str, object] = {}
    lists: dict[str, list[str]] = {}
    while given:
        word = given.pop(0)
        if not word.startswith("-"):
            words.append(word)
            continue
        option = known[word]
        if option.annotation == "list[str] | None":
            lists.setdefault(option.name, []).append(_text(given.pop(0)))
        elif option.name in options:
            raise ValueError(word)
        elif option.default is False:
            options[option.name] = True
        else:
            options[option.name] = _value(option, given.pop(0))
    return words, options | lists


def _value(option: inspect.Parameter, word: str) -> str | int:
    if option.annotation in _TEXTS:
        return _text(word)
    if option.annotation == "Limit" and word.isdecimal() and 0 < int(word) < 10**9:
        return int(word)
    raise ValueError(word)


def _text(word: str) -> str:
    if word.startswith("-"):
        raise ValueError(word)
    return word
