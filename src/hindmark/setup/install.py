"""Installing into a client and uninstalling from it. Every file is parsed before any is written."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import astuple

from hindmark import files, paths
from hindmark.clients import adapters, any_client
from hindmark.clients.adapters import plugin
from hindmark.clients.edits import Edits as Edits
from hindmark.clients.edits import Installed, Programs, Target
from hindmark.clients.shells import HOOK, hook_in
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json, as_object
from hindmark.store import archive, database
from hindmark.store import project as projects
from hindmark.store.project import Project

SCOPES = ("user", "project", "local")

# They touch nothing but Hindmark's own store, and all that they do there can be undone.
HARMLESS_TOOLS = ("remember", "recall", "brief", "update", "threads", "projects", "code")


def executable(name: str) -> str:
    """Return the path to give a client: beside this command as it was called, which upgrades keep."""
    for folder in (os.path.dirname(os.path.abspath(sys.argv[0])), os.path.dirname(sys.executable)):
        if found := shutil.which(name, path=folder):
            return found
    if found := shutil.which(name):
        return os.path.abspath(found)
    raise HindmarkError(f"cannot find the {name} executable", "install Hindmark again")


def title(client: str) -> str:
    return adapters.install(client).TITLE


def named(name: str, known: Sequence[str] = adapters.NAMES) -> str:
    client = name.lower().removesuffix("-code").removesuffix("-cli")
    if client not in known:
        raise HindmarkError(f"unknown client {name!r}", f"use one of: {', '.join(known)}")
    return client


def present() -> list[str]:
    return [client for client in adapters.NAMES if adapters.install(client).is_present()]


def targets(project: Project, client: str, scopes: Sequence[str] = SCOPES) -> dict[str, Target]:
    """Return those of the scopes that the client has, as seen from this project."""
    adapter = adapters.install(client)
    found = {scope: adapter.target(scope, project.root, project.main_folder) for scope in scopes}
    return {scope: where for scope, where in found.items() if where}


def chosen(project: Project, names: Sequence[str], scope: str) -> list[str]:
    """Return the clients that were named, or else those on this machine that have the scope."""
    known = (*adapters.NAMES, any_client.NAME)
    clients = list(dict.fromkeys(named(name, known) for name in names)) or present()
    if not clients:
        *others, last = map(title, adapters.NAMES)
        raise HindmarkError(
            f"found no {', '.join(others)} or {last} on this machine",
            f"name one with --client, or get the entry for any MCP client with --client {known[-1]}",
        )
    lacking = [c for c in clients if c != any_client.NAME and not targets(project, c, [scope])]
    if lacking and (names or lacking == clients):
        raise HindmarkError(f"{title(lacking[0])} has no {scope} scope", "use user or project")
    return [client for client in clients if client not in lacking]


def installed(project: Project, client: str) -> Installed:
    """Return what all the scopes come to, here."""
    found = Installed()
    if client == adapters.DEFAULT:  # its plugin stands in for whatever set-up has not added
        found.hooks, found.server = plugin.installed(project.root, project.main_folder)
    for where in dict.fromkeys(targets(project, client).values()):
        own = adapters.install(client).installed(where)
        found.hooks |= own.hooks
        found.shell = own.shell
        found.narrowed += own.narrowed
        found.outdated += own.outdated
        if own.server and not (own.server_refusal and found.server):
            found.server, found.server_refusal = own.server, own.server_refusal
        found.obstacles += own.obstacles
    return found


def is_set_up(client: str, found: Installed) -> bool:
    return bool(found.hooks if client in adapters.HOOKED else found.server)


def set_up_in(project: Project) -> dict[str, Installed]:
    """Return the clients that have Hindmark.

    One whose files are broken runs nothing; `doctor` says so.
    """
    found = {}
    for client in adapters.NAMES:
        with contextlib.suppress(HindmarkError):
            found[client] = installed(project, client)
    return {client: own for client, own in found.items() if is_set_up(client, own)}


def install(
    project: Project,
    clients: Sequence[str],
    scope: str,
    dry_run: bool = False,
    no_compact: bool = False,
) -> Edits:
    receipts = _Receipts()
    edits = Edits(receipts.files)
    # A project's files are shared with other machines, so they name commands, not paths.
    hook, server = (n if scope == "project" else executable(n) for n in (HOOK, "hindmark"))
    programs = Programs(hook, server, HARMLESS_TOOLS, no_compact, _runs_tests(project))
    for client in clients:
        if client == any_client.NAME:
            entry = json.dumps(any_client.settings(server), indent=2)
            edits.advice.append(f"Add this to your client's MCP settings:\n{entry}")
            continue
        where = targets(project, client)[scope]
        adapters.install(client).add(edits, where, programs)
        receipts.note(where)
    edits.advise_on_read_only_files()
    if scope == "project" and not shutil.which(HOOK):
        folder = paths.abbreviate(os.path.dirname(executable(HOOK)))
        edits.advice.append(f"Add {folder} to your PATH: a project's files name no paths.")
    if not dry_run:
        receipts.save_with(edits)
    return edits


def refresh(project: Project, dry_run: bool = False) -> Edits:
    """Bring up to date what set-up has installed anywhere, but for a project's shared files."""
    receipts = _Receipts()
    edits = Edits(receipts.files)
    hook, server = executable(HOOK), executable("hindmark")
    programs = Programs(hook, server, HARMLESS_TOOLS, runs_tests=_runs_tests(project))
    own = (targets(project, client, ["user"])["user"] for client in adapters.NAMES)
    for where in dict.fromkeys([*receipts.targets, *filter(_mentions_us, own)]):
        adapter = adapters.install(where.client)
        found = adapter.installed(where)
        is_shared = found.server.get("command") == "hindmark" or HOOK in map(
            hook_in, found.hooks.values()
        )
        if is_set_up(where.client, found) and not is_shared:
            adapter.add(edits, where, programs)
            receipts.note(where)
    edits.advise_on_read_only_files()
    if not dry_run:
        receipts.save_with(edits)
    return edits


