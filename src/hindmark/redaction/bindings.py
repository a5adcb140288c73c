"""The syntax that puts a value after a name, in shells, configuration, code and prose.

Patterns are kept as text, and compiled when a name first needs them. Each is bounded, so the work
at one name is too.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_QUOTE = r"""(?:\\{0,3}["'`]|&quot;)"""
_CLOSE = rf"(?:{_QUOTE}?[\])]?(?:\*\*)?(?: \([\w .,-]{{1,30}}\))?)"
_GAP = r"(?:[ \t\xa0]|\\\r?\n){0,60}+"
_TYPE = r"(?:\[\w{0,20}\]|\??: ?[&\w][\w.\[\]<>|?&' ]{1,30}?(?= =)| (?:As )?(?i:string|text|n?varchar\(\w+\)))?"
# What code puts around a literal that stays the secret itself.
_WRAPPER = (
    r"(?:(?:new )?[\w.:\[\]]{0,30}(?:Secret\w{0,6}|String|Some|::from|byte|Buffer\.from|Sensitive|sensitive)\("
    r"|ConvertTo-SecureString (?:-\w+ ){0,3}|(?:!!|&)\w+ |[(\[]\s{0,40}(?=[\"']))?"
)
_OPERATOR = (
    r"(?::{1,2}=|=>|(?:\?\??|\+|\|\|)?=(?![=~]+(?:[\s\"'/]|[a-z_]+(?![^\s):])))"
    r"|:-(?=[^\s}]+\})|:(?!:)|[：＝]|<-|%3[Dd])"
)
_FIELD = r"(?i:(?:parameter)?value|default|string|body|secret-string|data)"
_COPULA = (
    r"(?:is(?: now| still)?|was|be|to|es|era|est|ist|lautet|é|è|är|er|on|je|jest|este|adalah|là|это"
    r"|هي|הוא|είναι|[-–—→]|->)"
)

# How a value may follow a name. The firmest forms come first.
_LINKS = {
    "assigned": rf"{_CLOSE}{_TYPE}{_GAP}{_OPERATOR}(?:\*\*(?= ))?{_GAP}{_WRAPPER}",
    # name: X, value: Y in YAML, JSON, XML, Terraform and options.
    "field": rf"""{_QUOTE}?(?:</\w+>)?[\s,{{]{{0,60}}+"""
    r"(?:(?:--?)?(?:type|description|sensitive)\b[^\n]{1,80}?\s{1,40}+){0,3}"
    rf"(?:<{_FIELD}>|{_QUOTE}?{_FIELD}{_QUOTE}?[ \t]{{0,20}}[:=][ \t]{{0,4}}|--{_FIELD}[ =])",
    "element": r"""["']?(?: [\w:-]+="[^"\n]{0,40}"){0,3}>\s{0,40}(?:<!\[CDATA\[)?(?=[^<\n]{1,4000}+\s{0,40}</)""",
    "argument": rf"(?:{_QUOTE}\)?, ?\s{{0,20}}(?:default=)?"
    rf"|{_QUOTE}?\]?{_QUOTE}?\)?(?:(?:\.\w{{1,12}})?\(| \{{ ))(?=[bru@]?{_QUOTE})",
    "compared": rf"{_CLOSE} ?(?:[=!]==?|\|\||\?\?|\?:|or) ?(?={_QUOTE})",
    "cell": rf"{_CLOSE}(?: {{0,40}}\| {{0,40}}(?=[^\s|]{{1,200}}+ {{0,40}}\|)|\t{{1,4}})",
    "said": rf"{_CLOSE}(?: [^\s.!?:=]{{1,30}}(?:\.\w+){{0,3}}){{0,6}}?(?: {_COPULA}(?: ?:)? | ?[:：] ?)"
    r"|['’]s |[^\s!-~。]{0,8}? ?(?:[是为為は은는を]|改成)[:：、]? ?",
    "spaced": rf"{_QUOTE}?(?=\s){_GAP}",
}
_VALUE = (
    r'''"""\s{0,40}(?P<long_double>[^"]{1,4000}?)\s{0,40}"""'''
    r"""|'''\s{0,40}(?P<long_single>[^']{1,4000}?)\s{0,40}'''"""
    r"""|\\+"(?P<escaped>(?:[^"\\\n]|\\+[^"\\\n]){1,4000}+)\\+"|&quot;(?P<entity>.{1,200}?)&quot;"""
    r"""|[bruLN@]?"(?P<double>(?:[^"\\\n]|\\.){1,4000}+)"(?!\w)"""
    r"""|[bruN$]?'(?P<single>(?:[^'\n]|'\\?'(?:'|(?=\w))|(?<=\\)'(?=\w)){1,4000}+)'(?!\w)"""
    r"""|"(?P<wrapped>[^\s"]{1,200}+(?:\r?\n[^\s"]{1,200}+){1,100})\""""
    r"""|`(?P<ticked>[^`\s]{1,4000}+)`|\*\*(?P<bold>[^\s*]{1,200})\*\*"""
    r"""|[“‘„«「] ?(?P<typeset>[^”’“»」\n]{1,200}?) ?[”’“»」]"""
    r"""|["']?(?P<bare>[^\s"'`](?:\\ (?=\w)|[^\s\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]){0,199})"""
)
_QUOTES = {"bare": "", "single": "'"}
_NEXT_FIELD = (
    r"""[;&,](?:[A-Za-z_][a-z_ -]{1,30}(?:[A-Z][a-z]+){0,3}|[A-Z_]{3,30})=(?=[\w%.+:/@,-]*(?:$|[;&"'`)]))"""
    r"""|%26|\\[nr]|</[\w:-]+>|\]\]>|&&[a-z./]*$"""
    r"""|\\?["'`](?:[,;:)\]}>.]+(?:$|\\?["'{\[])|/>)|,\\?["']"""
)
_BELOW = (
    r"[ \t]{0,9}(?:[|>][-+\d]{0,2}|<<[-~]?['\"]?\w+['\"]?)?"
    r"(?:\s{0,60}?\n[ \t]{0,40}(?:```\w{0,12}(?=\s)|[-*>] )?){1,3}"
)


class Value(NamedTuple):
    text: str
    start: int
    end: int
    quote: str  # empty for a bare value
    line: str  # the value and what follows it on its line

    @property
    def ends_line(self) -> bool:
        after = self.line[len(self.text) :].strip()
        return not after or after.startswith(("#", "\\n", "&", "; "))


def links(text: str, position: int) -> Iterator[tuple[str, re.Match[str]]]:
    """Yield each form in which a value may follow a name that ends here, with what links them."""
    for form, pattern in _LINKS.items():
        if link := re.compile(pattern).match(text, position):
            yield form, link


def line_break(text: str, position: int) -> re.Match[str] | None:
    """Return what leads from here to a value on a later line, if nothing else is on this one."""
    return re.compile(_BELOW).match(text, position)


def value_at(text: str, position: int, form: str) -> Value | None:
    """Return the quoted or bare value that starts at a position."""
    found = re.compile(_VALUE).match(text, position)
    if not (found and found.lastgroup):
        return None
    start, value = found.start(found.lastgroup), found[found.lastgroup]
    line = text[start : start + len(value) + 100].partition("\n")[0]
    if found.lastgroup == "bare":
        if form == "element":
            value = line.partition("<")[0].rstrip()
        value = value[:3] + re.split(_NEXT_FIELD, value[3:], maxsplit=1)[0]
        value = (
            value.rstrip(".,;:)}]\\\"'`") if value[:1] not in "{[$" else value.rstrip(".,;\\\"'`")
        )
    quote = _QUOTES.get(found.lastgroup, '"')
    return Value(value, start, start + len(value), quote, line)
