"""YAML as people write it: a real parser first, then field by field where that refuses."""

from __future__ import annotations

import re
import textwrap

from hindmark import files
from hindmark.jsontext import Json
from hindmark.redaction import redact

MAX_CHARACTERS = 100_000
_MAX_DEPTH = 30
_MAX_ITEMS = 200

_FENCED = re.compile(r"\s*---+[ \t]*\n(.*?)(?:^[ \t]*(?:---+|\.\.\.)[ \t]*$|\Z)(.*)", re.S | re.M)
_FIELD = re.compile(r"^([A-Za-z][\w -]{0,40}):", re.M)
_CURLY = re.compile(r'([:-] )“([^“”"\n]*)”$', re.M)  # a word processor's, around a whole value
_COMMENT = re.compile(r"\s*<!--.*?-->", re.S)


def read(path: str) -> str:
    """Return the start of a file, however it was saved."""
    with open(path, "rb") as file:
        data = file.read(MAX_CHARACTERS * 4)
    if len(data) == MAX_CHARACTERS * 4:  # half a character would pass for another encoding
        data = data if b"\0" in data else data[: max(data.rfind(b"\n"), data.rfind(b" "))]
    text = redact.without_colour(files.decode(data)[:MAX_CHARACTERS]).replace("\0", "")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")


def split(text: str) -> tuple[Json, str]:
    """Return a Markdown file's fields, and its body."""
    comment = _COMMENT.match(text)
    fenced = _FENCED.match(text, comment.end() if comment else 0)
    return (fields(fenced[1]), fenced[2].strip()) if fenced else ({}, text.strip())


def fields(source: str) -> Json:
    """Parse YAML fields. Keys are lower case with underscores, and those under `metadata` are lifted."""
    source = _CURLY.sub(r'\1"\2"', textwrap.dedent(source.expandtabs(2)))
    found = _mapping(source)
    if found is None:
        found = {}
        starts = list(_FIELD.finditer(source))[:_MAX_ITEMS]
        for start, following in zip(starts, [*starts[1:], None], strict=False):
            end = following.start() if following else len(source)
            found |= _mapping(source[start.start() : end]) or {
                start[1]: source[start.end() : end].strip().lstrip("|>").strip("\"' \n")
            }
    nested = found.get("metadata")
    merged = (nested if isinstance(nested, dict) else {}) | found
    return {re.sub("[ -]", "_", key.strip().lower()): value for key, value in merged.items()}


def _mapping(source: str) -> Json | None:
    import yaml  # slow to load, and most hooks parse nothing

    # Every value stays text, so `no` is not false and no tag runs code.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        depth = 0
        for event in yaml.parse(source, loader):  # the C loader recurses without a limit
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > _MAX_DEPTH:
                return None
        loaded = yaml.load(source, loader)
    except (yaml.YAMLError, ValueError, RecursionError):
        return None
    return loaded if isinstance(loaded, dict) else None


def texts(value: object) -> list[str]:
    """Return a text, or a list's texts. Nothing deeper is followed, so aliases cannot multiply."""
    items = value[:_MAX_ITEMS] if isinstance(value, list) else [value]
    return [
        " ".join(item[:4_000].split()) for item in items if isinstance(item, str) and item.strip()
    ]
