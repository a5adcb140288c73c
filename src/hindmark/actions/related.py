"""The files related to a file, and the memories on them."""

from __future__ import annotations

import os

from hindmark import text
from hindmark.actions import items as json_items
from hindmark.code import anchors, neighbours, sources
from hindmark.code.checkout import Checkout
from hindmark.dead_ends import cues
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory import memories, threads
from hindmark.memory.memories import Filter
from hindmark.memory.workspace import Workspace
from hindmark.upkeep import anchors as anchor_upkeep

_CACHE = "graph.db"
_MEMORIES = 500


def related(workspace: Workspace, named: str, folder: str, limit: int | None) -> Json:
    """A listing, with the `path` that was asked about and the `memories` on that itself."""
    project = workspace.project
    path = project.relative(named.partition("::")[0], folder)
    path = anchors.make(project.root, path).path  # for its errors, which suggest a near name
    if os.path.isdir(os.path.join(project.root, path)):
        raise HindmarkError(f"{path} is a folder", "name a file in it")
    found = neighbours.related(project.root, path, project.file(_CACHE))
    anchor_upkeep.refresh(workspace)
    items = [
        {
            "path": text.storable(other.path),
            "reason": text.storable(other.reason),
            "kinds": list(other.kinds),
            "memories": memories_on(workspace, other.path),
        }
        for other in found[:limit]
    ]
    listing = json_items.Listing(items, len(found) - len(items))
    own = {"path": text.storable(path), "memories": memories_on(workspace, path)}
    return listing.as_json() | own | {"remarks": _remarks(project.root, path)}


def _remarks(root: str, path: str) -> list[str]:
    try:
        is_broken = Checkout(root).outline(path).is_broken
    except sources.Unreadable as error:
        return [text.storable(f"{path} {error.reason}, so what it uses is unknown")]
    return [text.storable(f"{path} does not parse, so it may use more")] if is_broken else []


def memories_on(workspace: Workspace, path: str) -> list[Json]:
    """Return the thread's visible memories on a file, best first. Refresh the anchors before."""
    root = text.storable(workspace.project.root)
    wanted = cues.on_file(workspace.journal, root, text.storable(path))[:_MEMORIES]
    seen = Filter(ids=wanted, statuses=["live"], seen_from=threads.current(workspace))
    found = memories.everywhere(workspace, seen)
    items = json_items.memory_items(workspace, found)
    return sorted(items, key=lambda item: (item["suggested"], bool(item["stale"])))
