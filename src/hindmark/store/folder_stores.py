"""Which store a folder outside git has. It follows the folder, and not the folder's path."""

from __future__ import annotations

import os
import sys

from hindmark import files, ids, paths

_FS_IOC_GETVERSION = 0x80087601  # from Linux's `fs.h`


def birthmark(folder: str) -> str:
    """Return what a folder keeps when it is moved, and a new one at its path does not have.

    An inode's number alone is soon given out again. Return nothing where the file system tells
    no more, as over a network, where the number may also change from one day to the next.
    """
    try:
        status = os.stat(folder)
        born = (
            _generation(folder) if sys.platform == "linux" else getattr(status, "st_birthtime", 0)
        )
    except OSError:
        return ""
    return f"{status.st_ino}:{born}" if born else ""


def _generation(folder: str) -> str:
    if sys.platform != "linux":
        return ""
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        return fcntl.ioctl(descriptor, _FS_IOC_GETVERSION, bytes(8)).hex()
    finally:
        os.close(descriptor)


def store_of(folder: str) -> str:
    """Return the path of a folder's store, which need not exist yet."""
    by_path, mark = paths.data("folders", ids.digest(folder)), birthmark(folder)
    if not mark:
        return by_path
    if name := files.read(_pointer(mark)):
        followed = paths.data("folders", os.path.basename(name.decode(errors="replace")))
        if _owner(followed) == mark:
            return followed
    is_free = _owner(by_path) in ("", mark)
    return by_path if is_free else paths.data("folders", ids.digest(f"{folder} {mark}"))


def bind(folder: str, store: str) -> None:
    """Note that a store which has no folder yet belongs to this one."""
    if not _owner(store) and (mark := birthmark(folder)):
        files.write(_pointer(mark), os.path.basename(store).encode())
        files.write(os.path.join(store, "folder"), f"{mark} {birthmark(store)}".encode())


def _pointer(mark: str) -> str:
    return paths.data("birthmarks", ids.digest(mark))


def _owner(store: str) -> str:
    """Return the birthmark of a store's folder.

    A store that was itself copied, as from a backup, has none: its folder was copied too.
    """
    noted = (files.read(os.path.join(store, "folder")) or b"").decode(errors="replace")
    mark, _, own = noted.partition(" ")
    return mark if mark and own == birthmark(store) else ""
