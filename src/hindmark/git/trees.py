"""A bare repository used as an append-only store of files."""

from __future__ import annotations

import contextlib
import os
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence

from hindmark import files
from hindmark.git import process

_SLOW = 600


def _run(folder: str, *arguments: str, stdin: bytes | None = None, timeout: float = 60) -> bytes:
    # Naming the folder stops git from searching upwards and finding the code's repository.
    options = (f"--git-dir={folder}", "-c", f"core.hooksPath={os.devnull}")
    return process.run(folder, *arguments, options=options, stdin=stdin, timeout=timeout)


def exists(folder: str) -> bool:
    return os.path.isdir(folder)


def create(folder: str, object_format: str) -> None:
    temporary = folder + ".new"
    files.remove_folder(temporary)
    options = ("--bare", "--quiet", "--template=", "--shared=0600")
    parent = os.path.dirname(folder)
    process.run(parent, "init", *options, f"--object-format={object_format}", temporary)
    files.move(temporary, folder)


def tip(folder: str, ref: str) -> str | None:
    return _run(folder, "for-each-ref", "--format=%(objectname)", ref).decode().strip() or None


def add(folder: str, ref: str, contents: Mapping[str, bytes], message: str) -> None:
    """Commit files on top of a ref. The caller holds the repository's one writer's lock."""
    files.remove(os.path.join(folder, ref + ".lock"))  # left by a writer that was killed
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


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)


def listing(folder: str, ref: str) -> dict[str, str]:
    """Each file's path and object id."""
    commit = tip(folder, ref)
    return files_at(folder, commit) if commit else {}


def files_at(folder: str, commit: str) -> dict[str, str]:
    output = _run(folder, "ls-tree", "-r", "-z", commit)
    entries = (entry.partition("\t") for entry in output.decode(errors="replace").split("\0")[:-1])
    return {path: header.split()[2] for header, _, path in entries}


def only_added(folder: str, before: str, after: str) -> dict[str, str] | None:
    """The files that a later commit adds, or None if it also changes or removes any."""
    output = _run(folder, "diff-tree", "-r", "-z", "--no-renames", before, after)
    fields = output.decode(errors="replace").split("\0")
    changes = dict(zip(fields[1::2], map(str.split, fields[::2]), strict=False))
    if any(change[4] != "A" for change in changes.values()):
        return None
    return {path: change[3] for path, change in changes.items()}


def read(folder: str, objects: Sequence[str]) -> Iterator[bytes | None]:
    """Each object's content, or None if it is missing. Only one is in memory at a time."""
    if not objects:
        return
    command, environment = process.invocation(
        folder, ("cat-file", "--batch"), (f"--git-dir={folder}",)
    )
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=quiet, env=environment) as git:
        assert git.stdin and git.stdout
        for name in objects:
            with contextlib.suppress(OSError):  # a git that has ended is noticed below
                os.write(git.stdin.fileno(), f"{name}\n".encode())
            size = git.stdout.readline().rpartition(b" ")[2].strip()
            content = git.stdout.read(int(size)) if size.isdigit() else None
            if not size or (content is not None and git.stdout.read(1) != b"\n"):
                raise process.GitError(f"git cannot read {name} in {folder}", git.wait())
            yield content


def is_sound(folder: str) -> bool:
    """Whether every ref can be read, with all that it leads to."""
    try:
        _run(folder, "fsck", "--no-dangling", "--no-progress", timeout=_SLOW)
    except process.GitError as error:
        if error.status is None:  # git is missing or slow, which says nothing about the folder
            raise
        return False
    return True


def repair_layout(folder: str) -> None:
    """Git disowns a repository that lacks these, and backups drop empty folders."""
    for name in ("refs", "objects"):
        files.make_folder(os.path.join(folder, name))
    if not files.read(os.path.join(folder, "HEAD")):
        files.write(os.path.join(folder, "HEAD"), b"ref: refs/heads/main\n")


def maintain(folder: str, is_due: bool = False) -> None:
    """Pack when it is due. fast-import never does, and nothing else runs here."""
    options = (
        *(f"--git-dir={folder}", "-c", "gc.auto=1000", "-c", "gc.autoDetach=false"),
        *("-c", "gc.packRefs=false"),  # `add` would take its lock on a ref for a dead writer's
    )
    process.run(
        folder, "gc", "--quiet", *([] if is_due else ["--auto"]), options=options, timeout=_SLOW
    )
