"""`hindmark claude`, which stands in for `claude`. It loads the core only to continue a session."""

from __future__ import annotations

import os

from hindmark.clients.claude import arguments, launch


def claude(*words: str) -> None:
    """Run Claude Code, with -c or --continue meaning this branch's latest session.

    Parameters
    ----------
    words
        Passed on to it.
    """
    given = list(words)
    session = _session_here() if arguments.continues(given) else None
    launch.become(arguments.resuming(given, session) if session else given)


def _session_here() -> str | None:
    from hindmark import utf8
    from hindmark.errors import HindmarkError
    from hindmark.store import faults

    utf8.ensure()
    try:
        from hindmark.actions import resume

        return resume.for_wrapper("claude", os.getcwd())
    except Exception as error:  # nothing of ours may stand between a person and their client
        if not isinstance(error, HindmarkError | FileNotFoundError):
            faults.log("hindmark claude", error)
        return None
