"""Compact JSON without importing `json`, which loads `re` and doubles a hook's start-up.

These call the C routines that `json` itself uses. They are private to CPython, so any failure
falls back to `json`, which also words the error when the input is at fault.
"""

from __future__ import annotations

from hindmark import text as texts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]


class _Defaults:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> Any:
    text = text.strip(" \t\r\n\ufeff")
    try:
        from _json import make_scanner

        value, end = make_scanner(_Defaults)(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except Exception:
        pass
    import json

    try:
        return json.loads(text)
    except RecursionError:
        raise ValueError("JSON is nested too deeply") from None


def dumps(value: object) -> str:
    try:
        from _json import encode_basestring, make_encoder

        encode = make_encoder(None, _refuse, encode_basestring, None, ":", ",", False, False, False)
        return "".join(encode(value, 0))
    except Exception:
        import json

        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _refuse(value: object) -> None:
    raise TypeError(type(value).__name__)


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
