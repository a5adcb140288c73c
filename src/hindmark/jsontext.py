"""Reading JSON that other programs wrote, and writing it in the one stored spelling."""

from __future__ import annotations

import json
from typing import Any

from hindmark import text as texts

Json = dict[str, Any]


def loads(text: str) -> Any:
    """Parse JSON. Raise ValueError for any text that cannot be parsed."""
    try:
        return json.loads(text.strip(" \t\r\n\ufeff"))
    except RecursionError:
        raise ValueError("JSON is nested too deeply") from None


def dumps(value: object) -> str:
    """Return compact JSON on one line, with non-ASCII characters left as they are."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def storable(value: object) -> Any:
    """The value less what JSON can spell but no path or database takes: NUL, half a character."""
    if isinstance(value, str):
        return texts.storable(value)
    if isinstance(value, list):
        return [storable(item) for item in value]
    if isinstance(value, dict):
        return {key: storable(item) for key, item in value.items()}
    return value


def as_object(value: object) -> Json:
    """Foreign JSON may hold anything anywhere; a wrong type reads as empty."""
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""
