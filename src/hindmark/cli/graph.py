"""Drawing the threads' graph in text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hindmark import ids, text
from hindmark.cli import output

if TYPE_CHECKING:
    from hindmark.jsontext import Json

_MARKS = {"milestone": "◆", "rejection": "✗", "commit": "●", "landing": "◉"}
_STYLES = {"milestone": "bold", "rejection": "red", "landing": "green", "fork": "dim"}


def draw(rows: list[Json]) -> None:
    width = 1 + max((max(row["lane"], *row["lanes"], 0) for row in rows), default=0)
    name_width = min(max((len(row["thread"]) for row in rows), default=0), 24)
    for row in rows:
        name = text.clip(row["thread"], 24).ljust(name_width)
        short = row["id"][:7] if row["kind"] == "commit" else ids.short(row["id"])
        line = f"{_lanes(row, width)} {name}  {short:8}  {row['kind'].lower():9}  {row['text']}"
        output.say(line, _STYLES.get(row["kind"], ""))


def _lanes(row: Json, width: int) -> str:
    cells = [" "] * (2 * width)
    for lane in row["lanes"]:
        cells[2 * lane] = "│"
    own, other = row["lane"], row["join"]
    if other is not None:
        is_right, goes_up = other > own, other in row["lanes_above"]
        for place in range(2 * min(own, other) + 1, 2 * max(own, other)):
            cells[place] = "┼" if cells[place] == "│" else "─"
        cells[2 * other] = ("╭╮", "├┤")[goes_up][is_right]
    if row["kind"] == "fork":
        cells[2 * own] = ("╯╰" if own in row["lanes_above"] else "○○")[other > own]
    else:
        cells[2 * own] = _MARKS.get(row["kind"], "○")
    return "".join(cells)
