"""The geometry of the graph of threads. Each row is drawn by itself, and meets the next."""

from __future__ import annotations

from hindmark.jsontext import Json
from hindmark.memory.threads import TRUNK

HEIGHT = 32  # as in the style sheet
_MIDDLE = HEIGHT // 2
_MARGIN, _SPACING, _WIDEST = 10, 16, 128
_HUES = 6


def hues(thread_ids: list[str]) -> dict[str, int]:
    """Return a lasting hue for each thread, given in order of creation, so that neighbours differ."""
    return {thread: n % _HUES + 1 for n, thread in enumerate(thread_ids)} | {TRUNK: 0}


def draw(rows: list[Json]) -> int:
    """Give each row its `x`, its `strokes` and the lanes that go `onward`. Return the width."""
    last = max((max(row["lane"], row["join"] or 0) for row in rows), default=0)
    spacing = min(_SPACING, _WIDEST / max(last, 1))
    holders: dict[int, str] = {}

    def x_of(lane: int) -> float:
        return round(_MARGIN + lane * spacing, 1)

    for row in rows:
        lane, join, x = row["lane"], row["join"], x_of(row["lane"])
        strokes = [(f"M{x_of(n)} 0V{_MIDDLE}", holders[n]) for n in row["lanes_above"]]
        holders[lane] = row["thread_id"]
        below = row["lanes"]
        if join is not None:
            holders[join] = row["other_id"]
            curve = f"M{x} {_MIDDLE}C{x} {HEIGHT} {x_of(join)} {_MIDDLE} {x_of(join)} {HEIGHT}"
            strokes.append((curve, row["thread_id" if row["kind"] == "fork" else "other_id"]))
            below = [n for n in below if n != join or n in row["lanes_above"]]
        strokes += [(f"M{x_of(n)} {_MIDDLE}V{HEIGHT}", holders[n]) for n in below]
        onward = [(x_of(n), holders[n]) for n in row["lanes"]]
        row |= {"x": x, "strokes": strokes, "onward": onward}
    return round(x_of(last)) + _MARGIN
