"""Templates, and the filters with which they show stored text. All of it is escaped."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Callable, Iterator

import jinja2
from markupsafe import Markup, escape

from hindmark import clock, ids, jsontext, paths, text
from hindmark.jsontext import Json
from hindmark.language import terms
from hindmark.memory import kinds, memories
from hindmark.search import queries

Marker = Callable[[str], Markup]

_WORD = re.compile(r"(\w+(?:[+#]+(?!\w))?)")
_QUOTED = re.compile(r"`([^`\n]+)`")
# Fenced code, tables and inline code only line up in a fixed width. Stress may hold inline code.
_SET_APART = re.compile(
    r"(^```.*?^```|^\|[^\n]*\|$|`[^`\n]+`|^#{1,6} [^\n]+|\*\*[\w`][^\n*]*\*\*)",
    re.MULTILINE | re.DOTALL,
)
_INLINE_CODE = re.compile(r"(`[^`\n]+`)")
_ID = re.compile(r"(?<![\w/-])(m-[0-9a-f]{6,20}|(?<=session )[0-9a-f]{8})(?![\w-])")
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")


def marker(search: str) -> Marker:
    """Return a function that escapes a text, and marks the words by which a search would find it."""
    wanted = set(queries.of_search(search, clock.now()).terms) if search.strip() else set()
    literal = search.strip().strip('"')
    if not literal:
        return escape
    as_typed = re.compile(re.escape(literal), re.IGNORECASE)

    @functools.cache
    def is_wanted(word: str) -> bool:
        return not wanted.isdisjoint(terms.indexed(word).split())

    def mark(wording: str) -> Markup:
        found = [word for word in _WORD.finditer(wording) if is_wanted(word[0])]
        # A script without spaces makes a whole clause one word, so what was typed is more exact.
        if not found or (terms.is_unspaced(literal[0]) and literal in wording):
            found = list(as_typed.finditer(wording))
        return _marked(wording, found)

    return mark


def unlike(other: str) -> Marker:
    """Return a function that escapes a text, and marks words the other lacks, unless most are so."""
    known = set(_WORD.findall(other.casefold()))

    def mark(wording: str) -> Markup:
        words = list(_WORD.finditer(wording))
        found = [word for word in words if word[0].casefold() not in known]
        return _marked(wording, found if 2 * len(found) <= len(words) or len(found) == 1 else [])

    return mark


def linker(project: str) -> Marker:
    """Return a function that escapes a text, and links its ids to pages under a project's address."""

    def link(name: str) -> Markup:
        view = "memories" if name.startswith(memories.PREFIX) else "sessions"
        return Markup('<a href="{0}/{1}/{2}">{2}</a>').format(project, view, name)

    def linked(wording: str) -> Markup:
        parts = enumerate(_ID.split(wording))
        return Markup().join(link(part) if n % 2 else escape(part) for n, part in parts)

    return linked


def digest(shown: Json) -> str:
    """Return a digest by which a form says what it showed."""
    return ids.digest(jsontext.dumps(shown))


def _marked(wording: str, found: list[re.Match[str]]) -> Markup:
    cuts = [0, *(end for match in found for end in match.span()), len(wording)]
    parts = [wording[start:end] for start, end in itertools.pairwise(cuts)]
    return _wrapping(parts, "mark", escape, escape)


def prose(wording: str, mark: Marker = escape) -> Markup:
    """Render every character as it was written: code and stress only get another typeface."""

    def with_faint_marks(part: str, marks: str, show: Marker) -> Markup:
        inner = part.strip(marks)
        before, _, after = part.partition(inner) if inner else (part, "", "")
        faint = Markup('<span class="marks">{}</span>')
        return faint.format(before) + show(inner) + faint.format(after)

    def code(part: str) -> Markup:
        return with_faint_marks(part, "`", mark)

    def with_code(part: str) -> Markup:
        return _wrapping(_INLINE_CODE.split(part), "code", code, mark)

    def set_apart(part: str) -> Markup:
        if part[0] in "*#":
            return Markup("<b>{}</b>").format(with_faint_marks(part, part[0], with_code))
        return Markup("<code>{}</code>").format(code(part))

    parts = enumerate(_SET_APART.split(wording))
    return Markup().join(set_apart(part) if n % 2 else mark(part) for n, part in parts)


def _wrapping(parts: list[str], tag: str, inside: Marker, outside: Marker) -> Markup:
    """Join parts, with every second one inside a tag. Both functions must escape."""
    shown = (f"<{tag}>{inside(p)}</{tag}>" if n % 2 else outside(p) for n, p in enumerate(parts))
    return Markup("".join(shown))


def _sentence(message: str, project: str = "") -> Markup:
    """Render one of the core's own messages, which are written for a terminal, with ids as links."""
    starts_with_name = not message.partition(" ")[0].isalpha()
    opening = message[:1] if starts_with_name else message[:1].upper()
    outside = linker(project) if project else escape
    return _wrapping(_QUOTED.split(opening + message[1:]), "code", escape, outside)


def _when(stamp: str | None) -> Markup:
    moment = clock.parse(stamp or "")
    if moment is None:
        return Markup()
    tag = Markup('<time datetime="{}" title="{}">{}</time>')
    return tag.format(stamp, clock.local(moment), clock.ago(moment))


def _clock_time(stamp: str) -> str:
    return clock.local(clock.parse(stamp) or 0)


def _numbered(lines: list[str]) -> Iterator[tuple[str, int | str, str]]:
    """Yield a unified diff's hunks as each line's kind, number and text."""
    old = new = 0
    for place, line in enumerate(lines):
        if hunk := _HUNK.match(line):
            old, new = map(int, hunk.groups())
            if place:
                yield "gap", "", "⋯"
        elif line.startswith("\\"):
            yield "gap", "", line[2:]
        else:
            kind = {"+": "added", "-": "removed"}.get(line[:1], "same")
            yield kind, old if kind == "removed" else new, line[1:]
            old, new = old + (kind != "added"), new + (kind != "removed")


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("hindmark.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {
    "KINDS": kinds.BY_NAME,
    "SCOPES": memories.SCOPES,
    "unlike": unlike,
    "linker": linker,
}
_templates.filters |= {
    "clip": text.clip,
    "count": text.count,
    "digest": digest,
    "folder": paths.abbreviate,
    "local": _clock_time,
    "number": "{:,}".format,
    "numbered": _numbered,
    "prose": prose,
    "sentence": _sentence,
    "short": ids.short,
    "when": _when,
}


def render(template: str, **shown: object) -> str:
    """Render a template, less the characters that hide or reorder text, which escaping leaves."""
    return text.visible(text.storable(_templates.get_template(f"{template}.html").render(shown)))
