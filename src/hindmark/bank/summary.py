"""What catch-up has prepared about a worktree's bank, checked against the files as they are."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property

from hindmark import jsontext, text
from hindmark.bank import client_loaded, layout, state
from hindmark.clients import adapters
from hindmark.clients.adapters import instructions
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory import sessions
from hindmark.memory.workspace import Workspace
from hindmark.store import meta

READER = 3  # raise it with any change to how files are read, so that they are read again
_READ_IN_A_HOOK = 20_000  # characters of instruction files that catch-up has not seen


def key(family: str, workspace: Workspace) -> str:
    """Return this worktree's key in a family of `meta` keys."""
    return family + text.storable(workspace.project.worktree)


def stored(family: str, workspace: Workspace) -> Json:
    return jsontext.as_object(jsontext.loads(workspace.journal.get(key(family, workspace)) or "{}"))


def waiting(workspace: Workspace) -> dict[str, list[str]]:
    """Return the sessions that began with files unread, and what each is presumed to have loaded."""
    found = stored(meta.BANK_WAITING, workspace)
    # A journal of format 1 has `true` for each session.
    return {session: [] if ids is True else ids for session, ids in found.items()}


@dataclass(frozen=True)
class StateFile:
    path: str
    edited: int
    more: dict[str, int]  # by part, how many statements are left out
    parts: dict[str, list[str]]  # the first few statements of each


class Summary:
    """What catch-up stored about the bank, less what changes to its files have outdated."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._project = workspace, workspace.project
        self._loaded: list[str] | None = None
        is_on, root = workspace.settings["bank.enabled"], workspace.project.root
        saved = stored(meta.BANK_SUMMARY, workspace) if is_on else {}
        self._saved = saved if saved.get("reader") == READER else {}
        self.files = layout.find(root, workspace.settings) if is_on else {}
        self._signatures = {path: layout.signature(root, path) for path in self.files}
        watched = self._saved.get("watched", {})
        self._is_loaded_known = not is_on or (
            bool(watched) and all(layout.signature(root, p) == s for p, s in watched.items())
        )
        before = self._saved.get("signatures", {})
        self.changed = [
            p for p in before | self._signatures if before.get(p) != self._signatures.get(p)
        ]
        self.is_current = self._is_loaded_known and not self.changed
        self.loaded_memories: list[str] = self._saved.get("loaded_memories", [])
        session = sessions.get(workspace.journal, workspace.session)
        self.client_loads_files = adapters.loads_instructions(session.client if session else None)
        if not self.client_loads_files:  # it may hear a thing twice, but misses nothing
            self._loaded, self.loaded_memories = [], []

    @property
    def to_omit(self) -> set[str]:
        """Return the memories that a briefing omits: the client loads them, or their file changed."""
        given = self._saved.get("given", {})
        return self.presumed_loaded.union(*(given.get(path, []) for path in self.changed))

    @cached_property
    def presumed_loaded(self) -> set[str]:
        """Return the memories that the client loads, taking a changed file to hold what it held."""
        if self._is_loaded_known:
            return set(self.loaded_memories)
        given, held = self._saved.get("given", {}), self._saved.get("held", {})
        found: set[str] = set()
        for path in filter(self.is_loaded, given):
            found.update(given[path], held[path])
        if self._loaded_files():
            marks = client_loaded.fingerprints(self._loaded_files(), _READ_IN_A_HOOK)
            found |= client_loaded.memories_among(self._workspace, marks)
        return found

    @property
    def unread(self) -> list[str]:
        """Return a sentence for each file that is unreadable, or whose lessons are not yet read."""
        reasons = dict.fromkeys(
            self._saved.get("given", {}), "has changed since Hindmark last read it"
        )
        for path, role in self.files.items():
            if role == layout.LESSONS and path not in self._saved.get("signatures", {}):
                reasons[path] = "holds lessons that Hindmark has not read yet"
        changed = (path for path in self.changed if path in reasons and path in self.files)
        unreadable = (
            path for path in self._saved.get("unreadable", []) if path not in self.changed
        )
        return [f"{path} {reasons[path]}" for path in changed if not self.is_loaded(path)] + [
            f"{path} cannot be read (`hindmark bank audit` says why)" for path in unreadable
        ]

    def is_loaded(self, path: str) -> bool:
        return os.path.realpath(os.path.join(self._project.root, path)) in self._loaded_files()

    def _loaded_files(self) -> list[str]:
        if self._loaded is None and self._is_loaded_known:
            self._loaded = list(self._saved.get("loaded", []))
        elif self._loaded is None:
            self._loaded = instructions.Instructions(self._project.root).loaded
        return self._loaded

    def states(self, since: int) -> list[StateFile]:
        """Return the state files that were edited since that moment, and say something."""
        found = []
        for path in (path for path, role in self.files.items() if role in layout.STATE):
            saved = None if path in self.changed else self._saved["states"].get(path)
            try:
                saved = saved or self._read_now(path, since)
            except (OSError, HindmarkError):  # catch-up will meet the same fault, and log it
                continue
            if saved and saved["edited"] >= since:
                parts = dict(saved["summary"])
                found.append(StateFile(path, saved["edited"], parts.pop("more"), parts))
        return [file for file in found if file.parts]

    def _read_now(self, path: str, since: int) -> Json | None:
        if os.stat(os.path.join(self._project.root, path)).st_mtime_ns // 1000 < since:
            return None
        edited = state.edited_at(self._project, path)
        if edited < since:
            return None
        return {"edited": edited, "summary": state.summary_of_ends(self._project, path)}
