"""Changing a settings file, keeping its comments, layout and encoding."""

from __future__ import annotations

import os

import tomlkit
from tomlkit.exceptions import TOMLKitError

from hindmark import config, files, paths
from hindmark.errors import HindmarkError
from hindmark.store.project import Project


def file_of(project: Project, scope: str) -> str:
    if scope == "user":
        return paths.user_settings()
    if scope == "project":
        return os.path.join(project.root, config.PROJECT_FILE)
    return config.clone_file(project.store)


def put(project: Project, scope: str, key: str, given: object) -> str:
    """Set one key, and say in which file."""
    value, path = config.convert(key, given, "cannot set that"), file_of(project, scope)
    if scope == "project" and not config.is_shareable(key, value):
        raise HindmarkError(
            f"a project's file may not set {key} to that", "use --scope local or --scope user"
        )
    if scope == "project" and os.path.islink(path):
        raise HindmarkError(f"{path} is a symlink, so it is left untouched")
    content = files.read(path) or b""
    encoding = files.Encoding(content)
    *sections, name = key.split(".")
    try:
        table = document = tomlkit.parse(encoding.decode(content))
        for section in sections:
            table = table.setdefault(section, tomlkit.table())
        table[name] = value
    except (TOMLKitError, TypeError) as error:
        raise HindmarkError(f"cannot read {path}: {error}", "correct or remove it") from None
    text = tomlkit.dumps(document)
    if "\r\n" in text:
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    files.rewrite(path, encoding.encode(text))
    return path


def exclude(project: Project, folders: list[str]) -> str:
    """Leave the projects in these folders alone from now on."""
    excluded = dict.fromkeys([*config.load()["excluded"], *folders])
    return put(project, "user", "excluded", list(excluded))
