"""A memory as the fields of its form, and which of them a person has changed."""

from __future__ import annotations

from collections.abc import Mapping

from hindmark import ids, text
from hindmark.actions.revise import Edit
from hindmark.jsontext import Json
from hindmark.memory.changes import Statement

BLANK = dict.fromkeys(("text", "why", "kind", "scope", "about", "pinned", "planned"), "")
_WAS = "was_"


def fields_of(item: Json) -> dict[str, str]:
    return {
        **{name: item[name] or "" for name in ("text", "why", "kind", "scope")},
        "about": ", ".join(map(str, item["about"] or ())),
        "pinned": "on" * item["pinned"],
        "planned": "on" * (item["kind"] == "milestone" and not item["done"]),
    }


def _digest(value: str) -> str:
    """Return a digest that is the same for a stored value and for what a browser sends back of it."""
    return ids.digest(text.visible(text.storable(value)).replace("\r", "").strip())


def digests(fields: Mapping[str, str]) -> dict[str, str]:
    """Return the hidden fields by which a sent form tells what was typed over."""
    return {_WAS + name: _digest(value) for name, value in fields.items()}


def changed(form: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
    """Return the fields that differ from what the form showed, or without digests, from `now`."""
    return {
        name: form[name]
        for name in BLANK
        if name in form and _digest(form[name]) != form.get(_WAS + name, _digest(now[name]))
    }


def clashes(form: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
    """Return the present value of each changed field that has also changed elsewhere, to another."""
    return {
        name: now[name]
        for name, typed in changed(form, now).items()
        if _digest(now[name]) not in (form.get(_WAS + name, _digest(now[name])), _digest(typed))
    }


def _names(typed: str) -> list[str]:
    return [name.strip() for name in typed.split(",") if name.strip()]


def edit_of(typed: Mapping[str, str]) -> Edit:
    return Edit(
        typed.get("text"),
        typed.get("why"),
        typed.get("kind") or None,
        typed.get("scope") or None,
        _names(typed["about"]) if "about" in typed else None,
        bool(typed["pinned"]) if "pinned" in typed else None,
        bool(typed["planned"]) if "planned" in typed else None,
    )


def statement_of(form: Mapping[str, str]) -> Statement:
    typed = BLANK | dict(form)
    return Statement(
        typed["text"],
        typed["kind"] or None,
        typed["why"],
        typed["scope"] or None,
        _names(typed["about"]),
        pinned=bool(typed["pinned"]),
        planned=bool(typed["planned"]),
    )
