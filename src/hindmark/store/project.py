"""A project, and the folder in which its journal and ledger live."""

from __future__ import annotations

import os
import re
import shutil
from fnmatch import fnmatch
from functools import cached_property

from hindmark import config, files, ids, paths
from hindmark.errors import HindmarkError
from hindmark.git import jujutsu
from hindmark.git import repository as git
from hindmark.git.process import NoAnswer
from hindmark.store import folder_stores, ownership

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

    def __init__(
        self, root: str, store: str, repository: git.Repository | None = None, main_folder: str = ""
    ) -> None:
        self.root = root
        self.entered_at = root  # the folder by which it was found
        self.store = store
        self.repository = repository
        self.main_folder = repository.main_folder if repository else main_folder or root
        self.name = os.path.basename(self.main_folder).removesuffix(".git") or self.main_folder
        self.worktree = repository.worktree_name if repository else ""
        self._secret = b""

    def file(self, name: str) -> str:
        return files.unlinked(os.path.join(self.store, name))

    def must_ignore(self, folder: str) -> bool:
        """Return whether a session of this repository has walked into a place that is off or private."""
        if not self.repository or folder in ("", self.root):
            return False
        there = locate(folder)
        is_inside = paths.is_within(there.root, self.root) or there.store == self.store
        try:
            settings = there.settings()
            is_hidden = settings["private"] and not (is_inside and self.settings()["private"])
            return (is_hidden and there.store != self.store) or not settings["enabled"]
        except (HindmarkError, OSError):  # the unreadable part may be what asks for privacy
            return True

    def whole(self) -> Project:
        """Return the project as found from its top, where no excluded subfolder turns it off."""
        return Project(self.root, self.store, self.repository, self.main_folder)

    def head(self) -> git.Head:
        return self.repository.head() if self.repository else git.Head(None, None)

    def settings(self) -> config.Settings:
        """Return the project's settings. A submodule is off, or private, if its parent is."""
        if os.path.isdir(self.store) and not os.access(self.store, os.R_OK | os.X_OK):
            raise ownership.trouble(self.store) or PermissionError(f"cannot read {self.store}")
        settings = config.load(self.root, self.store)
        if self.is_among(settings["excluded"]):
            settings.put("enabled", False, "excluded")
        if parent := self.repository and git.superproject(self.repository):
            inherited = _of_repository(parent).settings()
            for key, strict in (("enabled", False), ("private", True)):
                if inherited[key] is strict and settings[key] is not strict:
                    settings.put(key, strict, inherited.sources[key])
        return settings

    @property
    def birthmark(self) -> str:
        """Return what tells this repository or folder from another at its path, if anything does."""
        marked = self.repository.common_dir if self.repository else self.main_folder
        return folder_stores.birthmark(marked)

    @property
    def born(self) -> int:
        """Return the latest time at which the repository or folder can have been made."""
        # Git writes these once. Of a plain folder, only its last change is known everywhere.
        names = ("description", "objects/info") if self.repository else ()
        inside = (os.path.join(os.path.dirname(self.store), name) for name in names)
        found = filter(os.path.exists, (*inside, self.root))
        return min((os.stat(path).st_mtime_ns // 1000 for path in found), default=0)

    def is_among(self, folders: list[str]) -> bool:
        """Return whether one of these names the project, or the part of it that is being worked in.

        A folder with `/*` at its end names all the projects in or under it. Elsewhere, `*` stands
        for any text.
        """
        for folder in folders:
            top, or_under = re.subn(r"(?:/\*+)+/?$", "", os.path.expandvars(folder))
            named = os.path.realpath(os.path.expanduser(top))
            if any(_is_at(own, named, bool(or_under)) for own in (self.root, self.main_folder)):
                return True
            if paths.is_within(named, self.root) and _is_at(self.entered_at, named, True):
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
            if not self.repository and self.root != self.store and self.is_writable:
                folder_stores.bind(self.main_folder, self.store)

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
        """Return a path named from `folder`: relative to the worktree if inside it, else absolute."""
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
        earlier = folder_stores.store_of(self.root)
        if self.repository and os.path.isdir(earlier) and not os.path.exists(self.store):
            shutil.move(earlier, self.store)


def _is_at(folder: str, named: str, or_under: bool) -> bool:
    """Return whether a folder is the named one, or with `or_under`, anywhere below it."""
    # Asks the file system, since on macOS a folder has as many spellings as letter cases.
    try:
        if (
            folder == named
            or ("*" in named and fnmatch(folder, named))
            or os.path.samefile(folder, named)
        ):
            return True
    except OSError:
        pass
    parent = os.path.dirname(folder)
    return or_under and parent != folder and _is_at(parent, named, or_under)


def locate(folder: str) -> Project:
    """Return the project that a folder is in. The folder need not exist any more."""
    folder = os.path.realpath(folder)
    repository = git.discover(folder)
    if repository and _is_beside_dotfiles(folder, repository):
        repository = None
    project = _of_repository(repository) if repository else of_folder(folder)
    # A workspace that has a memory from before it could share one keeps it.
    if (jj := jujutsu.around(folder)) and (repository or not project.exists):
        project = _of_jj_workspace(*jj, repository) or project
    project.entered_at = folder
    return project


def _of_jj_workspace(top: str, main: str, enclosing: git.Repository | None) -> Project | None:
    """Return a workspace as part of the first one's project."""
    shared = git.discover(main)
    if shared and shared.worktree == main:
        # A repository can commit a folder that looks like a workspace of any other.
        if enclosing is None or enclosing.common_dir == shared.common_dir:
            return _of_repository(git.Repository(top, shared.git_dir, shares_head=True))
    elif enclosing is None:
        return Project(top, of_folder(main).store, main_folder=main)
    return None


def of_folder(folder: str) -> Project:
    """Return a folder as a project of its own, outside git."""
    return Project(folder, folder_stores.store_of(folder))


def _of_repository(repository: git.Repository) -> Project:
    return Project(repository.worktree, os.path.join(repository.common_dir, "hindmark"), repository)


def _is_beside_dotfiles(folder: str, repository: git.Repository) -> bool:
    """Return whether a folder is in a repository only because the whole home folder is."""
    root = repository.worktree
    try:
        return folder != root and paths.holds_home(root) and not git.tracks_any(repository, folder)
    except NoAnswer:
        if of_folder(folder).exists:  # git has said so before
            return True
        raise


def of_session(launch_folder: str, folder: str) -> Project:
    """Return the project where a session was launched, in the worktree where it is now."""
    launched = locate(launch_folder)
    if folder and folder != launch_folder:
        current = locate(folder)
        if current.store == launched.store and current.root != launched.root:
            return current
    return launched


def of_user() -> Project:
    """Return the home of `user` scope: the same stores, belonging to no folder."""
    return Project(paths.data("user"), paths.data("user"))
