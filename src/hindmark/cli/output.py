"""Printing. Stored text stays text: no markup or escape sequence in it takes effect."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from hindmark import clock, text
from hindmark.cli import layout
from hindmark.jsontext import Json

if TYPE_CHECKING:
    from rich.console import Console

Cell = str | tuple[str, str]  # text, or text and its style

_LONGEST_LABEL = 24


def console(stderr: bool = False) -> Console:
    from rich.console import Console  # slow to import, and only a progress bar needs it

    return Console(stderr=stderr, highlight=False, markup=False, emoji=False)


def room() -> int | None:
    """A terminal's columns. In a pipe, nothing is wrapped or cut."""
    if not sys.stdout.isatty():
        return None
    return shutil.get_terminal_size().columns


def write(line: layout.Line, stderr: bool = False) -> None:
    """Print a line, in colour on a terminal. All words go out this way."""
    stream = sys.stderr if stderr else sys.stdout
    if stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
        print("".join(_styled(text.visible(words), style) for words, style in line), file=stream)
    else:
        print(text.visible("".join(words for words, _ in line)), file=stream)


def _styled(words: str, style: str) -> str:
    if not style:
        return words
    from rich.style import Style  # a pipe does without

    # Line by line, since a pager forgets the style at the end of each.
    return "\n".join(map(Style.parse(style).render, words.split("\n")))


def say(line: str = "", style: str = "") -> None:
    write([(line, style)])


def prose(wording: str, style: str = "", hang: int = 2) -> None:
    """Print a text. On a terminal, each line wraps between words, `hang` further in."""
    for line in wording.split("\n"):
        for part in _wrapped(line, hang):
            say(part, style)


def told(wording: str) -> None:
    """Print what a model is told, with its labels picked out."""
    for line in wording.split("\n"):
        first, *rest = _wrapped(line, 2)
        label, colon, words = first.partition(": ")
        style = "dim" if line.startswith(("<hindmark", "</hindmark")) else ""
        has_label = colon and len(label) <= _LONGEST_LABEL
        write([(label + colon, "cyan"), (words, "")] if has_label else [(first, style)])
        for part in rest:
            say(part, style)


def _wrapped(line: str, hang: int) -> list[str]:
    if (columns := room()) is None:
        return [line]
    line = text.visible(line).expandtabs(4)
    return layout.wrap(line, columns, min(len(line) - len(line.lstrip()) + hang, columns // 2))


def note(line: str) -> None:
    """Print progress or an aside, which is not part of the result, on standard error."""
    sys.stdout.flush()  # an agent reads both streams as one, in the order of their arrival
    print(text.visible(line), file=sys.stderr)


def as_json(value: object) -> None:
    """Print JSON: indented on a terminal, and in a pipe as one line, which is quicker to write."""
    indent = 2 if sys.stdout.isatty() else None
    # JSON escapes C0 controls by itself, but not the other characters that steer a terminal.
    spelled = json.dumps(value, ensure_ascii=False, indent=indent)
    print(spelled if text.visible(spelled) == spelled else json.dumps(value, indent=indent))


def table(rows: Sequence[Sequence[Cell]], widest: int | None = None, indent: int = 0) -> None:
    """Print aligned columns, fitted to a terminal as `layout.table` says."""
    cells = [[(cell, "") if isinstance(cell, str) else cell for cell in row] for row in rows]
    cells = [[(text.one_line(words), style) for words, style in row] for row in cells]
    columns = room()
    for line in layout.table(cells, columns and columns - indent, widest):
        write([(" " * indent, ""), *line])


def complain(message: str, hint: str = "") -> None:
    write([("error: ", "bold red"), (text.one_line(message), "")], stderr=True)
    if hint:
        write([("hint: ", "cyan"), (text.one_line(hint), "")], stderr=True)


def age(stamp: str | None) -> str:
    moment = clock.parse(stamp or "")
    return clock.ago(moment) if moment else "never"


def quoted(evidence: Json) -> str:
    """Return who said the words that show a memory, and the words."""
    who = "You" if evidence["speaker"] == "user" else "The agent"
    return f'{who} said: "{text.clip(text.one_line(evidence["quote"]), 240)}"'


def can_ask(yes: bool) -> bool:
    return not yes and sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: str) -> str:
    print(text.visible(question), end=" ", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer:
        raise KeyboardInterrupt
    return answer.strip()


def confirm(question: str) -> bool:
    return ask(f"{question} [y/N]").lower() in ("y", "yes")
