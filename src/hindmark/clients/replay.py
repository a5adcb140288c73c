"""All that any client's transcript tells of, read from its start and stored nowhere."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from hindmark import text
from hindmark.clients import adapters, lines
from hindmark.clients.activity import Activity


def activities(client: str, session: str, path: str) -> Iterator[tuple[str, Activity]]:
    """Yield each activity with the id of its record, which a fork's copy of it keeps."""
    for activity in _read(client, session, path):
        if activity.source:
            yield text.storable(activity.source), activity


def sources(client: str, session: str, path: str) -> list[str]:
    return [source for source, _ in activities(client, session, path)]


def _read(client: str, session: str, path: str) -> Iterator[Activity]:
    reader = adapters.transcripts(client).Reader(session, {})
    with contextlib.suppress(OSError):  # the client has deleted it, so it cannot be forked either
        for record, _ in lines.records(path):
            # Capture skips such a line too.
            with contextlib.suppress(
                ValueError, LookupError, TypeError, AttributeError, RecursionError
            ):
                yield from reader.feed(record) if record else ()
    yield from reader.finish()
