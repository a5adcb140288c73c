"""Finding skill files, and what the index knows of them."""

from __future__ import annotations

import os
from stat import S_ISDIR, S_ISREG

from hindmark import text
from hindmark.clients.adapters import skills as client_skills
from hindmark.store.index import SKILLS, Document, Index
from hindmark.store.project import Project

FILE = "SKILL.md"
MAX_SKILLS = 10_000
_OWN = "hindmark"


class Found:
    """The skill files on disk now: each path's version, and its plugin if it has one."""

    def __init__(self, folders: list[tuple[str, str]]) -> None:
        self.versions: dict[str, str] = {}
        self.plugins: dict[str, str] = {}
        self.unreadable: dict[str, str] = {}
        self._seen: set[tuple[int, int]] = set()
        for folder, plugin in folders:
            if not (plugin and self._take(os.path.join(folder, FILE), plugin)):
                self._look_in(folder, plugin, depth=1)

    def _look_in(self, folder: str, plugin: str, depth: int) -> None:
        """Take the skills in a folder, down to a fixed depth so that a loop of symlinks is harmless."""
        try:
            status = os.stat(folder)
            if not S_ISDIR(status.st_mode):
                return
            if status.st_ino and (status.st_dev, status.st_ino) in self._seen:
                return
            self._seen.add((status.st_dev, status.st_ino))
            names = sorted(os.listdir(folder))
        except (OSError, ValueError):
            self._note_dead_link(folder)
            return
        for number, name in enumerate(names):
            path = f"{folder}{os.sep}{name}"
            if max(number, len(self.versions)) >= MAX_SKILLS:
                self.unreadable[folder] = f"only the first {MAX_SKILLS:,} skills are read"
                return
            if name[0] == ".":
                continue
            if name.endswith((".yaml", ".yml")):
                if depth and not plugin:
                    self._take(path, plugin)
            elif not self._take(f"{path}{os.sep}{FILE}", plugin) and depth:
                self._look_in(path, plugin, depth - 1)

    def _note_dead_link(self, path: str) -> None:
        if os.path.islink(path) and not os.path.exists(path):
            self.unreadable[path] = "it links to nothing"

    def _take(self, path: str, plugin: str) -> bool:
        try:
            status = os.stat(path)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            self._note_dead_link(path)
            return False
        except OSError as error:
            self.unreadable[path] = error.strerror or "unreadable"
            return True
        identity = status.st_dev, status.st_ino
        if not S_ISREG(status.st_mode) or text.storable(path) != path:
            self.unreadable[path] = "not a regular file with a name in UTF-8"
        elif identity not in self._seen or not status.st_ino:
            self._seen.add(identity)
            self.versions[path] = f"{status.st_ctime_ns}:{status.st_mtime_ns}:{status.st_size}"
            self.plugins[path] = plugin
        return True


class Shelved:
    """The skill files that the index has read as they are now."""

    def __init__(self, index: Index, found: Found) -> None:
        self.found = found
        self.shelves = index.shelves(SKILLS, [""])
        self.stored = stored = index.files_on(self.shelves[0]) if self.shelves else []
        versions = found.versions
        self.current = {number for number, path, version in stored if versions.get(path) == version}

    def gone(self) -> list[str]:
        """Return the indexed skills that were deleted. Others that were not found are other projects'."""
        others = (path for _, path, _ in self.stored if path not in self.found.versions)
        return [path for path in others if not os.path.exists(path)]

    @property
    def is_behind(self) -> bool:
        return len(self.current) < len(self.found.versions)


class Skill:
    def __init__(self, document: Document, found: Found) -> None:
        details, plugin = document.details, found.plugins.get(document.name)
        self.path = document.name
        self.problem: str = details.get("problem", "")
        self.own_name: str = details.get("name", "")
        self.name = f"{plugin}:{self.own_name}" if plugin else self.own_name
        self.name_terms: list[str] = details.get("name_terms", [])
        self.description: str = details.get("description", "")
        self.domain: str = details.get("domain", "")
        self.triggers: list[str] = details.get("triggers", [])
        self.is_for_model = not details.get("for_people") and self.own_name != _OWN
        self.score = 0.0  # for ranking
        self.strength = 0.0  # for deciding whether to speak
        self.reason = ""


def usable(project: Project, launch_folder: str) -> Found:
    """Return the skill files that a session launched in this folder can use."""
    return Found(client_skills.folders(project.root, project.main_folder, launch_folder))
