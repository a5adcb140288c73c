"""Regular expressions that a hook can afford: compiled on first use, and kept like bytecode.

Importing `re` and compiling a few patterns takes as long as starting Python. Loading what was
compiled before uses CPython's private `_sre`, so any failure falls back to `re`.
"""

from __future__ import annotations

import marshal
import os
import sys

from hindmark import files, ids

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Callable, Iterator

FOLDER = os.path.join(os.path.dirname(__file__), "__pycache__")
_CHECK = len(ids.digest(""))


class Pattern:
    def __init__(self, source: str) -> None:
        self.source = source
        self._compiled: re.Pattern[str] | None = None

    @property
    def compiled(self) -> re.Pattern[str]:
        if self._compiled is None:
            self._compiled = _load(self.source) or _compile(self.source)
        return self._compiled

    def search(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self.compiled.search(text, start)

    def match(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self.compiled.match(text, start)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self.compiled.finditer(text)

    def split(self, text: str) -> list[str]:
        return self.compiled.split(text)

    def sub(self, replacement: str | Callable[[re.Match[str]], str], text: str) -> str:
        return self.compiled.sub(replacement, text)


def first_group(found: re.Match[str]) -> str:
    """A replacement for `sub`. Reading the template that says the same would import `re`."""
    return found[1] or ""


def _path(source: str) -> str:
    return os.path.join(FOLDER, f"pattern-{ids.digest(sys.version + source)}")


def _load(source: str) -> re.Pattern[str] | None:
    try:
        import _sre  # type: ignore[import-not-found]

        kept = files.read(_path(source)) or b""
        # A damaged pattern could still run, and let a secret through.
        if kept[:_CHECK] == ids.digest(source.encode() + kept[_CHECK:]).encode():
            return _sre.compile(source, *marshal.loads(kept[_CHECK:]))  # type: ignore[no-any-return]
    except Exception:
        pass
    return None


def _compile(source: str) -> re.Pattern[str]:
    import re

    compiled = re.compile(source)
    try:
        if not sys.dont_write_bytecode and os.access(FOLDER, os.W_OK):
            _keep(compiled)
    except Exception:
        pass
    return compiled


def _keep(compiled: re.Pattern[str]) -> None:
    import _sre
    from re import _compiler, _parser  # type: ignore[attr-defined]

    source, groups = compiled.pattern, dict(compiled.groupindex)
    code = [int(word) for word in _compiler._code(_parser.parse(source), 0)]
    names = {number: name for name, number in groups.items()}
    by_number = tuple(names.get(number) for number in range(compiled.groups + 1))
    parts = (int(compiled.flags), code, compiled.groups, groups, by_number)
    if _sre.compile(source, *parts) == compiled:
        content = marshal.dumps(parts)
        files.write(_path(source), ids.digest(source.encode() + content).encode() + content, 0o644)
