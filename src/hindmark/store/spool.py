"""Where a hook leaves its redacted steps when the journal will not take them."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from hindmark import clock, files, ids, jsontext, paths
from hindmark.jsontext import Json
from hindmark.store import faults
from hindmark.store.project import Project


def folders(project: Project) -> tuple[str, str]:
    """Return a project's two spools.

    The second serves when its store is read-only or its disk is full.
    """
    return project.file("spool"), paths.data("spool", ids.digest(project.store))


def keep(project: Project, record: Json) -> None:
    # One file each, made by rename: writers need no lock, and a reader never sees half of one.
    name, content = f"{clock.now()}-{ids.random_id()}.json", jsontext.dumps(record).encode()
    near, far = folders(project)
    try:
        files.write(os.path.join(near, name), content)
    except OSError:
        files.write(os.path.join(far, name), content)


def waiting(project: Project) -> list[str]:
    found = [
        os.path.join(folder, name)
        for folder in folders(project)
        if os.path.isdir(folder)
        for name in os.listdir(folder)
        if name.endswith(".json") and not os.path.islink(os.path.join(folder, name))
    ]
    return sorted(found, key=os.path.basename)


def drain(project: Project, take: Callable[[Any], object], limit: int | None = None) -> None:
    """Hand over the records, oldest first. Each is removed once it has been taken."""
    for path in waiting(project)[:limit]:
        content = files.read(path)
        if content is None:  # another process has taken it
            continue
        try:
            take(jsontext.loads(content.decode()))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            # Left in place, it would fail every command from now on.
            faults.log(f"reading {path}", error)
            files.write(path + ".damaged", content)
        files.remove(path)
