"""The log of errors that hooks and catch-up swallow, which `doctor` reads."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from hindmark import clock, files, jsontext, paths, text
from hindmark.jsontext import Json
from hindmark.redaction import redact
from hindmark.store import database, ownership

_MAX_BYTES = 256_000


def path() -> str:
    return paths.data("faults.jsonl")


def root_cause(error: BaseException) -> BaseException:
    """Return the error itself, or the first real one inside a group of errors."""
    return root_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def describe(error: BaseException) -> str:
    """Return an error's cause in words, with the database that it is about."""
    where = database.file_of(error)
    refused = str(error.filename or "") if isinstance(error, PermissionError) else where
    if refused and (foreign := ownership.trouble(refused)):
        return f"{foreign.message}: {foreign.hint}"
    return f"{database.cause_of(error)}{f' ({where})' if where else ''}"


def log(during: str, error: BaseException) -> None:
    """Append an error to the log. This never raises: there is nowhere left to report to."""
    try:
        error = root_cause(error)
        record = {
            "time": clock.now(),
            "during": text.clip(redact.redact(during), 100),
            "error": type(error).__name__,
            "cause": text.clip(redact.redact(describe(error)), 500),
            "at": _frames(error),
        }
        if os.path.exists(path()) and os.path.getsize(path()) > _MAX_BYTES:
            os.replace(path(), path() + ".old")
        files.append(path(), jsontext.dumps(record).encode() + b"\n")
    except Exception:
        pass


@contextlib.contextmanager
def logged(during: str) -> Iterator[None]:
    """Log and swallow an error in the block, so that the work after it still happens."""
    try:
        yield
    except Exception as error:
        log(during, error)


def _frames(error: BaseException) -> list[str]:
    frames, trace = [], error.__traceback__
    while trace:
        code = trace.tb_frame.f_code
        frames.append(f"{os.path.basename(code.co_filename)}:{trace.tb_lineno} {code.co_name}")
        trace = trace.tb_next
    return frames[-8:]


def recent(since: int) -> list[Json]:
    records = []
    for line in (files.read(path()) or b"").splitlines():
        try:
            record = jsontext.loads(line.decode())
            if record["time"] >= since:
                records.append(record)
        except (ValueError, KeyError, TypeError):  # cut short by a full disk
            continue
    return records


def clear() -> None:
    if os.path.exists(path()):
        files.move(path(), path() + ".old")
