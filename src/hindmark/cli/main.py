"""Running a command, and the one place where errors end up."""

from __future__ import annotations

import contextlib
import os
import sys

from hindmark import paths
from hindmark.cli import output, pager, parser
from hindmark.errors import HindmarkError
from hindmark.store import database, faults

FAILED, CRASHED, INTERRUPTED = 1, 3, 130

# These ask nothing and show no progress, so their output can wait for a pager.
_ALWAYS_PAGED = "brief list search show log why related skills explain".split()
_PAGED = (
    *("thread list", "snapshot log", "snapshot diff", "config list", "bank audit", "bank update"),
    *("bank folded", "projects", "projects list", "resume --list", "", "--help", "-h"),
)


def run(arguments: list[str]) -> int:
    if arguments[:1] == ["help"]:  # as git has it
        arguments = [*arguments[1:], "--help"]
    try:
        with _paging(arguments):
            status = parser.run(arguments)
        sys.stdout.flush()
        return int(status or 0)
    except (Exception, KeyboardInterrupt) as error:
        return report(error, arguments)


def report(error: BaseException, arguments: list[str]) -> int:
    """Tell the user of the error that ended a command, and return the exit status."""
    if isinstance(error, HindmarkError):
        output.complain(error.message, error.hint)
    elif isinstance(error, BrokenPipeError):  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    elif isinstance(error, OSError | database.Error):
        output.complain(faults.describe(error), "`hindmark doctor` may say more")
    elif isinstance(error, KeyboardInterrupt):
        return INTERRUPTED
    else:
        faults.log(f"hindmark {' '.join(arguments[:1])}", error)
        cause, log = faults.root_cause(error), paths.abbreviate(faults.path())
        output.complain(
            f"unexpected {type(cause).__name__}: {cause}", f"this is a bug; details are in {log}"
        )
        return CRASHED
    return FAILED


def _paging(arguments: list[str]) -> contextlib.AbstractContextManager[None]:
    words = " ".join(arguments[:2])
    only_shows = words in _PAGED or words.partition(" ")[0] in _ALWAYS_PAGED
    if not (only_shows and sys.stdout.isatty()):
        return contextlib.nullcontext()
    return pager.when_long()
