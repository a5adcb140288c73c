"""Secrets whose name stands at a distance: in a table's header, or in a list beside theirs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hindmark.redaction import literals, secret_names
from hindmark.redaction.blocks import Span

_LIST = r"""(?:'[^'\n]{0,200}'|"[^"\n]{0,200}"|[^'"()\n]|\(\)){1,400}+"""
_INSERT = rf"(?i)\(([\w`\", ]{{1,400}}+)\)\s{{0,20}}values((?:\s{{0,20}}\({_LIST}\),?)++)"
_UNPACKING = rf"(?m)^[ \t]{{0,40}}(\w{{1,40}}(?:, \w{{1,40}}){{1,9}}) :?= (?=['\"])({_LIST})"
_HEADER = (
    r"(?m)^[ \t]{0,20}[\w*\" .-]{0,40}+([,;|\t])(?:[\w*\" .-]{0,40}+\1){0,20}[\w*\" .-]{0,40}+\r?$"
)
_SECRET_DATA = r"(?m)^([ ]{0,20})(?:data|stringData):\r?\n((?:\1 +\S.*\n?)++)"


def spans(text: str) -> Iterator[Span]:
    """Yield the start and end of each value that stands in a secret's column."""
    if "\n" in text:
        yield from _in_tables(text)
    if "values" in text.lower():
        for insert in re.finditer(_INSERT, text):
            columns = _secret_columns(insert[1], ",")
            for row in re.compile(rf"\(({_LIST})\)").finditer(text, *insert.span(2)):
                yield from _in_row(text, row.span(1), ",", columns, is_code=True)
    if '= "' in text or "= '" in text:
        for found in re.finditer(_UNPACKING, text):
            yield from _in_row(
                text, found.span(2), ",", _secret_columns(found[1], ","), is_code=True
            )
    if "kind: Secret" in text:
        yield from _in_kubernetes_secrets(text)


def _secret_columns(header: str, separator: str) -> list[int]:
    """Return the positions of the titles that name a secret and nothing else."""
    titles = [title.strip(' \t\r*"`') for title in header.split(separator)]
    return [
        position
        for position, title in enumerate(titles)
        if any(name.kind != "key" and name.end == len(title) for name in secret_names.find(title))
    ]


def _in_tables(text: str) -> Iterator[Span]:
    """Yield the secrets of CSV and Markdown tables, whose rows have as many cells as their header."""
    position = 0
    for header in re.finditer(_HEADER, text):
        if header.start() < position:
            continue
        separator, position = header[1], header.end()
        columns = _secret_columns(header[0], separator)
        while columns and (row := re.compile(r"\n(.+)").match(text, position)):
            if row[1].count(separator) != header[0].count(separator):
                break
            yield from _in_row(text, row.span(1), separator, columns, is_code=False)
            position = row.end()


def _in_row(
    text: str, row: Span, separator: str, columns: list[int], is_code: bool
) -> Iterator[Span]:
    """Yield a row's secrets: in code the quoted values, and in a table those that are no words."""
    cell = rf"""[ `]*+(?:'([^'\n]*)'|"([^"\n]*)"|([^{separator}`\s]*))([^{separator}]*)(?:[{separator}]|$)"""
    for position, found in enumerate(re.compile(cell).finditer(text, *row)):
        group = 1 if found[1] else 2 if found[2] else 3
        value = found[group] or ""
        if position not in columns or literals.is_stand_in(value) or found[4].strip(" `\r;"):
            continue
        if group < 3 if is_code else literals.is_made_up(value):
            yield found.span(group)


def _in_kubernetes_secrets(text: str) -> Iterator[Span]:
    """Yield every value in the data of a Secret, whatever its name."""
    start = 0
    for document in text.split("\n---"):
        end = start + len(document)
        if re.search(r"kind: Secret\b", document):
            for data in re.compile(_SECRET_DATA).finditer(text, start, end):
                entries = re.compile(r"(?m)^ +[\w.-]+: +['\"]?([^\s'\"]{4,})").finditer(
                    text, *data.span(2)
                )
                yield from (
                    entry.span(1) for entry in entries if not literals.is_stand_in(entry[1])
                )
        start = end + len("\n---")
