"""Reaching a remote from a side repository, with the code repository's settings and credentials."""

from __future__ import annotations

import contextlib
import os
import signal
import time
from collections.abc import Mapping
from dataclasses import dataclass

from hindmark.git import process, terminal
from hindmark.git.process import GitError, TimeLimit
from hindmark.git.repository import Repository

_MAX_BYTES = 1_000_000
_TRACKING = "refs/remotes/"
_NEVER_ASK = {
    "GIT_ASKPASS": "",  # set but empty, which also overrides core.askPass and SSH_ASKPASS
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


@dataclass(frozen=True)
class Manner:
    """How long a remote may take in all, and whether anyone is there to be asked for a password."""

    seconds: float
    deadline: float
    is_attended: bool
    has_terminal: bool

    @classmethod
    def within(cls, seconds: float, is_attended: bool, has_terminal: bool = False) -> Manner:
        return cls(seconds, time.monotonic() + seconds, is_attended, has_terminal)

    @property
    def left(self) -> float:
        return max(self.deadline - time.monotonic(), 0)


def settings(repository: Repository) -> dict[str, str]:
    """Return the settings of remotes and branches, such as `remote.origin.url`."""
    listing = process.ask(
        repository.worktree, "config", "-z", "--get-regexp", r"^(remote|branch)\."
    )
    return dict(entry.partition("\n")[::2] for entry in (listing or "").split("\0") if entry)


def names(configured: Mapping[str, str]) -> list[str]:
    return [key[7:-4] for key in configured if key.startswith("remote.") and key.endswith(".url")]


def push_addresses(repository: Repository, name: str) -> list[str]:
    arguments = ("remote", "get-url", "--push", "--all", "--", name)
    return (process.ask(repository.worktree, *arguments) or name).split("\n")


def tracking(repository: Repository) -> dict[str, str]:
    """Return the tip of each `remote/branch`, as git last saw it."""
    arguments = ("for-each-ref", "--format=%(refname) %(objectname)", _TRACKING)
    listing = os.fsdecode(process.run(repository.worktree, *arguments))
    return dict(line.removeprefix(_TRACKING).partition(" ")[::2] for line in listing.splitlines())


def has_ref(repository: Repository, remote: str, ref: str, manner: Manner) -> bool:
    return bool(_run(repository.worktree, (), ("ls-remote", "--", remote, ref), manner))


def fetch(repository: Repository, side: str, remote: str, refspec: str, manner: Manner) -> None:
    # The user's settings for the code would otherwise bring its tags, branches or a filter.
    options = ("--no-tags", "--no-filter", "--refmap=", "--no-recurse-submodules", "--no-auto-gc")
    arguments = ("fetch", "--quiet", "--prune", "--no-write-fetch-head", *options)
    _run(repository.worktree, _beside(side, remote), (*arguments, "--", remote, refspec), manner)


def push(
    repository: Repository,
    side: str,
    remote: str,
    moves: Mapping[str, tuple[str | None, str]],
    manner: Manner,
) -> None:
    """Move each ref from one commit to another, unless someone else has moved it first."""
    options = ("--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")
    leases = [f"--force-with-lease={ref}:{old or ''}" for ref, (old, _) in moves.items()]
    refspecs = [f"{new}:{ref}" for ref, (_, new) in moves.items()]
    arguments = ("push", "--quiet", *options, *leases, "--", remote, *refspecs)
    _run(repository.worktree, _beside(side, remote), arguments, manner)


def _beside(side: str, remote: str) -> tuple[str, ...]:
    settings = [
        f"core.hooksPath={os.devnull}",
        "fetch.pruneTags=false",
        "advice.pushUpdateRejected=0",
    ]
    if "=" not in remote and ":" not in remote and not remote.startswith("/"):
        settings.append(f"remote.{remote}.mirror=false")
    return (f"--git-dir={side}", *(word for setting in settings for word in ("-c", setting)))


def _run(
    folder: str, options: tuple[str, ...], arguments: tuple[str, ...], manner: Manner
) -> bytes:
    """Run git in the worktree, since a remote's path may be relative to it."""
    if not manner.is_attended:
        options += ("-c", "credential.interactive=false")
    variables = {} if manner.is_attended else dict(_NEVER_ASK)
    if manner.has_terminal:
        variables["GIT_TERMINAL_PROMPT"] = os.environ.get("GIT_TERMINAL_PROMPT", "1")
    try:
        with (
            terminal.on_loan() if manner.has_terminal else contextlib.nullcontext() as offer,
            process.started(
                folder,
                *arguments,
                options=options,
                timeout=manner.left,
                variables=variables,
                keeps_terminal=manner.has_terminal,  # otherwise ssh finds none to ask on
            ) as git,
        ):
            if offer:
                offer(git.group)
            output = git.read(_MAX_BYTES)
    except TimeLimit:
        raise TimeLimit(f"no answer within {manner.seconds:g} s") from None
    if manner.has_terminal and git.status == -signal.SIGINT:  # Ctrl-C at a prompt reaches only git
        raise KeyboardInterrupt
    if git.status:
        raise GitError(_cause(bytes(git.errors)) or f"exit status {git.status}", git.status)
    return output


def _cause(errors: bytes) -> str:
    """Return git's own words, less its boilerplate."""
    filler = ("hint:", "Please make sure", "and the repository", "error: failed to push some")
    lines = (line.strip() for line in errors.decode(errors="replace").splitlines())
    said = [line.removeprefix("fatal: ") for line in lines if line and not line.startswith(filler)]
    return "; ".join(dict.fromkeys(said))
