"""A project, and the folder in which its journal and ledger live."""

from __future__ import annotations

import os
import shutil
from functools import cached_property

from hindmark import config, files, ids, paths
from hindmark.git import repository as git

_README = b"""This folder is Hindmark's memory of the project.

ledger.git  every sealed event; the record that matters
journal.db  the working copy of it, rebuilt from the ledger if it is deleted
remote.git  a copy of what the remote holds, fetched again if it is deleted
place       the project's id, and where this folder was last seen
secret      keys the ids of steps; never leaves this machine; secret.copy is its spare

Deleting the clone deletes this memory.
"""


class Project:
    """`root` is this worktree's top, and `store` is shared by all worktrees."""

    def __init__(self, root: str, store: str, repository: git.Repository | None = None) -> None:
        self.root = root
        self.store = store
        self.repository = repository
        self.main_folder = repository.main_folder if repository else root
        self.name = os.path.basename(self.main_folder).removesuffix(".git") or self.main_folder
        self.worktree = repository.worktree_name if repository else ""
        self._secret = b""

    def file(self, name: str) -> str:
        return files.unlinked(os.path.join(self.store, name))

    def head(self) -> git.Head:
        return self.repository.head() if self.repository else git.Head(None, None)

    def settings(self) -> config.Settings:
        settings = config.load(self.root, self.store)
        if self.is_among(settings["excluded"]):
            settings.put("enabled", False, "excluded")
        return settings

    def is_among(self, folders: list[str]) -> bool:
        """Return whether one of the folders is the project's. One that ends `/*` covers all under it."""
        for folder in folders:
            named = os.path.realpath(os.path.expanduser(folder.removesuffix("/*")))
            for own in (self.root, self.main_folder):
                if _is_at(own, named, or_under=folder.endswith("/*")):
                    return True
        return False

    @property
    def exists(self) -> bool:
        """Return whether the store is there. One whose secret is a symlink is passed over."""
        path = os.path.join(self.store, "secret")
        return (os.path.exists(path) or os.path.exists(path + ".copy")) and not os.path.islink(path)

    @property
    def is_writable(self) -> bool:
        """Return whether the store can be written, which an agent's sandbox may forbid."""
        return os.access(self.store, os.W_OK)

    @property
    def secret(self) -> bytes:
        self.create()
        return self._secret

    def create(self) -> None:
        """Make the store if it is not there."""
        if not self._secret:
            self._secret = self._read_secret("secret") or self._lay_out()

    def _read_secret(self, name: str) -> bytes:
        secret = (files.read(self.file(name)) or b"")[:64]
        return secret if len(secret) == 64 and secret.isalnum() else b""

    @cached_property
    def id(self) -> str:
        """Return the project's id, which stays the same when it moves. A copy gets another."""
        # The store notes its id and its place. If the same store is still there, this is a copy.
        secret, noted = self.secret, files.read(self.file("place")) or b""
        named, _, place = os.fsdecode(noted).partition("\n")
        named = named or "p-" + ids.digest("project", secret)
        if place != self.store:
            try:
                is_still_there = place and files.read(os.path.join(place, "place")) == noted
                if is_still_there and not os.path.samefile(place, self.store):
                    named = "p-" + ids.digest(f"{named} {self.store}", secret)
                files.write(self.file("place"), os.fsencode(f"{named}\n{self.store}"))
            except OSError:  # a read-only store comes to the same answer the next time
                pass
        return named

    def relative(self, path: str, folder: str) -> str:
        """A path named from `folder`: relative to the worktree if inside it, else absolute."""
        full = os.path.normpath(os.path.join(folder, os.path.expanduser(path)))
        if not paths.is_within(full, self.root):
            real = os.path.realpath(full)
            if not paths.is_within(real, self.root):
                return full
            full = real
        return full[len(self.root) :].lstrip(os.sep).replace(os.sep, "/") or "."

    def _lay_out(self) -> bytes:
        self._adopt_folder_store()
        files.make_folder(self.store)
        with files.Lock(self.file("create.lock"), timeout=2):
            secret = self._read_secret("secret")
            if not secret:
                # Under another secret, each transcript's steps would be stored a second time.
                secret = self._read_secret("secret.copy") or os.urandom(32).hex().encode()
                files.write(self.file("README"), _README)
                files.write(self.file("secret.copy"), secret)
                files.write(self.file("secret"), secret)
        return secret

    def _adopt_folder_store(self) -> None:
        """Work often starts before `git init`; its memory moves into the new repository."""
        earlier = _folder_store(self.root)
        if self.repository and os.path.isdir(earlier) and not os.path.exists(self.store):
            shutil.move(earlier, self.store)


def _is_at(folder: str, named: str, or_under: bool) -> bool:
    """Return whether a folder is the named one, or with `or_under`, anywhere below it."""
    # Asks the file system, since on macOS a folder has as many spellings as letter cases.
    try:
        if folder == named or os.path.samefile(folder, named):
            return True
    except OSError:
        pass
    parent = os.path.dirname(folder)
    return or_under and parent != folder and _is_at(parent, named, or_under)


def locate(folder: str) -> Project:
    folder = os.path.realpath(folder)
    repository = git.discover(folder)
    if repository is None:
        return Project(folder, _folder_store(folder))
    return Project(repository.worktree, os.path.join(repository.common_dir, "hindmark"), repository)


def of_session(launch_folder: str, folder: str) -> Project:
    """A session stays with the project it was launched in, but follows it into worktrees."""
    launched = locate(launch_folder)
    if folder and folder != launch_folder:
        current = locate(folder)
        if current.store == launched.store:
            return current
    return launched


def of_user() -> Project:
    """The home of `user` scope: the same stores, belonging to no folder."""
    return Project(paths.data("user"), paths.data("user"))


def _folder_store(folder: str) -> str:
    return paths.data("folders", ids.digest(folder))
