"""The few lines of a test run's output that say what failed."""

from __future__ import annotations

import re

from hindmark import ids, text
from hindmark.redaction import redact

_ROOM = 1_200
_LINE_LIMIT = 200
_LONGEST_READ = 2_000
_LAST_LINES = 12

_TOTAL = re.compile(
    r"(?:Tests:? +|test result: \w+\. )?(?:\d+ \w+[;,] )?[1-9]\d* (?:failed|errors?)\b"
)
_NAME = re.compile(r"(?:--- )?(?:FAIL(?:ED)?|ERROR):?\s|● |not ok |test \S+ \.\.\. FAILED")
_CAUSE = re.compile(
    r"E {2,}|(?:[\w.]*(?:Error|Exception)|error(?:\[\w+\])?|panic)(?::|$)|Cannot find |assertion "
    r"|(?:Expected|Received|left|right)[\w ]{0,20}:"
    # Where: pytest and go, Python's tracebacks, jest, vitest, cargo.
    r"""|[\w./\\-]+\.\w+:\d+:|File "|at .*:\d+:\d+|❯ \S+:\d+|--> |thread '.*panicked"""
)
_ELSEWHERE = re.compile(r"site-packages|node_modules|/lib/python|<frozen |node:|/rustc/|^at \./")
# What differs between two runs that fail alike: times, addresses, line numbers, temporary names.
_INCIDENTAL = re.compile(
    r"\d[\d.]* ?(?:[mµn]?s|seconds)\b|\d+:\d\d:[\d.]+|0x[0-9a-f]+|(?<=\w):\d+(?::\d+)?|line \d+"
    r"|\(\d+\)(?= panicked)|\S*(?:/tmp|/T|\\Temp)[/\\]\S+|id='\d+'"
)


class Failures:
    """What failed in a run's output. Two runs that fail alike have the same `signature`."""

    def __init__(self, output: str) -> None:
        if "PRIVATE KEY" in output:  # its lines are known for secret only while they are together
            output = redact.redact(output)
        stripped = (line[:_LONGEST_READ].strip().strip("= ") for line in output.splitlines())
        self._lines = list(dict.fromkeys(filter(None, stripped)))
        self._totals = [line for line in self._lines if _TOTAL.match(line)][-1:]
        self._names = [line for line in self._lines if _NAME.match(line)]
        causes = [line for line in self._lines if _CAUSE.match(line)]
        self._causes = [line for line in causes if not _ELSEWHERE.search(line)]
        if not self._causes:  # an unknown runner, or one that never started
            self._causes = [line for line in self._lines[-_LAST_LINES:] if line not in self._totals]

    @property
    def signature(self) -> str:
        steady = {_INCIDENTAL.sub("", line) for line in self._names + self._causes}
        return ids.digest("\n".join(sorted(steady)))

    def brief(self) -> list[str]:
        """Return the telling lines, redacted and in order. Tests' names get at most half the room."""
        chosen: dict[str, str] = {}
        room = _ROOM
        for lines, reserve in ((self._totals + self._names, _ROOM // 2), (self._causes, 0)):
            for line in (line for line in lines if line not in chosen):
                shown = redact.head(line, _LINE_LIMIT)
                if room - len(shown) < reserve:
                    break
                chosen[line] = shown
                room -= len(shown) + 1
        left_out = len({*self._names, *self._causes} - {*chosen})
        more = [f"({text.count(left_out, 'more line')} like these)"] if left_out else []
        return [chosen[line] for line in self._lines if line in chosen] + more
