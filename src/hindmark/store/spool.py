"""Where a hook leaves its redacted steps when the journal will not take them."""

from __future__ import annotations

import os

from hindmark import clock, files, ids, jsontext, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hindmark.jsontext import Json
    from hindmark.store.project import Project


def _folders(project: Project) -> tuple[str, str]:
    """The second serves when the project's store is read-only or its disk is full."""
    return project.file("spool"), paths.data("spool", ids.digest(project.store))


def keep(project: Project, record: Json) -> None:
    # One file each, made by rename: writers need no lock, and a reader never sees half of one.
    name, content = f"{clock.now()}-{ids.random_id()}.json", jsontext.dumps(record).encode()
    near, far = _folders(project)
    try:
        files.write(os.path.join(near, name), content)
    except OSError:
        files.write(os.path.join(far, name), content)


def waiting(project: Project) -> list[str]:
    found = [
        os.path.join(folder, name)
        for folder in _folders(project)
        if os.path.isdir(folder)
        for name in os.listdir(folder)
        if name.endswith(".json")
    ]
    return sorted(found, key=os.path.basename)


def drain(project: Project, limit: int | None = None) -> Iterator[Json]:
    """Oldest first. A record is removed once the caller has come back for the next."""
    for path in waiting(project)[:limit]:
        content = files.read(path)
        if content is None:  # another process has taken it
            continue
        try:
            record = jsontext.loads(content.decode())
        except ValueError:
            os.replace(path, path + ".damaged")
            continue
        yield record
        files.remove(path)
