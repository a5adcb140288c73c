"""Where a project's memory is shared: one remote, and a prefix for its refs."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass

from hindmark import ids, text
from hindmark.errors import HindmarkError
from hindmark.git import remotes
from hindmark.git.repository import Repository
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact

_PREFIX = re.compile(r"refs/(?:[A-Za-z0-9_][\w-]*(?:\.[\w-]+)*(?<!\.lock)/)+", re.ASCII)
_GITS_OWN = ("refs/tags/", "refs/remotes/", "refs/replace/")
_USER_INFO = re.compile(r"(?i)(https?://)[^/\s]*@")


class NoRemote(HindmarkError):
    pass


@dataclass(frozen=True)
class Destination:
    repository: Repository
    remote: str  # as git is given it: a name, or an address
    address: str
    prefix: str
    configured: dict[str, str]  # git's settings for remotes and branches

    @property
    def name(self) -> str:
        return without_credentials(self.remote)

    @property
    def key(self) -> str:
        return ids.digest(f"{without_credentials(self.address)} {self.prefix}")

    def readers(self) -> list[str]:
        """The addresses that a push goes to."""
        addresses = remotes.push_addresses(self.repository, self.remote)
        return [without_credentials(address) for address in addresses]


def without_credentials(wording: str) -> str:
    return redact.redact(_USER_INFO.sub(r"\1", wording))


def choose(workspace: Workspace) -> Destination:
    repository = workspace.project.repository
    if repository is None:
        raise NoRemote(
            f"{workspace.project.name} is not a git repository, so it has no remote",
            "`hindmark export` writes its memory to a file",
        )
    configured = remotes.settings(repository)
    remote = _remote(workspace, remotes.names(configured))
    address = configured.get(f"remote.{remote}.url", remote)
    return Destination(repository, remote, address, _prefix(workspace), configured)


def _remote(workspace: Workspace, known: list[str]) -> str:
    chosen: str = workspace.settings["sync.remote"].strip()
    choose = "`hindmark config set sync.remote NAME`"
    if chosen in known or (not chosen.startswith("-") and re.search(r"[:/\\]", chosen)):
        return os.path.expanduser(chosen)
    if chosen:
        listed = f"choose from {text.some(known, 6)}" if known else "add it with `git remote add`"
        raise HindmarkError(f"sync.remote is {chosen!r}, and there is no such remote", listed)
    if "origin" in known or len(known) == 1:
        return "origin" if "origin" in known else known[0]
    if known:
        raise NoRemote(f"there are several remotes: {text.some(known, 6)}", f"choose with {choose}")
    raise NoRemote(
        f"{workspace.project.name} has no remote to share through", "add one with `git remote add`"
    )


def _prefix(workspace: Workspace) -> str:
    given: str = workspace.settings["sync.prefix"]
    prefix = given.strip().rstrip("/") + "/"
    if not _PREFIX.fullmatch(prefix) or prefix == "refs/heads/" or prefix.startswith(_GITS_OWN):
        raise HindmarkError(
            f"sync.prefix cannot be {given!r}",
            "give a folder of refs, such as refs/hindmark/ or, for branches, refs/heads/hindmark/",
        )
    return prefix
