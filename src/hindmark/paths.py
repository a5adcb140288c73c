"""Where Hindmark keeps what belongs to the user rather than to a repository."""

from __future__ import annotations

import os

from hindmark import files, ids


def _xdg(variable: str, *default: str) -> str:
    base = os.environ.get(variable, "")
    if not os.path.isabs(base):  # the specification says to ignore a relative value
        base = os.path.join(os.path.expanduser("~"), *default)
    return os.path.join(base, "hindmark")


def data(*parts: str) -> str:
    path = _xdg("XDG_DATA_HOME", ".local", "share")
    for part in parts:
        path = files.unlinked(os.path.join(path, part))
    return path


def cache(*parts: str) -> str:
    return os.path.join(_xdg("XDG_CACHE_HOME", ".cache"), *parts)


def learning_folder() -> str:
    """Return the empty folder in which a model's program runs. Its transcripts are never read."""
    return os.path.realpath(cache("learning"))


def user_settings() -> str:
    return os.path.join(_xdg("XDG_CONFIG_HOME", ".config"), "config.toml")


def unrecorded(session: str) -> str:
    """Return the file that marks a session whose transcript is left alone, as when Hindmark was off."""
    return data("unrecorded", ids.digest(session))


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def holds_home(folder: str) -> bool:
    """Return whether a real path is the home folder, or one above it."""
    return is_within(os.path.realpath(os.path.expanduser("~")), folder)


def abbreviate(path: str) -> str:
    home = os.path.expanduser("~")
    return "~" + path[len(home) :] if home != os.sep and is_within(path, home) else path
