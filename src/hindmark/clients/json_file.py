"""Adding to a client's JSON file and taking it out again, without touching any other byte.

Parsing and writing the whole file would lose the user's layout, and a backup would copy the
credentials that such files hold. Instead, a removal is the exact inverse of an insertion.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from hindmark.clients.settings_file import SettingsFile
from hindmark.jsontext import Json, as_object

Path = tuple[str | int, ...]
_SPACE = " \t\r\n"
# One that is never closed is matched too, or the search would start again within it.
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(//[^\r\n]*|/\*.*?\*/)|/\*.*', re.DOTALL)


@lru_cache(maxsize=1)
def _without_comments(text: str) -> str:
    """Return the text with spaces in place of its comments, so that positions stay the same."""
    return _STRING_OR_COMMENT.sub(
        lambda found: re.sub(r"[^\r\n]", " ", found[1]) if found[1] else found[0], text
    )


@dataclass(frozen=True)
class _Member:
    key: str | int
    start: int
    value_start: int
    end: int


class JsonFile(SettingsFile):
    def __init__(self, path: str, receipt: Json, allows_comments: bool = False) -> None:
        super().__init__(path, receipt, "{}\n")
        try:
            root = json.loads(self._plain if allows_comments else self.text)
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"it is not valid JSON ({error})") from None
        if not isinstance(root, dict):
            raise self._refusal("it does not hold a JSON object")

    def _parse(self, text: str) -> Json:
        return as_object(json.loads(_without_comments(text)))

    def _spell(self, values: Json) -> str:
        return json.dumps(values, indent=2, ensure_ascii=False)

    @property
    def _plain(self) -> str:
        return _without_comments(self.text)

    def get(self, *path: str | int) -> Any:
        value = json.loads(self._plain)
        for key in path:
            if isinstance(key, int) and isinstance(value, list):
                value = value[key]
            else:
                value = value.get(key) if isinstance(value, dict) else None
        return value

    def put(self, path: tuple[str, ...], value: object) -> None:
        """Set an object's member, making the objects on the way to it."""
        self._ensure(path[:-1], dict)
        if self._find(path):
            self.replace(path, value)
        else:
            self._insert(path[:-1], path[-1], value)

    def merge(self, path: tuple[str, ...], members: Json) -> None:
        """Set some members of an object, and keep any others that the user has given it."""
        self.put(path, as_object(self.get(*path)) | members)

    def append(self, path: tuple[str, ...], value: object) -> None:
        self._ensure(path, list)
        self._insert(path, None, value)

    def replace(self, path: Path, value: object) -> None:
        member = self._find(path)
        if member and self.get(*path) != value:
            rendered = self._render(value, self._indent_at(member.start))
            self._splice(member.value_start, member.end, rendered)

    def remove(self, path: Path) -> None:
        """Take a member out, and with it any container that was only there to hold it."""
        if not self._find(path):
            return None
        start, end = self._span(path[:-1])
        members = self._members(start)
        index = max(i for i, member in enumerate(members) if member.key == path[-1])
        member = members[index]
        if index:
            after = members[index - 1].end
            self._splice(after, member.end, self._comments(after, member.start))
        elif len(members) > 1:
            self._splice(
                member.start, members[1].start, self._comments(member.end, members[1].start)
            )
        elif self._comments(start + 1, member.start) or self._comments(member.end, end - 1):
            self._splice(start + 1, member.end, self._comments(start + 1, member.start))
        else:
            inside = self.receipt.get("empty", {}).pop(json.dumps(path[:-1]), None)
            if inside is None and path[:-1]:
                return self.remove(path[:-1])
            self._splice(start + 1, end - 1, inside or "")
        return None

    def remove_items(self, path: Path, is_ours: Callable[[Any], bool]) -> None:
        items = self.get(*path)
        for index in reversed(range(len(items) if isinstance(items, list) else 0)):
            if is_ours(items[index]):
                self.remove((*path, index))

    def _splice(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]

    def _comments(self, start: int, end: int) -> str:
        """Return a gap between members less its comma, if it holds a comment: those are the user's."""
        gap, plain = self.text[start:end], self._plain[start:end]
        return (
            "".join(c for c, p in zip(gap, plain, strict=True) if p != ",") if gap != plain else ""
        )

    def _ensure(self, path: tuple[str, ...], kind: type) -> None:
        if not path:
            return
        if not self._find(path):
            self._ensure(path[:-1], dict)
            self._insert(path[:-1], path[-1], kind())
            self.receipt.setdefault("empty", {})[json.dumps(path)] = None
        elif not isinstance(self.get(*path), kind):
            wanted = "an object" if kind is dict else "a list"
            raise self._refusal(f"{'.'.join(path)} is not {wanted}")

    def _insert(self, container: Path, key: str | None, value: object) -> None:
        start, end = self._span(container)
        members = self._members(start)
        label = "" if key is None else f"{json.dumps(key)}: "
        if members:
            gap = self._plain[start + 1 : members[0].start]
            indent = self._indent_at(members[0].start) if "\n" in gap else None
            if self._comments(start + 1, members[0].start):
                gap = " " if indent is None else self._newline + indent
            addition = f",{gap}{label}{self._render(value, indent)}"
            self._splice(members[-1].end, members[-1].end, addition)
            return
        outer = self._indent_at(start)
        inner = outer + self._step
        addition = f"{self._newline}{inner}{label}{self._render(value, inner)}"
        closing = self._comments(start + 1, end - 1)
        if not closing:
            inside = self.text[start + 1 : end - 1]
            self.receipt.setdefault("empty", {}).setdefault(json.dumps(container), inside)
        self._splice(start + 1, end - 1, addition + (closing or self._newline + outer))

    @property
    def _step(self) -> str:
        first = self._members(self._skip(0))[:1]
        return (self._indent_at(first[0].start) if first else "") or "  "

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _render(self, value: object, indent: str | None) -> str:
        """Return a value as JSON, laid out as its neighbours are: on one line if `indent` is None."""
        rendered = json.dumps(value, indent=None if indent is None else self._step)
        return rendered.replace("\n", self._newline + (indent or ""))

    def _skip(self, position: int) -> int:
        while self._plain[position] in _SPACE:
            position += 1
        return position

    def _span(self, path: Path) -> tuple[int, int]:
        member = self._find(path)
        if member:
            return member.value_start, member.end
        return self._skip(0), len(self._plain.rstrip(_SPACE))

    def _find(self, path: Path) -> _Member | None:
        member, start = None, self._skip(0)
        for key in path:
            # Of duplicate keys, the last counts.
            member = next((m for m in reversed(self._members(start)) if m.key == key), None)
            if member is None:
                return None
            start = member.value_start
        return member

    def _members(self, start: int) -> list[_Member]:
        members: list[_Member] = []
        if self._plain[start] not in "{[":
            return members
        decode, position = json.JSONDecoder().raw_decode, self._skip(start + 1)
        while self._plain[position] not in "}]":
            key, value_start = len(members), position
            if self._plain[start] == "{":
                key, after_key = decode(self._plain, position)
                value_start = self._skip(self._skip(after_key) + 1)
            end = decode(self._plain, value_start)[1]
            members.append(_Member(key, position, value_start, end))
            position = self._skip(end)
            if self._plain[position] == ",":
                position = self._skip(position + 1)
        return members