def follow_tests_guard(project: Project) -> None:
    """Subscribe to the batch event if the tests guard is on somewhere, and only then.

    A project's shared files are left to `setup`. Without the event, the tests follow each call.
    """
    receipts = _Receipts()
    edits, is_on = Edits(receipts.files), _runs_tests(project)
    with contextlib.suppress(HindmarkError):  # a broken file runs no hook; `doctor` says so
        for where in targets(project, adapters.DEFAULT, ("user", "local")).values():
            adapters.default_install().follow_tests_guard(edits, where, is_on)
    receipts.save_with(edits)


def _runs_tests(here: Project) -> bool:
    """Return whether the tests guard is on in this project, or in any that Hindmark knows."""
    known = [here]
    if os.path.exists(archive.path()):
        with contextlib.suppress(HindmarkError, database.Error), archive.Archive() as opened:
            known += [projects.locate(record["folder"]) for record in opened.projects()]
    for project in known:
        with contextlib.suppress(HindmarkError, OSError):
            if project.settings()["guards.tests.enabled"]:
                return True
    return False


def uninstall(project: Project, dry_run: bool = False) -> Edits:
    """Take Hindmark out from wherever set-up was run, and from here in case its receipts are lost."""
    receipts = _Receipts()
    edits = Edits(receipts.files)
    # A project's committed files may be a teammate's doing, so only a lost receipt reaches them.
    scopes = [scope for scope in SCOPES if scope != "project" or not receipts.targets]
    here = [where for c in adapters.NAMES for where in targets(project, c, scopes).values()]
    # A broken file of a client that was never set up is no reason to stop.
    used = {where.client for where in receipts.targets} or {adapters.DEFAULT}
    here = [where for where in here if where.client in used or _mentions_us(where)]
    for where in dict.fromkeys([*reversed(receipts.targets), *here]):
        adapters.install(where.client).remove(edits, where)
    edits.advise_on_read_only_files()
    if not dry_run:
        edits.save()
        receipts.discard([os.path.dirname(skill) for skill in edits.skills])
    with contextlib.suppress(HindmarkError):  # a broken file runs nothing
        edits.advice += adapters.default_install().leftovers(project.root, project.main_folder)
    return edits


def _mentions_us(where: Target) -> bool:
    present = filter(os.path.isfile, (where.settings, where.servers))
    return any("hindmark" in files.decode(files.read(path) or b"") for path in present)


class _Receipts:
    """Where set-up has been, and what it had to create there. It holds none of the files' text."""

    def __init__(self) -> None:
        self._path = paths.data("installed.json")
        try:
            saved = as_object(json.loads(files.read(self._path) or b"{}"))
        except ValueError:  # without it, uninstall still works, but may drop an empty section
            saved = {}
        self.files: Json = saved.get("files", {})
        self._folders: list[str] = saved.get("folders", [])
        self.targets = [
            Target(client, settings, servers, tuple(key), skill)
            for client, settings, servers, key, skill in saved.get("targets", [])
        ]

    def note(self, where: Target) -> None:
        self.targets = list(dict.fromkeys([*self.targets, where]))
        for folder in map(
            os.path.dirname, filter(None, (where.settings, where.servers, where.skill))
        ):
            while not os.path.exists(folder):
                self._folders.append(folder)
                folder = os.path.dirname(folder)

    def save_with(self, edits: Edits) -> None:
        """Make any edits. The receipts go first, so that an install cut short can be undone."""
        if edits.changes:
            targets = [astuple(target) for target in self.targets]
            saved = {"files": self.files, "folders": self._folders, "targets": targets}
            files.write(self._path, json.dumps(saved, indent=1).encode())
            edits.save()

    def discard(self, also: list[str]) -> None:
        for folder in sorted({*self._folders, *also}, key=len, reverse=True):
            if os.path.isdir(folder) and not os.path.islink(folder) and not os.listdir(folder):
                os.rmdir(folder)
        files.remove(self._path)
