"""Keeping the files of the client's own memory folder in the index, as notes."""

from __future__ import annotations

import os

from hindmark import files, ids, text
from hindmark.capture import owners
from hindmark.clients.adapters import memory_folder
from hindmark.memory import steps
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.search import front_matter
from hindmark.search import writer as search_writer
from hindmark.store.index import MEMORIES, Index

PREFIX = "f-"
_MAX_FILES = 2_000


def refresh(index: Index, workspace: Workspace) -> None:
    project = workspace.project
    folder = memory_folder.of(project.root, project.main_folder)
    is_wanted = workspace.settings["search.client_memory"]
    found = _files(folder) if is_wanted and not owners.is_inherited(project, folder) else {}
    shelf = index.shelf(MEMORIES, project.id)
    stored = {name: version for _, name, version in index.files_on(shelf)}
    gone = [name for name in stored if name.startswith(PREFIX) and name not in found]
    changed = {name: file for name, file in found.items() if stored.get(name) != file[1]}
    if gone or changed:
        with search_writer.Shelver(index, shelf) as shelver:
            for name in gone:
                shelver.remove(name)
            for name, (path, version, time) in changed.items():
                _shelve(shelver, workspace, name, path, version, time)


def _files(folder: str) -> dict[str, tuple[str, str, int]]:
    """Return each file's id, and its path, version and time."""
    found = {}
    named = sorted(e.path for e in files.entries(os.path.normpath(folder)) if e.name[-3:] == ".md")
    for path in named[:_MAX_FILES]:
        try:
            status = os.stat(path)
        except OSError:
            continue
        if os.path.isfile(path):
            version = f"{status.st_ctime_ns}:{status.st_mtime_ns}:{status.st_size}"
            found[PREFIX + ids.digest(path)] = path, version, status.st_mtime_ns // 1000
    return found


def _shelve(
    shelver: search_writer.Shelver,
    workspace: Workspace,
    name: str,
    path: str,
    version: str,
    time: int,
) -> None:
    try:
        fields, body = front_matter.split(front_matter.read(path))
    except OSError:
        fields, body = {}, ""
    summary = front_matter.texts(fields.get("description"))
    writer = "".join(front_matter.texts(fields.get(memory_folder.WRITER.lower())))
    trace = steps.of_session(workspace.journal, text.storable(writer))
    # The write itself is a step; failing that, wherever the session was at that time.
    writes = [s for s in trace if path in s.paths("created") + s.paths("edited")]
    step = next(iter(writes[-1:] + [s for s in trace if s.time <= time][-1:] + trace[:1]), None)
    whole = redact.redact(text.without_element("\n".join([*summary, body]), "hindmark")).strip()
    passages = list(search_writer.packed([(time, whole)]))
    shelver.put(
        name,
        "note",
        passages,
        meanings=[passage for _, passage in passages],
        threads=[step.thread] if step and step.thread else [],
        details={
            "path": text.storable(path),
            "text": text.clip(whole, 400),
            "session": text.storable(writer) or None,
            "is_loaded": os.path.basename(path) == memory_folder.LOADED,
        },
        # A file whose writer is not yet known is looked at again.
        version=version if step or not writer else "unplaced",
        end=time,
    )
