"""What the clients' one-shot calls have in common: one request in, one reply out, and no tools."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hindmark import processes
from hindmark.clients import handover

ROLE = (
    "You read a record of past work, and reply with the JSON that is asked for. You have no tools."
)
MAX_OUTPUT = 10_000_000  # a client may also print its events, or its list of models


@dataclass(frozen=True)
class Call:
    request: str
    model: str  # empty for the client's cheap one
    folder: str  # empty, and Hindmark's own
    environment: Mapping[str, str]
    seconds: float


class Refused(Exception):
    """The program ran, and failed. The message is in its own words."""


def program(title: str, name: str, also_in: tuple[str, ...] = ()) -> str:
    """Return the path of a client's executable, or raise."""
    found = handover.programs(name, also_in)
    if not found:
        raise handover.missing(title, name)
    return os.path.abspath(found[0])


def run(
    call: Call, command: Sequence[str], stdin: str, variables: Mapping[str, str] | None = None
) -> processes.Finished:
    """Run a program within the call's limits."""
    return processes.run(
        command,
        seconds=call.seconds,
        max_bytes=MAX_OUTPUT,
        stdin=stdin,
        environment={**call.environment, **(variables or {})},
        folder=call.folder,
    )


def complaint(done: processes.Finished) -> str:
    """Return the last that a failed program said."""
    lines = (done.errors.strip() or done.output.strip()).splitlines()
    return " ".join(lines[-3:]) or f"exit status {done.status}"
