"""Fitting text to a terminal's columns, of which a Chinese character takes two."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest

Span = tuple[str, str]  # text and its style
Line = list[Span]

_GAP = 2
_READABLE = 40  # columns; prose that would get fewer goes under its row instead
_PHRASE = 14  # "11 months ago" stays on one line
_NARROWEST = 8
_UNDER = 4


def width(words: str) -> int:
    if words.isascii():
        return len(words)
    from rich.cells import cell_len

    return cell_len(words)


def _cut(words: str, room: int) -> tuple[str, str]:
    """Split words into as much as fits, though never nothing, and the rest."""
    if words.isascii():
        return words[: max(room, 1)], words[max(room, 1) :]
    from rich.cells import chop_cells

    fitting = chop_cells(words[: 8 * room + 8], max(room, 2))[0]
    return fitting, words[len(fitting) :]


def clip(words: str, room: int) -> str:
    return words if width(words) <= room else _cut(words, room - 1)[0].rstrip() + "…"


def wrap(words: str, room: int, hang: int = 0) -> list[str]:
    """Break a text into lines between words. Later lines start `hang` in."""
    lines: list[str] = []
    while width(words) > (left := max(room - hang * bool(lines), 1)):
        fitting, rest = _cut(words, left)
        head, _, started = fitting.rpartition(" ")
        # A path or an address that fits on a line of its own stays whole, to be copied.
        word = started + rest[: room + 1].partition(" ")[0]
        if rest[:1] != " " and head.strip() and width(word) <= room - hang:
            fitting, rest = head, started + rest
        lines.append(fitting.rstrip())
        words = rest.lstrip(" ")
    lines += [words] if words or not lines else []
    return lines[:1] + [" " * hang + line for line in lines[1:]]


def table(rows: list[Line], room: int | None, widest: int | None = None) -> Iterator[Line]:
    """Yield rows whose columns line up. With no `room`, as in a pipe, a row is always one line.

    No column but the last is made wider than `widest` for the sake of a few long cells.
    """
    columns = [column for column in zip(*rows, strict=True) if any(words for words, _ in column)]
    if not columns:
        return
    widths = [max(width(words) for words, _ in column) for column in columns[:-1]]
    widths = [min(one, widest or one) for one in widths]
    rows = [list(row) for row in zip(*columns, strict=True)]
    if room is None:
        yield from (_joined(row, [*widths, 0]) for row in rows)
        return
    last = max(width(words) for words, _ in columns[-1])
    left = room - sum(widths) - _GAP * len(widths)
    if left >= min(last, _READABLE) or not widths:
        yield from (line for row in rows for line in _folded(row, [*widths, left]))
    elif last <= _READABLE:
        widths = _squeezed([*widths, last], columns, room)
        yield from (line for row in rows for line in _folded(row, widths))
    else:
        widths = _squeezed(widths, columns[:-1], room)
        for *leading, (words, style) in rows:
            if any(words for words, _ in leading):
                yield from _folded(leading, widths)
            for line in wrap(words, room - _UNDER) if words else ():
                yield [(" " * _UNDER, ""), (line, style)]


def _squeezed(widths: list[int], columns: list[tuple[Span, ...]], room: int) -> list[int]:
    """The widest give way, and first those that can break between words."""
    widths = list(widths)
    whole = [max(width(word) for text, _ in cells for word in text.split(" ")) for cells in columns]
    for _ in range(sum(widths) + _GAP * (len(widths) - 1) - room):
        can = [n for n, one in enumerate(widths) if one > _NARROWEST]
        if can:
            widths[max(can, key=lambda n: (widths[n] > max(whole[n], _PHRASE), widths[n]))] -= 1
    return widths


def _folded(row: Line, widths: list[int]) -> Iterator[Line]:
    cells = (wrap(words, room) for (words, _), room in zip(row, widths, strict=True))
    for parts in zip_longest(*cells, fillvalue=""):
        yield _joined([(part, cell[1]) for part, cell in zip(parts, row, strict=True)], widths)


def _joined(row: Line, widths: list[int]) -> Line:
    line: Line = []
    for (words, style), room in zip(row, widths, strict=True):
        unused = room and max(room - width(words), 0)
        line += [(words, style), (" " * (unused + _GAP), "")]
    while line and not line[-1][0].strip():
        line.pop()
    return line
