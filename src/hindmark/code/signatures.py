"""What a hook can afford to know about a file: whether it was touched since it was last read."""

from __future__ import annotations

import os

MISSING = "-"


def is_project_path(path: object) -> bool:
    """Return whether a value, which may come from a teammate, spells a path below a project's root."""
    if not isinstance(path, str) or len(path) > 4096 or (not path.isascii() and not _encodes(path)):
        return False
    if "\0" in path or "\\" in path or path[1:3] == ":/":
        return False
    # Some file systems ignore case and trailing dots, so `.GIT.` would be git's own folder.
    return all(part.lower().rstrip(". ") not in ("", ".git") for part in path.split("/"))


def signature(root: str, path: str) -> str:
    """Return a stamp that differs after any write, replacement or removal, without reading."""
    if not is_project_path(path):
        return MISSING
    try:
        status = os.lstat(os.path.join(root, path))
    except OSError:
        return MISSING
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def touched(root: str, path: str) -> int:
    """Return when a file was last written, moved or removed, in microseconds since 1970."""
    full = os.path.join(root, path) if is_project_path(path) else root
    while len(full) >= len(root):
        try:
            status = os.lstat(full)
            return max(status.st_mtime_ns, status.st_ctime_ns) // 1000
        except OSError:  # a removal shows in the folder that held it
            full = os.path.dirname(full)
    return 2**62


def _encodes(path: str) -> bool:
    try:
        os.fsencode(path)
    except UnicodeEncodeError:
        return False
    return True
