"""What another tool's store holds, in Hindmark's words. Nothing here is redacted yet."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from hindmark import files, jsontext
from hindmark.jsontext import Json
from hindmark.redaction import redact

MAX_FILE_BYTES = 64_000_000


@dataclass(frozen=True)
class Line:
    """A line of work."""

    type: str  # trunk, branch, detached, or context: a branch if git knows it, else a side thread
    name: str = ""  # for a detached HEAD, its commit


TRUNK = Line("trunk")


@dataclass(frozen=True)
class Memory:
    # Where it stands in its store. Never its text: the id made from this outlives a purge.
    key: str
    line: Line
    moment: int
    kind: str
    text: str
    why: str | None = None
    detail: str | None = None
    scope: str | None = None
    planned: bool = False
    commit: str | None = None  # that it is a note on


@dataclass(frozen=True)
class Step:
    line: Line
    moment: int
    kind: str
    text: str
    key: str  # with its kind and text, tells it from all others
    commit: str | None = None


@dataclass(frozen=True)
class Request:
    """The prompt that led to a commit."""

    line: Line
    moment: int
    prompt: str
    commit: str


@dataclass(frozen=True)
class Session:
    """The client's session that a branch was last worked on in."""

    line: Line
    moment: int
    id: str


@dataclass(frozen=True)
class Merge:
    source: Line
    target: Line
    moment: int


@dataclass(frozen=True)
class Snapshot:
    key: str
    moment: int
    commit: str | None
    texts: dict[str, str]


@dataclass
class Store:
    tool: str
    place: str
    memories: list[Memory] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)
    sessions: list[Session] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)
    snapshots: list[Snapshot] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # by what they were
    problems: list[str] = field(default_factory=list)

    def text_of(self, data: bytes | None, name: str) -> str:
        """Return a file's text, however it was saved.

        One that is damaged is reported, and reads as empty.
        """
        decoded = redact.without_colour(files.decode(data or b""))
        if data is None:
            self.problems.append(f"{name} is missing from git's objects")
        elif len(data) > MAX_FILE_BYTES:
            self.problems.append(f"{name} is over {MAX_FILE_BYTES // 1_000_000} MB")
        elif 0 in data and not _is_text(decoded):
            self.problems.append(f"{name} is not text")
        else:
            return decoded.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
        return ""

    def read(self, path: str) -> str:
        try:
            with open(path, "rb") as file:
                return self.text_of(file.read(MAX_FILE_BYTES + 1), path)
        except OSError as error:
            self.problems.append(f"{path} cannot be read: {error.strerror}")
            return ""

    def object_in(self, content: str, name: str) -> Json:
        try:
            value = jsontext.loads(content or "{}")
        except ValueError:
            value = None
        if not isinstance(value, dict):
            self.problems.append(f"{name} is not a JSON object")
        return jsontext.as_object(value)


def _is_text(decoded: str) -> bool:
    """Return whether decoded content is text."""
    # Zero bytes may be UTF-16, a hole that a crash left among the lines, or not text at all.
    rest = decoded.replace("\0", "")
    has_lines = "\n" in rest or "\r" in rest or (rest != "" and rest.isascii())
    return has_lines and not re.search("[\x01-\x08]", rest)
