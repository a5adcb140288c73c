"""Installing into a client and uninstalling from it. Every file is parsed before any is written."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING

from hindmark import files, paths
from hindmark.clients.claude import bank_skills, hooks
from hindmark.clients.claude import install as claude
from hindmark.clients.json_file import JsonFile
from hindmark.errors import HindmarkError
from hindmark.jsontext import as_object
from hindmark.store.project import Project

if TYPE_CHECKING:
    from hindmark.jsontext import Json

SCOPES = ("user", "project", "local")
CLIENTS = (hooks.NAME,)

# They touch nothing but Hindmark's own store, and all that they do there can be undone.
HARMLESS_TOOLS = ("remember", "recall", "brief", "update", "threads", "projects", "code")


@dataclass(frozen=True)
class Change:
    path: str
    what: str


def executable(name: str) -> str:
    """The path to give a client: beside this command as it was called, which upgrades keep."""
    for folder in (os.path.dirname(os.path.abspath(sys.argv[0])), os.path.dirname(sys.executable)):
        if found := shutil.which(name, path=folder):
            return found
    if found := shutil.which(name):
        return os.path.abspath(found)
    raise HindmarkError(f"cannot find the {name} executable", "install Hindmark again")


def check_clients(names: Sequence[str]) -> None:
    for name in names:
        if name.lower() not in (*CLIENTS, "claude-code"):
            raise HindmarkError(f"unknown client {name!r}", f"use one of: {', '.join(CLIENTS)}")
    if not names and not claude.is_present():
        raise HindmarkError(
            f"found no {claude.TITLE} on this machine",
            "install it first, set CLAUDE_CONFIG_DIR, or pass --client claude",
        )


def install(
    project: Project, scope: str, dry_run: bool = False, no_compact: bool = False
) -> list[Change]:
    receipts = _Receipts()
    where = claude.target(scope, project.root, project.main_folder)
    # A project's files are shared with other machines, so they name commands, not paths.
    hook, server = (n if scope == "project" else executable(n) for n in (claude.HOOK, "hindmark"))
    settings, servers = receipts.open(where.settings), receipts.open(where.servers)
    claude.add_to_settings(settings, hook, HARMLESS_TOOLS)
    claude.add_server(servers, where, server)
    skills = {
        path: wanted
        for path, wanted in (
            {where.skill: claude.skill_text()} | bank_skills.beside(where.skill)
        ).items()
        if (skill := files.read(path)) is None or (claude.is_our_skill(skill) and skill != wanted)
    }
    changes = _changes(where, settings.is_edited, servers.is_edited, bool(skills))
    if no_compact:
        changes += _compaction_change(settings, claude.stop_compaction)
    if changes and not dry_run:
        receipts.note(where)
        receipts.save()  # first, so that an install cut short can still be undone
        settings.save()
        servers.save()
        for path, wanted in skills.items():
            files.rewrite(path, wanted)
    return changes


def targets(project: Project) -> list[claude.Target]:
    """Every scope as seen from this project."""
    return [claude.target(scope, project.root, project.main_folder) for scope in SCOPES]


def uninstall(project: Project, dry_run: bool = False) -> list[Change]:
    """From wherever set-up was run, and from here in case its receipts are lost."""
    receipts, changes, skills = _Receipts(), [], set()
    opened: dict[str, JsonFile] = {}
    # A project's committed files may be a teammate's doing, so only a lost receipt reaches them.
    scopes = [scope for scope in SCOPES if scope != "project" or not receipts.targets]
    here = [claude.target(scope, project.root, project.main_folder) for scope in scopes]
    for where in dict.fromkeys([*reversed(receipts.targets), *here]):
        for path in (where.settings, where.servers):
            opened[path] = opened.get(path) or receipts.open(path)
        settings, servers = opened[where.settings], opened[where.servers]
        changes += _compaction_change(settings, claude.restore_compaction)
        before = settings.text, servers.text
        claude.remove_from_settings(settings)
        claude.remove_server(servers, where)
        has_skill = where.skill not in skills and claude.is_our_skill(
            files.read(where.skill) or b""
        )
        skills |= {where.skill} if has_skill else set()
        skills |= {
            p for p in bank_skills.beside(where.skill) if claude.is_our_skill(files.read(p) or b"")
        }
        changes += _changes(where, settings.text != before[0], servers.text != before[1], has_skill)
    if not dry_run:
        for file in opened.values():
            file.save()
        for skill in skills:
            files.remove(skill)
        receipts.discard([os.path.dirname(skill) for skill in skills])
    return changes


def _changes(where: claude.Target, settings: bool, servers: bool, skill: bool) -> list[Change]:
    possible = (
        (settings, Change(where.settings, "hooks and tool permissions")),
        (servers, Change(where.servers, "the MCP server")),
        (skill, Change(where.skill, "the skill")),
    )
    return [change for applies, change in possible if applies]


def _compaction_change(settings: JsonFile, edit: Callable[[JsonFile], None]) -> list[Change]:
    before = settings.text
    edit(settings)
    change = Change(settings.path, "the switch that turns auto-compaction off")
    return [change] if settings.text != before else []


class _Receipts:
    """Where set-up has been, and what it had to create there. It holds none of the files' text."""

    def __init__(self) -> None:
        self._path = paths.data("installed.json")
        try:
            saved = as_object(json.loads(files.read(self._path) or b"{}"))
        except ValueError:  # without it, uninstall still works, but may drop an empty section
            saved = {}
        self._files: Json = saved.get("files", {})
        self._folders: list[str] = saved.get("folders", [])
        self.targets = [
            claude.Target(settings, servers, tuple(key), skill)
            for settings, servers, key, skill in saved.get("targets", [])
        ]

    def open(self, path: str) -> JsonFile:
        return JsonFile(path, self._files.setdefault(path, {}))

    def note(self, where: claude.Target) -> None:
        self.targets = list(dict.fromkeys([*self.targets, where]))
        for folder in map(os.path.dirname, (where.settings, where.servers, where.skill)):
            while not os.path.exists(folder):
                self._folders.append(folder)
                folder = os.path.dirname(folder)

    def save(self) -> None:
        targets = [astuple(target) for target in self.targets]
        saved = {"files": self._files, "folders": self._folders, "targets": targets}
        files.write(self._path, json.dumps(saved, indent=1).encode())

    def discard(self, also: list[str]) -> None:
        for folder in sorted({*self._folders, *also}, key=len, reverse=True):
            if os.path.isdir(folder) and not os.path.islink(folder) and not os.listdir(folder):
                os.rmdir(folder)
        files.remove(self._path)
