"""One spelling for each string and number that formatters respell."""

from __future__ import annotations

import re

_ESCAPE = re.compile(r"\\(x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|.)", re.DOTALL)
_DECIMAL = re.compile(r"(\d*)(?:\.(\d*?)0*)?(?:e\+?(-?\d+))?(j?)")


def string_body(body: str, is_raw: bool = False) -> str:
    """Return the text between a string's quotes, as it reads whichever quotes those are."""
    return body.replace("\\", "\\\\") if is_raw else _ESCAPE.sub(_respell, body)


def _respell(escape: re.Match[str]) -> str:
    escaped = escape[1]
    if escaped in ("'", '"'):
        return escaped
    return "" if escaped == "\n" else f"\\{escaped[0]}{escaped[1:].lower()}"


def number(literal: str, has_integers: bool) -> str:
    """Normalise a number: `.50` is `0.5`, and `1.0` is `1` in a language without integers."""
    literal = literal.lower()
    parts = _DECIMAL.fullmatch(literal)
    if not parts:
        return literal
    whole, fraction, exponent, suffix = parts.groups()
    point = "." if fraction or (has_integers and fraction is not None) else ""
    return f"{whole or 0}{point}{fraction or ''}{'e' + exponent if exponent else ''}{suffix}"
