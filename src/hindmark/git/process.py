"""Running git: argument lists, bytes, a cleaned environment, and limits of time and output."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from hindmark import processes
from hindmark.errors import HindmarkError
from hindmark.git import jujutsu

MAX_BYTES = 64_000_000  # enough to list half a million files
_SECONDS = 30
# Set by git for its own hooks and aliases, these would point our calls at the wrong repository.
_REPOSITORY_VARIABLES = frozenset(
    """GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY GIT_NAMESPACE
    GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_PREFIX GIT_SHALLOW_FILE GIT_GRAFT_FILE
    GIT_GLOB_PATHSPECS GIT_NOGLOB_PATHSPECS GIT_ICASE_PATHSPECS GIT_DIFF_OPTS""".split()
)
_FIXED_VARIABLES = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",  # `git status` must not race the user for the index
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",  # a partial clone would reach for the network
    "GIT_LITERAL_PATHSPECS": "1",
}
_FIXED_OPTIONS = (
    *("-c", "core.fsmonitor=false"),  # would start a daemon
    *("-c", "log.showSignature=false"),
    *("-c", "color.ui=false"),
)
_deadline = ContextVar("deadline", default=math.inf)


class GitError(HindmarkError):
    """`status` is git's exit status, or None if it never ran to its end."""

    def __init__(self, message: str, status: int | None = None, hint: str = "") -> None:
        super().__init__(message, hint)
        self.status = status


class NoAnswer(GitError):
    """Git was missing, killed or cut short. This says nothing about the repository."""


class TimeLimit(NoAnswer):
    """Git took too long, or the deadline had passed."""


class OutputLimit(NoAnswer):
    """Git printed too much."""


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Give all the calls to git in a block one time limit, after which each fails at once."""
    token = _deadline.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def postpone_deadline(seconds: float) -> None:
    """Leave out of the deadline some time that had a limit of its own."""
    _deadline.set(_deadline.get() + seconds)


def time_left(timeout: float) -> float:
    """Return a time limit, or what remains until the deadline if that is less."""
    return min(timeout, _deadline.get() - time.monotonic())


@contextmanager
def started(
    folder: str,
    *arguments: str,
    options: tuple[str, ...] = (),
    stdin: bytes | None = None,
    timeout: float = _SECONDS,
    variables: Mapping[str, str] | None = None,
    keeps_terminal: bool = False,
) -> Iterator[processes.Child]:
    """Yield a running git, which is ended with the block. A limit that it passes raises NoAnswer.

    `options` are git's own, which come before the command's name.
    """
    name, seconds = f"git {arguments[0]}", time_left(timeout)
    if seconds <= 0:
        raise TimeLimit(f"there was no time left for {name} in {folder}")
    inherited = {k: v for k, v in os.environ.items() if k not in _REPOSITORY_VARIABLES}
    inherited |= jujutsu.git_variables(folder)
    try:
        child = processes.Child(
            ["git", "-C", folder, *_FIXED_OPTIONS, *options, *arguments],
            seconds,
            stdin=stdin or b"",
            environment={**inherited, **_FIXED_VARIABLES, **(variables or {})},
            spares_daemons=True,  # such as a credential cache
            keeps_terminal=keeps_terminal,
        )
    except OSError as error:
        raise NoAnswer(f"cannot run git: {error.strerror}", hint="is git on PATH?") from None
    try:
        with child:
            yield child
    except processes.TimeLimit:
        raise TimeLimit(f"{name} took more than {round(seconds, 1):g} s in {folder}") from None
    except processes.OutputLimit as error:
        raise OutputLimit(f"{error.message.replace('git', name, 1)} in {folder}") from None


def failure(git: processes.Child, command: str, folder: str) -> GitError:
    """Return the error for a git that has ended badly, with its own words."""
    if git.status < 0:
        return NoAnswer(f"git {command} was ended by signal {-git.status} in {folder}")
    cause = " ".join(git.errors.decode(errors="replace").split()) or f"exit status {git.status}"
    return GitError(f"git {command} failed in {folder}: {cause}", git.status)


def run(
    folder: str,
    *arguments: str,
    options: tuple[str, ...] = (),
    stdin: bytes | None = None,
    timeout: float = _SECONDS,
    max_bytes: int = MAX_BYTES,
    variables: Mapping[str, str] | None = None,
) -> bytes:
    """Return all that git prints. Raise GitError if it fails, or NoAnswer if it does not finish."""
    with started(
        folder, *arguments, options=options, stdin=stdin, timeout=timeout, variables=variables
    ) as git:
        output = git.read(max_bytes)
    if git.status:
        raise failure(git, arguments[0], folder)
    return output


def head(
    folder: str,
    *arguments: str,
    max_bytes: int,
    options: tuple[str, ...] = (),
    timeout: float = _SECONDS,
) -> bytes:
    """Return the start of what git prints, and end it there."""
    output = bytearray()
    with started(folder, *arguments, options=options, timeout=timeout) as git:
        for chunk in git.chunks():
            output += chunk
            if len(output) >= max_bytes:
                return bytes(output[:max_bytes])
    if git.status:
        raise failure(git, arguments[0], folder)
    return bytes(output)


def ask(folder: str, *arguments: str, timeout: float = _SECONDS) -> str | None:
    """Return git's answer, or None if it says that there is none. Raise NoAnswer."""
    try:
        output = run(folder, *arguments, timeout=timeout)
    except NoAnswer:
        raise
    except GitError:
        return None
    return output.decode(errors="surrogateescape").rstrip("\n")


def glance(folder: str, *arguments: str, timeout: float = 2) -> str | None:
    """Return git's answer if it gives one soon. For callers to whom None means unknown."""
    try:
        return ask(folder, *arguments, timeout=timeout)
    except NoAnswer:
        return None
