"""A bare repository used as an append-only store of files."""

from __future__ import annotations

import glob
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from hindmark import files, processes
from hindmark.git import process

_SECONDS = 60
_SLOW = 600
_MAX_OBJECT_BYTES = 256_000_000


def _run(
    folder: str, *arguments: str, stdin: bytes | None = None, timeout: float = _SECONDS
) -> bytes:
    # Naming the folder stops git from searching upwards and finding the code's repository.
    options = (f"--git-dir={folder}", "-c", f"core.hooksPath={os.devnull}")
    return process.run(folder, *arguments, options=options, stdin=stdin, timeout=timeout)


def exists(folder: str) -> bool:
    return os.path.isdir(folder)


def ref_format(folder: str) -> str:
    return "reftable" if os.path.isdir(os.path.join(folder, "reftable")) else "files"


def create(folder: str, object_format: str, refs: str = "files") -> None:
    """Make an empty repository. Whatever the user's default, an older git can read its refs."""
    temporary = folder + ".new"
    files.remove_folder(temporary)
    options = ("--bare", "--quiet", "--template=", "--shared=0600")
    parent = os.path.dirname(folder)
    arguments = ("init", *options, f"--object-format={object_format}", temporary)
    process.run(parent, *arguments, variables={"GIT_DEFAULT_REF_FORMAT": refs})
    files.move(temporary, folder)


def tip(folder: str, ref: str) -> str | None:
    return _run(folder, "for-each-ref", "--format=%(objectname)", ref).decode().strip() or None


def add(folder: str, ref: str, contents: Mapping[str, bytes], message: str) -> None:
    """Commit files on top of a ref. The caller holds the repository's one writer's lock."""
    _remove_all(folder, glob.escape(ref) + ".lock", "reftable/*.lock")  # of a killed writer
    parent = tip(folder, ref)
    stream = [
        f"commit {ref}\ncommitter Hindmark <hindmark@localhost> {int(time.time())} +0000\n".encode(),
        _data(message.encode()),
        f"from {parent}\n".encode() if parent else b"",
    ]
    for path, content in contents.items():
        stream += [f"M 100644 inline {path}\n".encode(), _data(content)]
    # Without --done, a stream that is cut short still makes a commit.
    _run(folder, "fast-import", "--quiet", "--done", stdin=b"".join([*stream, b"done\n"]))


def remove_leftovers(folder: str) -> None:
    """Delete the locks and other files of a killed git. The caller keeps every other git out."""
    _remove_all(folder, "**/*.lock", "objects/pack/*.keep", "gc.pid", "fast_import_crash_*")


def _remove_all(folder: str, *patterns: str) -> None:
    for pattern in patterns:
        # Unlike `glob`, `Path.glob` does not follow a symlink out of the repository.
        for path in list(Path(folder).glob(pattern)):
            files.remove(str(path))


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)


def listing(folder: str, ref: str) -> dict[str, str]:
    """Return each file's path and object id."""
    commit = tip(folder, ref)
    return files_at(folder, commit) if commit else {}


def files_at(folder: str, commit: str) -> dict[str, str]:
    output = _run(folder, "ls-tree", "-r", "-z", commit)
    entries = (entry.partition("\t") for entry in output.decode(errors="replace").split("\0")[:-1])
    return {path: header.split()[2] for header, _, path in entries}


def only_added(folder: str, before: str, after: str) -> dict[str, str] | None:
    """Return the files that a later commit adds, or None if it also changes or removes any."""
    output = _run(folder, "diff-tree", "-r", "-z", "--no-renames", before, after)
    fields = output.decode(errors="replace").split("\0")
    changes = dict(zip(fields[1::2], map(str.split, fields[::2]), strict=False))
    if any(change[4] != "A" for change in changes.values()):
        return None
    return {path: change[3] for path, change in changes.items()}


def read(folder: str, objects: Sequence[str]) -> Iterator[bytes | None]:
    """Yield each object's content, or None if it is missing. Only one is in memory at a time."""
    if not objects:
        return
    names = "".join(f"{name}\n" for name in objects).encode()
    options = (f"--git-dir={folder}",)
    with process.started(
        folder, "cat-file", "--batch", options=options, stdin=names, timeout=_SECONDS
    ) as git:
        unread, buffer = len(objects), bytearray()
        for chunk in git.chunks():
            buffer += chunk
            for content in _take_objects(buffer):
                unread -= 1
                yield content
                git.allow(process.time_left(_SECONDS))  # the caller's time is not git's
    if unread:
        raise process.failure(git, f"cat-file {objects[-unread]}", folder)


def _take_objects(buffer: bytearray) -> Iterator[bytes | None]:
    """Remove and yield the whole objects at the start of what `cat-file --batch` has printed."""
    while start := buffer.find(b"\n") + 1:
        size = buffer[:start].rpartition(b" ")[2].strip()
        if not size.isdigit():
            del buffer[:start]
            yield None
            continue
        end = start + int(size)
        if len(buffer) <= end:
            break
        content = bytes(memoryview(buffer)[start:end])
        del buffer[: end + 1]
        yield content
    if len(buffer) > _MAX_OBJECT_BYTES:
        raise processes.OutputLimit(f"git printed an object of over {_MAX_OBJECT_BYTES:,} bytes")


def is_sound(folder: str) -> bool:
    """Return whether every ref can be read, with all that it leads to."""
    try:
        _run(folder, "fsck", "--no-dangling", "--no-progress", timeout=_SLOW)
    except process.NoAnswer:
        raise
    except process.GitError:
        return False
    return True


def repair_layout(folder: str) -> None:
    """Make the folders and HEAD that git needs in a repository. Backups drop empty folders."""
    for name in ("refs", "objects"):
        files.make_folder(os.path.join(folder, name))
    if not files.read(os.path.join(folder, "HEAD")):
        files.write(os.path.join(folder, "HEAD"), b"ref: refs/heads/main\n")


def maintain(folder: str, is_due: bool = False) -> None:
    """Pack when it is due. fast-import never does, and nothing else runs here."""
    _remove_all(folder, "objects/info/**/*.lock")  # of a killed packer; the caller is the only one
    options = (
        *(f"--git-dir={folder}", "-c", "gc.auto=1000", "-c", "gc.autoDetach=false"),
        *("-c", "gc.packRefs=false"),  # `add` would take its lock on a ref for a dead writer's
    )
    process.run(
        folder, "gc", "--quiet", *([] if is_due else ["--auto"]), options=options, timeout=_SLOW
    )
