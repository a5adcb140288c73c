"""Splitting a command line into words and operators, by the shell's rules of quoting."""

from __future__ import annotations

import re

DEEPEST = 12  # what is nested deeper is taken as it comes, without its structure

_BETWEEN_WORDS = re.compile(
    r"(?:[^\S\n]|\\\r?\n)*+(?:\#[^\n]*+)?+"
    r"(?:(?P<redirect>\d?(?:<<[<-]?|>[>|]?|<)(?!\()(?:&[\d-]?)?|&>>?)"
    r"|(?P<operator>&&|\|[|&]?|;[;&]?|[&\n)]|\((?!\()))?"
)
_ARITHMETIC = r"\(\((?:[^()]|\([^()]*+\))*+\)\)"
_EXPANSION = (
    rf"(?P<kept>\$?{_ARITHMETIC}|\$\{{[^{{}}(]*+\}})|(?P<opening>\$\()"
    r"|`(?P<ticked>(?:[^`\\]|\\.)*+)`|\\\r?\n"
)
_UNQUOTED = re.compile(
    rf"{_EXPANSION}|(?P<process>[<>]\()|\\(?P<escaped>.)|(?P<quote>\")|'(?P<single>[^']*+)'?"
    r"""|\$'(?P<dollar>(?:[^'\\]|\\.)*+)'|(?P<plain>[^\s'"\\|&;()<>$`]++|[$`\\]|(?<==)\([^()]*+\))""",
    re.DOTALL,
)
_QUOTED = re.compile(
    rf"""{_EXPANSION}|\\(?P<escaped>["\\$`])|(?P<quote>")|(?P<plain>[^"\\$`(]++|.)""", re.DOTALL
)


class Token:
    def __init__(self, kind: str, text: str, start: int) -> None:
        self.kind = kind  # word, operator or redirect
        self.text = text  # a word has lost its quotes, but nothing in it is expanded
        self.start = self.end = start
        self.substitutions: list[list[Token]] = []
        self.document = ""  # for the word after `<<`, the here-document that it ends


class Scanner:
    """Reads one text. What is unclosed runs to its end, and nothing is an error."""

    def __init__(self, text: str, has_documents: bool, depth: int = 0) -> None:
        self._text, self._has_documents, self._depth = text, has_documents, depth
        self._position = 0

    def tokens(self, is_inner: bool = False) -> list[Token]:
        """Return the tokens up to the end, or for a substitution up to its closing parenthesis."""
        found: list[Token] = []
        delimiters: list[tuple[Token, str]] = []
        opened = 0
        while token := self._next():
            if token.kind == "operator":
                opened += (token.text == "(") - (token.text == ")")
                if is_inner and opened < 0:
                    break
                while token.text == "\n" and delimiters:
                    self._read_document(*delimiters.pop(0))
            elif self._has_documents and found and is_document(found[-1]):
                delimiters.append((token, found[-1].text))
            found.append(token)
        return found

    def _next(self) -> Token | None:
        between = _BETWEEN_WORDS.match(self._text, self._position)
        assert between
        self._position = between.end()
        if kind := between.lastgroup:
            token = Token(kind, between[kind], between.start(kind))
        elif self._position == len(self._text):
            return None
        else:
            token = Token("word", "", self._position)
            token.text = self._word(token)
            if self._position == token.start:  # the first of two subshells that open together
                token.kind, token.text, self._position = "operator", "(", token.start + 1
        token.end = self._position
        return token

    def _word(self, token: Token, pattern: re.Pattern[str] = _UNQUOTED) -> str:
        """Return the text of the word that starts here, and give the token its substitutions."""
        parts = []
        while piece := pattern.match(self._text, self._position):
            kind, self._position = piece.lastgroup, piece.end()
            if kind == "quote":
                pattern = _UNQUOTED if pattern is _QUOTED else _QUOTED
            elif kind in ("opening", "process", "ticked"):
                self._substitute(token, piece["ticked"])
                parts.append(self._text[piece.start() : self._position])
            elif kind:
                parts.append(piece[kind])
        return "".join(parts)

    def _substitute(self, token: Token, ticked: str | None) -> None:
        self._depth += 1
        if self._depth <= DEEPEST:
            inner = self if ticked is None else Scanner(ticked, self._has_documents, self._depth)
            token.substitutions.append(inner.tokens(is_inner=True))
        self._depth -= 1

    def _read_document(self, delimiter: Token, redirect: str) -> None:
        rows = []
        while self._position < len(self._text):
            end = self._text.find("\n", self._position) + 1 or len(self._text)
            row, self._position = self._text[self._position : end], end
            if row.lstrip("\t" if redirect == "<<-" else "").rstrip("\r\n") == delimiter.text:
                break
            rows.append(row)
        delimiter.document = "".join(rows)
        if self._text[delimiter.start : delimiter.end] == delimiter.text:  # unquoted, so it expands
            quoted = delimiter.document.replace('"', '\\"')
            Scanner(quoted, True, self._depth + 1)._word(delimiter, _QUOTED)


def is_document(token: Token) -> bool:
    """Return whether a token is the redirection that opens a here-document."""
    return token.kind == "redirect" and token.text.lstrip("0123456789") in ("<<", "<<-")
