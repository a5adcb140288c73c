"""Adding to a client's JSON file and taking it out again, without touching any other byte.

Parsing and writing the whole file would lose the user's layout, and a backup would copy the
credentials that such files hold. Instead, a removal is the exact inverse of an insertion.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hindmark import files
from hindmark.errors import HindmarkError
from hindmark.jsontext import as_object

if TYPE_CHECKING:
    from hindmark.jsontext import Json

Path = tuple[str | int, ...]
_SPACE = " \t\r\n"


@dataclass(frozen=True)
class _Member:
    key: str | int
    start: int
    value_start: int
    end: int


class JsonFile:
    """`receipt` holds the little that an exact removal needs to know; the caller keeps it."""

    def __init__(self, path: str, receipt: Json) -> None:
        self.path = path
        self.receipt = receipt
        try:
            self._original = files.read(path)
        except OSError as error:
            raise HindmarkError(f"cannot read {path}: {error.strerror}") from None
        self._encoding = files.Encoding(self._original or b"")
        self.text = self._encoding.decode(self._original or b"")
        if self._encoding.encode(self.text) != (self._original or b""):
            raise self._refusal(f"it is not valid {self._encoding.name.upper()}")
        if not self.text.strip():
            receipt["blank"] = None if self._original is None else self.text
            self.text = "{}\n"
        try:
            root = json.loads(self.text)
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"it is not valid JSON ({error})") from None
        if not isinstance(root, dict):
            raise self._refusal("it does not hold a JSON object")
        self._unedited = self.text

    @property
    def is_edited(self) -> bool:
        return self.text != self._unedited

    def get(self, *path: str | int) -> Any:
        value = json.loads(self.text)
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
            self.text = self.text[: member.value_start] + rendered + self.text[member.end :]

    def remove(self, path: Path) -> None:
        """Take a member out, and with it any container that was only there to hold it."""
        if not self._find(path):
            return None
        start, end = self._span(path[:-1])
        members = self._members(start)
        index = max(i for i, member in enumerate(members) if member.key == path[-1])
        if index:
            cut = members[index - 1].end, members[index].end
        elif len(members) > 1:
            cut = members[0].start, members[1].start
        else:
            inside = self.receipt.get("empty", {}).pop(json.dumps(path[:-1]), None)
            if inside is None and path[:-1]:
                return self.remove(path[:-1])
            self.text = self.text[: start + 1] + (inside or "") + self.text[end - 1 :]
            return None
        self.text = self.text[: cut[0]] + self.text[cut[1] :]
        return None

    def remove_items(self, path: Path, is_ours: Callable[[Any], bool]) -> None:
        items = self.get(*path)
        for index in reversed(range(len(items) if isinstance(items, list) else 0)):
            if is_ours(items[index]):
                self.remove((*path, index))

    def save(self) -> None:
        if not self.is_edited:
            return
        if files.read(self.path) != self._original:
            raise HindmarkError(f"{self.path} has just been changed by something else", "try again")
        text = self.text
        if "blank" in self.receipt and not self.get():
            text = self.receipt.pop("blank")
        try:
            if text is None:
                files.remove(os.path.realpath(self.path))
            else:
                files.rewrite(self.path, self._encoding.encode(text))
        except OSError as error:
            raise HindmarkError(f"cannot write {self.path}: {error.strerror}") from None

    def _refusal(self, cause: str) -> HindmarkError:
        return HindmarkError(f"{self.path} is left untouched: {cause}", "correct it and try again")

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
            gap = self.text[start + 1 : members[0].start]
            indent = gap.rpartition("\n")[2] if "\n" in gap else None
            addition = f",{gap}{label}{self._render(value, indent)}"
            self.text = self.text[: members[-1].end] + addition + self.text[members[-1].end :]
        else:
            inside = self.text[start + 1 : end - 1]
            self.receipt.setdefault("empty", {}).setdefault(json.dumps(container), inside)
            outer = self._indent_at(start)
            inner = outer + self._step
            addition = (
                f"{self._newline}{inner}{label}{self._render(value, inner)}{self._newline}{outer}"
            )
            self.text = self.text[: start + 1] + addition + self.text[end - 1 :]

    @property
    def _newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    @property
    def _step(self) -> str:
        first = self._members(self._skip(0))[:1]
        return (self._indent_at(first[0].start) if first else "") or "  "

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _render(self, value: object, indent: str | None) -> str:
        """On one line where the neighbours are (`indent` is None), and otherwise as they are."""
        rendered = json.dumps(value, indent=None if indent is None else self._step)
        return rendered.replace("\n", self._newline + (indent or ""))

    def _skip(self, position: int) -> int:
        while self.text[position] in _SPACE:
            position += 1
        return position

    def _span(self, path: Path) -> tuple[int, int]:
        member = self._find(path)
        if member:
            return member.value_start, member.end
        return self._skip(0), len(self.text.rstrip(_SPACE))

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
        if self.text[start] not in "{[":
            return members
        decode, position = json.JSONDecoder().raw_decode, self._skip(start + 1)
        while self.text[position] not in "}]":
            key, value_start = len(members), position
            if self.text[start] == "{":
                key, after_key = decode(self.text, position)
                value_start = self._skip(self._skip(after_key) + 1)
            end = decode(self.text, value_start)[1]
            members.append(_Member(key, position, value_start, end))
            position = self._skip(end)
            if self.text[position] == ",":
                position = self._skip(position + 1)
        return members
