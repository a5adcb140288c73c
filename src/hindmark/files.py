"""Reading files as people save them, and writing them so that a crash loses nothing."""

from __future__ import annotations

import codecs
import contextlib
import errno
import os
import shutil
import sys
import time

from hindmark.errors import HindmarkError

_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0)
_PAUSES = (0.005, 0.02, 0.075, 0.3)  # seconds
_MARKS = {
    "utf-8": codecs.BOM_UTF8,
    "utf-32-le": codecs.BOM_UTF32_LE,
    "utf-32-be": codecs.BOM_UTF32_BE,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
}
# One code page for each script: in a short file, those of one script cannot be told apart.
CODECS = (*_MARKS, "cp1252", "cp1251", "cp1253", "cp932", "gb18030", "cp949", "big5")
_MOST_CHAOS = 3.0  # the library's default refuses UTF-8 that is rich in arrows or emoji


def read(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


class Encoding:
    """How a text file was saved, so that an edit can save it the same way."""

    def __init__(self, data: bytes) -> None:
        marked = next((name for name, mark in _MARKS.items() if data.startswith(mark)), "")
        self.mark = _MARKS.get(marked, b"")
        self.name = marked or (_likeliest_codec(data) if data else "utf-8")

    def decode(self, data: bytes) -> str:
        return data.removeprefix(self.mark).decode(self.name, "replace")

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.name)


def _likeliest_codec(data: bytes) -> str:
    """Return charset-normalizer's best reading of the bytes, which is UTF-8 wherever that fits."""
    import charset_normalizer  # slow to load, and most hooks read no file of a person's

    # A file that only mentions `encoding: cp1252` must not be taken to declare it.
    matches = charset_normalizer.from_bytes(
        data, threshold=_MOST_CHAOS, cp_isolation=list(CODECS), preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    return codecs.lookup(match.encoding).name if match else "utf-8"


def decode(data: bytes) -> str:
    """Return the text of a person's file, however it was saved."""
    return Encoding(data).decode(data)


def make_folder(path: str) -> None:
    """Create a folder and its missing parents, each for its owner alone."""
    if not os.path.isdir(path):
        make_folder(os.path.dirname(os.path.abspath(path)))
        try:
            os.mkdir(path, 0o700)
        except FileExistsError:
            if not os.path.isdir(path):
                raise


def unlinked(path: str) -> str:
    """Return a store's path, or raise if it is a symlink, which could lead anywhere."""
    if os.path.islink(path):
        raise HindmarkError(f"{path} is a symlink", "remove it; stores are never followed")
    return path


def open_private(path: str, flags: int) -> int:
    """Open or create a file that only its owner can read, never through a symlink."""
    return os.open(path, flags | os.O_CREAT | _NO_FOLLOW, 0o600)


def touch(path: str) -> None:
    make_folder(os.path.dirname(path))
    os.close(open_private(path, os.O_WRONLY))


def append(path: str, data: bytes) -> None:
    make_folder(os.path.dirname(path))
    with open(open_private(path, os.O_WRONLY | os.O_APPEND), "wb") as file:
        file.write(data)


def write(path: str, data: bytes, mode: int = 0o600) -> None:
    """Replace a file in one step."""
    make_folder(os.path.dirname(path))
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(open_private(temporary, os.O_WRONLY | os.O_EXCL), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.chmod(temporary, mode)
        move(temporary, path)
    except BaseException:
        remove(temporary)
        raise


def move(path: str, target: str) -> None:
    """Rename a file in one step, retrying on Windows while a reader or a virus scanner has it open."""
    for pause in _PAUSES if sys.platform == "win32" else ():
        try:
            return os.replace(path, target)
        except PermissionError:
            time.sleep(pause)
    return os.replace(path, target)


def rewrite(path: str, data: bytes) -> None:
    """Replace one of the user's own files, keeping its mode, its owner and any symlink to it."""
    target = os.path.realpath(path)
    before = os.stat(target) if os.path.exists(target) else None
    try:
        write(target, data, before.st_mode & 0o777 if before else 0o600)
    except OSError as error:
        if error.errno != errno.EBUSY:
            raise
        with open(target, "wb") as file:  # one that is mounted into a container cannot be replaced
            file.write(data)
    if before and sys.platform != "win32":
        with contextlib.suppress(OSError):  # only root may, and only root locks the owner out
            os.chown(target, before.st_uid, before.st_gid)


def is_read_only(path: str) -> bool:
    """Return whether a file is marked read-only, or is, or would be, in a folder that is."""
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    while not os.path.exists(folder):
        folder = os.path.dirname(folder)
    # By its mode too, since root may write anything.
    return not all(
        os.access(place, os.W_OK) and os.stat(place).st_mode & 0o222
        for place in filter(os.path.exists, (target, folder))
    )


def remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)


def remove_folder(path: str) -> None:
    """Remove a folder with all that is in it, if it is there."""
    if os.name == "nt":  # which does not delete read-only files, such as git's objects
        for parent, _, names in os.walk(path):
            for name in names:
                os.chmod(os.path.join(parent, name), 0o600)
    if os.path.isdir(path):
        shutil.rmtree(path)


def entries(folder: str) -> list[os.DirEntry[str]]:
    """Return a folder's entries in no order, and none if it cannot be read."""
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


class Lock:
    """An exclusive lock that the system releases when its holder dies."""

    def __init__(self, path: str, timeout: float) -> None:
        self.path = path
        self.timeout = timeout
        self._descriptor = -1

    def acquire(self) -> bool:
        descriptor = open_private(self.path, os.O_RDWR)
        deadline = time.monotonic() + self.timeout
        while not _try_lock(descriptor):
            if time.monotonic() >= deadline:
                os.close(descriptor)
                return False
            time.sleep(0.002)
        self._descriptor = descriptor
        return True

    def release(self) -> None:
        try:
            if sys.platform == "win32":  # which frees a closed file's lock only in its own time
                import msvcrt

                msvcrt.locking(self._descriptor, msvcrt.LK_UNLCK, 1)
        finally:
            os.close(self._descriptor)

    def __enter__(self) -> None:
        if not self.acquire():
            raise TimeoutError(f"another process holds {self.path}")

    def __exit__(self, *_: object) -> None:
        self.release()


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
