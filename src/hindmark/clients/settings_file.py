"""One of a client's settings files, edited as text so that no other byte of it changes."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod

from hindmark import files
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json


class SettingsFile(ABC):
    """`receipt` holds the little that an exact removal needs to know; the caller keeps it."""

    def __init__(self, path: str, receipt: Json, empty: str) -> None:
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
            self.text = empty
        self._unedited, self._empty = self.text, empty

    @property
    def is_read_only(self) -> bool:
        return files.is_read_only(self.path)

    @property
    def is_edited(self) -> bool:
        return self.text != self._unedited

    def additions(self) -> str:
        """Return what the edits have added or changed, in the file's own language."""
        added = _added(self._parse(self._unedited), self._parse(self.text))
        return self._spell(added) if added else ""

    @abstractmethod
    def _parse(self, text: str) -> Json: ...

    @abstractmethod
    def _spell(self, values: Json) -> str: ...

    def save(self) -> None:
        if not self.is_edited:
            return
        if files.read(self.path) != self._original:
            raise HindmarkError(f"{self.path} has just been changed by something else", "try again")
        text = self.text
        if "blank" in self.receipt and "".join(text.split()) == self._empty.strip():
            text = self.receipt.pop("blank")
        try:
            if text is None:
                files.remove(os.path.realpath(self.path))
            else:
                files.rewrite(self.path, self._encoding.encode(text))
        except OSError as error:
            raise HindmarkError(f"cannot write {self.path}: {error.strerror}") from None
        except UnicodeEncodeError as error:
            lacking = error.object[error.start]
            raise self._refusal(f"it is not in UTF-8, and cannot hold {lacking!r}") from None

    def _refusal(self, cause: str) -> HindmarkError:
        return HindmarkError(f"{self.path} is left untouched: {cause}", "correct it and try again")

    @property
    def _newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"


def _added(before: Json, after: Json) -> Json:
    """Return the members and list items that are new or changed, at any depth."""
    added: Json = {}
    for key, new in after.items():
        old = before.get(key)
        if isinstance(old, dict) and isinstance(new, dict):
            new = _added(old, new) or None
        elif isinstance(old, list) and isinstance(new, list):
            new = [item for item in new if item not in old] or None
        if new not in (old, None):
            added[key] = new
    return added
