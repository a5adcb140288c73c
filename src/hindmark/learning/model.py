"""Which program reads a session, and running it once."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass

from hindmark import files, paths, processes, text
from hindmark.clients import adapters, one_shot
from hindmark.config import Settings
from hindmark.errors import HindmarkError
from hindmark.redaction import redact

# Set in the model's process, so that nothing that it starts can set learning off again.
INSIDE = "HINDMARK_INSIDE_LEARNING"
_LIMIT = re.compile(
    r"(?i)usage.?limit|rate.?limit|(?:hit|reached) your .{0,20}limit|limit reached|quota|\b429\b"
    r"|too many requests|credit balance|resource.?exhausted|overloaded"
)
_LOGGED_OUT = re.compile(
    r"(?i)log(?:ged)? ?in\b|\b401\b|unauthori[sz]ed|authenticat|auth method|api.?key"
)
_UNREACHABLE = re.compile(
    r"(?i)(?:not|n't|unable to|failed to) connect|connection (?:error|refused|failed)|fetch failed"
    r"|error sending request|\bE(?:CONNREFUSED|NOTFOUND|AI_AGAIN|NETUNREACH)\b|service unavailable"
)
_NOT_FOUND = (126, 127, 9009)  # a shell's exit status for a command that it cannot run


class Unavailable(HindmarkError):
    """The program can read no session now: it is missing, logged out, offline or at a usage limit."""


@dataclass(frozen=True)
class Program:
    client: str = ""
    model: str = ""
    command: str = ""  # `learn.command`, which stands in for any client

    def __str__(self) -> str:
        if self.command:
            return f"`{text.clip(redact.redact(self.command), 120)}`"
        title = adapters.install(self.client).TITLE
        return f"{title} ({self.model})" if self.model else title


def program_for(settings: Settings, client: str | None) -> Program:
    """Return the program that reads the sessions of a client."""
    if settings["learn.command"].strip():
        return Program(command=settings["learn.command"])
    if settings["learn.client"] not in ("", *adapters.HOOKED):
        hint = f"use one of: {', '.join(adapters.HOOKED)}; or set learn.command"
        raise HindmarkError(
            f"learn.client is {settings['learn.client']!r}, which cannot be run", hint
        )
    own = client if client in adapters.HOOKED else adapters.DEFAULT
    return Program(settings["learn.client"] or own, settings["learn.model"])


def ask(program: Program, request: str, seconds: float) -> str:
    """Return a program's reply. Call it under learning's lock, since all calls share one folder."""
    folder = paths.learning_folder()
    files.remove_folder(folder)
    files.make_folder(folder)
    inherited = {name for c in adapters.HOOKED for name in adapters.one_shot(c).SESSION_VARIABLES}
    environment = {name: value for name, value in os.environ.items() if name not in inherited}
    environment |= {"HINDMARK_ENABLED": "0", INSIDE: "1", "PWD": folder}
    call = one_shot.Call(request, program.model, folder, environment, seconds)
    try:
        if program.command:
            return _ask_command(program, call)
        return adapters.one_shot(program.client).ask(call)
    except one_shot.Refused as refusal:
        raise _explained(program, text.one_line(redact.head(str(refusal), 300))) from None
    except processes.TimeLimit:
        hint = "`learn.timeout_seconds` allows more"
        raise HindmarkError(f"{program} did not reply within {seconds:g} s", hint) from None
    except processes.OutputLimit:
        raise HindmarkError(f"{program} printed over {one_shot.MAX_OUTPUT:,} bytes") from None
    except HindmarkError as error:  # it is missing, or its own settings are broken
        hint = "; ".join(
            filter(None, (error.hint, "`learn.client` or `learn.command` names another"))
        )
        raise Unavailable(error.message, hint) from None
    except OSError as error:
        raise Unavailable(f"cannot run {program}: {error.strerror}") from None


def _ask_command(program: Program, call: one_shot.Call) -> str:
    shell = [os.environ.get("COMSPEC", "cmd"), "/c"] if os.name == "nt" else ["/bin/sh", "-c"]
    done = one_shot.run(call, [*shell, program.command], call.request)
    if done.status in _NOT_FOUND:
        raise HindmarkError(f"cannot run {program}: {text.one_line(one_shot.complaint(done))}")
    if done.status:
        raise one_shot.Refused(one_shot.complaint(done))
    return done.output


def _explained(program: Program, complaint: str) -> HindmarkError:
    if _LIMIT.search(complaint):
        return Unavailable(f"{program} is at a usage limit: {complaint}", "try again later")
    if _UNREACHABLE.search(complaint):
        return Unavailable(f"{program} cannot reach its model: {complaint}", "try again later")
    if _LOGGED_OUT.search(complaint):
        return Unavailable(
            f"{program} is not logged in: {complaint}", "log in to it, and try again"
        )
    return HindmarkError(f"{program} failed: {complaint}")
