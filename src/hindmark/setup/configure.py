"""Changing a settings file, keeping its comments, layout and encoding."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from hindmark import config, files, paths
from hindmark.errors import HindmarkError
from hindmark.store import project as projects
from hindmark.store.project import Project
from hindmark.text import storable
from hindmark.upkeep import index


def file_of(project: Project, scope: str) -> str:
    if scope == "user":
        return paths.user_settings()
    if scope == "project":
        return os.path.join(project.root, config.PROJECT_FILE)
    return files.unlinked(config.clone_file(project.store))


def put(project: Project, scope: str, key: str, given: object) -> str:
    """Set one key, and say in which file."""
    value = config.convert(key, given, "cannot set that")
    if scope == "project" and not config.is_shareable(key, value):
        raise HindmarkError(
            f"a project's file may not set {key} to that", "use --scope local or --scope user"
        )
    if scope == "local":
        project.create()

    def change(table: Any) -> bool:
        *sections, name = _parts(table, key)
        for section in sections:
            table = table.setdefault(_spelling(table, section), tomlkit.table())
        table[_spelling(table, name)] = value
        return True

    _edit(project, scope, key, change)
    return file_of(project, scope)


def remove(project: Project, scope: str | None, key: str) -> str | None:
    """Take one key out of a file, by default the last that has it, and say out of which."""

    def change(table: Any) -> bool:
        *sections, name = _parts(table, key)
        for section in sections:
            table = table.get(_spelling(table, section), {})
        return table.pop(_spelling(table, name), None) is not None

    for one in [scope] if scope else ["local", "project", "user"]:
        if os.path.exists(file_of(project, one)) and _edit(project, one, key, change):
            return file_of(project, one)
    return None


def _edit(project: Project, scope: str, key: str, change: Callable[[Any], bool]) -> bool:
    """Edit a settings file. `change` is given the parsed file, and says whether it has changed it."""
    path = file_of(project, scope)
    if scope == "project" and os.path.islink(path):
        raise HindmarkError(f"{path} is a symlink, so it is left untouched")
    content = files.read(path) or b""
    encoding = files.Encoding(content)
    source = encoding.decode(content)
    try:
        document = tomlkit.parse(source if "\n" in source else source.replace("\r", "\n"))
        if not change(document):
            return False
    except (TOMLKitError, TypeError, AttributeError) as error:
        raise HindmarkError(f"cannot read {path}: {error}", "correct or remove it") from None
    text = tomlkit.dumps(document)
    if "\r\n" in text:
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    try:
        content = encoding.encode(text)
    except UnicodeEncodeError:  # a legacy encoding cannot hold the new value
        content = storable(text).encode()
    files.rewrite(path, content)
    if key == "private":
        index.note_privacy(project)
    return True


def _parts(document: Iterable[str], key: str) -> list[str]:
    """Return the path to a key in a file, which may hold a dotted key as one quoted name."""
    return [key] if _spelling(document, key) in document else key.split(".")


def _spelling(table: Iterable[str], name: str) -> str:
    """Return the name as the file has it, since reading ignores case and takes - for _."""
    return next((known for known in table if known.lower().replace("-", "_") == name), name)


def exclusion(given: str, known: list[str]) -> str:
    """Return what to list in `excluded` for a folder. `known` are projects that may no longer exist."""
    folder = os.path.realpath(os.path.expanduser(given.removesuffix("/*")))
    if not (os.path.isdir(folder) or folder in known):
        # Carrying on would read the very project that a typing mistake meant to leave out.
        raise HindmarkError(f"cannot exclude {given}: there is no such folder")
    project = projects.locate(folder)
    is_single = project.repository or folder == os.path.realpath(os.path.expanduser("~"))
    return project.main_folder if is_single and not given.endswith("/*") else f"{folder}/*"


def exclude(project: Project, folders: list[str]) -> str:
    """Leave the projects in these folders alone from now on."""
    excluded = dict.fromkeys([*config.load()["excluded"], *folders])
    return put(project, "user", "excluded", list(excluded))
