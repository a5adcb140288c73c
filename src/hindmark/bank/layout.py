"""Which files make up a worktree's bank. No file is opened."""

from __future__ import annotations

import os

from hindmark import paths, text
from hindmark.clients.adapters import instructions
from hindmark.code import signatures
from hindmark.config import Settings

# What a file is for. The active context holds only the present; a progress file may hold a log.
ACTIVE, PROGRESS = "active", "progress"
LESSONS, PATTERNS, RULES, STABLE = "lessons", "patterns", "rules", "stable"
STATE = (ACTIVE, PROGRESS)

_AT_ROOT = {"progress.md": PROGRESS, "lessons.md": LESSONS, "lessonslearned.md": LESSONS}
_IN_FOLDER = _AT_ROOT | {"activecontext.md": ACTIVE, "systempatterns.md": PATTERNS}
_ORDER = (*STATE, LESSONS, PATTERNS, STABLE, RULES)
_MAX_FILES = 100


def spelling(name: str) -> str:
    """Return a name in the form that `active-context.md` and `activeContext.MD` share."""
    return name.lower().replace("-", "").replace("_", "").replace(" ", "")


def folder(root: str, settings: Settings) -> str:
    """Return the bank's folder as it is spelled here, whether or not it exists."""
    named: str = settings["bank.folder"].strip("/")
    return next((name for name in _names(root) if spelling(name) == spelling(named)), named)


def find(root: str, settings: Settings, with_links: bool = False) -> dict[str, str]:
    """Return each file's path from the root and its role, state first.

    A link that leads out of the project is left out, unless `with_links` asks for it.
    """
    home, listed = folder(root, settings), _names(root)
    if signatures.is_project_path(home):
        listed += [f"{home}/{name}" for name in _names(os.path.join(root, home))]
    found = {path: role for path in listed if (role := role_of(path, home))}
    for path in [path for path, role in found.items() if role == STABLE][_MAX_FILES:]:
        del found[path]
    found |= dict.fromkeys(instructions.PROJECT_FILES, RULES)
    for key, role in (("bank.state", PROGRESS), ("bank.lessons", LESSONS)):
        if named := settings[key].removeprefix("./"):
            found = {named: found.get(named, role)} | found
    kept: dict[str, str] = {}
    for path in sorted(found, key=lambda path: _ORDER.index(found[path])):
        full = os.path.join(root, path)
        is_file = signatures.is_project_path(path) and os.path.isfile(full)
        if is_file and path == text.storable(path) and (with_links or is_inside(root, path)):
            kept.setdefault(os.path.realpath(full), path)
    return {path: found[path] for path in kept.values()}


def role_of(path: str, home: str) -> str | None:
    """Return the role that a file's name gives it, if any. `home` is the bank's folder."""
    parent, _, name = path.rpartition("/")
    if parent == home and name.lower().endswith(".md"):
        return _IN_FOLDER.get(spelling(name), STABLE)
    return None if parent else _AT_ROOT.get(spelling(name))


def is_bank(found: dict[str, str]) -> bool:
    """Return whether the files make a bank, which files of rules alone do not."""
    return any(role != RULES for role in found.values())


def state_files(root: str, settings: Settings) -> list[str]:
    """Return the state files' paths from the root, the active context before a progress file."""
    found = find(root, settings) if settings["bank.enabled"] else {}
    return [path for path, role in found.items() if role in STATE]


def lessons_file(found: dict[str, str]) -> str | None:
    return next((path for path, role in found.items() if role in (LESSONS, PATTERNS)), None)


def usual_conventions() -> str:
    """Return the one file that all of a user's projects import."""
    return os.path.join(os.path.dirname(paths.user_settings()), "conventions.md")


def is_inside(root: str, path: str) -> bool:
    """Return whether a path, with every link followed, is in the project and not in git's folder."""
    real = os.path.realpath(os.path.join(root, path))
    below = real[len(root) :].lstrip(os.sep).replace(os.sep, "/")
    return paths.is_within(real, root) and signatures.is_project_path(below)


def signature(root: str, path: str) -> str:
    """Return the signature of the file that a path leads to, since a file of rules is often a link."""
    real = os.path.realpath(os.path.join(root, path))
    return signatures.signature(*os.path.split(real))


def _names(path: str) -> list[str]:
    try:
        return sorted(os.listdir(path))
    except (OSError, ValueError):
        return []
