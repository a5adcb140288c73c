"""Adding one table to a client's TOML file and taking it out again."""

from __future__ import annotations

import json
import tomllib
from typing import Any

import tomlkit

from hindmark.clients.settings_file import SettingsFile
from hindmark.jsontext import Json, as_object


class TomlFile(SettingsFile):
    """A table that is appended as text comes out as text. Otherwise `tomlkit` keeps the layout."""

    def __init__(self, path: str, receipt: Json) -> None:
        super().__init__(path, receipt, "")
        try:
            tomllib.loads(self.text)
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"it is not valid TOML ({error})") from None

    def table(self, *path: str) -> Json:
        found = tomllib.loads(self.text)
        for key in path:
            found = as_object(found.get(key))
        return found

    def add(self, parent: str, name: str, fixed: Json, defaults: Json) -> None:
        """Add or update a table. `defaults`, whose keys may be dotted, go only in a new one."""
        tables = self.table().get(parent, {})
        if not isinstance(tables, dict) or not isinstance(tables.get(name, {}), dict):
            raise self._refusal(f"{parent}.{name} cannot be a table")
        if name in tables:
            if any(tables[name].get(key) != value for key, value in fixed.items()):
                self._update(parent, name, fixed)
            return
        lines = [f"{key} = {_spelled(value)}" for key, value in (fixed | defaults).items()]
        opening = [] if not self.text else [""] if self.text.endswith("\n") else ["", ""]
        block = self._newline.join([*opening, f"[{parent}.{name}]", *lines, ""])
        if _parsed(self.text + block) is None:  # the parent is an inline table, which is closed
            self._update(parent, name, tomllib.loads(block)[parent][name])
        else:
            self.text += block
            self.receipt["added"] = block

    def remove(self, parent: str, name: str) -> None:
        if name not in self.table(parent):
            return
        wanted = self.table()
        del wanted[parent][name]
        as_added = self.text.replace(self.receipt.pop("added", ""), "", 1)
        for shorter in (as_added, _without_table(self.text, f"{parent}.{name}")):
            if {parent: {}} | (_parsed(shorter) or {}) == wanted:
                self.text = shorter
                return
        document = self._document()
        del document[parent][name]
        self.text = document.as_string()

    def _update(self, parent: str, name: str, values: Json) -> None:
        document = self._document()
        tables = document[parent]
        if name in tables:
            block = self.receipt.get("added", "")
            for key, value in values.items():
                old = f"{key} = {_spelled(self.table(parent, name).get(key))}"
                block = block.replace(old, f"{key} = {_spelled(value)}", 1)
                tables[name][key] = value
            self.receipt["added"] = block
        else:
            tables[name] = values
        if _parsed(document.as_string()) is None:
            raise self._refusal(f"{parent}.{name} cannot be added to it")
        self.text = document.as_string()

    def _document(self) -> Any:
        return tomlkit.parse(self.text)

    def _parse(self, text: str) -> Json:
        return tomllib.loads(text)

    def _spell(self, values: Json) -> str:
        return tomlkit.dumps(values).strip()


def _without_table(text: str, name: str) -> str:
    """Return the text less a table and those under it.

    `tomlkit` would take the next table's comments along.
    """
    kept, is_inside = [], False
    for line in text.splitlines(keepends=True):
        if line.startswith("["):
            is_inside = line.startswith((f"[{name}]", f"[{name}."))
        if not is_inside or line.lstrip().startswith("#"):
            kept.append(line)
    return "".join(kept)


def _spelled(value: object) -> str:
    """TOML spells strings, and lists of them, as JSON does."""
    return json.dumps(value, ensure_ascii=False, default=str)


def _parsed(text: str) -> Json | None:
    try:
        return tomllib.loads(text)
    except ValueError:
        return None
