"""Printing. Stored text stays text: no markup or escape sequence in it takes effect."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from hindmark import clock, text

if TYPE_CHECKING:
    from rich.console import Console

AsJson = Annotated[bool, Parameter(name="--json", help="Print JSON.")]
Yes = Annotated[bool, Parameter(name=("--yes", "-y"), help="Ask nothing, and take the defaults.")]

Cell = str | tuple[str, str]  # text, or text and its style


def console(stderr: bool = False) -> Console:
    from rich.console import Console  # slow to import, and a pipe does without

    return Console(stderr=stderr, highlight=False, markup=False, emoji=False)


def say(line: str = "", style: str = "") -> None:
    if style and sys.stdout.isatty():
        console().print(text.visible(line), style=style, soft_wrap=True)
    else:
        print(text.visible(line))


def note(line: str) -> None:
    """Progress and asides, which are not part of the result."""
    print(text.visible(line), file=sys.stderr)


def as_json(value: object) -> None:
    # JSON escapes C0 controls by itself, but not the other characters that steer a terminal.
    spelled = json.dumps(value, ensure_ascii=False, indent=2)
    print(spelled if text.visible(spelled) == spelled else json.dumps(value, indent=2))


def table(rows: Sequence[Sequence[Cell]]) -> None:
    """Aligned columns. On a terminal the last one wraps under itself."""
    cells = [[(cell, "") if isinstance(cell, str) else cell for cell in row] for row in rows]
    cells = [[(text.one_line(words), style) for words, style in row] for row in cells]
    if not cells:
        return
    widths = [max(len(words) for words, _ in column) for column in zip(*cells, strict=True)]
    if sys.stdout.isatty() and sum(widths[:-1]) + 30 < shutil.get_terminal_size().columns:
        _draw(cells)
        return
    for row in cells:
        padded = (
            words.ljust(width) for (words, _), width in zip(row, widths, strict=True) if width
        )
        print("  ".join(padded).rstrip())


def _draw(cells: list[list[tuple[str, str]]]) -> None:
    from rich.table import Table
    from rich.text import Text

    grid = Table.grid(padding=(0, 2))
    for _ in cells[0][:-1]:
        grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for row in cells:
        grid.add_row(*(Text(words, style) for words, style in row))
    console().print(grid)


def age(stamp: str | None) -> str:
    moment = clock.parse(stamp or "")
    return clock.ago(moment) if moment else "never"


def can_ask(yes: bool) -> bool:
    return not yes and sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: str) -> str:
    print(question, end=" ", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer:
        raise KeyboardInterrupt
    return answer.strip()


def confirm(question: str) -> bool:
    return ask(f"{question} [y/N]").lower() in ("y", "yes")
