"""Reading and writing a folder of text files, without ever leaving it by a link or a name."""

from __future__ import annotations

import os
import re
import sys
from dataclasses import dataclass, field

from hindmark import files, paths, text
from hindmark.errors import HindmarkError
from hindmark.redaction import redact

MAX_FILE_BYTES = 1_000_000
MAX_BYTES = 20_000_000
MAX_ENTRIES = 2_000
_MARKED = "+bom"
_CODECS = (*files.CODECS, "latin-1")  # which older snapshots name
# A drive or a stream, an ending that is dropped, and a device.
_SPECIAL_ON_WINDOWS = re.compile(
    r":|[. ](?:/|$)|(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d) *(?:[./]|$)", re.IGNORECASE
)


@dataclass
class Contents:
    """Paths are relative, with `/`. The texts are as on disk, secrets included."""

    texts: dict[str, str] = field(default_factory=dict)
    encodings: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)


def is_safe(path: str) -> bool:
    """Return whether a path names a visible file within a folder.

    `..` and `.git` both start with a dot.
    """
    is_plain = path == text.visible(text.storable(path)) and not set(path) & set("\\\n\t")
    is_special = sys.platform == "win32" and _SPECIAL_ON_WINDOWS.search(path)
    is_visible = all(name and not name.startswith(".") for name in path.split("/"))
    return is_plain and is_visible and not is_special


def read(folder: str) -> Contents:
    """Read a folder's texts, less hidden files such as locks and `.git`. An absent one is empty."""
    contents, waiting, seen, size = Contents(), [""], 0, 0
    while waiting:
        parent = waiting.pop()
        for entry in _entries(folder, parent, contents):
            path, seen = parent + entry.name, seen + 1
            shown = text.one_line(redact.redact(path))
            if not is_safe(path) or redact.redact(path) != path:
                contents.skipped[shown] = "its name cannot be stored"
            elif entry.is_dir(follow_symlinks=False):
                waiting.append(path + "/")
            else:
                size += _read_file(entry, path, contents)
            if seen > MAX_ENTRIES or size > MAX_BYTES:
                raise HindmarkError(
                    f"{paths.abbreviate(folder)} is too large for a snapshot: the limits are"
                    f" {MAX_ENTRIES:,} files and {MAX_BYTES // 1_000_000} MB",
                    "move out what is not memory, or check the client's `autoMemoryDirectory`",
                )
    return contents


def _entries(folder: str, parent: str, contents: Contents) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(os.path.join(folder, parent)) as entries:
            return sorted((e for e in entries if not e.name.startswith(".")), key=lambda e: e.name)
    except FileNotFoundError:
        return []
    except OSError as error:
        if not parent:  # which must not pass for an empty folder
            raise HindmarkError(f"cannot read {folder}: {error.strerror}") from None
        contents.skipped[parent.rstrip("/")] = "it cannot be read"
        return []


def _read_file(entry: os.DirEntry[str], path: str, contents: Contents) -> int:
    """Add the file to the contents, one way or the other, and say how many bytes it adds."""
    if not entry.is_file(follow_symlinks=False):
        contents.skipped[path] = "it is a link" if entry.is_symlink() else "it is not a file"
        return 0
    try:
        with open(entry.path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        return 0
    except OSError:
        contents.skipped[path] = "it cannot be read"
        return 0
    saved = files.Encoding(data)
    decoded = saved.decode(data)
    if len(data) > MAX_FILE_BYTES:
        contents.skipped[path] = f"it is over {MAX_FILE_BYTES // 1_000_000} MB"
    elif "\0" in decoded or saved.encode(decoded) != data:  # secrets could not be found in it
        contents.skipped[path] = "it is not text"
    else:
        contents.texts[path] = decoded
        contents.encodings[path] = saved.name + (_MARKED if saved.mark else "")
        return len(data)
    return 0


def write(folder: str, path: str, content: str, encoding: str, may_replace: bool) -> None:
    target = _within(folder, path)
    exists = os.path.lexists(target)
    if exists and not may_replace:
        raise HindmarkError("something else is in its place")
    mode = os.stat(target).st_mode & 0o777 if exists else 0o600
    files.write(target, _encoded(content, encoding), mode)


def _encoded(content: str, encoding: str) -> bytes:
    codec = encoding.removesuffix(_MARKED)
    try:
        marked = content if codec == encoding else "\ufeff" + content
        return marked.encode(codec if codec in _CODECS else "utf-8")
    except UnicodeEncodeError:  # a live secret that was kept may not fit the earlier encoding
        return content.encode()


def remove(folder: str, path: str) -> None:
    """Remove a file, and the folders that this leaves empty."""
    files.remove(_within(folder, path))
    while path := path.rpartition("/")[0]:
        try:
            os.rmdir(_within(folder, path))
        except OSError:
            return


def _within(folder: str, path: str) -> str:
    """Return a path's place in a folder. Raise if it is unsafe or goes through a link."""
    # The folder itself may be a link, as dotfile managers make. Nothing in it is followed.
    if not is_safe(path):
        raise HindmarkError("its name is not safe")
    target = os.path.join(os.path.realpath(folder), *path.split("/"))
    if os.path.normcase(os.path.realpath(target)) != os.path.normcase(target):
        raise HindmarkError("a link is in the way")
    return target
