"""Running git: argument lists, bytes, a cleaned environment and a time limit."""

from __future__ import annotations

import os
import subprocess

from hindmark.errors import HindmarkError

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


class GitError(HindmarkError):
    """`status` is git's exit status, or None if it never ran to its end."""

    def __init__(self, message: str, status: int | None = None, hint: str = "") -> None:
        super().__init__(message, hint)
        self.status = status


def invocation(
    folder: str, arguments: tuple[str, ...], options: tuple[str, ...]
) -> tuple[list[str], dict[str, str]]:
    """The command line and the environment."""
    environment = {k: v for k, v in os.environ.items() if k not in _REPOSITORY_VARIABLES}
    command = ["git", "-C", folder, *_FIXED_OPTIONS, *options, *arguments]
    return command, environment | _FIXED_VARIABLES


def run(
    folder: str,
    *arguments: str,
    options: tuple[str, ...] = (),
    stdin: bytes | None = None,
    timeout: float = 30,
) -> bytes:
    """`options` are git's own, which come before the command's name."""
    command, environment = invocation(folder, arguments, options)
    try:
        done = subprocess.run(
            command, input=stdin or b"", capture_output=True, env=environment, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"git {arguments[0]} took more than {timeout:g} s in {folder}") from None
    except OSError as error:
        raise GitError(f"cannot run git: {error.strerror}", hint="is git on PATH?") from None
    if status := done.returncode:
        cause = " ".join(done.stderr.decode(errors="replace").split()) or f"exit status {status}"
        raise GitError(f"git {arguments[0]} failed in {folder}: {cause}", status)
    return done.stdout


def ask(folder: str, *arguments: str, timeout: float = 2) -> str | None:
    """Git's answer, or None where there is none. For facts that a caller can do without."""
    try:
        return (
            run(folder, *arguments, timeout=timeout).decode(errors="surrogateescape").rstrip("\n")
        )
    except GitError:
        return None
