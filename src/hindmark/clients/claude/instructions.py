"""The instruction files that Claude Code loads by itself, and what they import."""

from __future__ import annotations

import os

from hindmark import files, paths
from hindmark.clients.claude import locations
from hindmark.language import markdown

MAIN_FILE = "CLAUDE.md"
PROJECT_FILES = (MAIN_FILE, ".claude/CLAUDE.md", "CLAUDE.local.md")
FALLBACK_FILE = "AGENTS.md"  # loaded only where there is no CLAUDE.md
MAX_HOPS = 4
_MAX_BYTES = 1_000_000
_MAX_FILES = 200


class Import:
    def __init__(self, source: str, line: int, written: str, hops: int) -> None:
        self.source = source
        self.line = line
        self.written = written
        self.hops = hops
        named = os.path.expanduser(written.partition("#")[0])
        self.target = os.path.normpath(os.path.join(os.path.dirname(source), named))


class Instructions:
    """All paths are absolute."""

    def __init__(self, root: str) -> None:
        self.loaded: list[str] = []  # with links followed
        self.imports: list[Import] = []
        own = [os.path.join(root, name) for name in PROJECT_FILES]
        if not any(map(os.path.isfile, own)):
            own.append(os.path.join(root, FALLBACK_FILE))
        rules = os.path.join(root, ".claude", "rules")
        users = os.path.join(locations.config_folder(), MAIN_FILE)
        self.watched = [*own, rules, users]  # a change to any of these may change what is loaded
        for path in [*own, *self._unconditional(rules)]:
            # What a project imports from elsewhere loads only once the user has approved it.
            self._load(path, root, 0)
        self._load(users, None, 0)

    def _unconditional(self, rules: str) -> list[str]:
        """Return the rule files that always load.

        One with `paths` loads only when a matching file is read.
        """
        found = [os.path.join(at, name) for at, _, names in os.walk(rules) for name in names]
        found = sorted(path for path in found if path.endswith(".md"))[:_MAX_FILES]
        self.watched += found
        return [path for path in found if not _has_paths(text_of(path))]

    def _load(self, path: str, within: str | None, hops: int) -> None:
        real = os.path.realpath(path)
        if real in self.loaded or (within and not paths.is_within(real, within)):
            return
        if len(self.watched) > _MAX_FILES or not os.path.isfile(real):
            return
        self.loaded.append(real)
        for line, written in _mentions(text_of(real)):
            found = Import(path, line, written, hops + 1)
            self.imports.append(found)
            if found.target not in self.watched:
                self.watched.append(found.target)
            if found.hops <= MAX_HOPS:
                self._load(found.target, within, found.hops)


def text_of(path: str) -> str:
    try:
        is_readable = os.path.isfile(path) and os.path.getsize(path) <= _MAX_BYTES
        return files.decode(files.read(path) or b"") if is_readable else ""
    except OSError:
        return ""


def spelled(path: str) -> str:
    """Return the line that imports a path."""
    return "@" + path.replace(os.sep, "/").replace(" ", "\\ ")


def _has_paths(text: str) -> bool:
    return text.startswith("---") and "\npaths:" in text[3:].partition("\n---")[0]


def _mentions(text: str) -> list[tuple[int, str]]:
    """Return each `@path` and its line, outside code and comments."""
    found, fence, is_comment = [], "", False
    rows = text.replace("\r\n", "\n").replace("\r", "\n").split("\n") if "@" in text else []
    for number, row in enumerate(rows, 1):
        fence = "" if is_comment else markdown.fence_after(fence, row)
        prose = "" if fence else " ".join(row.replace("\0", "").split("`")[::2])
        for word in prose.replace("\\ ", "\0").replace("<!--", " <!-- ").split():
            if word == "<!--" or "-->" in word:
                is_comment = word == "<!--"
            elif not is_comment and word.startswith("@") and len(word) > 1:
                found.append((number, word[1:].replace("\0", " ")))
    return found
