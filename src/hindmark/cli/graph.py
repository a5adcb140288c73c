"""Drawing the threads' graph in text."""

from __future__ import annotations

from hindmark import ids, text
from hindmark.cli import layout, output
from hindmark.jsontext import Json
from hindmark.memory import kinds

_MARKS = {"milestone": "◆", "rejection": "✗", "commit": "●", "landing": "◉"}
_STYLES = {"milestone": "bold", "rejection": "red", "landing": "green", "fork": "dim"}
_LABELS = {
    "commit": "",
    "fork": "Started ",
    "landing": "Landed ",
} | {name: f"{kind.label}: " for name, kind in kinds.BY_NAME.items()}


def draw(rows: list[Json]) -> None:
    """Print the graph. On a terminal a row is cut to one line, or it would break the lanes."""
    lanes = 1 + max((max(row["lane"], *row["lanes"], 0) for row in rows), default=0)
    ages = [output.age(row["time"]) for row in rows]
    age_width, above = max(map(len, ages), default=0), None
    for row, age in zip(rows, ages, strict=True):
        kind = row["kind"].lower()
        short = row["id"][:7] if kind == "commit" else ids.short(row["id"])
        line = [(_lanes(row, lanes), ""), (f" {short:8}  {age:{age_width}}  ", "dim")]
        if row["thread_id"] != above:  # the rows below it are the same thread's
            line.append((f"({layout.clip(text.one_line(row['thread']), 24)}) ", "cyan"))
        wording = _LABELS.get(kind, f"{kind.capitalize()}: ") + text.one_line(row["text"])
        if columns := output.room():
            wording = layout.clip(wording, max(columns - sum(layout.width(w) for w, _ in line), 12))
        output.write([*line, (wording, _STYLES.get(kind, ""))])
        above = row["thread_id"]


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
